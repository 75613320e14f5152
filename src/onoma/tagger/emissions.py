"""Scoring: each token's emission scores, which are its score for each tag."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onoma.crf.features import NO_VALUES, Features
from onoma.crf.lattice import split_into_runs, token_count
from onoma.crf.weights import Scorer, SparsityPattern
from onoma.encoders.base import ScoreFunction
from onoma.features.templates import FeatureKeys
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex

_CELLS_PER_RUN = 32_000
"""Small enough for a run's scores to stay in the processor's cache."""


class Emissions(NamedTuple):
    """A run of consecutive sequences, and a row of tag scores for each of their tokens."""

    sequences: Ints
    scores: Floats


def score_runs(
    scorers: Sequence[ScoreFunction], sequences: Ints, width: int, recall: float = 0.0
) -> Iterator[Emissions]:
    """Add up the scorers' scores, and subtract `recall` from those of the tag O."""
    first, *others = scorers
    for run in split_into_runs(sequences, _CELLS_PER_RUN // width):
        scores = first(run)
        for scorer in others:
            scores += scorer(run)
        if recall:
            scores[:, 0] -= recall
        yield Emissions(run, scores)


def sparse_scorer(sparsity: SparsityPattern, weights: Floats, features: Features) -> ScoreFunction:
    scorer = Scorer(sparsity, weights, features)
    return lambda run: scorer.scores(run, token_count(run))


def number_features(keys: FeatureKeys, index: KeyIndex) -> Features:
    bounds = keys.token_rows * keys.of_tokens.shape[1]
    of_tokens = index.find(keys.of_tokens.ravel())
    return Features(keys.words, index.find(keys.of_words), bounds, of_tokens, NO_VALUES)
