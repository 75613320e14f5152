"""Nested entities: one tagger for each depth, which runs inside the entities of the depth above."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from onoma.features.attributes import PARENT_ATTRIBUTES
from onoma.features.batch import Batch, Spans
from onoma.runtime.arrays import Bytes, Floats, Ints, Keys, require_array
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import key_of
from onoma.tagger.decoding import Decoder, Lattice
from onoma.tagger.tagger import Tagger


class EntityArrays(NamedTuple):
    """Entities as ranges of a batch's tokens, ordered by start and then by depth."""

    starts: Ints
    ends: Ints
    labels: Ints
    depths: Ints
    confidences: Floats

    @classmethod
    def concatenate(cls, levels: Sequence["EntityArrays"]) -> "EntityArrays":
        """Join the entities of each depth, which are given outermost first."""
        if len(levels) < 2:
            return levels[0] if levels else NO_ENTITIES
        columns = [np.concatenate(column) for column in zip(*levels, strict=True)]
        order = columns[0].argsort(kind="stable")
        return cls(*(column[order] for column in columns))


_NONE = np.empty(0, np.int32)
NO_ENTITIES = EntityArrays(_NONE, _NONE, _NONE, _NONE, np.empty(0, np.float32))


class Level(Struct, dict=True):
    tagger: Tagger
    labels: np.ndarray
    """The model's number for each of the tagger's labels."""
    min_parent_length: np.ndarray = field(name="hosts")
    """By label, the least length of an entity that is searched for inner ones. 0 means none is."""

    def __post_init__(self) -> None:
        require_array(self.labels, np.int32, (len(self.tagger.tags.labels),), "labels")
        require_array(self.min_parent_length, np.uint8, (None,), "labels")

    @classmethod
    def of(cls, tagger: Tagger, parent_labels: Collection[str], labels: Sequence[str]) -> "Level":
        numbers = np.array([labels.index(label) for label in tagger.tags.labels], np.int32)
        lengths = np.array([label in parent_labels for label in labels], np.uint8)
        return cls(tagger, numbers, lengths)

    def parent_labels(self, labels: Sequence[str]) -> set[str]:
        """Return the labels whose entities the next level searches for inner ones."""
        return {labels[number] for number in np.flatnonzero(self.min_parent_length).tolist()}

    def with_label_count(self, count: int) -> "Level":
        """Return the level for a model to which labels have been appended."""
        padding = 0, count - len(self.min_parent_length)
        return replace(self, min_parent_length=np.pad(self.min_parent_length, padding))


class Parents:
    """Turns one level's entities into the next level's input."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels

    @cached_property
    def _keys(self) -> Keys:
        """Shape (labels, 5): the keys of a label's B, I, L and U tags, and of the label itself."""
        prefixes = ("B-", "I-", "L-", "U-", "")
        return np.array([[key_of(at + label) for at in prefixes] for label in self._labels])

    def enter(self, batch: Batch, spans: Spans, min_lengths: Bytes) -> tuple[Batch, Ints]:
        """Return the batch with the parent attributes, and the spans to look in as sequences."""
        columns = np.zeros((len(PARENT_ATTRIBUTES), len(batch)), np.uint64)
        sequences = np.empty((len(spans.starts), 4), np.int32)
        count = _enter(*spans, batch.sentences, min_lengths, self._keys, columns, sequences)
        return batch.with_columns(zip(PARENT_ATTRIBUTES, columns, strict=True)), sequences[:count]


def decode_nested(
    levels: Sequence[Level], parents: Parents, batch: Batch, sequences: Ints, decoder: Decoder
) -> EntityArrays:
    """An inner entity's confidence is its own probability times its parent's confidence."""
    found: list[EntityArrays] = []
    for depth, level in enumerate(levels):
        spans, confidences = decoder(depth, Lattice(level.tagger, batch, sequences))
        if not len(confidences):
            break
        spans = Spans(spans.starts, spans.ends, level.labels[spans.labels])
        if found:
            confidences *= found[-1].confidences[found[-1].ends.searchsorted(spans.ends)]
        found.append(EntityArrays(*spans, np.full(len(confidences), depth, np.int32), confidences))
        if depth + 1 == len(levels):
            break
        batch, sequences = parents.enter(batch, spans, level.min_parent_length)
        if not len(sequences):
            break
    return EntityArrays.concatenate(found)


@kernel
def _enter(
    starts: Ints,
    ends: Ints,
    labels: Ints,
    sentences: Ints,
    min_lengths: Bytes,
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
        if 0 < min_lengths[label] <= end - start:
            sequences[count, 0], sequences[count, 1] = start, end
            sequences[count, 2], sequences[count, 3] = sentences[sentence], sentences[sentence + 1]
            count += 1
    return count
