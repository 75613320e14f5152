"""The rows of a spreadsheet in Excel's or OpenDocument's format."""

from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from onoma.errors import OnomaError
from onoma.formats.delimited import (
    SAMPLED_LINES,
    Rows,
    count_title_rows,
    has_headings,
    split_columns,
)
from onoma.runtime.compression import max_decompressed_size, ratio_error

if TYPE_CHECKING:
    from python_calamine import CalamineSheet


def read_rows(path: Path, columns: Collection[str]) -> Rows:
    """Read the first sheet that has these columns, or else the first of all, without its title."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if _decompressed_size(path) > max_decompressed_size(path.stat().st_size):
            raise ratio_error(str(path), "Save its sheet as CSV.")
        with path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheet_at = partial(workbook.get_sheet_by_index, load_merged_cells=False)
        names, _ = split_columns(columns)
        sheets = map(sheet_at, range(len(workbook.sheet_names)))
        matches = (s for s in sheets if any(has_headings(row, names) for row in _first_rows(s)))
        sheet = next(matches, None) or sheet_at(0)
        return islice(_sheet_rows(sheet), count_title_rows(_first_rows(sheet), columns), None)
    except (OSError, CalamineError) as error:
        raise OnomaError(f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}.") from None


def _decompressed_size(path: Path) -> int:
    try:
        with ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (BadZipFile, NotImplementedError, ValueError):
        return 0  # It is an .xls, which is not compressed, or its reader will refuse it.


def _first_rows(sheet: "CalamineSheet") -> list[list[str]]:
    return [row for _, row in islice(_sheet_rows(sheet), SAMPLED_LINES)]


def _sheet_rows(sheet: "CalamineSheet") -> Rows:
    for number, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        # A workbook holds the model number 911 as 911.0.
        values = (int(c) if isinstance(c, float) and c.is_integer() else c for c in row)
        if any(cells := [str(value).strip() for value in values]):
            yield number, cells
