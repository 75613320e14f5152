"""A tagger's transitions, and the Viterbi search that turns emission scores into spans."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.crf import lattice
from onoma.crf.lattice import Beam
from onoma.crf.objective import Topology
from onoma.features.batch import Batch, Spans
from onoma.features.templates import Template, TokenKeys
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import Emissions

BEAM, _PLAIN_BEAM = Beam(1e-4, 2e-4), Beam(1e-7, 1e-5)
"""Plain tags need the wider beam, as only the tags of a span can continue below it."""


class TaggedSpans(NamedTuple):
    spans: Spans
    probabilities: Floats

    def copy(self) -> "TaggedSpans":
        return TaggedSpans(Spans(*map(np.copy, self.spans)), self.probabilities.copy())


class TransitionFeature(Struct, dict=True):
    """Picks the transition matrix that leads to a token by the value of a template there."""

    template: Template
    values: KeyIndex

    @cached_property
    def keys(self) -> TokenKeys:
        return TokenKeys(self.template)


def edges_of(feature: TransitionFeature | None, batch: Batch) -> Ints:
    """Return the number of the transition matrix that leads to each token."""
    if feature is None:
        return np.zeros(len(batch), np.int32)
    return feature.values.find(feature.keys.extract(batch)) + np.int32(1)


def topology_of(tags: TagSet) -> Topology:
    roles = tags.has_prefix("BU") * lattice.OPENS + tags.has_prefix("IL") * lattice.CONTINUES
    return Topology.of(tags.legal_transitions(), tags.has_prefix("OBU"), tags.can_end(), roles)


class Viterbi:
    def __init__(self, tags: TagSet, transitions: Floats) -> None:
        topology = topology_of(tags)
        self._tags, self._beam = tags, _PLAIN_BEAM if tags.scheme == "plain" else BEAM
        self.chain, self.roles = topology.chain(transitions), topology.roles

    def best_spans(self, emissions: Iterable[Emissions], edges: Ints) -> TaggedSpans:
        """Overwrites the scores. Under the plain scheme, each token is a span."""
        paths = [
            lattice.best_paths(scores, run, edges, self.chain, self.roles, self._beam)
            for run, scores in emissions
        ]
        starts, ends, tags, probabilities = (
            paths[0] if len(paths) == 1 else map(np.concatenate, zip(*paths, strict=True))
        )
        return TaggedSpans(Spans(starts, ends, self._tags.labels_of(tags)), probabilities)
