"""Learning word embeddings from raw text, as fastText does: skip-gram with negative sampling.

A word's vector is the mean of its own row and those of its character n-grams (Bojanowski et al.,
2017). It predicts its left and its right neighbours separately, so that the vectors reflect the
kind of a name more than its topic.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from onoma.annotators.vectors.compression import MAX_WORDS, word_table
from onoma.annotators.vectors.table import Table
from onoma.errors import OnomaError
from onoma.runtime.arrays import Codes, Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key
from onoma.runtime.simd import (
    LANES,
    broadcast,
    load,
    multiply_add,
    prefetch,
    reduce_sum,
    store,
    zeros,
)
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.tokeniser import tokenise
from onoma.text.words import distinct_words

MAX_TOKENS = 1_000_000_000
_MIN_WORDS = 50
_DIMENSIONS = 96
_MIN_COUNT = 2
_WINDOW = 3
_NEGATIVES = 5
_RATE = 0.05
_SUBSAMPLING = 1e-4
_BUCKETS = 1 << 19
_MAX_NGRAM = 5
_MAX_WORD_LENGTH = 40
_CHARACTERS_PER_RUN = 1_000_000
_TOKENS_PER_RUN = 200_000
_NEGATIVE_TABLE_SIZE = 1 << 20
_SENTENCE_BREAK = -1
"""Stands between sentences."""


def learn_table(
    texts: Iterable[str],
    language: Language,
    epochs: int = 10,
    progress: Callable[[str, float, float], None] = lambda *_: None,
) -> Table:
    """Learn embeddings on one thread, so that the same text always gives the same table."""
    tokens, words, counts = _number_words(texts, language)
    random = np.random.RandomState(0)
    rows = np.empty(len(words.codes) * _MAX_NGRAM + 3 * words.size, np.int32)
    bounds = np.zeros(words.size + 1, np.int32)
    # In a script without case, such as Ethiopic, a letter tends to be a syllable.
    _list_rows(*words, 3 if language.cased else 2, bounds, rows)
    inputs, outputs = (
        zeros((words.size + _BUCKETS, _DIMENSIONS)),
        zeros((2 * words.size, _DIMENSIONS)),
    )
    inputs[: words.size] = random.uniform(-0.1, 0.1, (words.size, _DIMENSIONS))
    weights = counts**0.5
    negatives = random.choice(words.size, _NEGATIVE_TABLE_SIZE, p=weights / weights.sum()).astype(
        np.int32
    )
    rarity = _SUBSAMPLING * counts.sum() / counts
    keep_probabilities = np.append(np.sqrt(rarity) + rarity, 1)  # the last is for the gaps
    starts, scratch = np.arange(0, len(tokens), _TOKENS_PER_RUN), zeros((2, _DIMENSIONS))
    for epoch in range(epochs):
        for number, first in enumerate(random.permutation(starts)):
            done, run = epoch + number / len(starts), tokens[first : first + _TOKENS_PER_RUN]
            run = run[random.random_sample(len(run)) < keep_probabilities[run]]
            rate, draw = _RATE * (1 - done / epochs), random.randint(_NEGATIVE_TABLE_SIZE)
            _train_skip_gram(run, bounds, rows, negatives, draw, rate, inputs, outputs, scratch)
            progress("Learning vectors", done, epochs)
    vectors = zeros((words.size, _DIMENSIONS))
    _compose_all(bounds, rows, inputs, vectors)
    return word_table(words, vectors)


def _runs(texts: Iterable[str]) -> Iterator[list[str]]:
    run, size = [], 0
    for text in texts:
        run.append(text)
        if (size := size + len(text) + 1) >= _CHARACTERS_PER_RUN:
            yield run
            run, size = [], 0
    if run:
        yield run


def _number_words(texts: Iterable[str], language: Language) -> tuple[Ints, Strings, np.ndarray]:
    """Return the text as word numbers without rare words, the words by count, and the counts."""
    numbers: dict[str, int] = {}
    runs, size = [np.empty(0, np.int32)], 0
    for run in _runs(texts):
        layout = tokenise(run, language)
        own, words = distinct_words(layout.codes, layout.starts, layout.ends, language)
        known = [
            numbers.setdefault(word[:_MAX_WORD_LENGTH], len(numbers)) for word in words.texts()
        ]
        runs.append(
            np.insert(np.array(known, np.int32)[own], layout.sentences[1:], _SENTENCE_BREAK)
        )
        if (size := size + len(own)) > MAX_TOKENS:
            raise OnomaError(f"The text has over {MAX_TOKENS:,} tokens, the limit. Give less.")
    tokens = np.concatenate(runs)
    counts = np.bincount(tokens[tokens != _SENTENCE_BREAK], minlength=len(numbers))
    order = (-counts).argsort(kind="stable")[: min((counts >= _MIN_COUNT).sum(), MAX_WORDS)]
    if len(order) < _MIN_WORDS:
        raise OnomaError(
            f"Only {len(order)} words occur twice in the text. Vectors need far more: a million "
            "tokens is a fair start."
        )
    ranks = np.full(len(numbers) + 1, _SENTENCE_BREAK - 1, np.int32)
    ranks[order], ranks[_SENTENCE_BREAK] = np.arange(len(order)), _SENTENCE_BREAK
    tokens, listed = ranks[tokens], list(numbers)
    return tokens[tokens >= _SENTENCE_BREAK], Strings.of([listed[n] for n in order]), counts[order]


@kernel
def _list_rows(codes: Codes, word_bounds: Ints, shortest: int, bounds: Ints, rows: Ints) -> None:
    """Each word's own row, and those of the n-grams of the word between two spaces."""
    count, words = 0, len(bounds) - 1
    for word in range(words):
        start, end = word_bounds[word], word_bounds[word + 1]
        rows[count], count = word, count + 1
        for first in range(start - 1, end):
            key = SEED
            for last in range(first, min(first + _MAX_NGRAM, end + 1)):
                key = extend_key(key, codes[last] if start <= last < end else np.uint32(32))
                if last - first + 1 >= shortest:
                    rows[count], count = words + np.int64(key % np.uint64(_BUCKETS)), count + 1
        bounds[word + 1] = count


@helper
def _add_row(target: Floats, row: int, factor: np.float32, source: Floats, source_row: int) -> None:
    for block in range(0, _DIMENSIONS, LANES):
        place, value = row * _DIMENSIONS + block, load(source, source_row * _DIMENSIONS + block)
        store(target, place, multiply_add(broadcast(factor), value, load(target, place)))


@helper
def _compose(word: int, bounds: Ints, rows: Ints, inputs: Floats, into: Floats, row: int) -> None:
    for k in range(bounds[word], bounds[word + 1]):
        _add_row(into, row, np.float32(1 / (bounds[word + 1] - bounds[word])), inputs, rows[k])


@helper
def _prefetch_row(table: Floats, row: int) -> None:
    for place in range(row * _DIMENSIONS, (row + 1) * _DIMENSIONS, 2 * LANES):
        prefetch(table, place)


@kernel
def _compose_all(bounds: Ints, rows: Ints, inputs: Floats, vectors: Floats) -> None:
    for word in range(len(vectors)):
        _compose(word, bounds, rows, inputs, vectors, word)


@kernel
def _train_skip_gram(
    tokens: Ints,
    bounds: Ints,
    rows: Ints,
    negatives: Ints,
    draw: int,
    rate: float,
    inputs: Floats,
    outputs: Floats,
    scratch: Floats,
) -> None:
    """Row 0 of `scratch` is the word's vector, and row 1 the update for its input rows."""
    for t in range(len(tokens)):
        word, following = tokens[t], tokens[min(t + 1, len(tokens) - 1)]
        if word == _SENTENCE_BREAK:
            continue
        for k in range(bounds[max(following, 0)], bounds[following + 1]):
            _prefetch_row(inputs, rows[k])
        for place in range(0, 2 * _DIMENSIONS, LANES):
            store(scratch, place, broadcast(0.0))
        _compose(word, bounds, rows, inputs, scratch, 0)
        for side in range(2):
            for distance in range(1, 2 + (draw + t) % _WINDOW):
                other = t + distance * (2 * side - 1)
                if not 0 <= other < len(tokens) or tokens[other] == _SENTENCE_BREAK:
                    break
                for sample in range(1 + _NEGATIVES):
                    draw = (draw + 1) % _NEGATIVE_TABLE_SIZE
                    _prefetch_row(outputs, 2 * negatives[(draw + 4) % _NEGATIVE_TABLE_SIZE] + side)
                    row = 2 * (negatives[draw] if sample else tokens[other]) + side
                    sums = broadcast(0.0)
                    for block in range(0, _DIMENSIONS, LANES):
                        output = load(outputs, row * _DIMENSIONS + block)
                        sums = multiply_add(load(scratch, block), output, sums)
                    step = np.float32(rate * ((sample == 0) - 1 / (1 + np.exp(-reduce_sum(sums)))))
                    _add_row(scratch, 1, step, outputs, row)
                    _add_row(outputs, row, step, scratch, 0)
        for k in range(bounds[word], bounds[word + 1]):
            _add_row(inputs, rows[k], np.float32(1), scratch, 1)
