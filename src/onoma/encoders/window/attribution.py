"""Gradient times input for the window network.

The network is piecewise linear through zero, so the inputs' contributions add up exactly. The
network is rewritten so that each input of each token has its own row of weights, which does not
change the scores. An input's contribution is then that row times the row's gradient.
"""

import numpy as np

from onoma.crf.lattice import tokens_of
from onoma.encoders.window.layers import ForwardPass, Inputs, Layers, Transposes
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.simd import zeros


def input_contributions(
    layers: Layers, inputs: Inputs, vector_sizes: list[int], sequence: Ints, weights: Floats
) -> Floats:
    """Return an array of shape (tokens, inputs).

    The inputs are the vector's parts, the word's attributes, the token's attributes and the state.
    """
    words, cuts = inputs.words[np.diff(inputs.token_rows) > 0], np.cumsum(vector_sizes[:-1])
    vectors = np.split(inputs.vectors(words), cuts, axis=1)
    projected = np.stack(list(map(np.matmul, vectors, np.split(layers.from_vectors, cuts))), axis=1)
    of_words = np.hstack([projected, _rows(layers.from_attributes, inputs.of_words[words])])
    of_tokens = _rows(layers.from_tokens, inputs.of_tokens)
    if inputs.states and layers.from_states is not None:  # a state reaches its own token alone
        hidden = len(layers.from_hidden)
        centre = layers.reach * hidden
        of_states = np.zeros_like(of_tokens, shape=(len(words), 1, of_tokens.shape[2]))
        projected = inputs.states(sequence) @ layers.from_states
        of_states[inputs.token_rows[tokens_of(sequence)], 0, centre : centre + hidden] = projected
        of_tokens = np.hstack([of_tokens, of_states])
    gradient = _gradient(layers, inputs.token_rows, of_words, of_tokens, sequence, weights)
    pairs = (of_words, gradient.from_attributes), (of_tokens, gradient.from_tokens)
    return np.hstack([(rows * slopes.reshape(rows.shape)).sum(axis=2) for rows, slopes in pairs])


def _rows(table: Floats, numbers: Ints) -> Floats:
    """Return the rows with these numbers, and zeros for -1."""
    rows = np.zeros((*numbers.shape, table.shape[1]), np.float32)
    rows[numbers >= 0] = table[numbers[numbers >= 0]]
    return rows


def _gradient(
    layers: Layers,
    token_rows: Ints,
    of_words: Floats,
    of_tokens: Floats,
    sequence: Ints,
    weights: Floats,
) -> Layers:
    """`of_words` and `of_tokens` are the two layers' rows, of shape (tokens, inputs, units)."""
    (word_table, word_numbers), (token_table, token_numbers) = map(_table, (of_words, of_tokens))
    separate = Layers(
        layers.from_vectors[:1], word_table, layers.from_words, token_table, layers.from_hidden
    )
    inputs = Inputs(
        token_rows[:-1], lambda ids: zeros((len(ids), 1)), word_numbers, token_rows, token_numbers
    )
    # Only a training pass keeps the activations for the backward pass, so give it empty dropouts.
    words = np.arange(len(of_words), dtype=np.int32)
    forward = ForwardPass(separate, inputs, words, (lambda _: None,) * 3)
    forward.scores(sequence)
    gradient = Layers(*map(np.zeros_like, separate.matrices()))
    forward.backward(sequence, weights, Transposes.of(separate, 1), gradient)
    return gradient


def _table(rows: Floats) -> tuple[Floats, Ints]:
    table = rows.reshape(-1, rows.shape[2])
    return table, np.arange(len(table), dtype=np.int32).reshape(rows.shape[:2])
