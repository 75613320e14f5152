"""Feature hashing: 64-bit keys for strings and their combinations, and an index over the keys.

Stored models hold keys, so the functions that make them are part of the file format.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct

from onoma.runtime.arrays import Ints, Keys, require, require_array
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import prefetch

ABSENT = np.uint64(0)
"""The key of a missing value. It yields no feature, and no index holds it."""
SEED = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF_BITS = np.uint64(32)


@helper
def extend_key(key: np.uint64, item: np.unsignedinteger) -> np.uint64:
    """Hash one more code point or key into a sequence's key. The empty sequence's is SEED."""
    mixed = (key ^ np.uint64(item)) * _MULTIPLIER
    return mixed ^ (mixed >> _HALF_BITS)


def key_of(text: str) -> np.uint64:
    """Hash a string to the key that kernels compute for it. Slow, so meant for constants."""
    key = int(SEED)
    for character in text:
        key = (key ^ ord(character)) * int(_MULTIPLIER) & 0xFFFFFFFFFFFFFFFF
        key ^= key >> 32
    return np.uint64(key)


def unique_keys(keys: Keys) -> Keys:
    """Return the keys sorted, without duplicates and without ABSENT."""
    ordered = np.sort(keys, axis=None)
    first = ordered != ABSENT
    first[1:] &= ordered[1:] != ordered[:-1]
    result: Keys = ordered[first]
    return result


class KeyIndex(Struct, dict=True):
    """Distinct keys in ascending order. A key's number is its rank, found in constant time."""

    keys: np.ndarray

    def __post_init__(self) -> None:
        require_array(self.keys, np.uint64, (None,), "keys")
        require((self.keys[:-1] < self.keys[1:]).all(), "order of keys")

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def directory(self) -> Ints:
        """Where each bucket starts in `keys`. Keys are uniform, so buckets hold one on average."""
        directory = np.zeros(len(self.keys) + 2, np.int32)
        _fill_directory(self.keys, directory)
        return directory

    def find(self, keys: Keys) -> Ints:
        """Return each key's number, or -1 for a key that the index lacks."""
        numbers = np.empty(keys.shape, np.int32)
        _find_all(self.keys, self.directory, keys.ravel(), numbers.ravel())
        return numbers


@helper
def _bucket_of(key: np.uint64, directory: Ints) -> int:
    return int(np.int64(((key >> _HALF_BITS) * np.uint64(len(directory) - 1)) >> _HALF_BITS))


@helper
def find(keys: Keys, directory: Ints, key: np.uint64) -> int:
    """KeyIndex.find for one key, inside a kernel."""
    bucket = _bucket_of(key, directory)
    for number in range(directory[bucket], directory[bucket + 1]):
        if keys[number] == key:
            return number
    return -1


@helper
def prefetch_keys(keys: Keys, directory: Ints, later: np.uint64, sooner: np.uint64) -> int:
    """Prefetch what `find` will read for two upcoming keys.

    Fetches the directory entry of the `later` key and the bucket of the `sooner` key. Returns where
    that bucket starts, which is close to the sooner key's number.
    """
    prefetch(directory, _bucket_of(later, directory))
    number = int(directory[_bucket_of(sooner, directory)])
    prefetch(keys, number)
    return number


@kernel
def _fill_directory(keys: Keys, directory: Ints) -> None:
    for number in range(len(keys)):
        directory[_bucket_of(keys[number], directory) + 1] += 1
    for bucket in range(1, len(directory)):
        directory[bucket] += directory[bucket - 1]


@kernel
def _find_all(keys: Keys, directory: Ints, wanted: Keys, numbers: Ints) -> None:
    last = len(wanted) - 1
    for i in range(-24 if len(wanted) else 0, len(wanted)):
        prefetch_keys(keys, directory, wanted[min(i + 24, last)], wanted[min(max(i + 12, 0), last)])
        if i >= 0:
            numbers[i] = -1 if wanted[i] == ABSENT else find(keys, directory, wanted[i])
