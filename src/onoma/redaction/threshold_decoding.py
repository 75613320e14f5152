"""A reading in which a word is part of a name as soon as that is at all likely.

A bonus on the scores of all entity tags is no good here: once it exceeds the cost of continuing a
name, names run on through whole sentences. A limit on each word's probability has no such cliff.
"""

from collections.abc import Container

import numpy as np
from msgspec.structs import asdict, replace

from onoma.annotators.base import Annotator
from onoma.crf import lattice
from onoma.features.batch import Batch
from onoma.mentions.labels import is_person_like, kind_of
from onoma.model.pipeline import Pipeline
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.simd import zeros
from onoma.tagger.tagger import BEAM, Hook, Tagged, Tagger, edges_of

_IMPERSONAL = 0.1
"""What a missed place or firm costs, against a missed person."""


class _WaryTagger(Tagger, kw_only=True):
    wanted: np.ndarray
    """How much each tag's probability counts. 0 for those that are not to be replaced."""
    threshold: float

    def tag(self, batch: Batch, sequences: Ints | None = None, hook: Hook | None = None) -> Tagged:
        edges = edges_of(self.switch, batch)

        def insist(run: Ints, scores: Floats) -> None:
            marginals = zeros(scores.shape)
            marginals[:] = scores
            flows = zeros(self.transitions.shape)
            lattice.expectations(marginals, run, edges, self.lattice[0], BEAM, flows)
            likely = (marginals * self.wanted).sum(axis=1) > self.threshold
            scores[likely] += (self.wanted == 0) * np.float32(lattice.ILLEGAL)

        return super().tag(batch, sequences, insist)


def wary(
    parts: Pipeline[Annotator], labels: Container[str], threshold: float
) -> Pipeline[Annotator]:
    """The best reading in which each word above the threshold has one of these labels."""
    shown = (parts.selection.names.get(name, name) for name in parts.labels)
    chosen = np.array([_weight(name) * (name in labels) for name in shown])
    levels = []
    for level in parts.levels:
        tags, wanted = level.tagger.tags, np.zeros(level.tagger.support.width, np.float32)
        inside = np.arange(1, len(tags), dtype=np.int32)
        wanted[inside] = chosen[level.labels[tags.labels_of(inside)]]
        tagger = _WaryTagger(**asdict(level.tagger), wanted=wanted, threshold=threshold)
        levels.append(replace(level, tagger=tagger))
    return replace(parts, levels=levels)


def _weight(label: str) -> float:
    return 1 if is_person_like(kind_of(label)) else _IMPERSONAL
