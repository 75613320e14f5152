"""A tagger's transitions: which are legal, and which matrix scores those to each token."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from onoma.crf import lattice
from onoma.crf.objective import Topology
from onoma.features.batch import Batch
from onoma.features.templates import Template, TokenKeys
from onoma.runtime.arrays import Ints
from onoma.runtime.keys import KeyIndex
from onoma.scoring.schemes import TagSet


class TransitionFeature(Struct, dict=True):
    """A template whose value at a token chooses the matrix for the transition to that token."""

    template: Template
    values: KeyIndex

    @cached_property
    def keys(self) -> TokenKeys:
        return TokenKeys(self.template)


def transition_matrix_ids(feature: TransitionFeature | None, batch: Batch) -> Ints:
    """Return the number of the transition matrix that leads to each token."""
    if feature is None:
        return np.zeros(len(batch), np.int32)
    return feature.values.find(feature.keys.extract(batch)) + np.int32(1)


def topology_of(tags: TagSet) -> Topology:
    roles = tags.has_prefix("BU") * lattice.OPENS + tags.has_prefix("IL") * lattice.CONTINUES
    return Topology.of(tags.legal_transitions(), tags.has_prefix("OBU"), tags.can_end(), roles)
