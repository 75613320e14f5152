"""Morphological disambiguation: Viterbi over each token's readings, and the perceptron's update.

There are about a thousand tags, and a token has six candidates on average, so the graph holds
only those. A candidate is a reading with one of the tags that it stands for. Its score sums

- a weight for each pair of a context feature, and a value in the tag, such as `gen`;
- weights for its lemma, its notes and its whole tag;
- weights for its class and case after those of the candidate before, and for their agreement.

All weights are hashed into one table. A context feature has consecutive weights, one per value.
"""

from typing import NamedTuple

import numpy as np

from onoma.annotators.morfeusz.analyser import Readings
from onoma.annotators.morfeusz.tags import CATEGORIES, MAX_VALUES, VALUES, TagTable
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Floats, Ints, Keys, bounds_of
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key
from onoma.runtime.simd import LANES, add, broadcast, load, store

_BITS = 18
_SHIFT = np.uint64(64 - _BITS)
_ROW = -(-len(VALUES) // 16) * 16
_CLASSES, _CASES = len(CATEGORIES["class"]) + 1, len(CATEGORIES["case"]) + 1
_FIRST_PAIR = (1 << _BITS) + _ROW
_FIRST_AGREEMENT = _FIRST_PAIR + (_CLASSES * _CASES) ** 2
_FIRST_LEMMA = _FIRST_AGREEMENT + _CLASSES**2 * 8
WEIGHT_COUNT = _FIRST_LEMMA + (1 << _BITS)

_ATTRIBUTES = ["lower", "lower_suffix2", "lower_suffix3", "pattern"]
_LOWER, _SUFFIX2, _SUFFIX3, _PATTERN, _ALL_TAGS, _ALL_CLASSES = range(6)
_CONTEXT_FEATURES = np.array(
    [
        *[(_LOWER, offset) for offset in (-2, -1, 0, 1)],
        *[(_ALL_TAGS, offset) for offset in (-1, 0, 1)],
        *[(_ALL_CLASSES, offset) for offset in (-2, -1, 1, 2)],
        (_SUFFIX3, 0),
        (_PATTERN, 0),
    ],
    np.int32,
)
_OWN_WEIGHTS = 6
LEMMA = 1
"""Which of a candidate's own weights is its lemma's."""
_BEAM = np.float32(30)
_FORBIDDEN = np.float32(-1e6)


class MorphologyGraph(NamedTuple):
    """The candidate readings of a batch's words. Word w has `bounds[w]:bounds[w + 1]`."""

    words: Ints
    attributes: Keys
    """Shape (attributes, words): what the context features read."""
    bounds: Ints
    readings: Ints
    tags: Ints
    own: Ints
    """Shape (candidates, _OWN_WEIGHTS): positions in the weight table. The last applies only to a
    sentence's first token, and the one before it only to the other tokens.
    """
    values: Ints
    agreement: Ints

    @classmethod
    def of(cls, batch: Batch, readings: Readings, table: TagTable) -> "MorphologyGraph":
        firsts = table.bounds[readings.packed_tags]
        sizes = table.bounds[readings.packed_tags + 1] - firsts
        ends = bounds_of(sizes)
        numbers = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        tags = np.arange(ends[-1], dtype=np.int32) + (firsts - ends[:-1])[numbers]
        batch.compute(_ATTRIBUTES)
        attributes = np.zeros((_ALL_CLASSES + 1, batch.words.size), np.uint64)
        attributes[: len(_ATTRIBUTES)] = [batch.word_columns[name] for name in _ATTRIBUTES]
        bounds, own = ends[readings.bounds], np.empty((len(tags), _OWN_WEIGHTS), np.int32)
        _hash_features(
            bounds, numbers, tags, readings.lemmas, readings.notes, table.keys, attributes, own
        )
        words = batch.word_numbers
        return cls(words, attributes, bounds, numbers, tags, own, table.values, table.agreement)

    def cells(self) -> Ints:
        """Token t's candidates are cells `cells[t]:cells[t + 1]`."""
        return bounds_of(np.diff(self.bounds)[self.words])

    def best(self, weights: Floats, sentences: Ints) -> Ints:
        """Each token's candidate."""
        return Decoder(self).run(weights, sentences, np.empty(0, np.uint8))


class Decoder:
    """The buffers for finding best paths in a graph."""

    def __init__(self, graph: MorphologyGraph) -> None:
        self._graph, self._cells = graph, graph.cells()
        self._buffers = (
            np.empty(_ROW, np.float32),
            np.empty(self._cells[-1], np.float32),
            np.empty(self._cells[-1], np.int32),
        )

    def run(self, weights: Floats, sentences: Ints, allowed: Bytes) -> Ints:
        """The candidates of these sentences' tokens. `allowed` flags cells, or is empty for all."""
        chosen = np.empty(sentences[-1] - sentences[0], np.int32)
        _viterbi(*self._graph, weights, sentences, self._cells, allowed, *self._buffers, chosen)
        return chosen


def update_weights(
    graph: MorphologyGraph, start: int, path: Ints, amount: float, weights: Floats
) -> None:
    """The perceptron's update: add `amount` to every weight in the score of a sentence's path."""
    _update_weights(*graph, start, path, amount, weights)


@helper
def _hash_weight(salt: int, first: np.uint64, second: np.uint64) -> int:
    return int(np.int64(extend_key(extend_key(SEED + np.uint64(salt), first), second) >> _SHIFT))


@helper
def _context_row(
    feature: int, token: int, start: int, end: int, words: Ints, attributes: Keys
) -> int:
    other = token + _CONTEXT_FEATURES[feature, 1]
    value = (
        attributes[_CONTEXT_FEATURES[feature, 0], words[other]] if start <= other < end else SEED
    )
    return _hash_weight(_OWN_WEIGHTS + feature, value, SEED) & -LANES


@helper
def _transition_weights(before: int, after: int, agreement: Ints) -> tuple[int, int]:
    """Return the positions of the two weights for one tag after another."""
    first, second = np.uint32(before), np.uint32(after)
    pair = (agreement[first, 0] * _CASES + agreement[first, 1]) * _CLASSES + agreement[second, 0]
    same = agreement[first, 0] * _CLASSES + agreement[second, 0]
    for category in range(1, 4):
        same = 2 * same + (agreement[first, category] == agreement[second, category])
    return _FIRST_PAIR + pair * _CASES + agreement[second, 1], _FIRST_AGREEMENT + same


@kernel
def _hash_features(
    bounds: Ints,
    readings: Ints,
    tags: Ints,
    lemmas: Keys,
    notes: Keys,
    tag_keys: Keys,
    attributes: Keys,
    own: Ints,
) -> None:
    for word in range(len(bounds) - 1):
        for candidate in range(bounds[word], bounds[word + 1]):
            reading = readings[candidate]
            tag, word_class = tag_keys[0, tags[candidate]], tag_keys[1, tags[candidate]]
            attributes[_ALL_TAGS, word] += tag
            attributes[_ALL_CLASSES, word] |= np.uint64(1) << (word_class >> np.uint64(58))
            own[candidate, 0] = _hash_weight(0, tag, SEED)
            own[candidate, LEMMA] = _FIRST_LEMMA + _hash_weight(1, lemmas[reading], SEED)
            own[candidate, 2] = _hash_weight(2, tag, attributes[_LOWER, word])
            own[candidate, 3] = _hash_weight(3, notes[reading, 1], SEED)
            own[candidate, 4] = _hash_weight(4, notes[reading, 0], attributes[_PATTERN, word])
            own[candidate, 5] = _hash_weight(5, notes[reading, 0], attributes[_PATTERN, word])


@kernel
def _viterbi(
    words: Ints,
    attributes: Keys,
    bounds: Ints,
    readings: Ints,
    tags: Ints,
    own: Ints,
    values: Ints,
    agreement: Ints,
    weights: Floats,
    sentences: Ints,
    cells: Ints,
    allowed: Bytes,
    row: Floats,
    scores: Floats,
    backpointers: Ints,
    chosen: Ints,
) -> None:
    for sentence in range(len(sentences) - 1):
        start, end = int(np.int64(sentences[sentence])), int(np.int64(sentences[sentence + 1]))
        top, winner = np.float32(0), 0
        for token in range(start, end):
            first, cell = bounds[words[token]], cells[token]
            count = cells[token + 1] - cell
            for k in range(count):
                scores[cell + k] = _FORBIDDEN if token > start else 0
            if token > start:
                earlier = bounds[words[token - 1]] - cells[token - 1]
                for source in range(cells[token - 1], cell):
                    so_far = scores[source] - top
                    for k in range(count if so_far > -_BEAM else 0):
                        pair, same = _transition_weights(
                            tags[earlier + source], tags[first + k], agreement
                        )
                        score = so_far + weights[np.uint32(pair)] + weights[np.uint32(same)]
                        if score > scores[np.uint32(cell + k)]:
                            scores[cell + k], backpointers[cell + k] = (
                                score,
                                source - cells[token - 1],
                            )
            if count > 1:
                for block in range(0, _ROW, LANES):
                    store(row, block, broadcast(0.0))
                for feature in range(len(_CONTEXT_FEATURES)):
                    place = _context_row(feature, token, start, end, words, attributes)
                    for block in range(0, _ROW, LANES):
                        store(row, block, add(load(row, block), load(weights, place + block)))
                for k in range(count):
                    candidate, score = np.uint32(first + k), scores[cell + k]
                    for part in range(MAX_VALUES):
                        value = values[np.uint32(tags[candidate]), part]
                        score += row[np.uint32(value)] if value >= 0 else np.float32(0)
                    for part in range(_OWN_WEIGHTS - 2):
                        score += weights[np.uint32(own[candidate, part])]
                    score += weights[own[candidate, _OWN_WEIGHTS - 2 + (token == start)]]
                    scores[cell + k] = (
                        _FORBIDDEN if len(allowed) and not allowed[cell + k] else score
                    )
            top, winner = scores[cell], 0
            for k in range(1, count):
                if scores[cell + k] > top:
                    top, winner = scores[cell + k], k
        for token in range(end - 1, start - 1, -1):
            chosen[token - sentences[0]] = bounds[words[token]] + winner
            winner = backpointers[cells[token] + winner]


@kernel
def _update_weights(
    words: Ints,
    attributes: Keys,
    bounds: Ints,
    readings: Ints,
    tags: Ints,
    own: Ints,
    values: Ints,
    agreement: Ints,
    start: int,
    path: Ints,
    amount: float,
    weights: Floats,
) -> None:
    for step in range(len(path)):
        candidate = path[step]
        for feature in range(len(_CONTEXT_FEATURES)):
            place = _context_row(feature, start + step, start, start + len(path), words, attributes)
            for part in range(MAX_VALUES):
                if values[tags[candidate], part] >= 0:
                    weights[place + values[tags[candidate], part]] += amount
        for part in range(_OWN_WEIGHTS - 2):
            weights[own[candidate, part]] += amount
        weights[own[candidate, _OWN_WEIGHTS - 2 + (step == 0)]] += amount
        if step:
            pair, same = _transition_weights(tags[path[step - 1]], tags[candidate], agreement)
            weights[pair] += amount
            weights[same] += amount
