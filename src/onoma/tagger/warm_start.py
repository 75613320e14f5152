"""A warm start: a trained tagger's weights as the initial ones of a tagger with other labels."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from onoma.crf.assembly import assemble_weights
from onoma.crf.weights import SparsityPattern
from onoma.encoders.contextual.head import Head
from onoma.encoders.window.training import EncoderWarmStart
from onoma.features.batch import Spans
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.tagger import Tagger

_NEW_TAG_PENALTY = 2.5
"""A new tag that is copied from a kept one starts with a score this much lower."""
_MIN_REHEARSED = 30
"""With fewer entities of the kept labels in the corpus, a network would forget them."""


class TaggerWarmStart(NamedTuple):
    tagger: Tagger
    share: float
    """The network's share in the old tagger's scores. The sparse weights have the rest."""
    sources: Ints
    """For each new tag, the old tag whose weights it copies. Zeros pad it to the SIMD width."""
    penalties: Floats
    """For each new tag, the amount that is subtracted from the scores of transitions to it."""
    frozen: np.ndarray
    """Flags the old tags whose only examples in the corpus are the old tagger's predictions."""
    output_only: bool = False
    """Whether the network may change only its weights for the tags that are not frozen."""

    @classmethod
    def of(
        cls,
        tagger: Tagger,
        share: float,
        tags: TagSet,
        similar: Mapping[str, str],
        annotated: Collection[str],
        spans: Spans,
    ) -> "TaggerWarmStart":
        """A label that the tagger lacks starts as a copy of a similar label, or else of O.

        `spans` are the corpus's entities at this depth, with the old model's among them.
        """
        old = {name: number for number, name in enumerate(tagger.tags.names())}
        width = pad_to_lanes(len(tags))
        sources, penalties = np.zeros(width, np.int32), np.zeros(width, np.float32)
        is_kept = np.array([x in tagger.tags.labels and x not in annotated for x in tags.labels])
        too_few = is_kept.any() and is_kept[spans.labels].sum() < _MIN_REHEARSED
        output_only = bool(too_few and tagger.network and not tagger.head)
        start = cls(tagger, share, sources, penalties, np.zeros(width, np.bool_), output_only)
        for number, name in list(enumerate(tags.names()))[1:]:
            position, _, label = name.partition("-")
            similar_label = similar.get(label, "")
            if (tagger.head or output_only) and similar_label in tags.labels:
                similar_label = ""  # a copy of a label that stays would take over its entities
            start.sources[number] = source = old.get(
                name, old.get(f"{position}-{similar_label}", 0)
            )
            if name in old:
                start.frozen[number] = label not in annotated
            elif not source or similar_label in tags.labels:
                start.penalties[number] = _NEW_TAG_PENALTY
        return start

    def weights(self, index: KeyIndex, planned: SparsityPattern) -> tuple[SparsityPattern, Floats]:
        """Return the old sparse weights, and zeros for the planned ones that are new.

        `index` must have both the old features and the new.
        """
        old = self.tagger.sparsity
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
        return assemble_weights(planned, *map(np.concatenate, zip(*parts, strict=True)))

    def transitions(self) -> Floats:
        """The sparse model and the network both start from these, so their mixture does too."""
        copied = self.tagger.transitions.take(self.sources, axis=1).take(self.sources, axis=2)
        copied[0] -= self.penalties[:, None]
        return copied

    def head(self, tags: TagSet) -> Head | None:
        return self.tagger.head and self.tagger.head.with_tags(self.sources, len(tags))

    def trainable(self) -> Floats | None:
        """Return a mask of the tags that may learn, or None if all may.

        Over a head or fixed hidden layers, O and the kept tags are fixed too, so that their odds
        do not change.
        """
        if not ((self.tagger.head or self.output_only) and self.frozen.any()):
            return None
        return np.append(False, ~self.frozen[1:]).astype(np.float32)

    def for_encoder(self) -> EncoderWarmStart:
        old = self.tagger.network
        encoder = old.with_tags(self.sources, self.share) if old else None
        return EncoderWarmStart(encoder, self.transitions(), self.frozen, self.output_only)
