"""Liner2's IOB: a header that names the columns, and nested tags joined by `#` in the last."""

import re
from collections.abc import Iterable, Iterator

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns.assembly import LabelledTable, table_to_corpus
from onoma.formats.columns.column_roles import name_extra_columns
from onoma.formats.columns.table import read_table
from onoma.formats.source import Source

_MARKER = re.compile(r"-DOCSTART[ \t]+(FILE|CONFIG[ \t]+\w+)(?:[ \t]+|$)(.*)")


def is_marker(line: str) -> bool:
    return _MARKER.match(line) is not None


def recognises(source: Source) -> bool:
    return is_marker(next(source.lines(), (0, ""))[1])


def read(source: Source) -> Corpus:
    table = read_table(source, is_marker)
    headings: list[str] = []
    documents = []
    for line, text in table.markers:
        kind, value = _MARKER.findall(text)[0]
        if kind == "FILE":
            documents.append((line, value.strip()))
        elif kind.endswith("FEATURES"):
            headings = value.split()
    last = table.width - 1
    return table_to_corpus(
        LabelledTable(
            table, 0, [last], name_extra_columns(table, range(1, last), headings), documents
        )
    )


def write(documents: Iterable[Document], options: rows.WriteOptions) -> Iterator[bytes]:
    for number, document in enumerate(rows.uniform_documents(documents, options)):
        if not number:
            names = ("_".join(name.split()) for name in ["orth", *(document.columns or ())])
            yield rows.encode_utf8(f"-DOCSTART CONFIG FEATURES {' '.join(names)}\n")
        marker = f"-DOCSTART FILE {rows.one_line_id(document)}".rstrip()
        lines = rows.format_rows(
            document, [*rows.token_columns(document), rows.stacked_tags(document)]
        )
        yield rows.encode_utf8(f"{marker}\n{lines}")
