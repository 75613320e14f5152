"""Converting between spans and tags as corpora spell them: IOB1, IOB2, BIOES and BILOU."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.document import UNKNOWN
from onoma.errors import OnomaError, choices
from onoma.runtime.arrays import Ints, bounds_of

Span = tuple[int, int, str]
"""The first token, the token after the last, and the type."""

# The prefixes of a span's only, first, middle and last token.
_PREFIXES = {"iob1": "IIII", "iob2": "BBII", "bioes": "SBIE", "bilou": "UBIL"}
SCHEMES = tuple(_PREFIXES)

_TAG = re.compile(r"[BIESLU]-\S(?:[\S ]*\S)?|\?")
_TAG_SEPARATOR = re.compile(r"#(?=[BIESLU][-_]|\?)")
_MISSPELT = re.compile(r"([BIESLU])[-_.:/ –]+([\w-]+)", re.IGNORECASE)

# If only one or two entities begin with I-, mistakes in IOB2 are likelier than a corpus in IOB1.
_MIN_SPANS_FOR_IOB1 = 3
_UNOPENED = "continues no entity of its type. Start one with B-"
_UNCLOSED = "leaves its entity open, though the file closes others. Close it"


class DecodedSpans(NamedTuple):
    """The spans decoded from a column of tags, ordered by first token and then as in its cell."""

    firsts: Ints
    lasts: Ints
    """The token after each span."""
    labels: list[str]
    unopened: NDArray[np.bool_]
    """Which spans start with I-, E- or L-."""
    closed: NDArray[np.bool_]
    """Which spans end with E-, L-, S- or U-."""
    adjacent: NDArray[np.bool_]
    """Which spans start straight after an open one of their type, where IOB1 has its B-."""
    stacked: bool
    """Whether some cell holds several tags."""


class _Tag(NamedTuple):
    """One parsed tag. A cell may hold several."""

    label: str
    rank: int
    """Distinguishes a cell's tags of one type. Those that continue a span are numbered first."""
    continues: bool
    closes: bool


def is_tag(cell: str) -> bool:
    return cell == "O" or _TAG.fullmatch(cell) is not None


def is_type(label: str) -> bool:
    """Whether a label can be written in a tag and read back unchanged."""
    return is_tag(f"B-{label}") and not _TAG_SEPARATOR.search(label)


def find_malformed(cells: Iterable[str]) -> set[str]:
    """The distinct cells that are neither O nor tags joined by `#`."""
    return {
        cell
        for cell in set(cells) - {"O"}
        if not all(map(_TAG.fullmatch, _TAG_SEPARATOR.split(cell)))
    }


def guess_tag(cell: str) -> str | None:
    """Guess the tag that a malformed one stands for."""
    if cell in ("0", "o"):
        return "O"
    if match := _MISSPELT.fullmatch(cell.rpartition("#")[2]):
        return f"{match[1].upper()}-{match[2]}"
    return f"B-{cell}" if len(cell) > 1 and cell.isalpha() and cell.isupper() else None


def tag_advice(cell: str) -> str:
    """Return the remedy for a malformed tag, for an error message."""
    tag = guess_tag(cell)
    guess = f" Did you mean {'the letter O' if tag == 'O' else tag}?" if tag else ""
    return f"Expected O, or B-, I-, E-, S-, L- or U- and a type.{guess}"


def decode(
    tags: Sequence[str], sentence_starts: Sequence[int] | Ints = (), tokens: Ints | None = None
) -> DecodedSpans:
    """Read any of the schemes. A tag that continues nothing starts a span, as in conlleval.

    A cell may hold several tags joined by `#`. `tokens` says which token each cell belongs to,
    for a caller that leaves out the many that are O.
    """
    tokens = np.arange(len(tags), dtype=np.int32) if tokens is None else tokens
    distinct, tag_number, token = _split_cells(tags, tokens)
    stacked = bool((token[1:] == token[:-1]).any())

    # Sorted by type and rank, the tags of a span are neighbours.
    tracks = {key: n for n, key in enumerate(dict.fromkeys(p[:2] for p in distinct))}
    track = np.array([tracks[p[:2]] for p in distinct], np.int32)[tag_number]
    order = track.argsort(kind="stable")
    tag_number, token, track = tag_number[order], token[order], track[order]
    continues = np.array([p.continues for p in distinct], bool)[tag_number]
    closes = np.array([p.closes for p in distinct], bool)[tag_number]
    follows = np.zeros(len(token), bool)
    follows[1:] = (track[1:] == track[:-1]) & (token[1:] == token[:-1] + 1) & ~closes[:-1]
    follows &= ~np.isin(token, np.asarray(sentence_starts, np.int32), kind="table")

    bounds = np.append(np.flatnonzero(~(follows & continues)), len(token))
    input_order = order[bounds[:-1]].argsort()
    heads, tails = bounds[:-1][input_order], bounds[1:][input_order] - 1
    labels = list(map([p.label for p in distinct].__getitem__, tag_number[heads].tolist()))
    firsts, lasts = token[heads], token[tails] + 1
    return DecodedSpans(
        firsts, lasts, labels, continues[heads], closes[tails], follows[heads], stacked
    )


def find_scheme_violations(readings: Sequence[DecodedSpans]) -> list[tuple[int, str]]:
    """Return the token and the fault of each span that breaks the scheme of these columns."""
    readings = list(map(_without_unknown, readings))
    closing = any(reading.closed.any() for reading in readings)
    if not closing and all((reading.unopened | reading.adjacent).all() for reading in readings):
        total = sum(len(reading.labels) for reading in readings)
        if total >= _MIN_SPANS_FOR_IOB1 or any(reading.adjacent.any() for reading in readings):
            return []
    faults: list[tuple[int, str]] = []
    for reading in readings:
        faults += [(first, _UNOPENED) for first in reading.firsts[reading.unopened].tolist()]
        if closing:
            unclosed = ~(reading.closed | reading.unopened)
            faults += [(last - 1, _UNCLOSED) for last in reading.lasts[unclosed].tolist()]
    return sorted(faults)


def _without_unknown(reading: DecodedSpans) -> DecodedSpans:
    """Drop the spans of `?`, which belong to no scheme."""
    if UNKNOWN not in reading.labels:
        return reading
    kept = np.array([label != UNKNOWN for label in reading.labels])
    firsts, lasts, labels, unopened, closed, adjacent, stacked = reading
    flags = unopened[kept], closed[kept], adjacent[kept]
    return DecodedSpans(firsts[kept], lasts[kept], list(compress(labels, kept)), *flags, stacked)


def scheme_named(name: str) -> str:
    if name.lower() not in SCHEMES:
        raise OnomaError(f'There is no tag scheme "{name}". {choices(name.lower(), SCHEMES)}')
    return name.lower()


def encode(
    spans: Iterable[Span], length: int, scheme: str = "iob2", sentence_starts: Container[int] = ()
) -> list[str]:
    """The tags of `length` tokens, given their spans in order and without overlap."""
    only, opening, middle, closing = tuple(_PREFIXES[scheme])
    tags = ["O"] * length
    for first, last, label in spans:
        if label == UNKNOWN:
            tags[first:last] = [UNKNOWN] * (last - first)
            continue
        tags[first:last] = [f"{middle}-{label}"] * (last - first)
        tags[last - 1] = f"{closing}-{label}"
        prefix = only if last - first == 1 else opening
        if scheme == "iob1" and first and first not in sentence_starts:
            prefix = "B" if tags[first - 1][2:] == label else prefix
        tags[first] = f"{prefix}-{label}"
    return tags


def _split_cells(cells: Sequence[str], tokens: Ints) -> tuple[list[_Tag], Ints, Ints]:
    """Return the parsed tags of the distinct cells, and each occurring tag's index and token."""
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
    for cell in sorted(find_malformed(numbers)):
        raise OnomaError(f"{cell!r} is not a tag. {tag_advice(cell)}")
    parsed = list(map(_parse_cell, numbers))
    sizes = np.array(list(map(len, parsed)), np.int32)
    number = np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
    counts = sizes[number]
    shifts = (bounds_of(sizes)[number] - bounds_of(counts)[:-1]).repeat(counts)
    tag_number = shifts + np.arange(len(shifts), dtype=np.int32)
    return list(chain.from_iterable(parsed)), tag_number, tokens.repeat(counts)


def _parse_cell(cell: str) -> list[_Tag]:
    tags = _TAG_SEPARATOR.split(cell) if cell != "O" else []
    tags = [f"I-{UNKNOWN}" if tag == UNKNOWN else tag for tag in tags]
    continued = Counter(tag[2:] for tag in tags if tag[0] in "IEL")
    seen: Counter[tuple[str, bool]] = Counter()
    parsed = []
    for tag in tags:
        label, continues = tag[2:], tag[0] in "IEL"
        rank = seen[label, continues] + (0 if continues else continued[label])
        seen[label, continues] += 1
        parsed.append(_Tag(label, rank, continues, closes=tag[0] not in "BI"))
    return parsed
