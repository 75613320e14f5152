"""The entries of a list that a user gives, either as a file or as the names themselves."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from onoma.annotators.lists.sources import ListSource
from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike

Names = PathLike | Iterable[str]
"""A file, as FILE or FILE:COLUMN, or the names themselves."""
HEADINGS = {
    *("name", "names", "term", "terms", "text", "entity", "pattern", "product", "products"),
    *("product name", "namen", "bezeichnung", "produkt", "produktname", "nazwa", "ስም"),
}


def entries_of(names: Names, label: str, encoding: str | None = None) -> Iterable[str]:
    """A first row such as `Name` is taken for a header, and left out."""
    if not isinstance(names, str | os.PathLike):
        return map(str.strip, names)
    path, column = _file_and_column(names)
    source = ListSource(column=column, encoding=encoding)
    return _file_entries(path, source, {*HEADINGS, label.casefold(), path.stem.casefold()})


def _file_and_column(given: PathLike) -> tuple[Path, str | None]:
    file, _, column = os.fspath(given).rpartition(":")
    if file and not Path(given).exists() and Path(file).exists():
        return Path(file), column
    return Path(given), None


def _file_entries(path: Path, source: ListSource, headings: set[str]) -> Iterator[str]:
    try:
        named = source.column and not str(source.column).isdecimal()
        yield from source.read(path, () if named else headings)
    except OnomaError as error:
        raise OnomaError(str(error).replace("with `column`", f"as {path}:COLUMN")) from None
