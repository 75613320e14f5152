"""Rule-based chunkers, which turn list and grammar matches into entities, to merge with a CRF's."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from onoma.features.batch import Batch, Spans
from onoma.runtime.arrays import Ints
from onoma.runtime.kernel import helper, kernel

CRF = "crf"
"""The name of the statistical model, where it is listed among the chunkers."""


class Chunker(Struct, forbid_unknown_fields=True):
    """A recipe's [[chunker]] table, which a model stores as it is."""

    name: str
    labels: dict[str, str | list[str]]
    """The label for each list or public rule. Of several labels, the first that the model has."""
    unambiguous_among: list[str] = []
    """A match is left out if a match of another of these lists or rules covers it."""

    @property
    def sources(self) -> list[str]:
        return [*self.labels, *self.unambiguous_among]

    def label_numbers(self, labels: Sequence[str]) -> dict[str, int]:
        """Each source's label, as an index. A source that has none of these labels is left out."""
        numbers = {}
        for source, given in self.labels.items():
            options = [given] if isinstance(given, str) else given
            if known := [label for label in options if label in labels]:
                numbers[source] = labels.index(known[0])
        return numbers

    def chunks(self, batch: Batch, numbers: dict[str, int], sentences: Ints) -> Iterator[Spans]:
        """Each source's entities in some of an annotated batch's sentences, given as sequences."""
        for source, number in numbers.items():
            starts, ends, _ = batch.spans[source]
            if not len(starts):
                continue
            kept = covered(starts, ends, sentences[:, 0], sentences[:, 1])
            for other in self.unambiguous_among:
                if other != source:
                    kept &= ~covered(starts, ends, *batch.spans[other][:2])
            starts, ends = starts[kept], ends[kept]
            if len(starts):
                yield Spans(starts, ends, np.full(len(starts), number, np.int32))


def merge_chunks(entities: Spans, chunks: Sequence[Spans], tokens: int) -> tuple[Spans, Ints, Ints]:
    """Merge entities and chunks. Return the kept spans, their depths and their input positions.

    Positions count through the entities, then the chunks. If an entity and a chunk, or two chunks,
    have the same label and one is inside the other, the inner one is dropped; if their extents are
    equal, the later one is. A chunk is also dropped if it crosses an entity, or a chunk to its
    left.
    """
    columns = zip(entities, *chunks, strict=True)
    starts, ends, labels = (np.concatenate(column) for column in columns)
    order = np.lexsort((-ends, starts)).astype(np.int32)
    depths, stack = np.empty((2, len(order)), np.int32)
    entity_lengths = np.zeros((2, tokens + 1), np.int32)
    count = _merge(starts, ends, labels, len(entities.starts), order, depths, stack, entity_lengths)
    kept = order[:count]
    return Spans(starts[kept], ends[kept], labels[kept]), depths[:count], kept


def covered(starts: Ints, ends: Ints, outer_starts: Ints, outer_ends: Ints) -> np.ndarray:
    """Flags the spans that lie within one of the outer ones, which are in order and disjoint."""
    if not len(outer_starts):
        return np.zeros(len(starts), np.bool_)
    nearest = outer_ends[:-1].searchsorted(ends)
    inside: np.ndarray = (outer_starts[nearest] <= starts) & (ends <= outer_ends[nearest])
    return inside


@helper
def _crosses(start: int, end: int, entity_lengths: Ints) -> bool:
    crossed = False
    for gap in range(start + 1, end):
        crossed |= (gap - entity_lengths[0, gap] < start) | (gap + entity_lengths[1, gap] > end)
    return crossed


@kernel
def _merge(
    starts: Ints,
    ends: Ints,
    labels: Ints,
    entities: int,
    order: Ints,
    depths: Ints,
    stack: Ints,
    entity_lengths: Ints,
) -> int:
    # For each gap between tokens: the longest entity that ends there, and that starts there.
    for span in range(entities):
        length = ends[span] - starts[span]
        if length > entity_lengths[0, ends[span]]:
            entity_lengths[0, ends[span]] = length
        if length > entity_lengths[1, starts[span]]:
            entity_lengths[1, starts[span]] = length
    count = depth = 0
    for place in range(len(order)):
        span = order[place]
        while depth and ends[stack[depth - 1]] <= starts[span]:
            depth -= 1
        dropped = span >= entities and _crosses(starts[span], ends[span], entity_lengths)
        for level in range(depth):
            outer = stack[level]
            repeated = labels[outer] == labels[span] and (span >= entities or outer >= entities)
            dropped |= repeated or ends[outer] < ends[span]
        if not dropped:
            order[count], depths[count], stack[depth] = span, depth, span
            count, depth = count + 1, depth + 1
    return count
