"""Constraints that force or forbid some tokens' tags, so that the other tokens adapt to them."""

from collections.abc import Sequence

import numpy as np

from onoma.crf.lattice import ILLEGAL, tokens_of
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.decoding import span_tags
from onoma.tagger.emissions import Emissions


class Constraints:
    """The tags that each token of a batch may have."""

    def __init__(self, tags: TagSet, tokens: int) -> None:
        self._tags = tags
        self._sets: dict[tuple[int, ...], int] = {(): 0}
        """The id of each set of allowed tags. The empty set means that all are allowed."""
        self._set_ids = np.zeros(tokens, np.int32)
        # Element i flags that no span may run from token i - 1 on to token i.
        self._boundaries = np.zeros(tokens + 1, np.int32)

    def clear(self, start: int, end: int) -> None:
        """Forbid any span to touch these tokens."""
        self._set_ids[start:end] = self._set_id((0,))
        self._boundaries[start : end + 1] = 1

    def force(self, start: int, end: int, labels: Sequence[int]) -> None:
        """Make these tokens one span, with one of these labels. This overrules `clear`."""
        paths = np.array([span_tags(self._tags, end - start, label) for label in labels])
        self._set_ids[start:end] = [self._set_id(tuple(tags)) for tags in paths.T.tolist()]
        self._boundaries[start:end], self._boundaries[[start, end]] = 0, 1

    def apply(self, run: Emissions) -> Emissions:
        """Overwrite the scores of the tags that are not allowed."""
        tokens, tags = tokens_of(run.sequences), self._tags
        allowed = np.zeros((len(self._sets), pad_to_lanes(len(tags))), np.bool_)
        for members, number in self._sets.items():
            allowed[number, members or slice(None)] = True
        allowed = allowed[self._set_ids[tokens]]
        # Otherwise the beam might keep only tags that are illegal beside a boundary.
        allowed[self._boundaries[tokens] > 0, : len(tags)] &= tags.has_prefix("OBU") > 0
        allowed[self._boundaries[tokens + 1] > 0, : len(tags)] &= tags.can_end() > 0
        run.scores[~allowed] = ILLEGAL
        return run

    def _set_id(self, members: tuple[int, ...]) -> int:
        return self._sets.setdefault(members, len(self._sets))
