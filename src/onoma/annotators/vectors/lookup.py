"""Embedding look-up: segmenting a word into a table's entries, and pooling their vectors."""

from typing import NamedTuple

import numpy as np

from onoma.annotators.vectors.table import CENTRE_UNIT, COST_UNIT, Table
from onoma.runtime.arrays import Bytes, Codes, Floats, Ints, Keys, Slots
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key, find, prefetch_keys
from onoma.runtime.simd import LANES, add, broadcast, load, multiply_add, prefetch, store
from onoma.text.characters import LOWER_CASE, UPPER_CASE
from onoma.text.strings import Strings, span_key

WORD_START = "▁"
"""SentencePiece's mark."""
UNKNOWN_COST = 20 * COST_UNIT
MATCH_FEATURES = LANES
"""How many numbers precede the pooled vectors: the word's cost, two shares and its entry count."""

_WORD_START = ord(WORD_START)
_MAX_WORD_LENGTH = 48
_MAX_PIECE_LENGTH = 16
_MIN_PART_LENGTH = 3
_CACHE_LINE = 64
_COST, _FIRST_SHARE, _LAST_SHARE = range(3)
_ThreeArrays = tuple[np.ndarray, np.ndarray, np.ndarray]


class Matches(NamedTuple):
    """Word w has the entries `entries[bounds[w]:bounds[w + 1]]`, from left to right."""

    bounds: Ints
    entries: Ints
    facts: Floats
    """Per word: its cost, and the shares of it that its first and its last entry cover."""

    @classmethod
    def of(cls, table: Table, words: Strings) -> "Matches":
        """Find each word's entries.

        A table of subword pieces gives the likeliest segmentation. A table of words gives the word
        itself, or else the longest words with which it starts and ends, in any casing.
        """
        bounds, entries = (
            np.zeros(words.size + 1, np.int32),
            np.empty(len(words.codes) + 2 * words.size, np.int32),
        )
        matches = cls(bounds, entries, np.zeros((words.size, 3), np.float32))
        index: _ThreeArrays = table.index.keys, table.index.directory, table.costs
        results: _ThreeArrays = matches
        if table.pieces:
            _segment(*words, *index, np.empty((3, _MAX_WORD_LENGTH + 2), np.int32), *results)
        else:
            _find_prefix_and_suffix(*words, *index, LOWER_CASE, UPPER_CASE, *results)
        return matches

    @property
    def costs(self) -> Floats:
        return self.facts[:, _COST]

    def clusters(self, table: Table) -> Keys:
        """Shape (2, words): a key for the cluster of the first entry, and of the last."""
        keys = np.zeros((2, len(self.facts)), np.uint64)
        _cluster_keys(self.bounds, self.entries, table.clusters, keys)
        return keys


class Pooled(NamedTuple):
    """Words' vectors: MATCH_FEATURES numbers, then the first entry, the mean and the last entry.

    `pools` says how many dimensions of each of those three are taken.
    """

    table: Table
    matches: Matches
    pools: tuple[int, int, int]

    @property
    def size(self) -> int:
        return MATCH_FEATURES + sum(self.pools)

    def fill(self, words: Ints, vectors: Floats, column: int) -> None:
        table, scratch = self.table, np.empty(self.table.dimensions, np.float32)
        stored = table.clusters, table.codes, table.centres, table.wide_corrections
        _pool(*stored, *self.matches, *self.pools, words, scratch, vectors, column)


@kernel
def _segment(
    codes: Codes,
    word_bounds: Ints,
    keys: Keys,
    directory: Ints,
    costs: Slots,
    paths: Ints,
    bounds: Ints,
    entries: Ints,
    facts: Floats,
) -> None:
    """Segment words as SentencePiece's unigram model does, by Viterbi from the right.

    For each position, `paths` has the cost of the rest, the best entry there, and that entry's end.
    """
    count = 0
    for word in range(len(facts)):
        before = word_bounds[word] - 1  # position 0 is WORD_START
        length = min(word_bounds[word + 1] - word_bounds[word], _MAX_WORD_LENGTH) + 1
        key = extend_key(SEED, np.uint32(_WORD_START))
        for position in range(1, length):
            key = extend_key(key, codes[np.uint32(before + position)])
        whole = find(keys, directory, key)
        paths[0, length] = 0
        if whole >= 0:
            paths[0, 0], paths[1, 0], paths[2, 0] = costs[whole], whole, length
        for start in range(length - 1 if whole < 0 else -1, -1, -1):
            key = SEED  # the look-ups of the next start are fetched during this one's
            for end in range(
                start - 1, min(start - 1 + _MAX_PIECE_LENGTH, length) if start else -1
            ):
                key = extend_key(
                    key, codes[np.uint32(before + end)] if end else np.uint32(_WORD_START)
                )
                prefetch_keys(keys, directory, key, key)
            key, best, chosen, stop = SEED, UNKNOWN_COST + paths[0, start + 1], -1, start + 1
            for end in range(start, min(start + _MAX_PIECE_LENGTH, length)):
                key = extend_key(
                    key, codes[np.uint32(before + end)] if end else np.uint32(_WORD_START)
                )
                entry = find(keys, directory, key)
                if entry >= 0 and costs[entry] + paths[0, end + 1] < best:
                    best, chosen, stop = costs[entry] + paths[0, end + 1], entry, end + 1
            paths[0, start], paths[1, start], paths[2, start] = best, chosen, stop
        start = 0
        while start < length:
            stop = paths[2, start]
            if paths[1, start] >= 0 and stop > 1:  # WORD_START alone says nothing of the word
                entries[count], count = paths[1, start], count + 1
                facts[word, _LAST_SHARE] = (stop - start) / length
                if count == bounds[word] + 1:
                    facts[word, _FIRST_SHARE] = (stop - start) / length
            start = stop
        bounds[word + 1], facts[word, _COST] = count, paths[0, 0] / COST_UNIT


@helper
def _recased_key(codes: Codes, start: int, end: int, first: np.uint32, lower: Codes) -> np.uint64:
    key = extend_key(SEED, first)
    for position in range(start + 1, end):
        key = extend_key(key, lower[codes[np.uint32(position)]])
    return key


@helper
def _find_either_case(
    codes: Codes, start: int, end: int, keys: Keys, directory: Ints, lower: Codes, first: np.uint32
) -> int:
    """Look up a substring with `first` as its first letter, or failing that in lower case."""
    key = extend_key(SEED, first)
    for position in range(start + 1, end):
        key = extend_key(key, codes[np.uint32(position)])
    entry = find(keys, directory, key)
    if entry < 0:
        entry = find(keys, directory, _recased_key(codes, start, end, lower[first], lower))
    return entry


@kernel
def _find_prefix_and_suffix(
    codes: Codes,
    word_bounds: Ints,
    keys: Keys,
    directory: Ints,
    costs: Slots,
    lower: Codes,
    upper: Codes,
    bounds: Ints,
    entries: Ints,
    facts: Floats,
) -> None:
    count = 0
    for word in range(len(facts)):
        start, end = word_bounds[word], word_bounds[word + 1]
        longest = min(end - start, _MAX_WORD_LENGTH)
        facts[word, _COST] = UNKNOWN_COST / COST_UNIT
        for side in range(2 if longest else 0):
            for size in range(longest - side, min(_MIN_PART_LENGTH, longest) - 1, -1):
                first = end - size if side else start
                # The last part of a compound is looked up with a capital if the whole word has one.
                letter = (
                    codes[first] if codes[start] == lower[codes[start]] else upper[codes[first]]
                )
                entry = _find_either_case(
                    codes, first, first + size, keys, directory, lower, letter
                )
                if entry >= 0:
                    entries[count], count = entry, count + 1
                    facts[word, _FIRST_SHARE + side] = size / (end - start)
                    break
            if facts[word, _FIRST_SHARE] == 1:
                facts[word, _LAST_SHARE] = 1
                if find(keys, directory, span_key(codes, start, end)) >= 0:
                    facts[word, _COST] = costs[entries[count - 1]] / COST_UNIT
                break
        bounds[word + 1] = count


@kernel
def _cluster_keys(bounds: Ints, entries: Ints, clusters: Slots, keys: Keys) -> None:
    for word in range(len(bounds) - 1):
        if bounds[word] < bounds[word + 1]:
            keys[0, word] = extend_key(SEED, clusters[entries[bounds[word]]])
            keys[1, word] = extend_key(SEED, clusters[entries[bounds[word + 1] - 1]])


@helper
def _decode(
    entry: int,
    clusters: Slots,
    codes: Bytes,
    centres: np.ndarray,
    corrections: Floats,
    size: int,
    vector: Floats,
) -> None:
    cluster, blocks = np.uint32(clusters[entry]), len(vector) // LANES
    for dimension in range(np.uint32(size)):
        vector[dimension] = centres[cluster, dimension] * np.float32(1 / CENTRE_UNIT)
    for block in range(size // LANES):
        value, j = load(vector, block * LANES), block
        while j < codes.shape[1]:
            code = codes[np.uint32(entry), np.uint32(j)]
            value, j = add(value, load(corrections, (j * 256 + code) * LANES)), j + blocks
        store(vector, block * LANES, value)


@helper
def _add_scaled(vector: Floats, size: int, scale: np.float32, vectors: Floats, place: int) -> None:
    for block in range(0, size if scale else 0, LANES):
        summed = multiply_add(load(vector, block), broadcast(scale), load(vectors, place + block))
        store(vectors, place + block, summed)


@kernel
def _pool(
    clusters: Slots,
    codes: Bytes,
    centres: np.ndarray,
    corrections: Floats,
    bounds: Ints,
    entries: Ints,
    facts: Floats,
    first: int,
    mean: int,
    last: int,
    words: Ints,
    scratch: Floats,
    vectors: Floats,
    column: int,
) -> None:
    for row in range(-4 if len(words) else 0, len(words)):
        later, soon = (
            words[min(row + 4, len(words) - 1)],
            words[min(max(row + 1, 0), len(words) - 1)],
        )
        for k in range(bounds[later], bounds[later + 1]):
            prefetch(clusters, entries[k])
            prefetch(codes, entries[k] * codes.shape[1])
        if row < -1:
            continue
        for k in range(bounds[soon], bounds[soon + 1]):
            for line in range(0, centres.shape[1], _CACHE_LINE):
                prefetch(centres, clusters[entries[k]] * centres.shape[1] + line)
        if row < 0:
            continue
        word, place = words[row], row * vectors.shape[1] + column + MATCH_FEATURES
        begin, stop = bounds[word], bounds[word + 1]
        for block in range(place, place + first + mean + last, LANES):
            store(vectors, block, broadcast(0.0))
        for k in range(begin, stop):
            _decode(
                entries[k], clusters, codes, centres, corrections, max(first, mean, last), scratch
            )
            _add_scaled(scratch, first, np.float32(k == begin), vectors, place)
            _add_scaled(scratch, mean, np.float32((stop - begin) ** -0.5), vectors, place + first)
            _add_scaled(scratch, last, np.float32(k == stop - 1), vectors, place + first + mean)
        vectors[row, column] = np.log(1 + facts[word, _COST]) * 2 - 5
        vectors[row, column + 1] = facts[word, _FIRST_SHARE] * 2
        vectors[row, column + 2] = facts[word, _LAST_SHARE] * 2
        for count in range(MATCH_FEATURES - 3):
            vectors[row, column + 3 + count] = 2 * (min(stop - begin, MATCH_FEATURES - 4) == count)
