"""A trained sequence tagger: its weights, and the scores that they give to a batch's tokens."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct, field

from onoma.crf.viterbi import best_tags
from onoma.crf.weights import SparsityPattern
from onoma.encoders.base import Encoder
from onoma.encoders.window.encoder import WindowEncoder
from onoma.features.batch import Batch
from onoma.features.templates import Extractor, Template
from onoma.runtime.arrays import Ints, bounds_of, require, require_array
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import padded
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import Emissions, number_features, score_runs
from onoma.tagger.transitions import TransitionFeature, Viterbi

MOST_RECALL = 20
_ONLY_SENTENCE = np.array([[0, 1, 0, 1]])


class Tagger(Struct, dict=True):
    tags: TagSet
    templates: list[Template]
    features: KeyIndex
    support: SparsityPattern
    weights: np.ndarray
    transitions: np.ndarray
    """(matrices, to, from). The first is shared. Value v of the feature adds matrix v + 1."""
    transition_feature: TransitionFeature | None = field(default=None, name="switch")
    network: WindowEncoder | None = field(default=None, name="neural")
    recall: float = 0.0
    """Subtracted from the score of the tag O."""

    def __post_init__(self) -> None:
        width, feature = padded(len(self.tags)), self.transition_feature
        matrices = 1 + len(feature.values if feature else ())
        require(self.tags.labels and self.support.width == width, "tags")
        require(len(self.support) == len(self.features), "features")
        require_array(self.weights, np.float32, (self.support.size,), "weights")
        require_array(self.transitions, np.float32, (matrices, width, width), "transitions")
        require(np.isfinite(self.weights).all() and np.isfinite(self.transitions).all(), "weights")
        require(not self.encoder or self.encoder.width == width, "network")
        require(abs(self.recall) <= MOST_RECALL, "recall")
        _ = self.features.directory, self.support.rows  # made on loading, not in the first call

    @property
    def encoder(self) -> Encoder | None:
        return self.network

    @cached_property
    def viterbi(self) -> Viterbi:
        return Viterbi(self.tags, self.transitions)

    def attributes(self) -> set[str]:
        """Return the names of the attributes that it reads."""
        feature = self.transition_feature
        templates = [*self.templates, *([feature.template] if feature else [])]
        named = {name for template in templates for name in template.attributes}
        return named.union(self.encoder.attributes if self.encoder else ())

    def emissions(self, batch: Batch, sequences: Ints) -> Iterator[Emissions]:
        """Score the sequences, one run of them at a time."""
        keys = self._extractor.extract(batch, sequences)
        features, near, encoder = number_features(keys, self.features), keys.near, self.encoder
        del keys
        dense = encoder.encode(batch, sequences, near) if encoder else None
        return score_runs(self.support, self.weights, features, sequences, dense, self.recall)

    def plain_tags(self, batch: Batch) -> Ints:
        """Return each token's tag under the plain scheme, without the cost of probabilities."""
        tags, onward = np.empty(len(batch), np.int32), self.transitions[0].T.flatten()
        for run, scores in self.emissions(batch, whole_sentences(batch)):
            bounds = bounds_of(run[:, 1] - run[:, 0])
            best_tags(scores, bounds, onward, len(self.tags), tags[run[0, 0] :])
        return tags

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.templates)


def whole_sentences(batch: Batch) -> Ints:
    """Return the sentences as sequences: rows of start, end, context start and context end."""
    if len(batch.sentences) == 2:
        return batch.sentences.take(_ONLY_SENTENCE)
    sequences = np.empty((len(batch.sentences) - 1, 4), np.int32)
    sequences[:, ::2], sequences[:, 1::2] = batch.sentences[:-1, None], batch.sentences[1:, None]
    return sequences
