"""Liner2's IOB: a header that names the columns, and nested tags joined by `#` in the last."""

import re
from collections.abc import Iterable, Iterator

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns.assembly import Sheet, corpus_of
from onoma.formats.columns.roles import named
from onoma.formats.columns.table import read_table
from onoma.formats.source import Source

_MARK = re.compile(r"-DOCSTART[ \t]+(FILE|CONFIG[ \t]+\w+)(?:[ \t]+|$)(.*)")


def is_mark(line: str) -> bool:
    return _MARK.match(line) is not None


def recognises(source: Source) -> bool:
    return is_mark(next(source.lines(), (0, ""))[1])


def read(source: Source) -> Corpus:
    table = read_table(source, is_mark)
    headings: list[str] = []
    documents = []
    for line, text in table.marks:
        kind, value = _MARK.findall(text)[0]
        if kind == "FILE":
            documents.append((line, value.strip()))
        elif kind.endswith("FEATURES"):
            headings = value.split()
    last = table.width - 1
    return corpus_of(Sheet(table, 0, [last], named(table, range(1, last), headings), documents))


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    for number, document in enumerate(rows.uniform_documents(documents, options)):
        if not number:
            names = ("_".join(name.split()) for name in ["orth", *(document.columns or ())])
            yield rows.encode_utf8(f"-DOCSTART CONFIG FEATURES {' '.join(names)}\n")
        mark = f"-DOCSTART FILE {rows.one_line_id(document)}".rstrip()
        lines = rows.format_rows(
            document, [*rows.token_columns(document), rows.stacked_tags(document)]
        )
        yield rows.encode_utf8(f"{mark}\n{lines}")
