"""A trained sequence tagger: its weights, and the scores that they give to a batch's tokens."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct, field

from onoma.crf.viterbi import best_tags
from onoma.crf.weights import SparsityPattern
from onoma.encoders.base import Encoder
from onoma.encoders.contextual.head import Head
from onoma.encoders.window.encoder import WindowEncoder
from onoma.features.batch import Batch, whole_sentences
from onoma.features.templates import Extractor, Template
from onoma.runtime.arrays import Ints, bounds_of, require, require_array
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import Emissions, number_features, score_runs, sparse_scorer
from onoma.tagger.transitions import TransitionFeature
from onoma.tagger.viterbi import Viterbi

MAX_RECALL = 20


class Tagger(Struct, dict=True):
    tags: TagSet
    templates: list[Template]
    features: KeyIndex
    sparsity: SparsityPattern = field(name="support")
    weights: np.ndarray
    transitions: np.ndarray
    """Shape (matrices, to, from). Matrix 0 always applies; the feature's value v adds v + 1."""
    transition_feature: TransitionFeature | None = field(default=None, name="switch")
    network: WindowEncoder | None = field(default=None, name="neural")
    recall: float = 0.0
    """Subtracted from the score of the tag O."""
    head: Head | None = None
    """A distilled model's output layer. Fine-tuning keeps it, and adds other scores to its own."""

    def __post_init__(self) -> None:
        width, feature = pad_to_lanes(len(self.tags)), self.transition_feature
        matrices = 1 + len(feature.values if feature else ())
        require(self.tags.labels and self.sparsity.width == width, "tags")
        require(len(self.sparsity) == len(self.features), "features")
        require_array(self.weights, np.float32, (self.sparsity.size,), "weights")
        require_array(self.transitions, np.float32, (matrices, width, width), "transitions")
        require(np.isfinite(self.weights).all() and np.isfinite(self.transitions).all(), "weights")
        require(all(encoder.width == width for encoder in self.encoders), "network")
        require(abs(self.recall) <= MAX_RECALL, "recall")
        # Computing these cached properties now keeps their cost out of the first call.
        _ = self.features.directory, self.sparsity.rows

    @cached_property
    def encoders(self) -> list[Encoder]:
        """The neural parts, whose scores are added to those of the sparse features."""
        return [encoder for encoder in (self.head, self.network) if encoder]

    @cached_property
    def viterbi(self) -> Viterbi:
        return Viterbi(self.tags, self.transitions)

    def attributes(self) -> set[str]:
        """Return the names of the attributes that it reads."""
        feature = self.transition_feature
        templates = [*self.templates, *([feature.template] if feature else [])]
        named = {name for template in templates for name in template.attributes}
        return named.union(*(encoder.attributes for encoder in self.encoders))

    def emissions(self, batch: Batch, sequences: Ints) -> Iterator[Emissions]:
        """Score the sequences, one run of them at a time."""
        scorers, near = [], None
        if self.templates or not self.head:
            keys = self._extractor.extract(batch, sequences)
            features, near = number_features(keys, self.features), keys.near
            del keys
            scorers.append(sparse_scorer(self.sparsity, self.weights, features))
        scorers += [encoder.encode(batch, sequences, near) for encoder in self.encoders]
        return score_runs(scorers, sequences, self.sparsity.width, self.recall)

    def plain_tags(self, batch: Batch) -> Ints:
        """Return each token's tag under the plain scheme, without the cost of probabilities."""
        tags, by_source = np.empty(len(batch), np.int32), self.transitions[0].T.flatten()
        for run, scores in self.emissions(batch, whole_sentences(batch)):
            bounds = bounds_of(run[:, 1] - run[:, 0])
            best_tags(scores, bounds, by_source, len(self.tags), tags[run[0, 0] :])
        return tags

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.templates)
