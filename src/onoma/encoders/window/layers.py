"""The window network's forward and backward pass. Training and tagging share the forward code.

    word[w]   = relu(vectors[w] @ from_vectors + the rows of w's attributes in from_attributes)
    hidden[t] = relu(sum over d of  word[t + d] @ from_words[d]
                                  + the rows of token t + d's attributes in from_tokens[d]
                     + a contextual encoder's state[t] @ from_states, if there is one)
    scores[t] = hidden[t] @ from_hidden

Everything up to `word[w] @ from_words` depends on the word alone, so it is computed once for each
distinct word. No layer has a bias vector. The word layer learns its bias from constant inputs in
the vectors, the hidden layer from the window's sum, and the scores from the CRF's transitions.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from onoma.crf.lattice import token_count
from onoma.crf.windows import add_windows
from onoma.encoders.matmul import multiply, multiply_transposed
from onoma.runtime.arrays import Floats, Ints, require, require_array
from onoma.runtime.simd import LANES, zeros

_WORDS_PER_RUN = 120
"""Few enough for their vectors to stay in the processor's cache."""
_ZERO = np.zeros((), np.float32)
_MAX_COLUMNS = 1 << 14

Dropout = Callable[[Floats], None]
"""Drops some values in place, and scales the rest."""


class Layers(Struct):
    """The weight matrices. `places` is the window's size, 2 * reach + 1."""

    from_vectors: np.ndarray
    """Shape (size of a word's vector, word units)."""
    from_attributes: np.ndarray
    """Shape (values of the words' attributes, word units)."""
    from_words: np.ndarray
    """Shape (word units, places * hidden units)."""
    from_tokens: np.ndarray
    """Shape (values of the tokens' attributes, places * hidden units)."""
    from_hidden: np.ndarray
    """Shape (hidden units, tags padded to the SIMD width)."""
    from_states: np.ndarray | None = None
    """Shape (size of a contextual encoder's state, hidden units)."""

    def __post_init__(self) -> None:
        for matrix in self.matrices():
            require_array(matrix, np.float32, (None, None), "network")
            require(0 < matrix.shape[1] <= _MAX_COLUMNS and matrix.shape[1] % LANES == 0, "network")
            require(np.isfinite(matrix).all(), "network")
        (units, window), hidden = self.from_words.shape, len(self.from_hidden)
        require(self.from_vectors.shape[1] == self.from_attributes.shape[1] == units, "network")
        require(hidden and hidden % LANES == 0 and window % (2 * hidden) == hidden, "network")
        require(self.from_tokens.shape[1] == window, "network")
        require(self.from_states is None or self.from_states.shape[1] == hidden, "network")

    def matrices(self) -> list[Floats]:
        return [matrix for matrix in astuple(self) if matrix is not None]

    @property
    def reach(self) -> int:
        return int(self.from_words.shape[1] // len(self.from_hidden) // 2)


class Inputs(NamedTuple):
    """What the network reads of some tokens. An attribute is a row number, or -1."""

    words: Ints
    """Each token's word."""
    vectors: Callable[[Ints], Floats]
    """Makes the vectors of these words."""
    of_words: Ints
    """Shape (words, attributes that depend on the word alone)."""
    token_rows: Ints
    """Each token's row in `of_tokens`."""
    of_tokens: Ints
    """Shape (tokens in reach of the sequences, the other attributes)."""
    states: Callable[[Ints], Floats] | None = None
    """Gives the states of these sequences' tokens."""


class Transposes(NamedTuple):
    """The transposes that carry derivatives back, times dropout's scale factor."""

    to_words: Floats
    """Shape (places * hidden units, word units)."""
    to_hidden: Floats
    """Shape (padded tags, hidden units)."""

    @classmethod
    def of(cls, layers: Layers, scale: float) -> "Transposes":
        matrices = layers.from_words, layers.from_hidden
        return cls(*(np.multiply(m.T, np.float32(scale), order="C") for m in matrices))


class ForwardPass:
    """Encodes some words once, and then scores sequences whose windows hold only those words."""

    def __init__(
        self, layers: Layers, inputs: Inputs, words: Ints, dropouts: tuple[Dropout, ...] = ()
    ) -> None:
        """For training, give dropouts for the vectors, the word layer and the hidden layer."""
        self._layers, self._inputs, self._words, self._dropouts = layers, inputs, words, dropouts
        self._places = np.empty((len(inputs.of_words), 1), np.int32)
        self._places.put(words, np.arange(len(words), dtype=np.int32))
        self._windows = np.empty((len(words), layers.from_words.shape[1]), np.float32)
        step = max(len(words), 1) if dropouts else _WORDS_PER_RUN
        for first in range(0, len(words), step):
            self._encode_words(words[first : first + step], self._windows[first : first + step])

    def _encode_words(self, words: Ints, windows: Floats) -> None:
        layers = self._layers
        self._vectors = self._with_dropout(self._inputs.vectors(words), 0)
        units = np.empty((len(words), len(layers.from_words)), np.float32)
        multiply(self._vectors, layers.from_vectors, units)
        self._sum_word_attributes(layers, words, units, backward=False)
        self._units = self._with_dropout(np.maximum(units, _ZERO, out=units), 1)
        multiply(units, layers.from_words, windows)

    def scores(self, sequences: Ints) -> Floats:
        hidden = zeros((token_count(sequences), len(self._layers.from_hidden)))
        if self._inputs.states and self._layers.from_states is not None:
            self._states = self._with_dropout(self._inputs.states(sequences), 0)
            multiply(self._states, self._layers.from_states, hidden)
        self._sum_windows(self._layers, self._windows, sequences, hidden, backward=False)
        self._hidden = self._with_dropout(np.maximum(hidden, _ZERO, out=hidden), 2)
        scores = np.empty((len(hidden), self._layers.from_hidden.shape[1]), np.float32)
        multiply(hidden, self._layers.from_hidden, scores)
        return scores

    def backward(
        self, sequences: Ints, errors: Floats, transposes: Transposes, gradient: Layers
    ) -> None:
        """Overwrite `gradient`, given the loss's derivatives by the latest result of `scores`."""
        gradient.from_attributes[:] = gradient.from_tokens[:] = 0
        multiply_transposed(self._hidden, errors, gradient.from_hidden)
        hidden = _backpropagate(errors, transposes.to_hidden, self._hidden)
        if gradient.from_states is not None:
            multiply_transposed(self._states, hidden, gradient.from_states)
        windows = zeros(self._windows.shape)
        self._sum_windows(gradient, windows, sequences, hidden, backward=True)
        multiply_transposed(self._units, windows, gradient.from_words)
        units = _backpropagate(windows, transposes.to_words, self._units)
        self._sum_word_attributes(gradient, self._words, units, backward=True)
        multiply_transposed(self._vectors, units, gradient.from_vectors)

    def _with_dropout(self, values: Floats, layer: int) -> Floats:
        if self._dropouts:
            self._dropouts[layer](values)
        return values

    def _sum_word_attributes(
        self, layers: Layers, words: Ints, units: Floats, backward: bool
    ) -> None:
        one_sequence = np.array([[0, len(words)] * 2], np.int32)
        add_windows(
            layers.from_attributes, self._inputs.of_words, words, one_sequence, units, backward
        )

    def _sum_windows(
        self, layers: Layers, windows: Floats, sequences: Ints, hidden: Floats, backward: bool
    ) -> None:
        words, _, _, token_rows, of_tokens, _ = self._inputs
        add_windows(windows, self._places, words, sequences, hidden, backward)
        add_windows(layers.from_tokens, of_tokens, token_rows, sequences, hidden, backward)


def _backpropagate(errors: Floats, transposed: Floats, outputs: Floats) -> Floats:
    """Carry derivatives back through a product, and through the relu that gave these outputs."""
    carried = np.empty_like(outputs)
    multiply(errors, transposed, carried)
    carried *= outputs > 0
    return carried
