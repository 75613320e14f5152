"""Where a list's entries come from: a recipe's own, plain lists, tables and DELA dictionaries."""

import csv
import re
from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import chain, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from zipfile import BadZipFile, ZipFile

from msgspec import Struct

from onoma.annotators.base import BuildContext
from onoma.errors import OnomaError, choices
from onoma.runtime.compression import content, greatest_size, overgrown
from onoma.runtime.decoding import CODE_PAGES, decode
from onoma.runtime.unicode import composed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

LONGEST_ENTRY = 500
"""Characters. It bounds the work for a token, and catches a file that is prose and not a list."""

Format = Literal["list", "csv", "tsv", "dela", "workbook"]
Rows = Iterator[tuple[int, list[str]]]
"""Each row's line number and cells."""
Entries = Iterator[tuple[int, str]]
Columns = int | str | list[int | str] | None

_FORMATS: dict[str, Format] = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".dic": "dela"}
_FORMATS |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook")
_PACKED = (".gz", ".xz", ".bz2")
_NAME_ENCODING = f"save it as UTF-8, or give --list-encoding or a recipe's `encoding`: {CODE_PAGES}"
_MOST_TITLE_ROWS = 20
_MOST_ROWS_ABOVE_A_GUESSED_HEADER = 3
_DELA_COLUMNS = ["form", "lemma", "codes"]
_DELA_LINE = re.compile(r"((?:\\.|[^\\,])+),((?:\\.|[^\\.])*)\.((?:\\.|[^\\/])+)(?:/.*)?")
_ESCAPE = re.compile(r"\\(.)")
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_CELL = re.compile(r'(?<![^\t]) *+"((?:[^"]|"")*+)" *+(?![^\t])')


class Source(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Some of a list's entries."""

    file: str | None = None
    entries: list[str] = []
    optional: bool = False
    format: Format | None = None
    """By default, what the file's extension says."""
    encoding: str | None = None
    """For a file that is not in UTF-8."""
    column: Columns = None
    """A number from 1 or a name in the header. Several are joined with spaces."""
    where: dict[str, str] = {}
    """For a column, a regular expression that must occur in it."""
    capitalise: bool = False
    """Whether to turn NOWAK into Nowak."""
    derive: str | None = None
    """A file of rules. The words that they derive take the place of the entries."""

    def locate(self, context: BuildContext) -> Path | None:
        """The file, or None where there is none to read."""
        return None if self.file is None else context.locate(self.file, optional=self.optional)

    def read(self, path: Path | None, headings: Container[str] = ()) -> Iterator[str]:
        """The entries, with those of the file that `locate` found, less a header in `headings`."""
        found = chain(self.entries, self._entries_in(path, headings) if path else ())
        return map(str.title, found) if self.capitalise else found

    def _entries_in(self, path: Path, headings: Container[str]) -> Iterator[str]:
        suffix = Path(path.stem if path.suffix in _PACKED else path.name).suffix.lower()
        format = self.format or _FORMATS.get(suffix, "tsv" if self.column else "list")
        entries = filter(itemgetter(1), self._numbered_entries(path, format))
        empty = True
        for number, entry in _below_heading(entries, headings, may_have_title=format != "list"):
            if len(entry) > LONGEST_ENTRY:
                raise OnomaError(
                    f"{path}:{number}: an entry of {len(entry)} characters; the limit is "
                    f"{LONGEST_ENTRY}. Put one name on each line."
                )
            empty = False
            yield entry
        if empty:
            remedy = "Check `column` and `where`" if self.column or self.where else "Add some"
            raise OnomaError(f"{path}: the file gives no entries. {remedy}, or leave it out.")

    def _numbered_entries(self, path: Path, format: Format) -> Entries:
        if format == "workbook":
            rows = _workbook_rows(path, self._headings(self.column))
            return self._cells(path, rows, self.column, header=False)
        lines = read_lines(path, self.encoding, _NAME_ENCODING)
        if format == "dela":
            rows = chain([(0, _DELA_COLUMNS)], _dela_rows(path, lines))
            return self._cells(path, rows, self.column or "form", header=True)
        if format == "list" and not self.where:
            return _plain_entries(path, lines)
        return self._cells(path, table_rows(path, lines, format), self.column, header=False)

    def _headings(self, column: Columns) -> list[str]:
        return [name for name in map(str, [*_listed(column), *self.where]) if not name.isdecimal()]

    def _cells(self, path: Path, rows: Rows, column: Columns, header: bool) -> Entries:
        chosen, named = _listed(column), self._headings(column)
        rows = _from_header(rows, named)
        number, first = next(rows, (0, []))
        if not first:
            return
        places = [_place(path, number, first, str(name)) for name in chosen]
        tests = [
            (_place(path, number, first, name), _expression(path, pattern))
            for name, pattern in self.where.items()
        ]
        width = 1 + max([*places, *(place for place, _ in tests)], default=0)
        rows = rows if header or named else chain([(number, first)], rows)
        for number, row in rows:
            if column is None and any(row[1:]):
                raise OnomaError(
                    f"{path}:{number}: the row has {len(row)} columns. Choose one with `column`, "
                    f"by its number or by its name in the header: {', '.join(filter(None, row))}."
                )
            if len(row) < width:
                raise OnomaError(
                    f"{path}:{number}: {len(row)} columns, but column {width} is needed. "
                    "Complete the row or remove it."
                )
            if not tests or all(test.search(row[place]) for place, test in tests):
                yield number, " ".join([row[place] for place in places]).strip()


def read_lines(
    path: Path, encoding: str | None = None, remedy: str = "save it as UTF-8"
) -> list[str]:
    """The lines of a text file, which may be compressed, with letters composed."""
    try:
        data = content(path)
    except OSError as error:
        raise OnomaError(f"Cannot read {path}: {error.strerror}.") from None
    text = composed(decode(data, str(path), encoding, remedy))
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def table_rows(path: Path, lines: list[str], format: Format) -> Rows:
    """The rows that are not empty. CSV has whichever separator its first row shows."""
    lines = ["" if line.startswith(("# ", "sep=")) else line for line in lines]
    if format == "csv":
        first = _QUOTED.sub("", next(filter(str.strip, lines), "")).strip()
        separator = next((mark for mark in "\t;" if mark in first), ",")
        reader = csv.reader(
            (f"{line} " for line in lines), delimiter=separator, skipinitialspace=True
        )
    else:
        # Spreadsheets quote whole cells, and other programs write a lone quotation mark as it is.
        lines = [_QUOTED_CELL.sub(_unquoted, line) if '"' in line else line for line in lines]
        reader = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)

    def closed(first: int) -> bool:
        return sum(line.count('"') for line in lines[first - 1 : reader.line_num]) % 2 == 0

    number, width = 1, 0
    try:
        for row in reader:
            # A cell may hold line breaks, but a stray quotation mark seldom leaves a full row.
            if reader.line_num != number and not (1 < len(row) == width and closed(number)):
                raise csv.Error("a quotation mark is not closed on its line")
            if any(cells := list(map(str.strip, row))):
                yield number, cells
                width = len(row)
            number = reader.line_num + 1
    except csv.Error as error:
        raise OnomaError(f"{path}:{number}: {error}. Put one row on each line.") from None


def _listed(column: Columns) -> list[int | str]:
    return column if isinstance(column, list) else [1 if column is None else column]


def _below_heading(entries: Entries, headings: Container[str], may_have_title: bool) -> Entries:
    """A header is the first row, or opens the table below a title and an empty row."""
    head = list(islice(entries, _MOST_ROWS_ABOVE_A_GUESSED_HEADER + 2))
    for place, ((number, entry), (following, _)) in enumerate(pairwise(head)):
        opens = may_have_title and head[place - 1][0] + 1 < number == following - 1
        if entry.casefold() in headings and (opens or not place):
            return chain(head[place + 1 :], entries)
    return chain(head, entries)


def _from_header(rows: Rows, names: list[str]) -> Rows:
    """Without the title rows above the one that has these names, if there is such a row."""
    head = list(islice(rows, _MOST_TITLE_ROWS))
    return chain(head[_header_in(head, names) or 0 :], rows)


def _header_in(head: Iterable[tuple[int, list[str]]], names: list[str]) -> int | None:
    wanted = set(map(str.casefold, names))
    headers = (n for n, (_, row) in enumerate(head) if wanted.issubset(map(str.casefold, row)))
    return next(headers, None)


def _workbook_rows(path: Path, names: list[str]) -> Rows:
    """Of the first sheet that has these names in its header, or else of the first of all."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if _unpacked_size(path) > greatest_size(path.stat().st_size):
            raise OnomaError(f"{overgrown(str(path))} Save its sheet as CSV.")
        with path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheet_at = partial(workbook.get_sheet_by_index, load_merged_cells=False)
        for sheet in map(sheet_at, range(len(workbook.sheet_names))):
            if _header_in(islice(_sheet_rows(sheet), _MOST_TITLE_ROWS), names) is not None:
                return _sheet_rows(sheet)
        return _sheet_rows(sheet_at(0))
    except (OSError, CalamineError) as error:
        raise OnomaError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


def _unpacked_size(path: Path) -> int:
    try:
        with ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):  # an .xls, or for its reader to refuse
        return 0


def _sheet_rows(sheet: "CalamineSheet") -> Rows:
    for number, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        # A workbook holds the model number 911 as 911.0.
        whole = (int(c) if isinstance(c, float) and c.is_integer() else c for c in row)
        if any(cells := [str(cell).strip() for cell in whole]):
            yield number, cells


def _unquoted(cell: re.Match[str]) -> str:
    return cell[1].replace('""', '"').replace("\t", " ")


def _plain_entries(path: Path, lines: list[str]) -> Entries:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("# "):
            continue
        if "\t" in line:
            raise OnomaError(
                f"{path}:{number}: the line has columns, divided by tabs. Choose one with `column`."
            )
        yield number, line


def _dela_rows(path: Path, lines: list[str]) -> Rows:
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("/"):
            continue
        if not (parts := _DELA_LINE.fullmatch(line)):
            raise OnomaError(
                f"{path}:{number}: not a DELA entry. Expected form,lemma.CODES as in "
                r"Berlins,Berlin.N+Toponym:gen, with \ before a comma or a dot in a name."
            )
        form, lemma, codes = (_ESCAPE.sub(r"\1", part) for part in parts.groups())
        yield number, [form, lemma or form, codes]


def _place(path: Path, number: int, first: list[str], column: str) -> int:
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    names = [cell.casefold() for cell in first]
    if column.casefold() not in names:
        raise OnomaError(
            f"{path}:{number or 1}: no column {column}. Give a number from 1, or a name in the "
            f"header. {choices(column, first)}"
        )
    return names.index(column.casefold())


def _expression(path: Path, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise OnomaError(
            f'`where` for {path}: "{pattern}" is no regular expression: {error}.'
        ) from None
