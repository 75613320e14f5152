"""CoNLL-2002 and 2003: a token, any other columns, and one column of tags for each level."""

import re
from collections.abc import Iterable, Iterator

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns import marks
from onoma.formats.columns.assembly import Sheet, corpus_of
from onoma.formats.columns.roles import sheet_of
from onoma.formats.source import Source
from onoma.scoring.tags import is_tag

_COMMENT = re.compile(r"# ?(?:[\w.][\w. ]* = |id \S|newdoc\b|newpar\b)")


def is_mark(line: str) -> bool:
    """`#` is a token like any other, unless the line is `# key = value` and ends in no tag."""
    if line.startswith("#"):
        return _COMMENT.match(line) is not None and not is_tag(line.split()[-1])
    return marks.is_docstart(line)


def sheet(source: Source) -> Sheet:
    return sheet_of(source, is_mark, word=0)


def read(source: Source) -> Corpus:
    return corpus_of(sheet(source))


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    return rows.write_columns(documents, options, rows.token_columns, _mark, least_levels=1)


def _mark(name: str) -> str:
    return f"{marks.DOCSTART} -{name or 'X'}- O O\n\n"
