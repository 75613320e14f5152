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
        """For each label, return the number of the label that it is shown as, or -1 if hidden."""
        places = {HIDDEN: -1, **{label: number for number, label in enumerate(labels)}}
        require(places.keys() >= set(self.names.values()), "labels")
        return np.array([places[self.shown_as(label)] for label in labels], np.int32)

    def apply(self, found: EntityArrays, numbers: Ints) -> EntityArrays:
        """Overwrites `found`. The entities inside one that is left out move up a level."""
        # Confidences are rounded to four places for the user.
        min_confidence = self.min_confidence - 5e-5
        count = _select(
            *found, numbers, self.flat, min_confidence, np.empty(len(found.starts), np.int32)
        )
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
    min_confidence: float,
    stack: Ints,
) -> int:
    """This also drops an entity that has the same extent and shown label as its parent."""
    count = depth = 0
    for i in range(len(starts)):
        start, end, label = starts[i], ends[i], numbers[labels[i]]
        while depth and ends[stack[depth - 1]] <= start:
            depth -= 1
        if label < 0 or confidences[i] < min_confidence or (flat and depth):
            continue
        parent = stack[depth - 1] if depth else -1
        if depth and (starts[parent], ends[parent], labels[parent]) == (start, end, label):
            continue
        starts[count], ends[count], labels[count] = start, end, label
        depths[count], confidences[count], stack[depth] = depth, confidences[i], count
        count, depth = count + 1, depth + 1
    return count
