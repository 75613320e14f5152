"""Scoring each *variant* once: a variant is a word together with its values in the token columns.

Lemmas, parts of speech and gazetteer matches are kept per token, but most tokens of a word agree in
all of them. Their features can then be looked up once, as those of a word are.
"""

import copy
from collections.abc import Sequence

import numpy as np

from onoma.features.batch import Batch
from onoma.runtime.arrays import Ints, Keys
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import SEED, extend_key
from onoma.text.strings import intern

_MIN_TOKEN_COLUMNS = 8
"""With fewer token columns than this, finding the variants costs more than it saves."""


def by_variant(batch: Batch, names: Sequence[str]) -> Batch:
    """Return a batch whose "words" are the variants, and whose columns are all word columns.

    It is valid only for templates that read these attributes, since its words are not real text.
    """
    batch.compute(names)
    of_tokens = [name for name in names if name in batch.token_columns]
    if len(of_tokens) < _MIN_TOKEN_COLUMNS:
        return batch
    columns = np.array([batch.token_columns[name] for name in of_tokens])
    keys, tokens = np.empty(len(batch), np.uint64), np.arange(len(batch), dtype=np.int32)
    _hash(batch.word_numbers, columns, keys)
    numbers, variants = intern(keys.view(np.uint32), 2 * tokens, 2 * tokens + 2)
    examples = np.empty(variants.size, np.int32)
    examples[numbers] = tokens
    words = batch.word_numbers.take(examples)
    other = copy.copy(batch)
    other.words, other.word_numbers = variants, numbers
    other.token_columns, other.forms, other.vectors = {}, {}, {}
    other.word_columns = dict(zip(of_tokens, columns.take(examples, axis=1), strict=True))
    for name in names:
        if name not in other.word_columns:
            other.word_columns[name] = batch.word_columns[name].take(words)
    return other


@kernel
def _hash(words: Ints, columns: Keys, keys: Keys) -> None:
    for token in range(len(words)):
        keys[token] = extend_key(SEED, np.uint32(words[token]))
    for column in range(len(columns)):
        for token in range(len(words)):
            keys[token] = extend_key(keys[token], columns[column, token])
