"""Made-up words of a few kinds, with text and vectors that show their kinds."""

import random
import string

import numpy as np

from onoma.annotators.vectors.lookup import MATCH_FEATURES, Matches, Pooled
from onoma.text.strings import Strings


def word_kinds(kinds, size):
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(kinds * size)]
    return [words[kind::kinds] for kind in range(kinds)]


def random_text(sentences):
    """Each sentence has words of one kind."""
    chance, kinds = random.Random(1), word_kinds(4, 40)
    return [" ".join(chance.choices(kinds[n % 4], k=30)) for n in range(sentences)], kinds


def vector_lines(words, vectors):
    yield f"{len(words)} {vectors.shape[1]}"
    for word, vector in zip(words, vectors, strict=True):
        yield " ".join([word, *(f"{value:.4f}" for value in vector)])


def vectors_of(table, words, end="first"):
    pools = (table.dimensions, 0, 0) if end == "first" else (0, 0, table.dimensions)
    pooled = Pooled(table, Matches.of(table, Strings.of(words)), pools)
    vectors = np.empty((len(words), pooled.size), np.float32)
    pooled.fill(np.arange(len(words), dtype=np.int32), vectors, 0)
    return vectors[:, MATCH_FEATURES:]
