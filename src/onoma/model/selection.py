"""Which of the entities found are returned, and under which labels."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from onoma.mentions.coarse import HIDDEN
from onoma.model.nesting import EntityArrays
from onoma.runtime.arrays import Floats, Ints, require
from onoma.runtime.kernel import kernel


class Selection(Struct, frozen=True):
    names: dict[str, str] = {}
    """The labels that are shown as another of the model's labels, or are HIDDEN."""
    flat: bool = False
    min_confidence: float = 0.0

    def shown_as(self, label: str) -> str:
        return self.names.get(label, label)

    def numbers(self, labels: Sequence[str]) -> Ints:
        """The number of the label that each is shown as, or -1."""
        places = {HIDDEN: -1, **{label: number for number, label in enumerate(labels)}}
        require(places.keys() >= set(self.names.values()), "labels")
        return np.array([places[self.shown_as(label)] for label in labels], np.int32)

    def apply(self, found: EntityArrays, numbers: Ints) -> EntityArrays:
        """Overwrites `found`. The entities inside one that is left out move up a level."""
        # Confidences are rounded to four places for the user.
        least = self.min_confidence - 5e-5
        count = _select(*found, numbers, self.flat, least, np.empty(len(found.starts), np.int32))
        return EntityArrays._make(column[:count] for column in found)


@kernel
def _select(
    starts: Ints,
    ends: Ints,
    labels: Ints,
    depths: Ints,
    confidences: Floats,
    numbers: Ints,
    flat: bool,
    least: float,
    around: Ints,
) -> int:
    """Also leaves out an entity that repeats the one around it."""
    count = depth = 0
    for i in range(len(starts)):
        start, end, label = starts[i], ends[i], numbers[labels[i]]
        while depth and ends[around[depth - 1]] <= start:
            depth -= 1
        if label < 0 or confidences[i] < least or (flat and depth):
            continue
        parent = around[depth - 1] if depth else -1
        if depth and (starts[parent], ends[parent], labels[parent]) == (start, end, label):
            continue
        starts[count], ends[count], labels[count] = start, end, label
        depths[count], confidences[count], around[depth] = depth, confidences[i], count
        count, depth = count + 1, depth + 1
    return count
