"""CSV: a table with a text in each row, and a table with an entity in each."""

import codecs
import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.json.records import Record, as_line, free_name
from onoma.formats.rows import Options, encoded
from onoma.formats.source import column_choices, place_of, quoted

SIGNATURE = codecs.BOM_UTF8
"""Opens a file, because Excel would otherwise read it in a legacy encoding."""
_HEADINGS = ("id", "text", "label", "start", "end", "depth", "confidence")
_DELIMITERS = "\t;,|"
_SAMPLED_LINES = 20
_LONGEST_CELL = 10**8
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")


def rows(lines: Iterable[str], name: str, column: str) -> Iterator[tuple[int, Record]]:
    """Each row by its line, under the header that names `column`. Lines keep their ends.

    A `column` that is a number says that there is no header.
    """
    above, reader = opened(lines, name, column)
    skipped = len(above)
    line = skipped + 1
    try:
        header = [] if column.isdecimal() else _header(next(reader), column)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                header = header or _header([""] * max(len(cells), int(column)), column)
                if len(cells) != len(header):
                    cells = _fitted(cells, len(header))
                yield line, dict(zip(header, cells, strict=True))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise malformed(error, name, line) from None


def opened(lines: Iterable[str], name: str, column: str) -> tuple[list[str], Any]:
    """The lines above the table, and a csv.reader that starts at its header."""
    csv.field_size_limit(_LONGEST_CELL)
    rest = iter(lines)
    head = list(islice(rest, _SAMPLED_LINES))
    skipped, delimiter = _layout(head, name, column)
    # A tab-separated file need not quote, so that a quotation mark may open a cell by chance.
    bare = delimiter == "\t" and any('"' in line and _is_bare(line) for line in head)
    reader = csv.reader(
        chain(head[skipped:], rest),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    return head[:skipped], reader


def malformed(error: csv.Error, name: str, line: int) -> OnomaError:
    remedy = "Put a cell that holds the separator in quotation marks, and double those in it."
    return OnomaError(f"{name}:{line}: {error}. {remedy}")


def _layout(head: list[str], name: str, column: str) -> tuple[int, str]:
    """How many lines stand above the table, and its separator."""
    tables = [
        (
            number,
            mark,
            [
                cell.strip()
                for cell in next(csv.reader([line], delimiter=mark, skipinitialspace=True))
            ],
        )
        for number, line in enumerate(head)
        for mark in _DELIMITERS
        if line.strip() and not line.startswith("sep=")
    ]
    for number, mark, cells in tables if not column.isdecimal() else ():
        if column.casefold() in map(str.casefold, cells):
            # With one column there is no separator, and a comma in a text must not become one.
            return number, mark
    if not tables:
        raise OnomaError(f"{name}: the table is empty.")
    number, mark, cells = max(tables[: len(_DELIMITERS)], key=lambda table: len(table[2]))
    if column.isdecimal() and 0 < int(column) <= len(cells):
        return number, next(
            (m for n, m, c in tables if n == number and len(c) > 1 and m in "\t;"), mark
        )
    raise OnomaError(
        f"{name}:{number + 1}: there is no column {quoted(column)}. Name that of the texts with "
        "--column, or give its number if the table has no header. " + column_choices(column, cells)
    )


def _is_bare(line: str) -> bool:
    try:
        next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error as error:
        return "end of data" not in str(error)  # a quoted cell that goes on in the next line
    return False


def _header(cells: list[str], column: str) -> list[str]:
    """Distinct names, with `column` and the id spelled as they will be looked up."""
    spellings = {"id": "id", column.casefold(): column}
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, cells), 1):
        cell = cell or (column if str(number) == column else f"column{number}")
        names[free_name(spellings.get(cell.casefold(), cell), names)] = None
    return list(names)


def _fitted(cells: list[str], width: int) -> list[str]:
    if any(map(str.strip, cells[width:])):
        raise csv.Error(f"the row has {len(cells)} cells, but the table has {width} columns")
    return cells[:width] + [""] * (width - len(cells))


class _Encoder:
    """With this as its file, a csv writer returns each row as bytes."""

    write = staticmethod(encoded)


def write(documents: Iterable[Document], options: Options) -> Iterator[bytes]:
    """The first document's other fields are further columns."""
    each = iter(documents)
    # All text is quoted, for the spreadsheets that take a semicolon for the separator.
    writer = csv.writer(_Encoder(), quoting=csv.QUOTE_NONNUMERIC)
    first = list(islice(each, 1))
    keys = [key for document in first for key in document.fields or () if key != "id"]
    headings = dict.fromkeys(_HEADINGS)
    for key in keys:
        headings[free_name(key, headings)] = None
    yield writer.writerow(map(escape_formula, headings))
    seen = {"id", *keys}
    for document in chain(first, each):
        if not document.entities:
            continue
        fields = document.fields or {}
        if not seen.issuperset(fields):
            late = ", ".join(quoted(key) for key in fields if key not in seen)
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
    """An apostrophe goes before a text that a spreadsheet would run as a formula."""
    if isinstance(value, str):
        plain = value[:1].isalnum() or not _FORMULA.match(value) or _NUMBER.fullmatch(value)
        return value if plain else f"'{value}"
    if value is None or isinstance(value, (int, float)):
        return value
    return escape_formula(
        as_line(value).decode()[:-1] if isinstance(value, dict | list) else str(value)
    )
