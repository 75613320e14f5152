"""CSV: reading a table with a text in each row, and writing one with an entity in each row."""

import codecs
import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.delimited import (
    SAMPLED_LINES,
    TableLayout,
    csv_error,
    csv_reader,
    has_headings,
    sniff,
)
from onoma.formats.json.records import Record, encode_line, unique_name
from onoma.formats.rows import WriteOptions, encode_utf8
from onoma.formats.source import column_choices, place_of, quote

BYTE_ORDER_MARK = codecs.BOM_UTF8
"""A CSV file starts with this, because Excel would otherwise read it in a legacy encoding."""
_HEADINGS = ("id", "text", "label", "start", "end", "depth", "confidence")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def read(lines: Iterable[str], name: str, column: str) -> Iterator[tuple[int, Record]]:
    """Yield each row below the header that names `column`, as a record with its line number.

    The lines must have their ends. If `column` is a number, the table has no header.
    """
    above, layout, reader = open_table(lines, name, [column])
    skipped = len(above)
    line = skipped + 1
    try:
        header = [] if column.isdecimal() else _column_names(next(reader), column)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                header = header or _column_names(
                    [""] * max(len(cells), layout.width, int(column)), column
                )
                if len(cells) != len(header):
                    cells = _pad_row(cells, len(header))
                yield line, dict(zip(header, cells, strict=True))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise row_error(error, name, line) from None


def open_table(
    lines: Iterable[str], name: str, columns: Sequence[str]
) -> tuple[list[str], TableLayout, Any]:
    """Return the lines above the table, its layout, and a csv.reader that starts at its top."""
    rest = iter(lines)
    head = list(islice(rest, SAMPLED_LINES))
    if (layout := sniff(head, name, columns)) is None:
        raise OnomaError(f"{name}: the table is empty.")
    width = max(layout.width, len(layout.first_row))
    for column in columns:
        if not (
            0 < int(column) <= width
            if column.isdecimal()
            else has_headings(layout.first_row, [column])
        ):
            raise OnomaError(
                f"{name}:{layout.start + 1}: there is no column {quote(column)}. Name that of the "
                "texts with --column, or give its number if the table has no header. "
                + column_choices(column, filter(None, layout.first_row))
            )
    # A tab-separated file need not quote, so a quotation mark may open a cell by chance.
    is_tsv = layout.delimiter == "\t"
    is_unquoted = is_tsv and any('"' in line and _has_stray_quote(line) for line in head)
    reader = csv_reader(
        chain(head[layout.start :], rest),
        layout.delimiter,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=not is_tsv,
        strict=True,
    )
    return head[: layout.start], layout, reader


def row_error(error: csv.Error, name: str, line: int) -> OnomaError:
    remedy = "Put a cell that holds the separator in quotation marks, and double those in it."
    return csv_error(error, f"{name}:{line}", remedy)


def _has_stray_quote(line: str) -> bool:
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        # At the end of the data, a quoted cell merely goes on in the next line.
        return "end of data" not in str(error)
    return False


def _column_names(cells: list[str], column: str) -> list[str]:
    """Return distinct names. `column` and the id are spelled as they will be looked up."""
    spellings = {"id": "id", column.casefold(): column}
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, cells), 1):
        cell = cell or (column if str(number) == column else f"column{number}")
        names[unique_name(spellings.get(cell.casefold(), cell), names)] = None
    return list(names)


def _pad_row(cells: list[str], width: int) -> list[str]:
    if any(map(str.strip, cells[width:])):
        raise csv.Error(f"the row has {len(cells)} cells, but the table has {width} columns")
    return cells[:width] + [""] * (width - len(cells))


class _Encoder:
    """With this as its file, a csv writer returns each row as bytes."""

    write = staticmethod(encode_utf8)


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    """Write a row for each entity. The first document's other fields become further columns."""
    each = iter(documents)
    # All text is quoted, for the spreadsheets that take a semicolon for the separator.
    writer = csv.writer(_Encoder(), quoting=csv.QUOTE_NONNUMERIC)
    first = list(islice(each, 1))
    keys = [key for document in first for key in document.fields or () if key != "id"]
    headings = dict.fromkeys(_HEADINGS)
    for key in keys:
        headings[unique_name(key, headings)] = None
    yield writer.writerow(map(escape_formula, headings))
    seen = {"id", *keys}
    for document in chain(first, each):
        if not document.entities:
            continue
        fields = document.fields or {}
        if not seen.issuperset(fields):
            late = ", ".join(quote(key) for key in fields if key not in seen)
            cause = "the first document does not have it, so the table has no column for"
            warnings.warn(f"{place_of(document)}: {cause} {late}.", OnomaWarning, stacklevel=2)
            seen.update(fields)
        name = escape_formula(document.origin if document.id is None else document.id)
        kept = [escape_formula(fields.get(key)) for key in keys]
        for e in document.entities:
            place = e.start, e.end, e.depth, e.confidence
            yield writer.writerow(
                (name, escape_formula(e.text), escape_formula(e.label), *place, *kept)
            )


def escape_formula(value: Any) -> Any:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        plain = value[:1].isalnum() or not _FORMULA.match(value) or _NUMBER.fullmatch(value)
        return value if plain else f"'{value}"
    if value is None or isinstance(value, (int, float)):
        return value
    return escape_formula(
        encode_line(value).decode()[:-1] if isinstance(value, dict | list) else str(value)
    )
