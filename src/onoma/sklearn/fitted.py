"""The estimator's trained model, which is also what its file holds."""

from functools import cached_property
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from msgspec import Struct, field

from onoma.crf import lattice
from onoma.crf.features import Features
from onoma.crf.viterbi import best_tags
from onoma.crf.weights import SparsityPattern
from onoma.errors import OnomaError
from onoma.runtime import container
from onoma.runtime.arrays import Floats, Ints, require, require_array
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import pad_to_lanes, zeros
from onoma.scoring.schemes import TagSet
from onoma.sklearn.sequences import Chunk, features_of, spans_of
from onoma.tagger.transitions import topology_of

_MAX_TRANSITION_RANGE = 60.0
"""The widest range of transition weights in computing probabilities: float32 holds no more."""


class Weights(Struct, dict=True):
    """The model without the names of its features."""

    labels: list[str]
    sparsity: SparsityPattern = field(name="support")
    states: np.ndarray
    transitions: np.ndarray
    """[to, from]"""

    def __post_init__(self) -> None:
        width = pad_to_lanes(len(self.labels))
        require(self.sparsity.width == width and not self.sparsity.reach, "labels")
        require_array(self.states, np.float32, (self.sparsity.size,), "weights")
        require_array(self.transitions, np.float32, (width, width), "transitions")
        require(np.isfinite(self.states).all() and np.isfinite(self.transitions).all(), "weights")

    @cached_property
    def _flat_transitions(self) -> Floats:
        return self.transitions.T.flatten()

    def scores(self, features: Features) -> Floats:
        count = len(features.words)
        scores = zeros((count, self.sparsity.width))
        uses = features.uses(np.array([[0, count, 0, count]], np.int32), 0)
        self.sparsity.add_scores(self.states, uses, scores)
        return scores

    def best(self, features: Features, bounds: Ints) -> Ints:
        tags = np.empty(bounds[-1], np.int32)
        best_tags(self.scores(features), bounds, self._flat_transitions, len(self.labels), tags)
        return tags

    def marginals(self, features: Features, bounds: Ints) -> tuple[Floats, float]:
        """Return the marginals as (items, labels), and the summed log partition functions."""
        scores, spans = self.scores(features), spans_of(bounds)
        chain, top = self._chain
        edges, flows = np.zeros(len(scores), np.int32), np.zeros_like(chain.factors)
        log_partition = lattice.expectations(scores, spans, edges, chain, lattice.EXACT, flows)
        return scores[:, : len(self.labels)], log_partition + top * (len(scores) - len(spans))

    @cached_property
    def _chain(self) -> tuple[lattice.Chain, float]:
        """Subtract the highest transition, since a perceptron's can overflow, and return it too."""
        top = self.transitions.max()
        lowered = np.maximum(self.transitions - top, np.float32(-_MAX_TRANSITION_RANGE))
        return topology_of(TagSet("plain", tuple(self.labels))).chain(lowered[None]), float(top)


class FittedModel(Struct, dict=True, forbid_unknown_fields=True):
    attributes: list[str]
    """The features' names, in the order of their keys."""
    index: KeyIndex
    weights: Weights

    def __post_init__(self) -> None:
        require(len(self.attributes) == len(self.index) == len(self.weights.sparsity), "features")

    @classmethod
    def read(cls, stream: BinaryIO, name: str) -> "FittedModel":
        if stream.read(4) == b"lCRF":
            raise OnomaError(
                f"{name} is a CRFsuite model, which Onoma cannot read. Call fit again."
            )
        stream.seek(0)
        with container.validating(name):
            return container.decode(container.read(stream, name), cls)

    def to_bytes(self) -> bytes:
        container.write(self, stream := BytesIO())
        return stream.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.to_bytes(),)

    def features(self, chunk: Chunk) -> Features:
        items = chunk.items()
        return features_of(items.bounds, self.index.find(items.keys), items.values)

    def predict(self, chunk: Chunk) -> list[list[str]]:
        bounds = chunk.bounds
        tags = self.weights.best(self.features(chunk), bounds)
        return _split(self._labels[tags].tolist(), bounds)

    def marginals(self, chunk: Chunk) -> list[list[dict[str, float]]]:
        bounds, labels = chunk.bounds, self.weights.labels
        rows = self.weights.marginals(self.features(chunk), bounds)[0].tolist()
        return _split([dict(zip(labels, row, strict=False)) for row in rows], bounds)

    @cached_property
    def _labels(self) -> np.ndarray:
        return np.array(self.weights.labels, object)

    @cached_property
    def state_features(self) -> dict[tuple[str, str], float]:
        features, tags, places = self.weights.sparsity.entries()
        values = self.weights.states[places]
        kept = (values != 0) & (tags < len(self._labels))
        names = np.array(self.attributes, object)[features[kept]]
        pairs = zip(names, self._labels[tags[kept]], strict=True)
        return dict(zip(pairs, values[kept].tolist(), strict=True))

    @cached_property
    def transition_features(self) -> dict[tuple[str, str], float]:
        labels, transitions = list(enumerate(self.weights.labels)), self.weights.transitions
        return {
            (before, after): float(transitions[j, i])
            for i, before in labels
            for j, after in labels
            if transitions[j, i]
        }


def _split(values: list[Any], bounds: Ints) -> list[list[Any]]:
    cuts = bounds.tolist()
    return list(map(values.__getitem__, map(slice, cuts, cuts[1:])))


def _unpickled(data: bytes) -> FittedModel:
    return FittedModel.read(BytesIO(data), "The pickled model")
