"""The contextual encoder: from a batch's words to a state for each token.

    word[w] = quantise([w's vectors, the sum of its attributes' embeddings]) @ projection

That is computed once for each distinct word. The convolutions then mix in the context.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.encoders.contextual.convolutions import Convolutions
from onoma.encoders.contextual.inputs import Inputs, InputSpec
from onoma.encoders.contextual.quantised import Linear, quantise
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Floats, Ints, require, require_array
from onoma.runtime.kernel import kernel

EMBEDDING_UNIT = 32
"""Embeddings are stored as bytes, times this."""
_WORDS_PER_RUN = 160
"""Few enough for their vectors to stay in the processor's cache."""


class ContextualEncoder(Struct):
    inputs: InputSpec
    word_embeddings: np.ndarray
    projection: Linear
    token_embeddings: np.ndarray
    convolutions: Convolutions

    def __post_init__(self) -> None:
        words, tokens = len(self.inputs.word_values), len(self.inputs.token_values)
        require_array(self.word_embeddings, np.int8, (words, None), "encoder")
        require_array(self.token_embeddings, np.float32, (tokens, self.width), "encoder")
        require((abs(self.token_embeddings) < 1e4).all(), "encoder")
        require(self.projection.outputs == self.width, "encoder")

    @property
    def width(self) -> int:
        return self.convolutions.width

    def can_read(self, vector_sizes: Mapping[str, int]) -> bool:
        wanted = self.projection.inputs - self.word_embeddings.shape[1]
        return bool(self.inputs.vector_size(vector_sizes) == wanted)

    def encode(self, batch: Batch) -> "States":
        inputs = self.inputs.read(batch)
        return States(
            self._contextualise(self._word_states(batch, inputs), inputs, batch.sentences), self
        )

    def occlusions(self, batch: Batch, tokens: range) -> Iterator[tuple[int, int, Bytes]]:
        """Hide in turn each word that can change the states of these tokens of one sentence.

        Yield the hidden token, and the first token and the new states of a range around it.
        """
        inputs, reach = self.inputs.read(batch), self.convolutions.reach
        # The last row is the state of a word with no vectors and no attributes.
        word_states = np.vstack([self._word_states(batch, inputs), self.projection.biases])
        start, end = batch.sentences[batch.sentences.searchsorted(tokens[0], "right") - 1 :][:2]
        for token in range(max(start, tokens.start - reach), min(end, tokens.stop + reach)):
            # The states within reach of the token depend on words up to twice as far from it.
            first, last = max(start, token - 2 * reach), min(end, token + 2 * reach + 1)
            words, attributes = (
                inputs.words[first:last].copy(),
                inputs.token_attributes[first:last].copy(),
            )
            words[token - first], attributes[token - first] = len(word_states) - 1, -1
            hidden = inputs._replace(words=words, token_attributes=attributes)
            states = self._contextualise(word_states, hidden, np.array([0, last - first], np.int32))
            changed = max(first, token - reach)
            yield token, changed, states[changed - first : token + reach + 1 - first]

    def _word_states(self, batch: Batch, inputs: Inputs) -> Floats:
        states = np.empty((len(inputs.word_numbers), self.width), np.float32)
        rows, size = np.arange(_WORDS_PER_RUN, dtype=np.int32), self.word_embeddings.shape[1]
        for first in range(0, len(states), _WORDS_PER_RUN):
            run = slice(first, first + _WORDS_PER_RUN)
            vectors = self.inputs.word_vectors(batch, inputs.word_numbers[run], size)
            _sum_embeddings(self.word_embeddings, inputs.word_attributes[run], vectors)
            states[run] = self.projection.apply(quantise(vectors), rows[: len(vectors)])
        return states

    def _contextualise(self, word_states: Floats, inputs: Inputs, sentences: Ints) -> Bytes:
        attributes = self.token_embeddings, inputs.token_attributes
        return self.convolutions.run(word_states, inputs.words, *attributes, sentences)


class States(NamedTuple):
    """What the encoder leaves in `batch.states`."""

    codes: Bytes
    encoder: ContextualEncoder

    def occlusions(self, batch: Batch, tokens: range) -> Iterator[tuple[int, int, Bytes]]:
        return self.encoder.occlusions(batch, tokens)


@kernel
def _sum_embeddings(table: np.ndarray, numbers: Ints, vectors: Floats) -> None:
    """Write each word's sum into the last columns of its vector."""
    for word in range(len(numbers)):
        target = vectors[word, vectors.shape[1] - table.shape[1] :]
        for i in range(len(target)):
            target[i] = 0
        for k in range(numbers.shape[1]):
            if numbers[word, k] >= 0:
                row = table[numbers[word, k]]
                for i in range(len(target)):
                    target[i] += np.float32(row[i]) * np.float32(1 / EMBEDDING_UNIT)
