"""Residual blocks of dilated convolutions, within each sentence.

    x[t]     = the state of token t's word + the rows of its token attributes
    n[t]     = quantise((x[t] - mean) / sqrt(variance + epsilon)), and 0 beyond the sentence
    x[t]    += relu([n[t - d], n[t], n[t + d]] @ weights + biases), for each block's dilation d
    state[t] = n[t] after the last block

distillation/student.py has the same network in PyTorch, for training.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct

from onoma.encoders.contextual.dot_products import TILE_COLUMNS, TILE_ROWS, add_tile
from onoma.encoders.contextual.quantised import PANEL, Linear, Packed, aligned
from onoma.encoders.contextual.rows import ZERO, normalise_row
from onoma.runtime.arrays import Bytes, Floats, Ints, require
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import zeros

TAPS = 3
_MAX_BLOCKS = 64
_MAX_DILATION = 256
_TOKENS_PER_RUN = 48
"""Short sentences are joined into runs of this many tokens, which stay in the first cache."""


class Convolutions(Struct, dict=True):
    dilations: list[int]
    layers: list[Linear]

    def __post_init__(self) -> None:
        require(0 < len(self.layers) == len(self.dilations) <= _MAX_BLOCKS, "encoder")
        require(0 < min(self.dilations) <= max(self.dilations) <= _MAX_DILATION, "encoder")
        shapes = {layer.weights.shape for layer in self.layers}
        require(shapes == {(TAPS * self.width, self.width)} and self.width % PANEL == 0, "encoder")

    @property
    def width(self) -> int:
        return self.layers[0].outputs

    @property
    def reach(self) -> int:
        """How far from a token a word can be, and still change its state."""
        return sum(self.dilations)

    def run(
        self, word_states: Floats, words: Ints, table: Floats, attributes: Ints, sentences: Ints
    ) -> Bytes:
        """Return each token's quantised state.

        Token t has the row `words[t]` of `word_states`, and the rows `attributes[t]` of `table`,
        where -1 stands for none.
        """
        room = _longest(sentences) + _TOKENS_PER_RUN + TILE_ROWS
        states = np.empty((len(words), self.width), np.uint8)
        buffers = (
            zeros((room, self.width)),
            np.empty((room + 1, self.width), np.uint8),
            np.empty((room, TAPS), np.int32),
        )
        inputs = word_states, words, table, attributes, sentences
        _run(*inputs, self._dilations, *self._stacked, *buffers, states)
        return states

    @cached_property
    def _dilations(self) -> Ints:
        return np.array(self.dilations, np.int32)

    @cached_property
    def _stacked(self) -> Packed:
        weights, *rest = map(np.stack, zip(*(layer.packed for layer in self.layers), strict=True))
        return Packed(aligned(weights), *rest)


@kernel
def _longest(sentences: Ints) -> int:
    longest = 0
    for s in range(len(sentences) - 1):
        longest = max(longest, sentences[s + 1] - sentences[s])
    return longest


@helper
def _embed(word_state: Floats, table: Floats, rows: Ints, x: Floats) -> None:
    for i in range(len(x)):
        x[i] = word_state[i]
    for k in range(len(rows)):
        if rows[k] >= 0:
            row = table[rows[k]]
            for i in range(len(x)):
                x[i] += row[i]


@helper
def _find_neighbours(sentences: Ints, dilation: int, padding: int, sources: Ints) -> None:
    """Rows count from the first of these sentences. `padding` is the row for beyond a sentence."""
    for s in range(len(sentences) - 1):
        start, end = sentences[s] - sentences[0], sentences[s + 1] - sentences[0]
        for t in range(start, end):
            sources[t, 0] = t - dilation if t - dilation >= start else padding
            sources[t, 1] = t
            sources[t, 2] = t + dilation if t + dilation < end else padding
    count = sentences[len(sentences) - 1] - sentences[0]
    for t in range(count, count + TILE_ROWS):
        sources[t, 0] = sources[t, 1] = sources[t, 2] = padding


@kernel
def _run(
    word_states: Floats,
    words: Ints,
    table: Floats,
    attributes: Ints,
    sentences: Ints,
    dilations: Ints,
    weights: np.ndarray,
    offsets: Ints,
    scales: Floats,
    biases: Floats,
    x: Floats,
    codes: Bytes,
    sources: Ints,
    states: Bytes,
) -> None:
    padding, last = len(codes) - 1, 0
    for i in range(codes.shape[1]):
        codes[padding, i] = ZERO
    while last < len(sentences) - 1:
        first, start = last, sentences[last]
        while last < len(sentences) - 1 and sentences[last] - start < _TOKENS_PER_RUN:
            last += 1
        count = sentences[last] - start
        for t in range(count):
            _embed(word_states[words[start + t]], table, attributes[start + t], x[t])
        for block in range(len(dilations)):
            for t in range(count):
                normalise_row(x, t, codes, t)
            _find_neighbours(sentences[first : last + 1], dilations[block], padding, sources)
            own, offset, scale, bias = weights[block], offsets[block], scales[block], biases[block]
            for column in range(0, x.shape[1], TILE_COLUMNS):
                for row in range(0, count, TILE_ROWS):
                    add_tile(codes, sources, own, offset, scale, bias, x, row, column)
        for t in range(count):
            normalise_row(x, t, states, start + t)
