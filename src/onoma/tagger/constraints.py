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
        """Numbers the sets of allowed tags. The empty one stands for all."""
        self._choices = np.zeros(tokens, np.int32)
        # Flags the gaps between tokens that no span may bridge.
        self._edges = np.zeros(tokens + 1, np.int32)

    def clear(self, start: int, end: int) -> None:
        """Forbid any span to touch these tokens."""
        self._choices[start:end] = self._number((0,))
        self._edges[start : end + 1] = 1

    def force(self, start: int, end: int, labels: Sequence[int]) -> None:
        """Make these tokens one span, with one of these labels. This overrules `clear`."""
        paths = np.array([span_tags(self._tags, end - start, label) for label in labels])
        self._choices[start:end] = [self._number(tuple(tags)) for tags in paths.T.tolist()]
        self._edges[start:end], self._edges[[start, end]] = 0, 1

    def apply(self, run: Emissions) -> Emissions:
        """Overwrite the scores of the tags that are not allowed."""
        tokens, tags = tokens_of(run.sequences), self._tags
        allowed = np.zeros((len(self._sets), pad_to_lanes(len(tags))), np.bool_)
        for members, number in self._sets.items():
            allowed[number, members or slice(None)] = True
        allowed = allowed[self._choices[tokens]]
        # Without this, the beam could keep only tags that cannot begin or end a span at an edge.
        allowed[self._edges[tokens] > 0, : len(tags)] &= tags.has_prefix("OBU") > 0
        allowed[self._edges[tokens + 1] > 0, : len(tags)] &= tags.can_end() > 0
        run.scores[~allowed] = ILLEGAL
        return run

    def _number(self, members: tuple[int, ...]) -> int:
        return self._sets.setdefault(members, len(self._sets))
