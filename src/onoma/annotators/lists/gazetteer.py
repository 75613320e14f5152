"""The gazetteer: compiled lists of names, and the columns that say where a text matches them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from onoma.annotators.base import Annotator
from onoma.features.attributes import YES
from onoma.features.batch import Batch
from onoma.runtime.arrays import Codes, Ints, Keys, require, require_array
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import ABSENT, SEED, KeyIndex, extend_key, find, key_of, prefetch_keys
from onoma.runtime.simd import prefetch

MAX_LISTS = 31
CONTINUES = np.uint32(1 << MAX_LISTS)
"""In a mask, list i is bit i, and this bit says that a longer entry starts with the sequence."""
BEGIN, INSIDE, OUTSIDE = key_of("B"), key_of("I"), key_of("O")
PREFILTER_SHIFT = np.uint64(46)
_LISTS = ~CONTINUES
_PREFETCH_DISTANCE = 16
_MAX_CACHED_KEYS = 200_000
"""A larger index does not fit the processor's cache, so its look-ups are prefetched."""


class Gazetteer(Annotator, tag="lists"):
    """Several lists in one index, so that a token costs one look-up however many there are.

    For a list NAME it writes `batch.spans[NAME]`, the leftmost longest matches; the column NAME,
    which is B, I or O; and the column in_NAME, a flag on every token that any entry covers.
    """

    names: list[str]
    match: str
    """The attribute that entries are compared with."""
    index: KeyIndex
    """The keys of the entries and of their prefixes. A single token's key is that of its string."""
    masks: np.ndarray
    nested: bool = False
    """Whether an entry inside a longer one is marked B too."""
    ambiguity: str | None = None
    """The column for the set of lists that cover a token."""

    def __post_init__(self) -> None:
        require(0 < len(self.names) <= MAX_LISTS, "number of lists")
        require_array(self.masks, np.uint32, (len(self.index),), "lists")

    @cached_property
    def _columns(self) -> list[str]:
        return [*self.names, *(f"in_{name}" for name in self.names)]

    @cached_property
    def prefilter(self) -> Codes:
        """The union of the masks of all keys with the same top bits.

        Like a Bloom filter, it rules out most look-ups, and is small enough to stay in the cache.
        """
        prefilter = np.zeros(1 << 64 - int(PREFILTER_SHIFT), np.uint32)
        _fill_prefilter(self.index.keys, self.masks, prefilter)
        return prefilter

    def spans(self) -> list[str]:
        return self.names

    def attributes(self) -> list[str]:
        return [*self._columns, self.ambiguity] if self.ambiguity else self._columns

    def reads(self) -> list[str]:
        return [self.match]

    def holds(self, name: str, keys: Keys) -> NDArray[np.bool_]:
        """Whether each string, given by its key, is an entry of the list.

        The strings must be spelled as `match` spells them: in lower case for "lower".
        """
        return (self.masks_of(keys) & np.uint32(1 << self.names.index(name))).astype(np.bool_)

    def masks_of(self, keys: Keys) -> Codes:
        """The mask of each string, given by its key."""
        masks = np.empty(keys.shape, np.uint32)
        _look_up(self.index.keys, self.index.directory, self.masks, keys.ravel(), masks.ravel())
        return masks

    def annotate(self, batch: Batch) -> None:
        values, lists = batch.values(self.match), len(self.names)
        if self.match in batch.token_columns:
            first_masks = self.masks_of(values)
        else:
            first_masks = self.masks_of(batch.word_columns[self.match]).take(batch.word_numbers)
        columns = np.zeros((2 * lists + 1, len(batch)), np.uint64)
        columns[:lists] = OUTSIDE
        spans = np.empty((lists, 2, len(batch)), np.int32)
        counts = np.zeros(lists, np.int32)
        index = self.index.keys, self.index.directory, self.masks
        _match(*index, values, first_masks, batch.sentences, self.nested, columns, spans, counts)
        batch.token_columns.update(zip(self.attributes(), columns, strict=False))
        batch.gazetteers.update(dict.fromkeys(self.names, self))
        batch.add_spans(self.names, spans, counts)


def sequence_keys(values: Keys, bounds: Ints) -> Keys:
    """For each token of each range, hash the range's tokens up to and including it."""
    keys = np.empty_like(values)
    _sequence_keys(values, bounds, keys)
    return keys


@helper
def _append_token(key: np.uint64, value: np.uint64) -> np.uint64:
    # Without hashing SEED between them, two tokens would give the same key in either order.
    return extend_key(extend_key(key, SEED), value)


@kernel
def _sequence_keys(values: Keys, bounds: Ints, keys: Keys) -> None:
    for entry in range(len(bounds) - 1):
        for i in range(bounds[entry], bounds[entry + 1]):
            keys[i] = values[i] if i == bounds[entry] else _append_token(keys[i - 1], values[i])


@kernel
def _fill_prefilter(keys: Keys, masks: Codes, prefilter: Codes) -> None:
    for number in range(len(keys)):
        prefilter[keys[number] >> PREFILTER_SHIFT] |= masks[number]


@helper
def _mask_of(keys: Keys, directory: Ints, masks: Codes, key: np.uint64) -> np.uint32:
    number = find(keys, directory, key)
    return np.uint32(masks[number] if number >= 0 else 0)


@kernel
def _look_up(keys: Keys, directory: Ints, masks: Codes, wanted: Keys, found: Codes) -> None:
    for i in range(len(wanted)):
        if i + _PREFETCH_DISTANCE < len(wanted):
            prefetch(
                masks,
                prefetch_keys(
                    keys,
                    directory,
                    wanted[i + _PREFETCH_DISTANCE],
                    wanted[i + _PREFETCH_DISTANCE // 2],
                ),
            )
        found[i] = _mask_of(keys, directory, masks, wanted[i])


@helper
def _record_match(
    mask: np.uint32, start: int, end: int, nested: bool, columns: Keys, spans: Ints, counts: Ints
) -> None:
    """Matches arrive by start and then by end, so a list's last span is the only one to change."""
    lists = len(counts)
    for row in range(lists):
        if not mask >> row & 1:
            continue
        last = counts[row] - 1
        if last < 0 or spans[row, 1, last] <= start:
            last += 1
            counts[row] += 1
            spans[row, 0, last] = start
        longest = spans[row, 0, last] == start
        if longest:
            spans[row, 1, last] = end
        for i in range(start, end):
            if longest or nested:
                columns[row, i] = BEGIN if i == start else INSIDE
            columns[lists + row, i] = YES
            columns[2 * lists, i] |= np.uint64(mask)


@kernel
def _match(
    keys: Keys,
    directory: Ints,
    masks: Codes,
    values: Keys,
    first_masks: Codes,
    sentences: Ints,
    nested: bool,
    columns: Keys,
    spans: Ints,
    counts: Ints,
) -> None:
    ambiguity_row = 2 * len(counts)
    for sentence in range(len(sentences) - 1):
        stop = sentences[sentence + 1]
        for start in range(sentences[sentence], stop):
            far, near = start + _PREFETCH_DISTANCE, start + _PREFETCH_DISTANCE // 2
            if len(keys) > _MAX_CACHED_KEYS and far + 1 < len(values):
                later = _append_token(values[far], values[far + 1])
                sooner = _append_token(values[near], values[near + 1])
                prefetch(masks, prefetch_keys(keys, directory, later, sooner))
            key, mask, end = values[start], first_masks[start], start + 1
            while mask:
                if mask & _LISTS:
                    _record_match(mask & _LISTS, start, end, nested, columns, spans, counts)
                if end == stop or not mask & CONTINUES:
                    break
                key = _append_token(key, values[end])
                mask, end = _mask_of(keys, directory, masks, key), end + 1
            if columns[ambiguity_row, start] != ABSENT:  # no later match covers this token
                columns[ambiguity_row, start] = extend_key(SEED, columns[ambiguity_row, start])
