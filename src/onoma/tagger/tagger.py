"""A trained sequence tagger: from a batch's attribute columns to labelled spans."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.crf import lattice
from onoma.crf.features import NO_VALUES, Features
from onoma.crf.lattice import Beam, Chain, runs
from onoma.crf.objective import Topology
from onoma.crf.viterbi import best_tags
from onoma.crf.weights import Scorer, SparsityPattern
from onoma.features.batch import Batch, Spans
from onoma.features.templates import Extracted, Extractor, Template, TokenKeys
from onoma.network.layers import ForwardPass
from onoma.runtime.arrays import Bytes, Floats, Ints, bounds_of, require, require_array
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import padded
from onoma.scoring.schemes import TagSet
from onoma.tagger.neural import Neural

BEAM, _PLAIN_BEAM = Beam(1e-4, 2e-4), Beam(1e-7, 1e-5)
"""A span's tags go on through the lattice's band even when unlikely. Plain tags cannot."""
MOST_RECALL = 20
_CELLS_A_RUN = 32_000
"""So that a run's scores stay in the processor's cache."""

_ONLY_SENTENCE = np.array([[0, 1, 0, 1]])

Hook = Callable[[Ints, Floats], None]
"""Is shown a run of sequences and their tag scores before decoding, and may change them."""


class Tagged(NamedTuple):
    spans: Spans
    probabilities: Floats


class TransitionFeature(Struct, dict=True):
    """Picks the transitions that lead to a token by the value of a template there."""

    template: Template
    values: KeyIndex

    @cached_property
    def _keys(self) -> TokenKeys:
        return TokenKeys(self.template)

    def edges(self, batch: Batch) -> Ints:
        return self.values.find(self._keys.extract(batch)) + np.int32(1)


class Tagger(Struct, dict=True):
    tags: TagSet
    templates: list[Template]
    features: KeyIndex
    support: SparsityPattern
    weights: np.ndarray
    transitions: np.ndarray
    """(matrices, to, from). The first is shared; value v of the switch adds matrix v + 1."""
    switch: TransitionFeature | None = None
    neural: Neural | None = None
    recall: float = 0.0
    """Taken from the score of lying outside any span."""

    def __post_init__(self) -> None:
        width, matrices = padded(len(self.tags)), 1 + len(self.switch.values if self.switch else ())
        require(self.tags.labels and self.support.width == width, "tags")
        require(len(self.support) == len(self.features), "features")
        require_array(self.weights, np.float32, (self.support.size,), "weights")
        require_array(self.transitions, np.float32, (matrices, width, width), "transitions")
        require(np.isfinite(self.weights).all() and np.isfinite(self.transitions).all(), "weights")
        require(not self.neural or self.neural.layers.from_hidden.shape[1] == width, "network")
        require(abs(self.recall) <= MOST_RECALL, "recall")
        _ = self.features.directory, self.support.rows  # made on loading, not in the first call

    def attributes(self) -> set[str]:
        """The attributes that it reads."""
        templates = [*self.templates, *([self.switch.template] if self.switch else [])]
        named = {name for template in templates for name in template.attributes}
        return named.union(self.neural.attributes if self.neural else ())

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self.templates)

    @cached_property
    def _decoder(self) -> "Decoder":
        return Decoder(self.tags, self.support, self.weights, self.transitions, self.recall)

    @property
    def lattice(self) -> tuple[Chain, Bytes]:
        """The transitions as the lattice reads them, and the tags' roles."""
        return self._decoder.chain, self._decoder.roles

    def tag(self, batch: Batch, sequences: Ints | None = None, hook: Hook | None = None) -> Tagged:
        """The best spans within the sequences, by default the batch's sentences.

        Under the plain scheme each token is a span.
        """
        sequences = whole_sentences(batch) if sequences is None else sequences
        keys = self._extractor.extract(batch, sequences)
        features, near = numbered(keys, self.features), keys.near
        del keys
        network = self.neural.read(batch, sequences, near) if self.neural else None
        return self._decoder.decode(
            features, sequences, edges_of(self.switch, batch), network, hook
        )

    def plain_tags(self, batch: Batch) -> Ints:
        """Each token's tag, without the cost of probabilities. Not for a switch or a network."""
        sentences, tags = whole_sentences(batch), np.empty(len(batch), np.int32)
        features = numbered(self._extractor.extract(batch, sentences), self.features)
        scorer, onward = (
            Scorer(self.support, self.weights, features),
            self.transitions[0].T.flatten(),
        )
        for run in runs(sentences, _CELLS_A_RUN // self.support.width):
            bounds = bounds_of(run[:, 1] - run[:, 0])
            scores = scorer.scores(run, int(bounds[-1]))
            best_tags(scores, bounds, onward, len(self.tags), tags[run[0, 0] :])
        return tags


class Decoder:
    """Finds spans in features that are already numbered."""

    def __init__(
        self,
        tags: TagSet,
        support: SparsityPattern,
        weights: Floats,
        transitions: Floats,
        recall: float = 0,
    ) -> None:
        self._tags, self._support, self._weights, self._recall = tags, support, weights, recall
        topology = topology_of(tags)
        self.roles = topology.roles
        self.chain: Chain = topology.chain(transitions)

    def decode(
        self,
        features: Features,
        sequences: Ints,
        edges: Ints,
        network: ForwardPass | None = None,
        hook: Hook | None = None,
    ) -> Tagged:
        found, scorer = [], Scorer(self._support, self._weights, features)
        beam = _PLAIN_BEAM if self._tags.scheme == "plain" else BEAM
        for run in runs(sequences, _CELLS_A_RUN // self._support.width):
            scores = scorer.scores(run, lattice.token_count(run))
            if network:
                scores += network.scores(run)
            if self._recall:
                scores[:, 0] -= self._recall
            if hook:
                hook(run, scores)
            found.append(lattice.best_paths(scores, run, edges, self.chain, self.roles, beam))
        starts, ends, tags, probabilities = (
            found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
        )
        return Tagged(Spans(starts, ends, self._tags.labels_of(tags)), probabilities)


def topology_of(tags: TagSet) -> Topology:
    roles = tags.at("BU") * lattice.OPENS + tags.at("IL") * lattice.CONTINUES
    return Topology.of(tags.follows(), tags.at("OBU"), tags.closing(), roles)


def whole_sentences(batch: Batch) -> Ints:
    """The batch's sentences as sequences: rows of start, end, context start and context end."""
    if len(batch.sentences) == 2:
        return batch.sentences.take(_ONLY_SENTENCE)
    sequences = np.empty((len(batch.sentences) - 1, 4), np.int32)
    sequences[:, ::2], sequences[:, 1::2] = batch.sentences[:-1, None], batch.sentences[1:, None]
    return sequences


def numbered(keys: Extracted, index: KeyIndex) -> Features:
    bounds = keys.token_rows * keys.of_tokens.shape[1]
    of_tokens = index.find(keys.of_tokens.ravel())
    return Features(keys.words, index.find(keys.of_words), bounds, of_tokens, NO_VALUES)


def edges_of(switch: TransitionFeature | None, batch: Batch) -> Ints:
    return switch.edges(batch) if switch else np.zeros(len(batch), np.int32)
