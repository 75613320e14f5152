"""What the contextual encoder reads from a batch. Training and tagging share this code."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.features.batch import Batch
from onoma.features.templates import Extractor, FeatureKeys, Template
from onoma.runtime.arrays import Floats, Ints, require
from onoma.runtime.keys import KeyIndex


class Inputs(NamedTuple):
    """An attribute's value is its number in the vocabulary, or -1."""

    word_numbers: Ints
    """The batch's number for each of the words that occur."""
    word_attributes: Ints
    words: Ints
    """Each token's place in `word_numbers`."""
    token_attributes: Ints


class InputSpec(Struct, dict=True):
    vectors: list[str]
    """The names of the `vectors` annotators that it reads."""
    attributes: list[str]
    word_values: KeyIndex
    """The vocabulary of the attributes that depend on the word alone."""
    token_values: KeyIndex

    def __post_init__(self) -> None:
        require(self.attributes, "encoder")

    def vector_size(self, sizes: Mapping[str, int]) -> int | None:
        """Return the size of a word's joined vectors, or None if some are not among these."""
        known = sizes.keys() >= set(self.vectors)
        return sum(sizes[name] for name in self.vectors) if known else None

    def keys(self, batch: Batch) -> FeatureKeys:
        everything = np.array([[0, len(batch)] * 2], np.int32)
        return self._extractor.extract(batch, everything)

    def read(self, batch: Batch) -> Inputs:
        keys = self.keys(batch)
        of_words, of_tokens = (
            self.word_values.find(keys.of_words),
            self.token_values.find(keys.of_tokens),
        )
        return Inputs(keys.near.words, of_words, keys.words, of_tokens)

    def word_vectors(self, batch: Batch, word_numbers: Ints, spare: int = 0) -> Floats:
        """Return these words' vectors, joined, and followed by `spare` unfilled columns."""
        sources, column = [batch.vectors[name] for name in self.vectors], 0
        vectors = np.empty((len(word_numbers), sum(s.size for s in sources) + spare), np.float32)
        for source in sources:
            source.fill(word_numbers, vectors, column)
            column += source.size
        return vectors

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor([Template((name,), (0,)) for name in self.attributes])
