"""Scoring: each token's emission scores, which are its score for each tag."""

from collections.abc import Iterator
from typing import NamedTuple

from onoma.crf.features import NO_VALUES, Features
from onoma.crf.lattice import runs, token_count
from onoma.crf.weights import Scorer, SparsityPattern
from onoma.encoders.base import ScoreFunction
from onoma.features.templates import Extracted
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex

_CELLS_A_RUN = 32_000
"""Small enough for a run's scores to stay in the processor's cache."""


class Emissions(NamedTuple):
    """A run of consecutive sequences, and a row of tag scores for each of their tokens."""

    sequences: Ints
    scores: Floats


def score_runs(
    support: SparsityPattern,
    weights: Floats,
    features: Features,
    sequences: Ints,
    dense_scores: ScoreFunction | None = None,
    recall: float = 0.0,
) -> Iterator[Emissions]:
    """Add up the sparse features' scores and an encoder's, less `recall` for the tag O."""
    scorer = Scorer(support, weights, features)
    for run in runs(sequences, _CELLS_A_RUN // support.width):
        scores = scorer.scores(run, token_count(run))
        if dense_scores:
            scores += dense_scores(run)
        if recall:
            scores[:, 0] -= recall
        yield Emissions(run, scores)


def number_features(keys: Extracted, index: KeyIndex) -> Features:
    bounds = keys.token_rows * keys.of_tokens.shape[1]
    of_tokens = index.find(keys.of_tokens.ravel())
    return Features(keys.words, index.find(keys.of_words), bounds, of_tokens, NO_VALUES)
