"""Where a list's entries come from: a recipe's own, plain lists, tables and DELA dictionaries."""

import re
from collections.abc import Container, Iterator
from itertools import chain, islice, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Literal

from msgspec import Struct

from onoma.annotators.base import BuildContext
from onoma.errors import OnomaError, choices
from onoma.formats import source, workbooks
from onoma.formats.delimited import SAMPLED_LINES, Rows, read_list_rows, sniff, split_columns
from onoma.formats.detection import detect_format
from onoma.formats.input_file import read_lines
from onoma.formats.kinds import CSV, DELA, WORKBOOK
from onoma.runtime.compression import content_suffix
from onoma.runtime.decoding import USUAL_ENCODINGS

LONGEST_ENTRY = 500
"""In characters. It bounds the work for a token, and catches prose that is given as a list."""

Format = Literal["list", "csv", "tsv", "dela", "workbook"]
Entries = Iterator[tuple[int, str]]
Columns = int | str | list[int | str] | None

_ENCODING_REMEDY = (
    f"save it as UTF-8, or give --list-encoding or a recipe's `encoding`: {USUAL_ENCODINGS}"
)
_MOST_ROWS_ABOVE_A_GUESSED_HEADER = 3
_DELA_COLUMNS = ["form", "lemma", "codes"]
_DELA_LINE = re.compile(r"((?:\\.|[^\\,])+),((?:\\.|[^\\.])*)\.((?:\\.|[^\\/])+)(?:/.*)?")
_ESCAPE = re.compile(r"\\(.)")


class ListSource(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One source of a list's entries: a file, entries in the recipe, or both."""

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
        """Return the file, or None if there is none to read."""
        return None if self.file is None else context.locate(self.file, optional=self.optional)

    def read(self, path: Path | None, headings: Container[str] = ()) -> Iterator[str]:
        """Yield the inline entries and then the file's. A header among `headings` is skipped."""
        found = chain(self.entries, self._read_file(path, headings) if path else ())
        return map(str.title, found) if self.capitalise else found

    def _read_file(self, path: Path, headings: Container[str]) -> Iterator[str]:
        format = self.format or self._format_of(path)
        entries = filter(itemgetter(1), self._numbered_entries(path, format))
        empty = True
        for number, entry in _skip_header(entries, headings, may_have_title=format != "list"):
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

    def _format_of(self, path: Path) -> str:
        """Only the name tells, since a list may hold anything. A .tsv is not divided at commas."""
        if content_suffix(path) in (".tsv", ".tab"):
            return "tsv"
        default = "tsv" if self.column else "list"
        return detect_format(source.Source(str(path), ""), (CSV, DELA, WORKBOOK), default)

    def _numbered_entries(self, path: Path, format: str) -> Entries:
        if format == WORKBOOK:
            rows = workbooks.read_rows(path, self._used_columns(self.column))
            return self._select_cells(path, rows, self.column, header=False)
        lines = read_lines(path, self.encoding, _ENCODING_REMEDY)
        if format == DELA:
            rows = chain([(0, _DELA_COLUMNS)], _dela_rows(path, lines))
            return self._select_cells(path, rows, self.column or "form", header=True)
        if format == "list" and not self.where:
            return _plain_entries(path, lines)
        rows = _table_rows(path, lines, self._used_columns(self.column), is_tsv=format != CSV)
        return self._select_cells(path, rows, self.column, header=False)

    def _used_columns(self, column: Columns) -> list[str]:
        return list(map(str, [*_as_list(column), *self.where]))

    def _select_cells(self, path: Path, rows: Rows, column: Columns, header: bool) -> Entries:
        chosen, (named, _) = _as_list(column), split_columns(self._used_columns(column))
        number, first = next(rows, (0, []))
        if not first:
            return
        indices = [_column_index(path, number, first, str(name)) for name in chosen]
        tests = [
            (_column_index(path, number, first, name), _compile_filter(path, pattern))
            for name, pattern in self.where.items()
        ]
        width = 1 + max([*indices, *(index for index, _ in tests)], default=0)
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
            if not tests or all(test.search(row[index]) for index, test in tests):
                yield number, " ".join([row[index] for index in indices]).strip()


def _table_rows(path: Path, lines: list[str], columns: list[str], is_tsv: bool) -> Rows:
    """Return a table's rows without its title. Only a header can give a TSV another delimiter."""
    head = ["" if line.startswith("# ") else line for line in lines[: _header_limit(lines)]]
    names, _ = split_columns(columns)
    known = "\t" if is_tsv and not names else None
    if (layout := sniff(head, path, columns, delimiter=known, is_list=True)) is None:
        return iter(())
    lines, delimiter = [""] * layout.start + lines[layout.start :], layout.delimiter
    return read_list_rows(lines, path, None if is_tsv and delimiter == "\t" else delimiter)


def _header_limit(lines: list[str]) -> int:
    """Count the lines among which the header must be. Comments and empty lines do not count."""
    filled = (n for n, line in enumerate(lines) if line.strip() and not line.startswith("# "))
    return next(islice(filled, SAMPLED_LINES, None), len(lines))


def _as_list(column: Columns) -> list[int | str]:
    return column if isinstance(column, list) else [1 if column is None else column]


def _skip_header(entries: Entries, headings: Container[str], may_have_title: bool) -> Entries:
    """Skip a header, which is the first row, or the first below a title and an empty row."""
    head = list(islice(entries, _MOST_ROWS_ABOVE_A_GUESSED_HEADER + 2))
    for index, ((number, entry), (following, _)) in enumerate(pairwise(head)):
        opens = may_have_title and head[index - 1][0] + 1 < number == following - 1
        if entry.casefold() in headings and (opens or not index):
            return chain(head[index + 1 :], entries)
    return chain(head, entries)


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


def _column_index(path: Path, number: int, first: list[str], column: str) -> int:
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    names = [cell.casefold() for cell in first]
    if column.casefold() not in names:
        raise OnomaError(
            f"{path}:{number or 1}: no column {column}. Give a number from 1, or a name in the "
            f"header. {choices(column, filter(None, first))}"
        )
    return names.index(column.casefold())


def _compile_filter(path: Path, pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise OnomaError(
            f'`where` for {path}: "{pattern}" is no regular expression: {error}.'
        ) from None
