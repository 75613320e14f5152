"""A trained tagger as the point from which another, with other labels, starts to learn."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.crf.assembly import assembled
from onoma.crf.weights import SparsityPattern
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import padded
from onoma.scoring.schemes import TagSet
from onoma.tagger.neural import Neural
from onoma.tagger.tagger import Tagger

_HANDICAP = 2.5
"""A copy of a tag that stays starts this far behind it, and has to earn its tokens."""


class TaggerWarmStart(NamedTuple):
    tagger: Tagger
    share: float
    """The network's, by which the tagger's two parts were scaled."""
    sources: Ints
    """For each new tag, the old one whose weights it takes. As long as a row of scores."""
    handicaps: Floats
    """For each new tag, what is taken from the score of moving to it."""
    untaught: np.ndarray
    """Flags the old tags of which the corpus has only the old tagger's own examples."""

    @classmethod
    def of(
        cls,
        tagger: Tagger,
        share: float,
        tags: TagSet,
        likes: Mapping[str, str],
        annotated: Collection[str],
    ) -> "TaggerWarmStart":
        """A label that the tagger lacks starts as a copy of the one that it is like, or of O."""
        old = {name: number for number, name in enumerate(tagger.tags.names())}
        width = padded(len(tags))
        sources, handicaps = np.zeros(width, np.int32), np.zeros(width, np.float32)
        start = cls(tagger, share, sources, handicaps, np.zeros(width, np.bool_))
        for number, name in list(enumerate(tags.names()))[1:]:
            position, _, label = name.partition("-")
            like = likes.get(label, "")
            start.sources[number] = source = old.get(name, old.get(f"{position}-{like}", 0))
            if name in old:
                start.untaught[number] = label not in annotated
            elif not source or like in tags.labels:
                start.handicaps[number] = _HANDICAP
        return start

    def weights(self, index: KeyIndex, planned: SparsityPattern) -> tuple[SparsityPattern, Floats]:
        """The old sparse weights, and zeros where only the plan has one. `index` has all keys."""
        old = self.tagger.support
        features, slots, places = old.entries()
        values = self.tagger.weights[places] / np.float32(1 - self.share or 1)
        features = index.find(self.tagger.features.keys)[features]
        rows, tags = np.divmod(slots, old.width)
        rows += planned.reach - old.reach
        new_features, new_slots, _ = planned.entries()
        parts = [(new_features, new_slots, np.zeros(len(new_slots), np.float32))]
        # Nearly every feature has weights for O, so copies of those would swell the model.
        for tag in [0, *np.flatnonzero(self.sources).tolist()]:
            own = np.flatnonzero((tags == self.sources[tag]) & (values != 0))
            parts.append((features[own], rows[own] * planned.width + tag, values[own]))
        return assembled(planned, *map(np.concatenate, zip(*parts, strict=True)))

    def transitions(self) -> Floats:
        """Both parts start from the mixed ones, which mixing then gives back."""
        copied = self.tagger.transitions.take(self.sources, axis=1).take(self.sources, axis=2)
        copied[0] -= self.handicaps[:, None]
        return copied

    def neural(self) -> Neural | None:
        if (neural := self.tagger.neural) is None:
            return None
        from_hidden = neural.layers.from_hidden.take(self.sources, axis=1) / np.float32(self.share)
        return replace(neural, layers=replace(neural.layers, from_hidden=from_hidden))
