"""Sparse weights: from a token's features to the tag scores around it, and gradients back.

A feature belongs to one token and has weights for that token and its neighbours. Each weight has a
*slot*, (neighbour's distance + reach) * width + tag: its place in the window of score rows around
the token. So a word's suffix is looked up once, not once for every offset at which it is used.
A rare feature is *sparse*, and lists its slots. A frequent one is *dense*: it fills whole rows,
which are added as SIMD vectors.
"""

from functools import cached_property
from typing import Any, cast

import numpy as np
from msgspec import Struct

from onoma.crf.features import LOOKAHEAD, Features, Uses
from onoma.crf.windows import add_windows
from onoma.runtime.arrays import Bytes, Floats, Ints, Slots, positions, require, require_array
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import (
    LANES,
    broadcast,
    load,
    multiply_add,
    pad_to_lanes,
    prefetch,
    store,
    zeros,
)

MAX_SLOTS = 1 << 15
SPARSE = -1
_NO_WORDS = np.empty((0, 0), np.int32)
_ZERO, _ONE = cast(int, np.int64(0)), np.float32(1)


class SparsityPattern(Struct, dict=True):
    """Which weights exist. A weight vector has the sparse features, padding, then the dense."""

    width: int
    reach: int
    sizes: np.ndarray
    """Weights per feature."""
    firsts: np.ndarray
    """Per feature, its first slot if it is dense, and otherwise SPARSE."""
    slots: np.ndarray

    def __post_init__(self) -> None:
        require(self.width > 0 and self.width % LANES == 0 and self.reach >= 0, "window")
        require(self.window <= MAX_SLOTS, "window")
        require_array(self.sizes, np.uint16, (None,), "features")
        require_array(self.firsts, np.int16, self.sizes.shape, "features")
        dense = self.firsts != SPARSE
        require_array(self.slots, np.uint16, (int(self.sizes[~dense].sum()),), "slots")
        firsts, sizes = self.firsts[dense].astype(np.int32), self.sizes[dense]
        require(not (firsts % self.width).any() and not (sizes % self.width).any(), "slots")
        require(firsts.min(initial=0) == 0 and (firsts + sizes <= self.window).all(), "slots")
        require(int(self.slots.max(initial=0)) < self.window and self.size < 2**31, "slots")

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def window(self) -> int:
        return (2 * self.reach + 1) * self.width

    @cached_property
    def size(self) -> int:
        """The length of a vector of weights."""
        return int(self.sizes.sum()) + pad_to_lanes(len(self.slots)) - len(self.slots)

    @cached_property
    def rows(self) -> Ints:
        """Per feature, where its weights begin and end, and its entry in `firsts`."""
        rows = np.zeros((len(self) + 1, 3), np.int32)  # one more, for prefetching to read
        _lay_out(self.sizes, self.firsts, pad_to_lanes(len(self.slots)), rows)
        return rows

    def entries(self) -> tuple[Ints, Ints, Ints]:
        """For each weight, its feature, its slot and its place in a vector of weights."""
        begins, stops, firsts = self.rows[:-1].T
        features = np.arange(len(self), dtype=np.int32).repeat(self.sizes)
        places, sparse = positions(begins, stops), firsts[features] == SPARSE
        slots = places + (firsts - begins)[features]
        slots[sparse] = self.slots
        return features, slots, places

    def windows(self, weights: Floats, numbers: Ints) -> Floats:
        """For each row of feature numbers, sum their weights over the window around a token."""
        sums = zeros((len(numbers), self.window))
        _sum_windows(self.rows, self.slots, weights, numbers, sums)
        return sums

    def add_scores(self, weights: Floats, uses: Uses, scores: Floats) -> None:
        _add_scores(self.rows, self.slots, self.reach, weights, *uses, scores)

    def add_gradient(
        self,
        gradient: Floats,
        uses: Uses,
        errors: Floats,
        nonzero_rows: Bytes,
        share: range,
        touched: Bytes,
    ) -> None:
        """The transpose of `add_scores`, for a share of the features. Marks those as touched.

        Rows of `errors` that `nonzero_rows` does not flag must be zero. Each weight's terms are
        added in the order of the tokens, so the sum does not depend on how the features are shared
        out.
        """
        windows, numbers = np.empty_like(uses.windows), np.empty_like(uses.numbers)
        amounts = np.empty_like(uses.amounts)
        count = _select_uses(
            *uses, nonzero_rows, share.start, share.stop, windows, numbers, amounts
        )
        kept = Uses(windows[:count], numbers, amounts)
        _add_gradient(self.rows, self.slots, self.reach, gradient, *kept, errors, touched)


class Scorer:
    """Scores for fixed weights, which are summed once per distinct word and not per token."""

    def __init__(self, sparsity: SparsityPattern, weights: Floats, features: Features) -> None:
        self._sparsity, self._weights = sparsity, weights
        self._token_features = Features(features.words, _NO_WORDS, *features[2:])
        self._sums = sparsity.windows(weights, features.of_words)
        self._places = np.arange(len(self._sums), dtype=np.int32)[:, None]

    def scores(self, sequences: Ints, tokens: int) -> Floats:
        scores, reach = zeros((tokens, self._sparsity.width)), self._sparsity.reach
        add_windows(self._sums, self._places, self._token_features.words, sequences, scores, False)
        if len(self._token_features.of_tokens):
            self._sparsity.add_scores(
                self._weights, self._token_features.uses(sequences, reach), scores
            )
        return scores


@kernel
def _lay_out(sizes: Slots, firsts: np.ndarray, first_dense: int, rows: Ints) -> None:
    next_sparse, next_dense = 0, first_dense
    for feature in range(len(sizes)):
        if firsts[feature] == SPARSE:
            begin, next_sparse = next_sparse, next_sparse + sizes[feature]
        else:
            begin, next_dense = next_dense, next_dense + sizes[feature]
        rows[feature, 0], rows[feature, 1] = begin, begin + sizes[feature]
        rows[feature, 2] = firsts[feature]


@helper
def _prefetch_feature(rows: Ints, slots: Slots, weights: Floats, later: Any, sooner: Any) -> None:
    """Most of the time would otherwise go to waiting for rare features to arrive from memory."""
    prefetch(rows, 3 * later)
    begin = rows[np.uint32(max(sooner, 0)), 0]
    prefetch(slots, begin if begin < len(slots) else 0)
    prefetch(weights, begin)
    prefetch(weights, begin + 16)
    prefetch(weights, begin + 32)


@helper
def _prefetch_uses(rows: Ints, slots: Slots, weights: Floats, numbers: Ints, use: int) -> None:
    later, sooner = np.uint64(use + LOOKAHEAD - 1), np.uint64(use + LOOKAHEAD // 2)
    _prefetch_feature(rows, slots, weights, numbers[later], numbers[sooner])


@helper
def _add_feature(
    rows: Ints,
    slots: Slots,
    weights: Floats,
    feature: np.uint32,
    amount: np.float32,
    origin: int,
    low: int,
    high: int,
    scores: Floats,
) -> None:
    """Add a feature's weights for slots `low` to `high`. Slot 0 is at `origin` in the scores."""
    begin, stop, first = rows[feature, 0], rows[feature, 1], rows[feature, 2]
    if first == SPARSE:
        for entry in range(np.uint32(begin), np.uint32(stop)):
            slot = int(np.int64(slots[entry]))
            if low <= slot < high:
                scores.flat[origin + slot] += amount * weights[entry]
        return
    slot, limit = max(first, low), min(first + stop - begin, high)
    while slot < limit:
        weight, score = load(weights, begin - first + slot), load(scores, origin + slot)
        store(scores, origin + slot, multiply_add(broadcast(amount), weight, score))
        slot += LANES


@kernel
def _add_scores(
    rows: Ints,
    slots: Slots,
    reach: int,
    weights: Floats,
    windows: Ints,
    numbers: Ints,
    amounts: Floats,
    scores: Floats,
) -> None:
    width, first_use = scores.shape[1], np.uint32(0)
    for token in range(len(windows)):
        origin = (windows[token, 0] - reach) * width
        low, high = windows[token, 1] * width - origin, windows[token, 2] * width - origin
        for use in range(first_use, np.uint32(windows[token, 3])):
            _prefetch_uses(rows, slots, weights, numbers, use)
            feature, amount = np.uint32(numbers[use]), amounts[use]
            _add_feature(rows, slots, weights, feature, amount, origin, low, high, scores)
        first_use = np.uint32(windows[token, 3])


@kernel
def _sum_windows(rows: Ints, slots: Slots, weights: Floats, numbers: Ints, sums: Floats) -> None:
    window, per_word, flat = sums.shape[1], numbers.shape[1], numbers.flat
    for word in range(len(sums)):
        for use in range(word * per_word, (word + 1) * per_word):
            if use + LOOKAHEAD < numbers.size:
                _prefetch_feature(
                    rows, slots, weights, flat[use + LOOKAHEAD], flat[use + LOOKAHEAD // 2]
                )
            if flat[use] >= 0:
                feature, origin = np.uint32(flat[use]), word * window
                _add_feature(rows, slots, weights, feature, _ONE, origin, _ZERO, window, sums)


@kernel
def _select_uses(
    windows: Ints,
    numbers: Ints,
    amounts: Floats,
    nonzero_rows: Bytes,
    lowest: int,
    limit: int,
    kept_windows: Ints,
    kept_numbers: Ints,
    kept_amounts: Floats,
) -> int:
    """Keep the uses of a share of the features, with windows cut to the non-zero rows."""
    kept_tokens, count = 0, np.uint64(0)
    for token in range(len(windows)):
        near, far = np.int64(windows[token, 1]), np.int64(windows[token, 2])
        while near < far and not nonzero_rows[near]:
            near += 1
        while near < far and not nonzero_rows[far - 1]:
            far -= 1
        if near < far:
            first_use = np.uint32(windows[token - 1, 3] if token else 0)
            for use in range(first_use, np.uint32(windows[token, 3])):
                kept_numbers[count], kept_amounts[count] = numbers[use], amounts[use]
                count += np.uint64((lowest <= numbers[use]) & (numbers[use] < limit))
            kept_windows[kept_tokens, 0], kept_windows[kept_tokens, 3] = windows[token, 0], count
            kept_windows[kept_tokens, 1], kept_windows[kept_tokens, 2] = near, far
            kept_tokens += 1
    for extra in range(LOOKAHEAD):
        kept_numbers[np.int64(count) + extra] = 0
    return kept_tokens


@kernel
def _add_gradient(
    rows: Ints,
    slots: Slots,
    reach: int,
    gradient: Floats,
    windows: Ints,
    numbers: Ints,
    amounts: Floats,
    errors: Floats,
    touched: Bytes,
) -> None:
    width, cells, first_use = errors.shape[1], errors.flat, np.uint32(0)
    for token in range(len(windows)):
        origin = (windows[token, 0] - reach) * width
        low, high = windows[token, 1] * width - origin, windows[token, 2] * width - origin
        for use in range(first_use, np.uint32(windows[token, 3])):
            _prefetch_uses(rows, slots, gradient, numbers, use)
            feature, amount = np.uint32(numbers[use]), amounts[use]
            begin, stop, first = rows[feature, 0], rows[feature, 1], rows[feature, 2]
            touched[feature] = 1
            if first == SPARSE:
                for entry in range(np.uint32(begin), np.uint32(stop)):
                    slot = np.int64(slots[entry])
                    if low <= slot < high:
                        gradient[entry] += amount * cells[origin + slot]
                continue
            slot, limit = max(first, low), min(first + stop - begin, high)
            while slot < limit:
                place, error = begin - first + slot, load(errors, origin + slot)
                store(
                    gradient, place, multiply_add(broadcast(amount), error, load(gradient, place))
                )
                slot += LANES
        first_use = np.uint32(windows[token, 3])
