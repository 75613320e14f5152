"""Nested entities: one tagger a depth, each run inside the entities of the depth above."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.features.attributes import PARENT_ATTRIBUTES
from onoma.features.batch import Batch, Spans
from onoma.runtime.arrays import Bytes, Floats, Ints, Keys, require_array
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import key_of
from onoma.tagger.tagger import Tagged, Tagger


class EntityArrays(NamedTuple):
    """Entities as ranges of a batch's tokens, ordered by start and then by depth."""

    starts: Ints
    ends: Ints
    labels: Ints
    depths: Ints
    confidences: Floats


class Level(Struct, dict=True):
    tagger: Tagger
    labels: np.ndarray
    """The model's number for each of the tagger's labels."""
    hosts: np.ndarray
    """By label: the fewest tokens in which the next level looks, or 0 if it never does."""

    def __post_init__(self) -> None:
        require_array(self.labels, np.int32, (len(self.tagger.tags.labels),), "labels")
        require_array(self.hosts, np.uint8, (None,), "labels")

    @classmethod
    def of(cls, tagger: Tagger, hosts: Collection[str], labels: Sequence[str]) -> "Level":
        numbers = np.array([labels.index(label) for label in tagger.tags.labels], np.int32)
        return cls(tagger, numbers, np.array([label in hosts for label in labels], np.uint8))


class Parents:
    """Turns one level's entities into the next one's sequences and attributes."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels

    @cached_property
    def _keys(self) -> Keys:
        """Shape (labels, 5): the four tags, and the label."""
        prefixes = ("B-", "I-", "L-", "U-", "")
        return np.array([[key_of(at + label) for at in prefixes] for label in self._labels])

    def enter(self, batch: Batch, spans: Spans, hosts: Bytes) -> Ints:
        """Write the parent attributes, and return the spans that are hosts as sequences."""
        columns = np.zeros((len(PARENT_ATTRIBUTES), len(batch)), np.uint64)
        sequences = np.empty((len(spans.starts), 4), np.int32)
        count = _enter(*spans, batch.sentences, hosts, self._keys, columns, sequences)
        batch.token_columns.update(zip(PARENT_ATTRIBUTES, columns, strict=True))
        return sequences[:count]


Steer = Callable[[int, Ints], Tagged]
"""Tags the sequences of a depth, in place of that level's tagger."""


def find_nested(
    levels: Sequence[Level],
    parents: Parents,
    batch: Batch,
    sentences: Ints,
    steer: Steer | None = None,
) -> EntityArrays:
    """An inner entity's confidence is its own probability times its parent's confidence."""
    found: list[EntityArrays] = []
    sequences = sentences
    for depth, level in enumerate(levels):
        spans, confidences = (
            steer(depth, sequences) if steer else level.tagger.tag(batch, sequences)
        )
        spans = Spans(spans.starts, spans.ends, level.labels[spans.labels])
        if found:
            confidences *= found[-1].confidences[found[-1].ends.searchsorted(spans.ends)]
        if len(confidences) or not found:
            found.append(
                EntityArrays(*spans, np.full(len(confidences), depth, np.int32), confidences)
            )
        if depth + 1 == len(levels) or not len(confidences):
            break
        sequences = parents.enter(batch, spans, level.hosts)
        if not len(sequences):
            break
    if len(found) == 1:
        return found[0]
    columns = [np.concatenate(column) for column in zip(*found, strict=True)]
    order = columns[0].argsort(kind="stable")
    return EntityArrays(*(column[order] for column in columns))


@kernel
def _enter(
    starts: Ints,
    ends: Ints,
    labels: Ints,
    sentences: Ints,
    hosts: Bytes,
    keys: Keys,
    columns: Keys,
    sequences: Ints,
) -> int:
    count, sentence = 0, 0
    for span in range(len(starts)):
        start, end, label = starts[span], ends[span], labels[span]
        for token in range(start, end):
            columns[0, token], columns[1, token] = keys[label, 1], keys[label, 4]
        columns[0, end - 1] = keys[label, 2]
        columns[0, start] = keys[label, 3 if end - start == 1 else 0]
        while sentences[sentence + 1] <= start:
            sentence += 1
        if 0 < hosts[label] <= end - start:
            sequences[count, 0], sequences[count, 1] = start, end
            sequences[count, 2], sequences[count, 3] = sentences[sentence], sentences[sentence + 1]
            count += 1
    return count
