"""CoNLL-2002 and 2003: a token, any other columns, and one column of tags for each level."""

import re
from collections.abc import Iterable, Iterator

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns import markers
from onoma.formats.columns.assembly import LabelledTable, table_to_corpus
from onoma.formats.columns.column_roles import infer_columns
from onoma.formats.source import Source
from onoma.scoring.tags import is_tag

_COMMENT = re.compile(r"# ?(?:[\w.][\w. ]* = |id \S|newdoc\b|newpar\b)")


def is_marker(line: str) -> bool:
    """`#` is a token like any other, unless the line is `# key = value` and ends in no tag."""
    if line.startswith("#"):
        return _COMMENT.match(line) is not None and not is_tag(line.split()[-1])
    return markers.is_docstart(line)


def read_labelled_table(source: Source) -> LabelledTable:
    return infer_columns(source, is_marker, word=0)


def read(source: Source) -> Corpus:
    return table_to_corpus(read_labelled_table(source))


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    return rows.write_columns(
        documents, options, rows.token_columns, _document_marker, min_levels=1
    )


def _document_marker(name: str) -> str:
    return f"{markers.DOCSTART} -{name or 'X'}- O O\n\n"
