"""Choosing which weights exist: by the corpus before training, and by pruning after it."""

import numpy as np

from onoma.crf.features import Features
from onoma.crf.lattice import split_into_runs, tokens_of
from onoma.crf.weights import SPARSE, SparsityPattern
from onoma.runtime.arrays import Bytes, Floats, Ints, Slots
from onoma.runtime.kernel import kernel
from onoma.runtime.simd import LANES, pad_to_lanes, trailing_zeros

_TOKENS_PER_RUN = 10_000
_BITS_SET = np.bitwise_count(np.arange(256))


class SparsityPlan:
    """The weights that a corpus needs, counted before any is allocated.

    A feature gets a weight for each tag that it was seen with at each distance. If that fills at
    least one slot in `sparsity`, the feature is stored densely, which SIMD adds in less time.
    """

    def __init__(
        self,
        features: Features,
        distances: Ints,
        sequences: Ints,
        gold: Ints,
        width: int,
        sparsity: float = LANES,
    ) -> None:
        """`distances` is (features, 2): the first and the last offset that a feature affects."""
        self._width = width
        self._reach = reach = int(abs(distances).max(initial=0))
        ranges = (distances + np.array([reach, reach + 1], np.int32)) * np.int32(width)
        self._seen = np.zeros((len(distances), (2 * reach + 1) * width // 8), np.uint8)
        for run in split_into_runs(sequences, _TOKENS_PER_RUN):
            windows, numbers, _ = features.uses(run, reach)
            _mark_seen(windows, numbers, gold[tokens_of(run)], width, reach, self._seen)
        self.sizes = np.empty(len(distances), np.int32)
        """Weights per feature."""
        _count_seen(self._seen, ranges, self.sizes)
        slots = ranges[:, 1] - ranges[:, 0]
        dense = (self.sizes * sparsity >= slots) & (self.sizes > 1)
        self.sizes[dense] = slots[dense]
        self._firsts = np.where(dense, ranges[:, 0], SPARSE).astype(np.int16)

    def sparsity(self) -> SparsityPattern:
        slots = np.empty(self.sizes[self._firsts == SPARSE].sum(), np.uint16)
        _list_slots(self._seen, self._firsts, slots)
        return SparsityPattern(
            self._width, self._reach, self.sizes.astype(np.uint16), self._firsts, slots
        )


def prune_weights(
    sparsity: SparsityPattern, weights: Floats, smallest: float
) -> tuple[Ints, SparsityPattern, Floats]:
    """Drop the weights no larger than `smallest`. Return the kept features, pattern and weights.

    A dense feature stays dense, with zeros, unless few of its weights are left.
    """
    sizes, firsts = np.empty_like(sparsity.sizes), np.empty_like(sparsity.firsts)
    slots, sparse, dense = (
        np.empty(len(weights), np.uint16),
        *np.empty((2, len(weights)), np.float32),
    )
    counts = _prune(
        sparsity.rows, sparsity.slots, weights, smallest, sizes, firsts, slots, sparse, dense
    )
    sparse[counts[0] : pad_to_lanes(counts[0])] = 0
    kept = np.flatnonzero(sizes).astype(np.int32)
    smaller = SparsityPattern(
        sparsity.width, sparsity.reach, sizes[kept], firsts[kept], slots[: counts[0]].copy()
    )
    return kept, smaller, np.concatenate([sparse[: pad_to_lanes(counts[0])], dense[: counts[1]]])


@kernel
def _mark_seen(
    windows: Ints, numbers: Ints, gold: Ints, width: int, reach: int, seen: Bytes
) -> None:
    for token in range(len(windows)):
        first_use = np.uint32(windows[token - 1, 3] if token else 0)
        for row in range(windows[token, 1], windows[token, 2]):
            slot = (row - windows[token, 0] + reach) * width + gold[row]
            for use in range(first_use, np.uint32(windows[token, 3])):
                seen[np.uint32(numbers[use]), np.uint64(slot >> 3)] |= 1 << (slot & 7)


@kernel
def _count_seen(seen: Bytes, ranges: Ints, sizes: Ints) -> None:
    """Count each feature's seen slots, after clearing those outside its range."""
    for feature in range(len(seen)):
        size = 0
        for byte in range(seen.shape[1]):
            if not ranges[feature, 0] <= 8 * byte < ranges[feature, 1]:
                seen[feature, byte] = 0
            size += _BITS_SET[seen[feature, byte]]
        sizes[feature] = size


@kernel
def _list_slots(seen: Bytes, firsts: np.ndarray, slots: Slots) -> None:
    entry = 0
    for feature in range(len(seen)):
        for byte in range(seen.shape[1] if firsts[feature] == SPARSE else 0):
            bits = np.int64(seen[feature, byte])
            while bits:
                slots[entry] = byte * 8 + trailing_zeros(bits)
                entry += 1
                bits &= bits - 1


@kernel
def _prune(
    rows: Ints,
    old_slots: Slots,
    weights: Floats,
    smallest: float,
    sizes: Slots,
    firsts: np.ndarray,
    slots: Slots,
    sparse: Floats,
    dense: Floats,
) -> tuple[int, int]:
    sparse_count = dense_count = 0
    for feature in range(len(sizes)):
        begin, stop, first = (
            np.uint32(rows[feature, 0]),
            np.uint32(rows[feature, 1]),
            rows[feature, 2],
        )
        surviving = 0
        for entry in range(begin, stop):
            surviving += abs(weights[entry]) > smallest
        if first != SPARSE and surviving * LANES >= stop - begin:
            sizes[feature], firsts[feature] = stop - begin, first
            for entry in range(begin, stop):
                dense[dense_count] = weights[entry] if abs(weights[entry]) > smallest else 0
                dense_count += 1
            continue
        sizes[feature], firsts[feature] = surviving, SPARSE
        for entry in range(begin, stop):
            if abs(weights[entry]) > smallest:
                sparse[sparse_count] = weights[entry]
                if first == SPARSE:
                    slots[sparse_count] = old_slots[entry]
                else:
                    slots[sparse_count] = first + np.int64(entry - begin)
                sparse_count += 1
    return sparse_count, dense_count
