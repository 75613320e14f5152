"""The window network as a tagger's encoder: what it reads from a batch."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from onoma.crf.lattice import tokens_of
from onoma.encoders.base import Attribution, ScoreFunction
from onoma.encoders.contextual.quantised import dequantise
from onoma.encoders.window.attribution import input_contributions
from onoma.encoders.window.layers import ForwardPass, Inputs, Layers
from onoma.features.batch import Batch
from onoma.features.templates import Extractor, Template, TokensInReach
from onoma.runtime.arrays import Bytes, Floats, Ints, require
from onoma.runtime.keys import KeyIndex
from onoma.runtime.simd import LANES


class WindowEncoder(Struct, dict=True):
    vectors: list[str]
    attributes: list[str]
    word_values: KeyIndex
    token_values: KeyIndex
    layers: Layers
    states: str | None = None
    """The name of the contextual encoder whose states it reads."""

    def __post_init__(self) -> None:
        require(len(self.word_values) == len(self.layers.from_attributes), "network")
        require(len(self.token_values) == len(self.layers.from_tokens), "network")
        require(self.attributes, "network")
        require((self.states is None) == (self.layers.from_states is None), "network")

    @property
    def width(self) -> int:
        return int(self.layers.from_hidden.shape[1])

    def can_read(self, vector_sizes: Mapping[str, int], state_sizes: Mapping[str, int]) -> bool:
        from_states = self.layers.from_states
        if from_states is not None and state_sizes.get(self.states or "") != len(from_states):
            return False
        if not vector_sizes.keys() >= set(self.vectors):
            return False
        size = vector_size([vector_sizes[name] for name in self.vectors])
        return size == len(self.layers.from_vectors)

    def encode(
        self, batch: Batch, sequences: Ints, near: TokensInReach | None = None
    ) -> ScoreFunction:
        inputs = self.inputs(batch, sequences, near)
        words = np.arange(len(inputs.of_words), dtype=np.int32)
        return ForwardPass(self.layers, inputs, words).scores

    def attribute(self, batch: Batch, sequence: Ints, weights: Floats) -> Iterator[Attribution]:
        inputs = self.inputs(batch, sequence)
        sizes = [LANES, *(batch.vectors[name].size for name in self.vectors)]
        amounts = input_contributions(self.layers, inputs, sizes, sequence, weights)
        # The attributes of words come before those of tokens.
        attributes = sorted(self.attributes, key=batch.token_columns.__contains__)
        tokens = np.flatnonzero(np.diff(inputs.token_rows)).tolist()
        for token, row in zip(tokens, amounts.tolist(), strict=True):
            own = iter(row)
            yield Attribution(token, "bias", "", next(own))
            yield from (Attribution(token, "vectors", name, next(own)) for name in self.vectors)
            yield from (Attribution(token, "attribute", name, next(own)) for name in attributes)
            yield from (Attribution(token, "state", "", amount) for amount in own)

    def scaled(self, factor: float) -> Self:
        """Return a copy whose scores are multiplied by the factor."""
        return self._with_output(self.layers.from_hidden * np.float32(factor))

    def with_tags(self, sources: Ints, divisor: float) -> Self:
        """Return a copy whose score for tag t is this one's for `sources[t]`, over `divisor`."""
        output = self.layers.from_hidden.take(sources, axis=1)
        return self._with_output(output / np.float32(divisor))

    def inputs(self, batch: Batch, sequences: Ints, near: TokensInReach | None = None) -> Inputs:
        keys = self._extractor.extract(batch, sequences, near)
        return Inputs(
            keys.words,
            partial(_vectors, batch, self.vectors, len(self.layers.from_vectors), keys.near.words),
            self.word_values.find(keys.of_words),
            keys.token_rows,
            self.token_values.find(keys.of_tokens),
            partial(_states, batch.states[self.states].codes) if self.states else None,
        )

    @cached_property
    def _extractor(self) -> Extractor:
        return window_extractor(self.attributes, self.layers.reach)

    def _with_output(self, matrix: Floats) -> Self:
        return replace(self, layers=replace(self.layers, from_hidden=matrix))


def vector_size(sizes: list[int]) -> int:
    """Return the size of a word's whole input vector, which starts with constants for a bias."""
    return LANES + sum(sizes)


def window_extractor(attributes: list[str], reach: int) -> Extractor:
    return Extractor([Template((name,), (-reach,), 2 * reach + 1) for name in attributes])


def _states(codes: Bytes, sequences: Ints) -> Floats:
    return dequantise(codes.take(tokens_of(sequences), axis=0))


def _vectors(batch: Batch, names: list[str], size: int, numbers: Ints, words: Ints) -> Floats:
    sources, column = list(map(batch.vectors.__getitem__, names)), LANES
    vectors = np.empty((len(words), size), np.float32)
    vectors[:, :column] = 1
    words = numbers.take(words)
    for source in sources:
        source.fill(words, vectors, column)
        column += source.size
    return vectors
