"""Decoding a file's columns of tags into spans, and reporting each fault with its line."""

from collections.abc import Callable, Sequence

from onoma.document import UNKNOWN
from onoma.formats.source import Source, quote
from onoma.runtime.arrays import Ints
from onoma.scoring import tags

Level = tuple[list[str], Ints | None]
"""A column's cells, and which tokens they belong to if some are left out."""


def decode_levels(
    source: Source,
    levels: Sequence[Level],
    sentences: Ints,
    lines: Ints,
    word: Callable[[int], str],
) -> tuple[list[tags.DecodedSpans], int]:
    """Return each level's spans, and how many needed repair. `lines` has each token's line."""
    readings = []
    for cells, tokens in levels:
        if malformed := tags.find_malformed(cells):
            cells = list(cells)
            for place, cell in [(n, cell) for n, cell in enumerate(cells) if cell in malformed]:
                token = place if tokens is None else int(tokens[place])
                cause = f"{quote(cell)} on {quote(word(token))} is not a tag."
                source.fault(int(lines[token]), "tags", f"{cause} {tags.tag_advice(cell)}")
                cells[place] = tags.guess_tag(cell) or UNKNOWN
        readings.append(tags.decode(cells, sentences, tokens))
    faults = tags.find_scheme_violations(readings)
    for token, fault in faults if source.strict else ():
        written = " ".join(_cell(level, token) for level in levels)
        repair = f", or turn strict reading off to have it repaired ({len(faults)} in this file)"
        message = f"{quote(written)} on {quote(word(token))} {fault}"
        source.fault(
            int(lines[token]), "sequences", f"{message}{repair * (source.findings is None)}."
        )
    return readings, len(faults)


def _cell(level: Level, token: int) -> str:
    cells, tokens = level
    if tokens is None:
        return cells[token]
    place = int(tokens.searchsorted(tokens.dtype.type(token)))
    return cells[place] if place < len(tokens) and tokens[place] == token else "O"
