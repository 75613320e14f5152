"""Truecasing: giving all-capital or all-lower-case text the casing that a table finds likeliest."""

import numpy as np

from onoma.annotators.vectors.lookup import Matches
from onoma.annotators.vectors.table import Table
from onoma.features.attributes import YES
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Codes, Ints, Keys, bounds_of, positions
from onoma.runtime.kernel import kernel
from onoma.text.characters import KINDS, LOWER, LOWER_CASE, UPPER, UPPER_CASE
from onoma.text.strings import Strings

RECASED = "recased"
"""The attribute that flags the tokens whose original casing is uninformative."""

_KEPT, _IN_ONE_CASE, _FIRST_IN_ONE_CASE, _ALL_CAPITALS = range(4)
"""The kinds of token: left as it is; in a sentence that is all in one case; the first word of such
a sentence; and in capitals among ordinary words.
"""
_MIN_CAPITALS = 4
_SHARP_S = ord("ß")
_BIASES = np.array([[0, 0, 0], [0.1, 0, 0.5], [1e3, 0, 0.5], [2, 0, -1]], np.float32)
"""Added to the costs of lower case, an initial capital and all capitals, by the token's kind."""


def recase(batch: Batch, table: Table) -> None:
    kinds, flags = np.zeros(len(batch), np.int32), np.zeros(len(batch), np.uint64)
    counts = np.zeros((batch.words.size, 2), np.int32)
    batch.token_columns[RECASED] = flags
    if not batch.language.cased or not _classify(
        *batch.words, KINDS, batch.word_numbers, batch.sentences, counts, kinds, flags
    ):
        return
    tokens = np.flatnonzero(kinds)
    words, owners = np.unique(batch.word_numbers[tokens], return_inverse=True)
    spellings = _casings(batch.words, words)
    costs = Matches.of(table, spellings).costs.reshape(3, -1).T
    choices = (costs[owners] + _BIASES[kinds[tokens]]).argmin(axis=1)
    used, numbers = np.unique(choices * len(words) + owners, return_inverse=True)
    batch.respell(tokens, numbers, _take(spellings, used))


def _take(words: Strings, numbers: np.ndarray) -> Strings:
    starts, ends = words.bounds[numbers], words.bounds[numbers + 1]
    return Strings(words.codes[positions(starts, ends)], bounds_of(ends - starts))


def _casings(words: Strings, numbers: np.ndarray) -> Strings:
    """These words in lower case, then with initial capitals, then in capitals."""
    lower = _take(words, numbers).mapped(LOWER_CASE)
    upper = UPPER_CASE[lower.codes]
    initial = np.roll(lower.codes == ord("-"), 1)
    initial[lower.bounds[:-1]] = True
    codes = np.concatenate([lower.codes, np.where(initial, upper, lower.codes), upper])
    return Strings(codes, bounds_of(np.tile(np.diff(lower.bounds), 3)))


@kernel
def _classify(
    codes: Codes,
    bounds: Ints,
    letters: Bytes,
    words: Ints,
    sentences: Ints,
    counts: Ints,
    kinds: Ints,
    flags: Keys,
) -> int:
    """Set each token's kind, and return how many may change.

    `counts` receives each word's numbers of capital and small letters.
    """
    for word in range(len(counts)):
        for position in range(bounds[word], bounds[word + 1]):
            code = codes[np.uint32(position)]
            counts[word, 0] += letters[code] == UPPER
            counts[word, 1] += (letters[code] == LOWER) & (code != _SHARP_S)
    changing = 0
    for sentence in range(len(sentences) - 1):
        capitals = small = 0
        for token in range(sentences[sentence], sentences[sentence + 1]):
            capitals, small = capitals + counts[words[token], 0], small + counts[words[token], 1]
        kind = _FIRST_IN_ONE_CASE
        for token in range(sentences[sentence], sentences[sentence + 1]):
            own_capitals, own_small = counts[words[token], 0], counts[words[token], 1]
            if not capitals or not small:
                if own_capitals or own_small:
                    kinds[token], kind = kind, _IN_ONE_CASE
            elif own_capitals >= _MIN_CAPITALS and not own_small:
                kinds[token] = _ALL_CAPITALS
            if kinds[token]:
                flags[token], changing = YES, changing + 1
    return changing
