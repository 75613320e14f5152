"""Telling a table's columns of entity tags from its other columns."""

from collections.abc import Sequence

import numpy as np

from onoma.formats.columns import markers
from onoma.formats.columns.assembly import LabelledTable
from onoma.formats.columns.table import Table, read_table, sample_rows
from onoma.formats.json.records import refuse_spacy_pairs
from onoma.formats.source import IsMarker, Source, quote
from onoma.scoring.tags import guess_tag, is_tag

_SAMPLE = slice(500)
# CoNLL-2003 has phrase chunks after the parts of speech, and they are spelled like entity tags.
_PHRASES = frozenset({"NP", "VP", "NC", "VC", "NN"})
TOKEN_HEADINGS = frozenset(
    {"form", "orth", "text", "token", "tokens", "word", "words", "wort", "słowo"}
)


def infer_columns(source: Source, is_marker: IsMarker, word: int) -> LabelledTable:
    """The last run of columns that hold tags are the levels, and the others are extra columns."""
    _require_tags(source, is_marker, word)
    table, headings = _split_header(read_table(source, is_marker), word)
    last = table.width - 1
    tagged = [p for p in range(word + 1, table.width) if _holds_tags(table, p)]
    levels = tagged[-1:] or [last]
    while levels[0] - 1 in tagged:
        levels.insert(0, levels[0] - 1)
    if word + 1 < levels[0] < last and _holds_chunks(table, levels[0]):
        levels = levels[1:] or [last]
    others = [position for position in range(word + 1, table.width) if position not in levels]
    return LabelledTable(
        table,
        word,
        levels,
        name_extra_columns(table, others, headings),
        markers.document_starts(table.markers),
    )


def name_extra_columns(
    table: Table, positions: Sequence[int], headings: Sequence[str]
) -> dict[str, int]:
    """Map a name to each of these columns, leaving out those that are empty throughout."""
    extras: dict[str, int] = {}
    for position in positions:
        heading = headings[position] if position < len(headings) else ""
        if table.lengths(position).any():
            usable = heading and heading not in extras
            extras[heading if usable else f"column{position + 1}"] = position
    return extras


def _require_tags(source: Source, is_marker: IsMarker, word: int) -> None:
    """Tell a file that is no corpus from a corpus with a typing error in it."""
    rows = sample_rows(source, is_marker)
    if len(rows) > 2 and all(len(cells) > word and is_tag(cells[word]) for cells in rows.values()):
        cause = f"column {word + 1} holds tags. Put the tokens there, and the tags after them."
        raise source.error(min(rows), cause)
    untagged = [
        line
        for line, cells in rows.items()
        if not any(map(is_tag, cells[word + 1 :]))
        and not (len(cells) > word + 1 and guess_tag(cells[-1]))
    ]
    if 2 * len(untagged) > len(rows):
        refuse_spacy_pairs(source)
        raise source.error(
            untagged[0],
            f"{quote(' '.join(rows[untagged[0]]))} is not a token and its tag, nor are most "
            "lines. Is this plain text? A corpus has lines such as `Berlin B-LOC`, or JSON Lines.",
        )


def _split_header(table: Table, word: int) -> tuple[Table, list[str]]:
    if len(table.lines):
        row = table.row(0)
        if row[word].lower() in TOKEN_HEADINGS and not any(map(_looks_like_tag, row)):
            return table.keep_rows(np.arange(len(table.lines)) > 0), row
    return table, []


def _holds_tags(table: Table, position: int) -> bool:
    cells = table.cells(position, _SAMPLE)
    if 2 * sum(map(_looks_like_tag, cells)) < len(cells):
        return False
    # B, I and O without any type are a gazetteer's matches, which files for CRF++ have as features.
    marked = set(table.cells(position, table.rows_other_than(position, "O")[_SAMPLE]))
    return not marked or not marked <= {"B", "I"}


def _looks_like_tag(cell: str) -> bool:
    """`B_LOC` is a mistyped tag, but `NN` or `0` may be a heading or a value."""
    return is_tag(cell) or (guess_tag(cell) is not None and not cell.isalnum())


def _holds_chunks(table: Table, position: int) -> bool:
    return not _PHRASES.isdisjoint(cell[2:] for cell in table.cells(position, _SAMPLE))
