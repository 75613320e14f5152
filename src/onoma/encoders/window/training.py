"""Training a window encoder, from random weights, pretrained ones, or an earlier encoder's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.crf.objective import Likelihood
from onoma.encoders.window.encoder import WindowEncoder, vector_size, window_extractor
from onoma.encoders.window.optimiser import fit, initial_layers
from onoma.encoders.window.pretrained import load_pretrained
from onoma.encoders.window.settings import Network
from onoma.features.batch import Batch
from onoma.runtime.arrays import Floats, Ints, Keys
from onoma.runtime.keys import ABSENT, KeyIndex
from onoma.runtime.simd import zeros

_MAX_VALUES = 4_000
"""Limits the attribute values of words, and those of tokens, as each step updates every row."""


class EncoderWarmStart(NamedTuple):
    encoder: WindowEncoder | None
    transitions: Floats
    frozen: np.ndarray
    """Flags the tags whose output weights and transitions must not change."""
    output_only: bool
    """Whether the hidden layers must not change either."""


def train_encoder(
    settings: Network,
    batch: Batch,
    likelihood: Likelihood,
    progress: Callable[[float, float], None],
    start: EncoderWarmStart | None = None,
) -> tuple[WindowEncoder, Floats]:
    """Return the encoder, trained without the sparse features, and its own transitions."""
    sequences, earlier = likelihood.examples.sequences, start.encoder if start else None
    of_words, of_tokens = _attribute_values(settings, batch, sequences)
    if earlier:
        of_words = KeyIndex(np.union1d(of_words.keys, earlier.word_values.keys))
        of_tokens = KeyIndex(np.union1d(of_tokens.keys, earlier.token_values.keys))
    size = vector_size([batch.vectors[name].size for name in settings.vectors])
    layers = initial_layers(settings, size, len(of_words), len(of_tokens), likelihood.width)
    states = next(iter(batch.states), None)
    if states:
        layers.from_states = zeros((batch.states[states].codes.shape[1], settings.hidden_units))
    encoder = WindowEncoder(
        settings.vectors, settings.attributes, of_words, of_tokens, layers, states
    )
    if earlier:
        encoder = _inherit_weights(encoder, earlier)
    elif settings.pretrained:
        load_pretrained(encoder, batch)
    transitions = start.transitions if start else np.zeros(likelihood.transition_shape, np.float32)
    inputs = encoder.inputs(batch, sequences)
    encoder.layers, transitions = fit(
        settings,
        likelihood,
        inputs,
        encoder.layers,
        transitions,
        progress,
        bool(start and start.output_only),
    )
    if start and earlier:
        # Adam takes full steps however small the gradient, which would suppress the rare tags.
        encoder.layers.from_hidden[:, start.frozen] = earlier.layers.from_hidden[:, start.frozen]
        transitions[:, start.frozen] = start.transitions[:, start.frozen]
    return encoder, transitions


def _attribute_values(
    settings: Network, batch: Batch, sequences: Ints
) -> tuple[KeyIndex, KeyIndex]:
    keys = window_extractor(settings.attributes, settings.reach).extract(batch, sequences)
    words = keys.words[keys.token_rows[1:] > keys.token_rows[:-1]]
    least = settings.min_count
    return _frequent(keys.of_words[words], least), _frequent(keys.of_tokens, least)


def _frequent(keys: Keys, min_count: int) -> KeyIndex:
    values, counts = np.unique(keys[keys != ABSENT], return_counts=True)
    commonest = (-counts).argsort(kind="stable")[:_MAX_VALUES]
    return KeyIndex(np.sort(values[commonest[counts[commonest] >= min_count]]))


def _inherit_weights(fresh: WindowEncoder, earlier: WindowEncoder) -> WindowEncoder:
    """Return the earlier network with the fresh one's inputs. New inputs get zero weights."""

    def scatter(rows: Floats, like: Floats, places: np.ndarray) -> Floats:
        matrix = np.zeros_like(like)
        matrix[places] = rows
        return matrix

    old, new = earlier.layers, fresh.layers
    words = fresh.word_values.find(earlier.word_values.keys)
    tokens = fresh.token_values.find(earlier.token_values.keys)
    layers = replace(
        old,
        from_vectors=scatter(old.from_vectors, new.from_vectors, np.arange(len(old.from_vectors))),
        from_attributes=scatter(old.from_attributes, new.from_attributes, words),
        from_tokens=scatter(old.from_tokens, new.from_tokens, tokens),
    )
    return replace(fresh, layers=layers)
