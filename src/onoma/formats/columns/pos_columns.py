"""Columns without entities: a token on each line, and then its part of speech or the like."""

from collections.abc import Iterable, Iterator

import numpy as np

from onoma.document import Corpus, Document
from onoma.formats import rows
from onoma.formats.columns import conll, markers
from onoma.formats.columns.assembly import LabelledTable, table_to_corpus
from onoma.formats.columns.column_roles import TOKEN_HEADINGS, name_extra_columns
from onoma.formats.columns.table import Table, read_table
from onoma.formats.source import Source


def read(source: Source) -> Corpus:
    table, headings = read_table(source, conll.is_marker), []
    if _has_header(table):
        headings = [cell.lower() for cell in table.row(0)]
        table = table.keep_rows(np.arange(len(table.lines)) > 0)
    columns = name_extra_columns(table, range(1, table.width), headings)
    return table_to_corpus(
        LabelledTable(table, 0, [], columns, markers.document_starts(table.markers))
    )


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    """Write a header and the tokens. All documents must have tokens, and the same columns."""
    for number, document in enumerate(documents):
        if not number:
            yield rows.encode_utf8("\t".join(["token", *(document.columns or ())]) + "\n")
        cells = [
            column if all(column) else [cell or "_" for cell in column]
            for column in rows.token_columns(document)
        ]
        yield rows.encode_utf8(rows.format_rows(document, cells))


def _has_header(table: Table) -> bool:
    """`word NN` is a token and its tag, unless NN stands nowhere else in its column."""
    if not len(table.lines) or table.row(0)[0].lower() not in TOKEN_HEADINGS:
        return False
    return all(table.cells(p).count(table.row(0)[p]) == 1 for p in range(1, table.width))
