"""Decoding for recall: a word is part of a name once that probability passes a threshold.

A bonus on the scores of all entity tags would not work here. Once it exceeded the cost of
continuing a name, names would run on through whole sentences.
"""

from collections.abc import Container

import numpy as np

from onoma.annotators.base import Annotator
from onoma.crf.lattice import ILLEGAL
from onoma.mentions.labels import is_person_like, kind_of
from onoma.model.pipeline import Pipeline
from onoma.tagger.decoding import Lattice
from onoma.tagger.emissions import Emissions
from onoma.tagger.viterbi import TaggedSpans

_NON_PERSON_WEIGHT = 0.1
"""The cost of a missed place or firm, relative to that of a missed person."""


class ThresholdDecoder:
    """Finds the best spans in which each word above the threshold has one of these labels."""

    def __init__(
        self, pipeline: Pipeline[Annotator], labels: Container[str], threshold: float
    ) -> None:
        shown = map(pipeline.selection.shown_as, pipeline.labels)
        by_label = np.array([_weight(name) * (name in labels) for name in shown])
        self._threshold, self._tag_weights = threshold, []
        for level in pipeline.levels:
            tags, weights = level.tagger.tags, np.zeros(level.tagger.sparsity.width, np.float32)
            inside = np.arange(1, len(tags), dtype=np.int32)
            weights[inside] = by_label[level.labels[tags.labels_of(inside)]]
            self._tag_weights.append(weights)

    def __call__(self, depth: int, lattice: Lattice) -> TaggedSpans:
        weights = self._tag_weights[depth]

        def constrain(run: Emissions) -> Emissions:
            likely = (lattice.marginals(run) * weights).sum(axis=1) > self._threshold
            run.scores[likely] += (weights == 0) * np.float32(ILLEGAL)
            return run

        return lattice.best_spans(map(constrain, lattice.emissions()))


def _weight(label: str) -> float:
    return 1 if is_person_like(kind_of(label)) else _NON_PERSON_WEIGHT
