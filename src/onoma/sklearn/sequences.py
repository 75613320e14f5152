"""scikit-learn's X and y, read a chunk at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from onoma.crf.features import Features
from onoma.errors import OnomaError
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.sklearn.items import BadItemError, Items, describe_bad_item

Sequences = Iterable[Iterable[Any]]

_ITEMS_PER_CHUNK = 2000
"""Small enough that a chunk's bytes, keys and scores stay in the processor's cache."""
_NO_WORDS = np.empty((1, 0), np.int32)


class Chunk(NamedTuple):
    sequences: list[list[Any]]
    first: int
    """The number of its first sequence in X."""
    name: str

    @property
    def bounds(self) -> Ints:
        return bounds_of(np.array(list(map(len, self.sequences)), np.int32))

    def items(self) -> Items:
        items = list(chain.from_iterable(self.sequences))
        try:
            return Items.of(items)
        except BadItemError as error:
            sequence = int(self.bounds.searchsorted(error.index, "right")) - 1
            place = f"[{self.first + sequence}][{error.index - self.bounds[sequence]}]"
            raise FeatureError(
                f"{self.name}{place} {describe_bad_item(items[error.index])}"
            ) from None


class FeatureError(OnomaError, TypeError):
    """Is both a TypeError, as sklearn-crfsuite raises, and a ValueError, as scikit-learn does."""


def chunks(sequences: Sequences, name: str = "X") -> Iterator[Chunk]:
    chunk, size = Chunk([], 0, name), 0
    for number, sequence in enumerate(sequences):
        items = sequence if type(sequence) is list else _as_list(sequence, f"{name}[{number}]")
        chunk.sequences.append(items)
        size += len(items)
        if size >= _ITEMS_PER_CHUNK:
            yield chunk
            chunk, size = Chunk([], number + 1, name), 0
    if chunk.sequences:
        yield chunk


def _as_list(sequence: Any, place: str) -> list[Any]:
    if type(sequence).__name__ == "ItemSequence":  # python-crfsuite's, which is not iterable
        return list(sequence.items())
    if isinstance(sequence, Mapping) or not isinstance(sequence, Iterable):
        raise FeatureError(
            f"{place} is a {type(sequence).__name__}. Expected a list with one item a token: wrap "
            "a single sequence in a list, or use predict_single."
        )
    return list(sequence)


def flatten_labels(y: Iterable[Iterable[str]], lengths: Ints, name: str) -> list[str]:
    """Flatten the labels, after checking that there is one string for each item."""
    sequences = list(map(list, y))
    if len(sequences) != len(lengths):
        raise OnomaError(f"X{name} has {len(lengths)} sequences, but y{name} has {len(sequences)}.")
    for number in np.flatnonzero(lengths != list(map(len, sequences)))[:1]:
        raise OnomaError(
            f"X{name}[{number}] has {lengths[number]} items, but y{name}[{number}] has "
            f"{len(sequences[number])} labels."
        )
    labels = list(chain.from_iterable(sequences))
    for kind in set(map(type, labels)):
        if not issubclass(kind, str):
            raise FeatureError(f"y{name} has a label of type {kind.__name__}. Expected strings.")
    return labels


def spans_of(bounds: Ints) -> Ints:
    """Return the non-empty sequences as `crf.lattice` takes them, each as its own context."""
    spans = np.empty((len(bounds) - 1, 4), np.int32)
    spans[:, ::2], spans[:, 1::2] = bounds[:-1, None], bounds[1:, None]
    return spans[bounds[:-1] < bounds[1:]]


def features_of(bounds: Ints, numbers: Ints, values: Floats) -> Features:
    return Features(np.zeros(len(bounds) - 1, np.int32), _NO_WORDS, bounds, numbers, values)
