"""Telling a corpus from running text. The corpus readers assume that a file is a corpus."""

from collections import Counter
from itertools import islice

from onoma.formats import kinds
from onoma.formats.columns.spreadsheet import csv_to_tsv
from onoma.formats.json.records import is_json
from onoma.formats.opening import with_line_feeds
from onoma.formats.source import Source
from onoma.scoring.tags import is_tag

_SAMPLED_CHARACTERS = 1 << 16
_SAMPLED_ROWS = 200
_LEAST_ROWS = 3
_UNMISTAKABLE = ("poleval", "liner2", "conllu", "wic", "ccl")


def corpus_format(text: str) -> str | None:
    """The format of a corpus that starts like this, or None for running text."""
    head = with_line_feeds(text[:_SAMPLED_CHARACTERS])
    source = csv_to_tsv(Source("", head))
    format = kinds.recognised(source)
    return (
        format
        if is_json(source) or format in _UNMISTAKABLE or _has_column_of_tags(source)
        else None
    )


def _has_column_of_tags(source: Source) -> bool:
    """Nearly every line has a tag in the same place, and some are O. "U-Bahn" is a tag too."""
    lines = (line for _, line in source.lines() if not line.startswith(("#", "-DOCSTART")))
    rows = [line.split()[1:] for line in islice(lines, _SAMPLED_ROWS)]
    # Places count from the end, since a token may hold a space.
    cells = [place_and_cell for row in rows for place_and_cell in enumerate(reversed(row))]
    tagged = Counter(place for place, cell in cells if is_tag(cell))
    least = max(_LEAST_ROWS, 0.8 * len(rows))
    return any(tagged[place] >= least for place, cell in cells if cell == "O")
