"""Tokens' feature numbers, and the flat list of their occurrences that the weight kernels read."""

from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import extend_key

LOOKAHEAD = 16
"""The arrays of `Uses` are readable this far past their end, so that kernels can prefetch."""
NO_VALUES = np.empty(0, np.float32)
_MULTIPLIER = np.uint64(6364136223846793005)


class Dropout(NamedTuple):
    """Leave out each feature of each token at this rate, in a pattern fixed by the seed."""

    rate: float = 0.0
    seed: int = 0


class Uses(NamedTuple):
    """The occurrences of the features that affect a run of sequences, token by token."""

    windows: Ints
    """Per token: its own row of scores, the first row it may affect and the one after the last,
    and where its features end in `numbers`."""
    numbers: Ints
    amounts: Floats
    """Each occurrence's value, scaled up for dropout."""


class Features(NamedTuple):
    """Each token's feature numbers: those shared by its word, and its own. -1 is no feature."""

    words: Ints
    of_words: Ints
    """Shape (words, features a word)."""
    bounds: Ints
    """Token t's own features are `of_tokens[bounds[t]:bounds[t + 1]]`."""
    of_tokens: Ints
    values: Floats
    """The value of each feature in `of_tokens`. Empty if all are 1."""

    def uses(self, sequences: Ints, reach: int, dropout: Dropout = Dropout()) -> Uses:  # noqa: B008
        """List the features of the sequences, and of their context as far as `reach` tokens."""
        sizes = _count_uses(self.bounds, sequences, reach)
        capacity = sizes[0] * self.of_words.shape[1] + sizes[1] + LOOKAHEAD
        windows = np.empty((sizes[0], 4), np.int32)
        numbers, amounts = np.zeros(capacity, np.int32), np.empty(capacity, np.float32)
        _list_uses(*self, sequences, reach, dropout.rate, dropout.seed, windows, numbers, amounts)
        return Uses(windows, numbers, amounts)


@kernel
def _count_uses(bounds: Ints, sequences: Ints, reach: int) -> tuple[int, int]:
    tokens = own_features = 0
    for s in range(len(sequences)):
        first = max(sequences[s, 2], sequences[s, 0] - reach)
        stop = min(sequences[s, 3], sequences[s, 1] + reach)
        tokens += stop - first
        own_features += bounds[stop] - bounds[first]
    return tokens, own_features


@kernel
def _list_uses(
    words: Ints,
    of_words: Ints,
    bounds: Ints,
    of_tokens: Ints,
    values: Floats,
    sequences: Ints,
    reach: int,
    rate: float,
    seed: int,
    windows: Ints,
    numbers: Ints,
    amounts: Floats,
) -> None:
    threshold, scale = np.uint64(rate * 2.0**63) << np.uint64(1), np.float32(1 / (1 - rate))
    row, token_count, count = 0, 0, np.uint64(0)
    for s in range(len(sequences)):
        start, end = sequences[s, 0], sequences[s, 1]
        for token in range(max(sequences[s, 2], start - reach), min(sequences[s, 3], end + reach)):
            word = np.uint32(words[token])
            random = extend_key(np.uint64(seed), np.uint64(token)) | np.uint64(1)
            # Every feature is written, but only a kept one advances the count. A branch here would
            # often be mispredicted.
            for k in range(of_words.shape[1]):
                feature, random = of_words[word, k], random * _MULTIPLIER
                numbers[count], amounts[count] = feature, scale
                count += np.uint64((feature >= 0) & (random >= threshold))
            for k in range(np.uint32(bounds[token]), np.uint32(bounds[token + 1])):
                feature, random = of_tokens[k], random * _MULTIPLIER
                numbers[count], amounts[count] = (
                    feature,
                    scale * values[k] if len(values) else scale,
                )
                count += np.uint64((feature >= 0) & (random >= threshold))
            windows[token_count, 0] = row + token - start
            windows[token_count, 1] = row + max(token - reach, start) - start
            windows[token_count, 2] = row + min(token + reach + 1, end) - start
            windows[token_count, 3] = count
            token_count += 1
        row += end - start
    numbers[count] = 0
