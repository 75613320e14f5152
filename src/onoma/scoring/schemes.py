"""A model's tag set in the BIO or BILOU scheme, and the legal transitions between its tags."""

from typing import Literal

import numpy as np
from msgspec import Struct

from onoma.runtime.arrays import Bytes, Ints

Scheme = Literal["bio", "bilou", "plain"]
"""`plain` gives every token a label of its own, as a part-of-speech tagger does."""

_POSITIONS = {"bio": "BI", "bilou": "BILU", "plain": "U"}


class TagSet(Struct, frozen=True):
    """Tags are numbered: O first, unless the scheme is plain, then each label's positions."""

    scheme: Scheme
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return self._first_entity_tag + len(self.labels) * len(_POSITIONS[self.scheme])

    @property
    def _first_entity_tag(self) -> int:
        return int(self.scheme != "plain")

    def names(self) -> list[str]:
        if self.scheme == "plain":
            return list(self.labels)
        return ["O", *(f"{at}-{label}" for label in self.labels for at in _POSITIONS[self.scheme])]

    def labels_of(self, tags: Ints) -> Ints:
        """Each tag's label number, or -1 for O."""
        return (tags - self._first_entity_tag) // len(_POSITIONS[self.scheme])

    def has_prefix(self, positions: str) -> Bytes:
        """Flag the tags whose prefix is one of these letters, such as "BU"."""
        letters = "O" * self._first_entity_tag + _POSITIONS[self.scheme] * len(self.labels)
        return np.array([letter in positions for letter in letters], np.uint8)

    def can_end(self) -> Bytes:
        """Flag the tags after which a span may end."""
        return self.has_prefix("OLU" if self.scheme == "bilou" else "OBIU")

    def legal_transitions(self) -> Bytes:
        """Flag the legal transitions, in the shape [to, from]."""
        labels = self.labels_of(np.arange(len(self), dtype=np.int32))
        continues = np.outer(self.has_prefix("IL"), self.has_prefix("BI")) & (
            labels[:, None] == labels
        )
        legal: Bytes = continues | np.outer(self.has_prefix("OBU"), self.can_end())
        return legal

    def encode(self, starts: Ints, ends: Ints, labels: Ints, length: int) -> Ints:
        """Return each token's tag number, given spans that do not overlap."""
        tags = np.zeros(length, np.int32)
        begin = self._first_entity_tag + labels * len(_POSITIONS[self.scheme])
        sizes = ends - starts
        tags[np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)] = (
            begin.repeat(sizes) + 1
        )
        tags[starts] = begin
        if self.scheme == "bilou":
            tags[ends - 1] = begin + np.where(sizes == 1, 3, 2)
        return tags
