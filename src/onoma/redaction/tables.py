"""Redacting tables and JSON records, which keep their shape. A row is one document."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice, tee
from typing import Any, BinaryIO, TypeVar

from onoma.errors import OnomaError
from onoma.formats import parquet, tabular
from onoma.formats.json.records import Record
from onoma.formats.source import column_choices, quoted
from onoma.model.rules import HEADINGS
from onoma.redaction.redactor import Identifier, Redacted

Row = TypeVar("Row", Record, list[str])
Redact = Callable[[Iterable[Sequence[str]]], Iterator[list[Redacted]]]
"""A redactor's `pipe_rows`."""
_HEADINGS = {*HEADINGS, "id", "nr", "date", "datum", "data", "tekst", "comment", "description"}
_FIELDS = {"lang", "max"}
"""Usual keys that are names only with a capital."""
_IDENTIFIER = re.compile(r"[a-z_][a-zA-Z0-9_]*")
_ROWS_A_GROUP = 10_000


def csv_lines(
    redact: Redact, lines: Iterable[str], name: str, columns: Sequence[str]
) -> Iterator[str]:
    """Without `columns` all cells are redacted, but for the usual headings in the first row."""
    named = [column for column in columns if not column.isdecimal()]
    above, reader = tabular.opened(lines, name, next(iter(named or columns), "1"))
    for line, [title] in zip(above, redact([line] for line in above), strict=True):
        yield line if line.startswith("sep=") else title.text
    sheet = StringIO()
    writer = csv.writer(sheet, delimiter=reader.dialect.delimiter)

    def written(row: list[str]) -> str:
        sheet.seek(0)
        sheet.truncate()
        writer.writerow(map(tabular.escape_formula, row))
        return sheet.getvalue()

    try:
        first = next(reader)
        headed = named or not _HEADINGS.isdisjoint(cell.strip().casefold() for cell in first)
        header, rows = (first, reader) if headed else ([], chain([first], reader))
        places = [_place(column, header, name) for column in columns]
        if headed:
            yield written(header if named else _checked(header, redact))

        def chosen(row: list[str]) -> Iterable[int]:
            # A separator that was not quoted has moved some of the text into other columns.
            if not columns or (headed and any(row[len(header) :])):
                return range(len(row))
            return sorted({place for place in places if place < len(row)})

        yield from map(written, _redacted(redact, rows, chosen))
    except csv.Error as error:
        raise tabular.malformed(error, name, len(above) + reader.line_num) from None


def _checked(header: list[str], redact: Redact) -> list[str]:
    """A rota's `Datum;Eva Roth` holds a name, and so does a form's `Name;Eva Roth`."""
    [results] = redact([[_as_key(cell) for cell in header if not _is_usual(cell)]])
    new = iter(results)
    return [cell if _is_usual(cell) else next(new).text for cell in header]


def _as_key(key: str) -> str:
    return Identifier(key) if _IDENTIFIER.fullmatch(key) else key


def _is_usual(heading: str) -> bool:
    return heading in _FIELDS or heading.strip().casefold() in _HEADINGS


def json_records(
    redact: Redact, rows: Iterable[tuple[int, Record]], name: str, columns: Sequence[str]
) -> Iterator[Record]:
    """All the strings in the fields, at any depth, and keys too."""
    if columns:
        return _redacted(redact, _having(columns, rows, name), lambda _: dict.fromkeys(columns))
    wrapped = ({"": record} for _, record in rows)
    return (row[""] for row in _redacted(redact, wrapped, list))


def _having(
    columns: Sequence[str], rows: Iterable[tuple[int, Record]], name: str
) -> Iterator[Record]:
    for line, record in rows:
        for column in columns:
            if column not in record:
                raise _no_column(column, record, f"{name}:{line}")
        yield record


def write_parquet(
    redact: Redact, source: BinaryIO, name: str, columns: Sequence[str], target: BinaryIO
) -> None:
    table = parquet.opened(source, name)
    from pyarrow import Table
    from pyarrow.parquet import ParquetWriter

    schema, rows = table.schema_arrow, _having(columns, parquet.rows(table, name), name)
    rows = _redacted(redact, rows, lambda record: dict.fromkeys(columns or record), keys=False)
    names = schema.names if columns else _distinct(schema.names, _checked(schema.names, redact))
    # Renaming drops the metadata, in which pandas lists the columns again.
    new = schema if names == schema.names else schema.empty_table().rename_columns(names).schema
    with ParquetWriter(target, new) as writer:
        while group := list(islice(rows, _ROWS_A_GROUP)):
            writer.write_table(Table.from_pylist(group, schema).rename_columns(names))


def _redacted(
    redact: Redact, rows: Iterable[Row], chosen: Callable[[Row], Iterable[Any]], keys: bool = True
) -> Iterator[Row]:
    def texts(row: Row) -> list[str]:
        found: list[str] = []

        def noted(text: str) -> str:
            found.append(text)
            return text

        _mapped([row[key] for key in chosen(row)], noted, keys)
        return found

    own, ahead = tee(rows)
    for row, results in zip(own, redact(map(texts, ahead)), strict=True):
        new = iter(results)
        for key in chosen(row):
            row[key] = _mapped(row[key], lambda _: next(new).text, keys)  # noqa: B023
        yield row


def _mapped(value: Any, change: Callable[[str], str], keys: bool) -> Any:
    if isinstance(value, dict):
        names = [change(_as_key(key)) if keys and not _is_usual(key) else key for key in value]
        values = [_mapped(inner, change, keys) for inner in value.values()]
        return dict(zip(_distinct(list(value), names), values, strict=True))
    if isinstance(value, list | tuple):
        return type(value)([_mapped(inner, change, keys) for inner in value])
    return change(value) if isinstance(value, str) else value


def _distinct(old: list[str], new: list[str]) -> list[str]:
    """The new keys, as `[PER]` and `[PER] 2` where they would be the same."""
    taken, counts, names = set(old), Counter[str](), []
    for before, after in zip(old, new, strict=True):
        name = after
        while after != before and name in taken:
            counts[after] += 1
            name = f"{after} {counts[after] + 1}"
        taken.add(name)
        names.append(name)
    return names


def _place(column: str, header: list[str], name: str) -> int:
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    names = [cell.strip().casefold() for cell in header]
    if names.count(column.casefold()) > 1:
        raise OnomaError(f"{name}: several columns are {quoted(column)}. Give their numbers.")
    if column.casefold() not in names:
        raise _no_column(column, header, name)
    return names.index(column.casefold())


def _no_column(column: str, names: Iterable[str], place: str) -> OnomaError:
    valid = column_choices(column, names)
    return OnomaError(f"{place}: there is no column {quoted(column)}. {valid}")
