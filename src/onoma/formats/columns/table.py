"""Lines of cells, one token a line: what all column formats have in common.

Nearly every line is cells with one blank between them. Such cells are located with numpy in the
file's bytes, and become strings only when a reader asks. The other lines are split one by one.
"""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.formats.source import IsMarker, Source, quote
from onoma.runtime.arrays import Bytes, Ints, bounds_of

Mask = NDArray[np.bool_]

_SAMPLED_ROWS = 200
_SAMPLED_CHARACTERS = 10_000
_ROWS_AT_ONCE = 1 << 14
_BLANKS = re.compile(r"[ \t]+")
TAB, LINE_FEED, SPACE, HASH = b"\t\n #"


Marker = tuple[int, str]
"""The line and the text of a comment or a document marker."""


class Table(NamedTuple):
    source: Source
    data: Bytes
    edges: Ints
    """[width + 1, rows]: cell c of row r is `data[edges[c, r] + 1 : edges[c + 1, r]]`, in UTF-8."""
    lines: Ints
    """Each row's line in the file."""
    sentences: Ints
    """Sentence i is rows `sentences[i]:sentences[i + 1]`. None is empty."""
    markers: list[Marker]

    @property
    def width(self) -> int:
        return len(self.edges) - 1

    def column_bytes(self, position: int, rows: slice | Ints = slice(None)) -> Bytes:
        """Return a column's cells, with a tab after each."""
        starts = self.edges[position, rows] + 1
        lengths = self.edges[position + 1, rows] + 1 - starts
        bounds = bounds_of(lengths)
        shifts = starts - bounds[:-1]
        result = np.empty(bounds[-1], np.uint8)
        for first in range(0, len(starts), _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, len(starts))
            places = np.arange(bounds[first], bounds[last])
            places += shifts[first:last].repeat(lengths[first:last])
            result[bounds[first] : bounds[last]] = self.data.take(places)
        result[bounds[1:] - 1] = TAB
        return result

    def cells(self, position: int, rows: slice | Ints = slice(None)) -> list[str]:
        return str(self.column_bytes(position, rows).data, "utf-8").split("\t")[:-1]

    def column(self, position: int) -> list[str]:
        """Return all of a column's cells. Equal ones are one object, to save memory."""
        distinct: dict[str, str] = {}
        values: list[str] = []
        for first in range(0, len(self.lines), _ROWS_AT_ONCE):
            cells = self.cells(position, slice(first, first + _ROWS_AT_ONCE))
            values += map(distinct.setdefault, cells, cells)
        return values

    def row(self, row: int) -> list[str]:
        return [self.cells(position, slice(row, row + 1))[0] for position in range(self.width)]

    def lengths(self, position: int) -> Ints:
        """Return the sizes of a column's cells, in bytes."""
        lengths: Ints = self.edges[position + 1] - self.edges[position] - 1
        return lengths

    def rows_other_than(self, position: int, letter: str) -> Ints:
        """Return the rows whose cell is not this one letter."""
        other = (self.lengths(position) != 1) | (self.data[self.edges[position] + 1] != ord(letter))
        return np.flatnonzero(other).astype(np.int32)

    def keep_rows(self, kept: Mask) -> "Table":
        sentences = _drop_repeats(bounds_of(kept.view(np.uint8))[self.sentences])
        return self._replace(edges=self.edges[:, kept], lines=self.lines[kept], sentences=sentences)


def read_table(
    source: Source, is_marker: IsMarker, width: int | None = None, comments: bytes = b""
) -> Table:
    """Locate a file's cells. By default its width is that of most of its first lines.

    `comments` speeds up formats in which `# ` always starts a comment. Only the comments whose
    next byte is in `comments` are then kept as markers.
    """
    width = width or _guess_width(source, is_marker)
    encoded = b"\n%b\n" % (source.data or source.text.encode())
    data = np.frombuffer(encoded, np.uint8)
    gaps, feeds = _find_separators(data)
    line_edges = gaps[feeds]
    rows = np.diff(feeds) == width
    rows[feeds.searchsorted(np.flatnonzero(np.diff(gaps) == 1), "right") - 1] = False
    breaks = np.diff(line_edges) == 1

    def texts(chosen: NDArray[np.intp]) -> list[str]:
        spans = zip((line_edges[chosen] + 1).tolist(), line_edges[chosen + 1].tolist(), strict=True)
        return [encoded[start:end].decode() for start, end in spans]

    first, second, third = (data.take(line_edges[:-1] + step, mode="clip") for step in (1, 2, 3))
    commented = (first == HASH) & (second == SPACE) & bool(comments and not source.ignore)
    kept = np.flatnonzero(commented & np.isin(third, list(comments)))
    doubtful = np.flatnonzero(
        (~(rows | breaks) | _special_lines(source, first, second)) & ~commented
    )
    others = _classify_lines(
        source, zip(doubtful.tolist(), texts(doubtful), strict=True), width, is_marker
    )
    markers = sorted([*zip((kept + 1).tolist(), texts(kept), strict=True), *others.markers])
    rows &= ~commented
    breaks |= commented
    rows[doubtful] = False
    rows[others.rows] = True
    breaks[others.breaks] = True
    if others.rows:
        # The rows that were split singly are spelled out after the end of the file.
        added = np.frombuffer("".join(others.texts).encode(), np.uint8)
        feeds[others.rows] = len(gaps) - 1 + width * np.arange(len(others.rows))
        gaps = np.concatenate((gaps, len(data) + np.flatnonzero(added == TAB)), dtype=np.int32)
        data = np.concatenate((data, added))

    row_lines = np.flatnonzero(rows).astype(np.int32)
    first_gaps = feeds[row_lines]
    edges = np.stack([gaps[position:].take(first_gaps) for position in range(width + 1)])
    ends = row_lines.searchsorted(np.flatnonzero(breaks), "right")
    sentences = _drop_repeats(np.concatenate(([0], ends, [len(row_lines)]), dtype=np.int32))
    return Table(source, data, edges, row_lines + 1, sentences, markers)


def sample_rows(source: Source, is_marker: IsMarker) -> dict[int, list[str]]:
    """Return the cells of the first lines that hold tokens, by line number."""
    rows = (
        (number, split_cells(line[:_SAMPLED_CHARACTERS]))
        for number, line in source.lines()
        if not is_marker(line) and not (source.sentence_end and source.sentence_end.match(line))
    )
    return dict(islice(rows, _SAMPLED_ROWS))


def split_cells(line: str) -> list[str]:
    """Split at tabs if the line has any, so that a cell may be empty or hold a space."""
    line = line.rstrip(" \t")
    if "\t" not in line:
        return _BLANKS.split(line.lstrip(" "))
    return [cell.strip(" ") for cell in line.split("\t")] if " " in line else line.split("\t")


def _guess_width(source: Source, is_marker: IsMarker) -> int:
    rows = sample_rows(source, is_marker).values()
    widths = Counter(map(len, rows))
    # Empty cells are real only if they keep the lines equal. Otherwise they are indentation.
    if len(widths) > 1 or not all(row[0] for row in rows):
        widths = Counter(len(row) - row.count("") for row in rows)
    return max(widths.most_common(1)[0][0], 2) if rows else 2


def _find_separators(data: Bytes) -> tuple[Ints, NDArray[np.intp]]:
    """Return the offsets of blanks and line feeds, and the indices of the line feeds among them."""
    gaps = np.flatnonzero(data <= SPACE)
    found = data.take(gaps)
    is_gap = (found == TAB) | (found == LINE_FEED) | (found == SPACE)
    if not is_gap.all():
        gaps, found = gaps[is_gap], found[is_gap]
    return gaps.astype(np.int32), np.flatnonzero(found == LINE_FEED)


def _special_lines(source: Source, first: Bytes, second: Bytes) -> Mask:
    """Flag the lines that may be markers, and those that one of the user's patterns matches."""
    marked: Mask = (first == HASH) | ((first == ord("-")) & (second == ord("D")))
    for pattern in filter(None, (source.ignore, source.sentence_end)):
        marked |= np.fromiter(map(bool, map(pattern.match, source.text.split("\n"))), bool)
    return marked


class _ClassifiedLines(NamedTuple):
    """What the lines that needed a closer look turned out to be. Lines count from 0."""

    rows: list[int]
    texts: list[str]
    """Each of those rows, with a tab after every cell."""
    breaks: list[int]
    markers: list[Marker]


def _classify_lines(
    source: Source, lines: "zip[tuple[int, str]]", width: int, is_marker: IsMarker
) -> _ClassifiedLines:
    result = _ClassifiedLines([], [], [], [])
    for index, line in lines:
        if not line.strip():
            result.breaks.append(index)
        elif source.ignore and source.ignore.match(line):
            continue
        elif is_marker(line):
            result.markers.append((index + 1, line))
            result.breaks.append(index)
        else:
            cells = split_cells(line)
            if len(cells) != width or not cells[0]:
                cells = _BLANKS.split(line.strip(" \t"))
            if len(cells) == width:
                result.rows.append(index)
                result.texts.append("\t".join(cells) + "\t")
            if source.sentence_end and source.sentence_end.match(line):
                result.breaks.append(index)
            elif len(cells) != width:
                raise source.error(index + 1, _ragged_message(line, width))
    return result


def _ragged_message(line: str, width: int) -> str:
    found = len(list(filter(None, split_cells(line))))
    return (
        f"{quote(line)} has {found} column{'s' * (found != 1)}, but the file has {width}. "
        "Give each line one token and its tags, or skip such lines with an ignore pattern."
    )


def _drop_repeats(bounds: Ints) -> Ints:
    return bounds[np.diff(bounds, prepend=-1) > 0]
