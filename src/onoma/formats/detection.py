"""Telling a file's format from its beginning and its name."""

from collections import Counter
from collections.abc import Collection
from itertools import islice

from onoma.formats import kinds
from onoma.formats.columns.spreadsheet import csv_to_tsv
from onoma.formats.source import Source
from onoma.runtime.compression import content_suffix
from onoma.scoring.tags import is_tag

_SAMPLED_CHARACTERS = 1 << 16
_SAMPLED_ROWS = 200
_MIN_TAGGED_ROWS = 3
_CONFUSABLE_WITH_TEXT = frozenset({"wordpos", "uner", "germeval", "conll"})
"""The corpus formats without a header or a strict layout. Their readers accept some prose."""


def detect_format(source: Source, candidates: Collection[str], default: str) -> str:
    """Return the format of a file that starts like this, among those that the caller can use.

    A binary signature counts first, then the content, and then the suffix of the name.
    """
    if (binary := kinds.binary_format(source.data)) and binary in candidates:
        return binary
    doubtful = _CONFUSABLE_WITH_TEXT.intersection(candidates if default == kinds.TEXT else ())
    if doubtful:
        source = csv_to_tsv(source._replace(text=source.text[:_SAMPLED_CHARACTERS]))
    for format, reader in kinds.READERS.items():
        if format in candidates and reader.recognises(source):
            if format not in doubtful or _has_column_of_tags(source):
                return format
            break
    format = kinds.INPUT_SUFFIXES.get(content_suffix(source.name), default)
    return format if format in candidates else default


def _has_column_of_tags(source: Source) -> bool:
    """Return whether nearly every line has a tag in the same column.

    One of the tags must be O, since ordinary words such as "U-Bahn" have the form of a tag.
    """
    lines = (line for _, line in source.lines() if not line.startswith(("#", "-DOCSTART")))
    rows = [line.split()[1:] for line in islice(lines, _SAMPLED_ROWS)]
    # Columns count from the end, since a token may hold a space.
    cells = [column_and_cell for row in rows for column_and_cell in enumerate(reversed(row))]
    tag_counts = Counter(column for column, cell in cells if is_tag(cell))
    needed = max(_MIN_TAGGED_ROWS, 0.8 * len(rows))
    return any(tag_counts[column] >= needed for column, cell in cells if cell == "O")
