"""Redacting tables and JSON records, which keep their shape. A row is one document."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, islice, tee
from typing import Any, BinaryIO, TypeVar

from onoma.annotators.lists.entries import HEADINGS
from onoma.errors import OnomaError
from onoma.formats import csv_records, parquet
from onoma.formats.delimited import DECLARED_DELIMITER, split_columns
from onoma.formats.json.records import NumberedRecords, Record
from onoma.formats.source import column_choices, quote
from onoma.redaction.redactor import Identifier, Redacted

Row = TypeVar("Row", Record, list[str])
RedactRows = Callable[[Iterable[Sequence[str]]], Iterator[list[Redacted]]]
"""A redactor's `pipe_rows`."""
_HEADINGS = {*HEADINGS, "id", "nr", "date", "datum", "data", "tekst", "comment", "description"}
_KEYS_LIKE_NAMES = {"lang", "max"}
"""Usual keys that are also names, as Lang and Max are. They are kept only in lower case."""
_IDENTIFIER = re.compile(r"[a-z_][a-zA-Z0-9_]*")
_MARKDOWN_RULE = re.compile(r"[ :|]*-[- :|]*")
_ROW_GROUP_SIZE = 10_000


def redact_csv(
    redact: RedactRows, lines: Iterable[str], name: str, columns: Sequence[str]
) -> Iterator[str]:
    """Without `columns` all cells are redacted, but for the usual headings in the first row."""
    named, _ = split_columns(columns)
    above, layout, reader = csv_records.open_table(lines, name, columns)
    for line, [title] in zip(above, redact([line] for line in above), strict=True):
        is_kept = line.isspace() or DECLARED_DELIMITER.fullmatch(line)
        yield line if is_kept else csv_records.escape_formula(title.text)
    buffer = StringIO()
    writer = csv.writer(buffer, delimiter=layout.delimiter)

    def is_markdown_rule(row: list[str]) -> bool:
        return layout.delimiter == "|" and _MARKDOWN_RULE.fullmatch("|".join(row)) is not None

    def format_row(row: list[str]) -> str:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(row if is_markdown_rule(row) else map(csv_records.escape_formula, row))
        return buffer.getvalue()

    try:
        first = next(reader)
        has_header = named or not _HEADINGS.isdisjoint(cell.strip().casefold() for cell in first)
        header, rows = (first, reader) if has_header else ([], chain([first], reader))
        indices = [_column_index(column, header, name) for column in columns]
        if has_header:
            yield format_row(header if named else _redact_header(header, redact))

        def chosen(row: list[str]) -> Iterable[int]:
            if is_markdown_rule(row):
                return ()
            # If a row is too long, an unquoted delimiter has moved text into other columns.
            # A row of one cell is a note, or has another delimiter.
            if not columns or len(row) == 1 or (has_header and any(row[len(header) :])):
                return range(len(row))
            return sorted({index for index in indices if index < len(row)})

        yield from map(format_row, _redact_rows(redact, rows, chosen))
    except csv.Error as error:
        raise csv_records.row_error(error, name, len(above) + reader.line_num) from None


def _redact_header(header: list[str], redact: RedactRows) -> list[str]:
    """Redact the unusual headings. A first row such as `Datum;Eva Roth` may hold names."""
    [results] = redact([[_as_key(cell) for cell in header if not _is_usual_heading(cell)]])
    new = iter(results)
    return [cell if _is_usual_heading(cell) else next(new).text for cell in header]


def _as_key(key: str) -> str:
    return Identifier(key) if _IDENTIFIER.fullmatch(key) else key


def _is_usual_heading(heading: str) -> bool:
    return heading in _KEYS_LIKE_NAMES or heading.strip().casefold() in _HEADINGS


def redact_json(
    redact: RedactRows, rows: NumberedRecords, name: str, columns: Sequence[str]
) -> Iterator[Record]:
    """Redact all strings and keys, at any depth, in the chosen fields or else in all."""
    if columns:
        return _redact_rows(
            redact, _require_columns(columns, rows, name), lambda _: dict.fromkeys(columns)
        )
    wrapped = ({"": record} for _, record in rows)
    return (row[""] for row in _redact_rows(redact, wrapped, list))


def _require_columns(columns: Sequence[str], rows: NumberedRecords, name: str) -> Iterator[Record]:
    for line, record in rows:
        for column in columns:
            if column not in record:
                raise _missing_column_error(column, record, f"{name}:{line}")
        yield record


def redact_parquet(
    redact: RedactRows, source: BinaryIO, name: str, columns: Sequence[str], target: BinaryIO
) -> None:
    table = parquet.open_table(source, name)
    from pyarrow import Table
    from pyarrow.parquet import ParquetWriter

    schema, rows = (
        table.schema_arrow,
        _require_columns(columns, parquet.read_records(table, name), name),
    )
    rows = _redact_rows(redact, rows, lambda record: dict.fromkeys(columns or record), keys=False)
    names = (
        schema.names
        if columns
        else _number_duplicates(schema.names, _redact_header(schema.names, redact))
    )
    # Renaming drops the metadata, in which pandas lists the columns again.
    new = schema if names == schema.names else schema.empty_table().rename_columns(names).schema
    with ParquetWriter(target, new) as writer:
        while group := list(islice(rows, _ROW_GROUP_SIZE)):
            writer.write_table(Table.from_pylist(group, schema).rename_columns(names))


def _redact_rows(
    redact: RedactRows,
    rows: Iterable[Row],
    chosen: Callable[[Row], Iterable[Any]],
    keys: bool = True,
) -> Iterator[Row]:
    def texts(row: Row) -> list[str]:
        found: list[str] = []

        def collect(text: str) -> str:
            found.append(text)
            return text

        _map_strings([row[key] for key in chosen(row)], collect, keys)
        return found

    behind, ahead = tee(rows)
    for row, results in zip(behind, redact(map(texts, ahead)), strict=True):
        new = iter(results)
        for key in chosen(row):
            row[key] = _map_strings(row[key], lambda _: next(new).text, keys)  # noqa: B023
        yield row


def _map_strings(value: Any, change: Callable[[str], str], keys: bool) -> Any:
    if isinstance(value, dict):
        names = [
            change(_as_key(key)) if keys and not _is_usual_heading(key) else key for key in value
        ]
        values = [_map_strings(inner, change, keys) for inner in value.values()]
        return dict(zip(_number_duplicates(list(value), names), values, strict=True))
    if isinstance(value, list | tuple):
        return type(value)([_map_strings(inner, change, keys) for inner in value])
    return change(value) if isinstance(value, str) else value


def _number_duplicates(old: list[str], new: list[str]) -> list[str]:
    """Number the redacted keys that would be equal, as in `[PER]` and `[PER] 2`."""
    taken, counts, names = set(old), Counter[str](), []
    for before, after in zip(old, new, strict=True):
        name = after
        while after != before and name in taken:
            counts[after] += 1
            name = f"{after} {counts[after] + 1}"
        taken.add(name)
        names.append(name)
    return names


def _column_index(column: str, header: list[str], name: str) -> int:
    if column.isdecimal() and int(column) > 0:
        return int(column) - 1
    names = [cell.strip().casefold() for cell in header]
    if names.count(column.casefold()) > 1:
        raise OnomaError(f"{name}: several columns are {quote(column)}. Give their numbers.")
    if column.casefold() not in names:
        raise _missing_column_error(column, header, name)
    return names.index(column.casefold())


def _missing_column_error(column: str, names: Iterable[str], place: str) -> OnomaError:
    valid = column_choices(column, names)
    return OnomaError(f"{place}: there is no column {quote(column)}. {valid}")
