"""Delimited tables (CSV, TSV and the like): sniffing the delimiter and the header, and rows."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from statistics import mode
from typing import Any, NamedTuple

from onoma.errors import OnomaError

DELIMITERS = "\t;,|"
SAMPLED_LINES = 20
"""The header must be among this many first lines. Those above it are the table's title."""
DECLARED_DELIMITER = re.compile(r'"?sep=([\t;,|])"?[\s;,|]*')
"""The line with which a file tells Excel its delimiter."""
_LONGEST_CELL = 10**8
_USUAL_TITLE_ROWS = 5
_QUOTED_CELL = r'(?<![^\t;,|\n]) *+"(?:[^"]|"")*+" *+(?![^\t;,|\n])'
_CUT_OFF_CELL = r'(?<![^\t;,|\n])"(?:[^"]|"")*+\Z'
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d++(?![^\W\d]))")
_PUNCTUATION = re.compile(rf"[,;] (?!\")|{_DECIMAL_COMMA.pattern}")
_QUOTED_TSV_CELL = re.compile(r'(?<![^\t]) *+"((?:[^"]|"")*+)" *+(?![^\t])')

Rows = Iterator[tuple[int, list[str]]]
"""Each row's line number and cells."""


class TableLayout(NamedTuple):
    start: int
    """How many lines stand above the table."""
    delimiter: str
    first_row: list[str]
    has_header: bool
    """Whether the first row has the names that were asked for."""
    width: int
    """How many cells most rows have."""


class _SampledRow(NamedTuple):
    start: int
    text: str
    masked: str
    """The text with each quoted cell emptied, so that only delimiters and punctuation remain."""


class _Evidence(NamedTuple):
    """What speaks for a character as the delimiter."""

    rows: int
    """How many rows it divides."""
    rows_above: int
    gaps: int
    """How many rows it leaves undivided, below the first that it divides."""
    longest_run: int
    is_regular: bool
    """Whether all the rows that it divides have equally many cells."""
    is_punctuation: bool
    """Whether it mostly stands as it does in prose and numbers: `Roth, Eva` or `12,50`."""


def sniff(
    head: Sequence[str],
    name: object,
    columns: Collection[str] = (),
    *,
    delimiter: str | None = None,
    is_list: bool = False,
) -> TableLayout | None:
    """Find the layout of a table from its first lines, or return None if they are empty.

    `columns` are the headings or numbers that will be read. The delimiter is the one that divides
    the body, whatever the title holds. If two do so equally well, the table is refused. In a list
    the comma then wins over the bar, which often divides the variants of a name within a cell.
    """
    lines = [line.rstrip("\r\n") for line in head]
    for number, line in enumerate(lines):
        if declaration := DECLARED_DELIMITER.fullmatch(line):
            lines[number], delimiter = "", declaration[1]
    if not (rows := _sample_rows(lines)):
        return None
    names, last_column = split_columns(columns)
    needs_columns = bool(names) or last_column > 1
    evidence = {mark: _weigh(rows, mark) for mark in DELIMITERS}
    marks = [delimiter] if delimiter else _best_delimiters(rows, evidence, needs_columns, is_list)
    layouts = [_layout(rows, mark, columns) for mark in marks]
    if names:
        for layout in layouts:
            if layout.has_header and (len(layout.first_row) > 1 or delimiter):
                return layout
        if header := _find_header_line(lines, names):
            for layout in layouts:
                body = evidence[layout.delimiter]
                if body.rows > 1 and body.is_regular and not (body.gaps or body.is_punctuation):
                    _require_header_of_body(header, layout, name)
            return header
    elif len(marks) > 1:
        raise OnomaError(
            f"{name}:{layouts[0].start + 1}: both {marks[0]} and {marks[1]} divide the rows, so "
            f"the columns are unclear. Add a first line that says which does: sep={marks[0]} or "
            f"sep={marks[1]}"
        )
    if layouts:
        return layouts[0]._replace(has_header=False)
    # Most rows have one cell. The tab keeps commas in texts, but a list must quote its commas.
    default = "," if is_list else "\t"
    in_first_row = (
        mark
        for mark in ("\t;" if is_list else "" if needs_columns else DELIMITERS)
        if not (evidence[mark].rows_above or (evidence[mark].is_punctuation and not is_list))
    )
    mark = next(in_first_row, default)
    cells = split_cells(rows[0].text, mark)
    return TableLayout(rows[0].start, mark, cells, False, len(cells))


def split_columns(columns: Collection[str]) -> tuple[list[str], int]:
    """Return the headings among these columns, and the greatest of the numbers, or else 0."""
    numbers = [int(column) for column in columns if column.isdecimal()]
    return [column for column in columns if not column.isdecimal()], max(numbers, default=0)


def count_title_rows(rows: Sequence[list[str]], columns: Collection[str]) -> int:
    """Count the rows above the header, or above the first row that has the numbered columns."""
    names, last_column = split_columns(columns)
    width = _usual_width(rows)
    # A spreadsheet pads a title with empty cells.
    top = next((n for n, row in enumerate(rows) if len(row) >= width and any(row[1:])), 0)
    if not names:
        # A short row that has the column may be data, and must not be lost.
        needed = last_column or 2
        return next((n for n in range(top) if len(rows[n]) >= needed), top)
    # A title may equal a heading, so the first full row is tried before those above it.
    headers = [n for n, row in enumerate(rows) if has_headings(row, names)]
    return top if top in headers or not headers else headers[0]


def _sample_rows(lines: list[str]) -> list[_SampledRow]:
    """Join the lines over which a quoted cell runs, and leave out the empty ones."""
    quoted = _QUOTED_CELL if len(lines) < SAMPLED_LINES else f"{_QUOTED_CELL}|{_CUT_OFF_CELL}"
    # A carriage return stands for each line break within a cell.
    masked = re.sub(quoted, lambda cell: '"' + "\r" * cell[0].count("\n"), "\n".join(lines))
    rows, start = [], 0
    for row in masked.split("\n"):
        end = start + 1 + row.count("\r")
        if row.strip():
            rows.append(_SampledRow(start, "\n".join(lines[start:end]), row))
        start = end
    return rows


def _weigh(rows: list[_SampledRow], mark: str) -> _Evidence:
    counts = [row.masked.count(mark) for row in rows]
    divided = len(rows) - counts.count(0)
    above = next((n for n, count in enumerate(counts) if count), len(rows))
    runs = [len(list(run)) for is_divided, run in groupby(counts, bool) if is_divided]
    plain = sum(mark in _PUNCTUATION.sub("", row.masked) for row in rows)
    return _Evidence(
        rows=divided,
        rows_above=above,
        gaps=len(rows) - above - divided,
        longest_run=max(runs, default=0),
        is_regular=len(set(counts) - {0}) == 1,
        is_punctuation=2 * plain <= divided,
    )


def _divides_body(found: _Evidence, needs_columns: bool) -> bool:
    if found.rows <= found.gaps:
        return False
    if not found.rows_above:
        return True
    # The rows above are a title, or else the table has one column and these are its texts.
    if found.is_punctuation and not needs_columns:
        return False
    if found.rows == 1:
        return needs_columns and found.rows_above == 1
    return found.rows_above <= max(found.rows, _USUAL_TITLE_ROWS)


def _best_delimiters(
    rows: list[_SampledRow], evidence: dict[str, _Evidence], needs_columns: bool, is_list: bool
) -> list[str]:
    """Return no delimiter for a table of one column, and several for an ambiguous one."""
    found = {mark: each for mark, each in evidence.items() if _divides_body(each, needs_columns)}
    bar = evidence["|"]
    if is_list and not needs_columns and (bar.rows < 2 or bar.rows <= 2 * bar.gaps):
        found.pop("|", None)
    if "\t" in found and (not found["\t"].gaps or found["\t"].rows_above == 0):
        return ["\t"]
    if "," in found and len(found) > 1 and _has_only_decimal_commas(rows, found.keys() - {","}):
        del found[","]

    def beats(mark: str, other: str) -> bool:
        a, b = found[mark], found[other]
        longer, plainer = a.longest_run - b.longest_run, b.is_punctuation - a.is_punctuation
        if is_list and (mark, other) == ("|", ","):
            return (longer, b.gaps) > (0, a.gaps) and plainer >= 0
        if longer or plainer:
            return longer >= 0 and plainer >= 0
        if is_list or mark == "\t":
            return DELIMITERS.index(mark) < DELIMITERS.index(other)
        if a.is_regular != b.is_regular:
            return a.is_regular
        # Semicolons are rarer within cells than commas are.
        first = rows[a.rows_above].masked
        return mark == ";" and first.count(";") >= first.count(other)

    marks = [
        mark for mark in found if not any(beats(other, mark) for other in found if other != mark)
    ]
    return marks or list(found)


def _has_only_decimal_commas(rows: list[_SampledRow], others: set[str]) -> bool:
    """Return whether each comma is in a number, or in prose that no other delimiter divides."""
    return not any(
        "," in (_PUNCTUATION if others.isdisjoint(text) else _DECIMAL_COMMA).sub("", text)
        for text in (row.masked for row in rows)
    )


def _layout(rows: list[_SampledRow], mark: str, columns: Collection[str]) -> TableLayout:
    table = [split_cells(row.text, mark) for row in rows]
    top, (names, _) = count_title_rows(table, columns), split_columns(columns)
    has_header = bool(names) and has_headings(table[top], names)
    return TableLayout(rows[top].start, mark, table[top], has_header, _usual_width(table))


def _usual_width(rows: Sequence[list[str]]) -> int:
    """Of widths that are equally common, the lowest row's counts, since it is no title."""
    return mode([len(row) for row in reversed(rows) if len(row) > 1] or [1])


def _find_header_line(lines: list[str], names: list[str]) -> TableLayout | None:
    """A header of one column fits every delimiter. The tab wins, so that commas stay in texts."""
    for number, line in enumerate(lines):
        for mark in DELIMITERS:
            if has_headings(cells := split_cells(line, mark), names):
                return TableLayout(number, mark, cells, True, len(cells))
    return None


def _require_header_of_body(header: TableLayout, body: TableLayout, name: object) -> None:
    """Refuse a line with the headings if it may be the title of a table that lacks them."""
    if len(header.first_row) == 1 or header.delimiter != body.delimiter:
        raise OnomaError(
            f"{name}:{header.start + 1}: this line names the column, but looks like a title, since "
            f"{body.delimiter!r} divides only the other rows. Choose one of their columns, or put "
            "each cell that holds that character in quotation marks."
        )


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
    lines = ["" if line.startswith(("# ", "sep=", '"sep=')) else line for line in lines]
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


def split_cells(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        try:
            return [cell.strip() for cell in next(csv_reader([line], delimiter))]
        except csv.Error:  # The reader of the table will meet it again, and name the line.
            pass
    return [cell.strip() for cell in line.split(delimiter)]


def _unquote(cell: re.Match[str]) -> str:
    return cell[1].replace('""', '"').replace("\t", " ")
