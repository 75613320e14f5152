"""Delimited tables (CSV, TSV and the like): sniffing the delimiter and the header, and rows."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from onoma.errors import OnomaError

DELIMITERS = "\t;,|"
SAMPLED_LINES = 20
"""The header must be among this many first lines. Those above it are the table's title."""
_LONGEST_CELL = 10**8
_QUOTED_TSV_CELL = re.compile(r'(?<![^\t]) *+"((?:[^"]|"")*+)" *+(?![^\t])')

Rows = Iterator[tuple[int, list[str]]]
"""Each row's line number and cells."""


class Layout(NamedTuple):
    start: int
    """How many lines stand above the table."""
    delimiter: str
    first_row: list[str]
    has_header: bool
    """Whether the first row has the names that were asked for."""


def sniff(
    head: Sequence[str],
    names: Collection[str] = (),
    accepts: Callable[[list[list[str]]], bool] | None = None,
) -> Layout | None:
    """Find the layout of a table from its first lines, by trying each delimiter on them.

    `names` are headings that the table should have. `accepts` is given the rows as one delimiter
    divides them, and may rule it out. The result is None if no line or no delimiter is left.
    """
    numbers = [n for n, line in enumerate(head) if line.strip() and not line.startswith("sep=")]
    tables = {mark: [_split_cells(head[n], mark) for n in numbers] for mark in DELIMITERS}
    tables = {mark: rows for mark, rows in tables.items() if not accepts or accepts(rows)}
    if not numbers or not tables:
        return None
    # A header of one column fits every delimiter. The tab wins, so that commas stay in the texts.
    for index, number in enumerate(numbers if names else ()):
        for mark, rows in tables.items():
            if has_headings(rows[index], names):
                return Layout(number, mark, rows[index], True)
    # Tabs and semicolons are rare inside cells, so one of them outweighs any number of commas.
    widths = {mark: len(rows[0]) for mark, rows in tables.items()}
    mark = next((m for m in "\t;" if widths.get(m, 0) > 1), max(widths, key=widths.__getitem__))
    return Layout(numbers[0], mark, tables[mark][0], False)


def has_headings(row: Iterable[str], names: Iterable[str]) -> bool:
    return set(map(str.casefold, row)).issuperset(map(str.casefold, names))


def csv_reader(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    """Return a `csv.reader` that takes long cells, and skips spaces after the delimiter."""
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader(lines, delimiter=delimiter, **{"skipinitialspace": True, **dialect})


def csv_error(error: csv.Error, place: str, remedy: str) -> OnomaError:
    if "field limit" in str(error):
        cause = f"a cell has more than {_LONGEST_CELL:,} characters, the limit"
        return OnomaError(f"{place}: {cause}. Divide it, or close its quotation mark.")
    return OnomaError(f"{place}: {error}. {remedy}")


def read_list_rows(lines: list[str], name: object, delimiter: str | None = None) -> Rows:
    """Yield the rows of a word list or a dictionary, without comments, empty rows and padding.

    Such files are often edited by hand, so quoting is lenient. Without a `delimiter` the file is
    plain TSV, in which no cell holds a line break.
    """
    lines = ["" if line.startswith(("# ", "sep=")) else line for line in lines]
    if delimiter:
        reader = csv_reader((f"{line} " for line in lines), delimiter)
    else:
        # Spreadsheets quote whole cells, and other programs write a lone quotation mark as it is.
        lines = [_QUOTED_TSV_CELL.sub(_unquote, line) if '"' in line else line for line in lines]
        reader = csv_reader(lines, "\t", quoting=csv.QUOTE_NONE)

    def has_paired_quotes(first: int) -> bool:
        return sum(line.count('"') for line in lines[first - 1 : reader.line_num]) % 2 == 0

    number, width = 1, 0
    try:
        for row in reader:
            # A cell may hold line breaks, but a stray quotation mark seldom leaves a full row.
            spans_lines = reader.line_num != number
            if spans_lines and not (1 < len(row) == width and has_paired_quotes(number)):
                raise csv.Error("a quotation mark is not closed on its line")
            if any(cells := list(map(str.strip, row))):
                yield number, cells
                width = len(row)
            number = reader.line_num + 1
    except csv.Error as error:
        raise csv_error(error, f"{name}:{number}", "Put one row on each line.") from None


def _split_cells(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        try:
            return [cell.strip() for cell in next(csv_reader([line], delimiter))]
        except csv.Error:  # The reader of the table will meet it again, and name the line.
            pass
    return [cell.strip() for cell in line.split(delimiter)]


def _unquote(cell: re.Match[str]) -> str:
    return cell[1].replace('""', '"').replace("\t", " ")
