"""Many short strings in two arrays, so that kernels can work on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Codes, Ints, Keys, bounds_of
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key
from onoma.text.characters import code_points, text_of


class Strings(NamedTuple):
    """String i is `codes[bounds[i]:bounds[i + 1]]`."""

    codes: Codes
    bounds: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Strings":
        lengths = np.fromiter(map(len, texts), np.int32, len(texts))
        return cls(code_points("".join(texts)), bounds_of(lengths))

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def texts(self) -> list[str]:
        joined, bounds = text_of(self.codes), self.bounds.tolist()
        return list(map(joined.__getitem__, map(slice, bounds, bounds[1:])))

    def keys(self) -> Keys:
        """Return each string's hash key, as `key_of` would."""
        return span_keys(self.codes, self.bounds[:-1], self.bounds[1:])

    def mapped(self, table: Codes) -> "Strings":
        """The strings with each character replaced by its entry in a table."""
        return Strings(table.take(self.codes), self.bounds)


def span_keys(codes: Codes, starts: Ints, ends: Ints) -> Keys:
    """Return the hash key of each `codes[start:end]`."""
    keys = np.empty(len(starts), np.uint64)
    _span_keys(codes, starts, ends, keys)
    return keys


def intern(codes: Codes, starts: Ints, ends: Ints) -> tuple[Ints, Strings]:
    """Number the distinct spans in order of first occurrence: each span's number, and the texts.

    The spans must not overlap.
    """
    count = len(starts)
    numbers = np.empty(count, np.int32)
    table = np.zeros(2 << count.bit_length(), np.int32)
    found = Strings(np.empty(len(codes), np.uint32), np.zeros(count + 1, np.int32))
    size = _intern(codes, starts, ends, table, np.empty(count, np.uint64), numbers, *found)
    return numbers, Strings(found.codes[: found.bounds[size]], found.bounds[: size + 1])


@helper
def span_key(codes: Codes, start: int, end: int) -> np.uint64:
    key = SEED
    for position in range(start, end):
        key = extend_key(key, codes[np.uint32(position)])
    return key


@kernel
def _span_keys(codes: Codes, starts: Ints, ends: Ints, keys: Keys) -> None:
    for i in range(len(starts)):
        keys[i] = span_key(codes, starts[i], ends[i])


@kernel
def _intern(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    table: Ints,
    keys: Keys,
    numbers: Ints,
    found_codes: Codes,
    found_bounds: Ints,
) -> int:
    # Open addressing: a cell holds a string's number plus one.
    size, mask = 0, len(table) - 1
    for i in range(len(starts)):
        key = span_key(codes, starts[i], ends[i])
        cell = np.int64(key) & mask
        while table[cell] and keys[table[cell] - 1] != key:
            cell = (cell + 1) & mask
        if not table[cell]:
            keys[size] = key
            shift = found_bounds[size] - starts[i]
            for position in range(starts[i], ends[i]):
                found_codes[position + shift] = codes[position]
            size += 1
            found_bounds[size] = ends[i] + shift
            table[cell] = size
        numbers[i] = table[cell] - 1
    return size
