"""The class of `CRF.tagger_`, with the query methods of python-crfsuite's Tagger."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from onoma.errors import OnomaError, choices
from onoma.runtime.arrays import Floats
from onoma.sklearn.fitted import FittedModel
from onoma.sklearn.sequences import chunks


class Info(NamedTuple):
    state_features: dict[tuple[str, str], float]
    transitions: dict[tuple[str, str], float]


class _CurrentSequence:
    def __init__(self, fitted: FittedModel, xseq: Iterable[Any]) -> None:
        chunk = next(chunks([xseq]))
        self.weights, self.features, self.bounds = (
            fitted.weights,
            fitted.features(chunk),
            chunk.bounds,
        )

    @cached_property
    def marginals(self) -> tuple[Floats, float]:
        return self.weights.marginals(self.features, self.bounds)


class Tagger:
    """Remembers the sequence last given to `set` or `tag`, so give each thread its own."""

    def __init__(self, fitted: FittedModel) -> None:
        self._fitted, self._current = fitted, _CurrentSequence(fitted, [])

    def labels(self) -> list[str]:
        return list(self._fitted.weights.labels)

    def info(self) -> Info:
        return Info(self._fitted.state_features, self._fitted.transition_features)

    def set(self, xseq: Iterable[Any]) -> None:
        self._current = _CurrentSequence(self._fitted, xseq)

    def tag(self, xseq: Iterable[Any] | None = None) -> list[str]:
        if xseq is not None:
            self.set(xseq)
        weights, current = self._fitted.weights, self._current
        return [weights.labels[tag] for tag in weights.best(current.features, current.bounds)]

    def marginal(self, y: str, pos: int) -> float:
        """The probability that the item at `pos` has the label `y`."""
        return float(self._current.marginals[0][pos, self._label_number(y)])

    def probability(self, yseq: Iterable[str]) -> float:
        """The probability of the whole sequence of labels."""
        weights, current = self._fitted.weights, self._current
        tags, scores = (
            np.array(list(map(self._label_number, yseq)), int),
            weights.scores(current.features),
        )
        if len(tags) != len(scores):
            raise OnomaError(
                f"The sequence has {len(scores)} items, but there are {len(tags)} labels."
            )
        terms = [*scores[np.arange(len(tags)), tags], *weights.transitions[tags[1:], tags[:-1]]]
        return math.exp(min(math.fsum(terms) - current.marginals[1], 0))

    def _label_number(self, label: str) -> int:
        labels = self._fitted.weights.labels
        if label not in labels:
            raise OnomaError(f'The model has no label "{label}". {choices(label, labels)}')
        return labels.index(label)
