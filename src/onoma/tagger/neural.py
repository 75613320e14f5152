"""A tagger's network, and how it reads a batch."""

from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from onoma.features.batch import Batch
from onoma.features.templates import Extractor, Near, Template
from onoma.network.layers import ForwardPass, Inputs, Layers
from onoma.runtime.arrays import Floats, Ints, require
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import LANES


class Neural(Struct, dict=True):
    vectors: list[str]
    attributes: list[str]
    word_values: KeyIndex
    token_values: KeyIndex
    layers: Layers

    def __post_init__(self) -> None:
        require(len(self.word_values) == len(self.layers.from_attributes), "network")
        require(len(self.token_values) == len(self.layers.from_tokens), "network")
        require(self.attributes, "network")

    @cached_property
    def _extractor(self) -> Extractor:
        return window_extractor(self.attributes, self.layers.reach)

    def inputs(self, batch: Batch, sequences: Ints, near: Near | None = None) -> Inputs:
        keys = self._extractor.extract(batch, sequences, near)
        return Inputs(
            keys.words,
            partial(_vectors, batch, self.vectors, len(self.layers.from_vectors), keys.near.words),
            self.word_values.find(keys.of_words),
            keys.token_rows,
            self.token_values.find(keys.of_tokens),
        )

    def read(self, batch: Batch, sequences: Ints, near: Near | None = None) -> ForwardPass:
        """The network, ready to score any of these sequences."""
        inputs = self.inputs(batch, sequences, near)
        return ForwardPass(self.layers, inputs, np.arange(len(inputs.of_words), dtype=np.int32))


def vector_size(sizes: list[int]) -> int:
    """Of a word's whole vector, which starts with constants."""
    return LANES + sum(sizes)


def window_extractor(attributes: list[str], reach: int) -> Extractor:
    return Extractor([Template((name,), (-reach,), 2 * reach + 1) for name in attributes])


def _vectors(batch: Batch, names: list[str], size: int, numbers: Ints, words: Ints) -> Floats:
    sources, column = list(map(batch.vectors.__getitem__, names)), LANES
    vectors = np.empty((len(words), size), np.float32)
    vectors[:, :column] = 1
    words = numbers.take(words)
    for source in sources:
        source.fill(words, vectors, column)
        column += source.size
    return vectors
