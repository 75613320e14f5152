"""The Viterbi search that turns emission scores into spans."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from onoma.crf import lattice
from onoma.crf.lattice import Beam
from onoma.features.batch import Spans
from onoma.runtime.arrays import Floats, Ints
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import Emissions
from onoma.tagger.transitions import topology_of

BEAM, _PLAIN_BEAM = Beam(1e-4, 2e-4), Beam(1e-7, 1e-5)
"""A span that has begun is followed to its end even if the beam prunes its tags. The plain scheme
has no such spans, so it needs the wider beam.
"""


class TaggedSpans(NamedTuple):
    spans: Spans
    probabilities: Floats

    def copy(self) -> "TaggedSpans":
        return TaggedSpans(Spans(*map(np.copy, self.spans)), self.probabilities.copy())


class Viterbi:
    def __init__(self, tags: TagSet, transitions: Floats) -> None:
        topology = topology_of(tags)
        self._tags, self._beam = tags, _PLAIN_BEAM if tags.scheme == "plain" else BEAM
        self.chain, self.roles = topology.chain(transitions), topology.roles

    def best_spans(self, emissions: Iterable[Emissions], matrix_ids: Ints) -> TaggedSpans:
        """This overwrites the scores. Under the plain scheme, each token is a span."""
        paths = [
            lattice.best_paths(scores, run, matrix_ids, self.chain, self.roles, self._beam)
            for run, scores in emissions
        ]
        starts, ends, tags, probabilities = (
            paths[0] if len(paths) == 1 else map(np.concatenate, zip(*paths, strict=True))
        )
        return TaggedSpans(Spans(starts, ends, self._tags.labels_of(tags)), probabilities)
