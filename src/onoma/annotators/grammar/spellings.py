"""Compiled patterns and compounds: deterministic automata that read each distinct word once."""

import sys
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
from msgspec import Struct

from onoma.annotators.base import Annotator, forms_after
from onoma.annotators.lists.gazetteer import PREFILTER_SHIFT, Gazetteer
from onoma.features.batch import Batch
from onoma.runtime.arrays import Bytes, Codes, Ints, Keys, require, require_array, require_bounds
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import SEED, extend_key, find, prefetch_keys
from onoma.runtime.simd import prefetch
from onoma.text.characters import KINDS, LINE_BREAK

DEAD = 0
KIND_COUNT = LINE_BREAK + 1
MAX_COMPOUND_LENGTH = 63
"""In characters. The limit lets a word's positions be the bits of one integer."""

_SWAPPED = (chr(code).swapcase() for code in range(0x530))
_OTHER_CASE = np.array([ord(s) if len(s) == 1 else c for c, s in enumerate(_SWAPPED)], np.uint32)
"""For the Latin, Greek and Cyrillic letters."""
_NO_MASKS: Codes = np.empty(0, np.uint32)
_NO_LISTS: tuple[Keys, Ints, Codes, Codes]
_NO_LISTS = np.empty(0, np.uint64), np.zeros(2, np.int32), _NO_MASKS, _NO_MASKS


def require_indices(values: Ints, low: int, high: int, what: str) -> None:
    require(((low <= values) & (values < high)).all(), what)


class Spellings(Struct, dict=True):
    """Automata over one form of a word. A move reads a character, and a jump reads a list entry."""

    form: str
    forwards: bool
    lists: list[str]
    """The lists that jumps read, which all belong to one gazetteer."""
    boundaries: np.ndarray
    """The first code point of each interval that no pattern divides."""
    classes: np.ndarray
    """Shape (intervals, kinds of character): the column of `moves`."""
    starts: np.ndarray
    moves: np.ndarray
    first_jumps: np.ndarray
    jumps: np.ndarray
    """Shape (jumps, 2): list and target."""
    facts: np.ndarray
    """Shape (states, width): the facts that hold of a word that ends in a state, as bits."""

    def __post_init__(self) -> None:
        require_array(self.boundaries, np.int32, (None,), "patterns")
        require(len(self.boundaries) and self.boundaries[0] == 0, "patterns")
        require_indices(self.boundaries, 0, sys.maxunicode + 2, "patterns")
        require((np.diff(self.boundaries) > 0).all(), "patterns")
        require_array(self.classes, np.int32, (len(self.boundaries), KIND_COUNT), "patterns")
        require_array(self.moves, np.int32, (None, None), "patterns")
        states, classes = self.moves.shape
        require_array(self.starts, np.int32, (None,), "patterns")
        require_array(self.jumps, np.int32, (None, 2), "compounds")
        require_array(self.first_jumps, np.int32, (states + 1,), "compounds")
        require_bounds(self.first_jumps, len(self.jumps), "compounds")
        require_array(self.facts, np.uint64, (states, None), "patterns")
        require_indices(self.classes, 0, classes, "patterns")
        require_indices(self.jumps[:, 0], 0, len(self.lists), "compounds")
        for targets in (self.starts, self.moves, self.jumps[:, 1]):
            require_indices(targets, 0, states, "patterns")

    @cached_property
    def _tables(self) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
        """The kernel's tables. The first maps code points to intervals, up to the last interval."""
        lengths = np.append(np.diff(self.boundaries), 1)
        intervals = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
        return intervals, self.classes, self.starts, self.moves, self.first_jumps, self.jumps

    def can_follow(self, earlier: Sequence[Annotator]) -> bool:
        forms = forms_after(earlier)
        owners = {name: a for a in earlier if isinstance(a, Gazetteer) for name in a.names}
        owner = owners.get(self.lists[0]) if self.lists else None
        has_lists = owner and owner.match in forms and set(owner.names) >= set(self.lists)
        return self.form in forms and bool(has_lists or not self.lists)

    def mark(self, batch: Batch, facts: Keys) -> None:
        """Add to the facts of each distinct word."""
        codes, bounds = batch.forms[self.form]
        index, folded, bits, scratch = _NO_LISTS, codes, [], 1
        if self.lists:
            gazetteer = cast(Gazetteer, batch.gazetteers[self.lists[0]])
            index = (
                gazetteer.index.keys,
                gazetteer.index.directory,
                gazetteer.masks,
                gazetteer.prefilter,
            )
            folded = batch.forms[gazetteer.match].codes
            require(len(folded) == len(codes), "spelling of a compound's lists")
            bits = [1 << gazetteer.names.index(name) for name in self.lists]
            scratch = len(self.moves)
        _match_words(
            *(codes, folded, bounds, KINDS, _OTHER_CASE),
            *self._tables,
            self.facts,
            *index,
            self.forwards,
            np.array(bits, np.uint32),
            np.zeros((scratch, 2), np.int64),
            np.empty((scratch * (MAX_COMPOUND_LENGTH + 1), 2), np.int32),
            facts,
        )


@helper
def _int64(number: np.integer) -> int:
    return int(np.int64(number))


@helper
def _visit(visits: Ints, run: int, state: int, offset: int) -> bool:
    """Record a visit to a state at an offset, and return whether it is the first in this run.

    A state's row holds the last run that visited it, and that run's offsets as bits.
    """
    seen = visits[state, 1] if visits[state, 0] == run else 0
    visits[state, 0], visits[state, 1] = run, seen | 1 << offset
    return bool(seen >> offset & 1 == 0)


@helper
def _lists_of(keys: Keys, directory: Ints, masks: Codes, key: np.uint64) -> int:
    number = find(keys, directory, key)
    return int(masks[number]) if number >= 0 else 0


@helper
def _class_of(code: np.uint32, kinds: Bytes, intervals: Ints, classes: Ints) -> int:
    return _int64(classes[intervals[min(_int64(code), len(intervals) - 1)], kinds[code]])


@kernel
def _match_words(
    codes: Codes,
    folded: Codes,
    bounds: Ints,
    kinds: Bytes,
    other_case: Codes,
    intervals: Ints,
    classes: Ints,
    starts: Ints,
    moves: Ints,
    first_jumps: Ints,
    jumps: Ints,
    accepted: Keys,
    keys: Keys,
    directory: Ints,
    masks: Codes,
    prefilter: Codes,
    forwards: bool,
    bits: Codes,
    visits: Ints,
    pending: Ints,
    facts: Keys,
) -> None:
    # Only jumps branch, and each pair of a state and a position is followed once. A look-up is a
    # cache miss, so a substring is looked up only if it passes the prefilter and the automaton
    # could continue after it.
    for word in range(len(bounds) - 1):
        first, last = _int64(bounds[word]), _int64(bounds[word + 1])
        divisible = len(bits) > 0 and last - first <= MAX_COMPOUND_LENGTH
        key = SEED
        for position in range(first, last if divisible else first):  # most prefixes are looked up
            key = extend_key(key, folded[position])
            prefetch(masks, prefetch_keys(keys, directory, key, key))
        for automaton in range(len(starts)):
            run = word * len(starts) + automaton + 1
            state, position, count = _int64(starts[automaton]), first, 0
            while True:
                if state != DEAD and position < last:
                    if divisible and first_jumps[state] < first_jumps[state + 1]:
                        initial = folded[position]
                        swaps = position > first and initial < len(other_case)
                        key = extend_key(SEED, initial)
                        other = extend_key(SEED, other_case[initial] if swaps else initial)
                        wanted = 0
                        for jump in range(first_jumps[state], first_jumps[state + 1]):
                            wanted |= bits[jumps[jump, 0]]
                        for end in range(position + 1, last + 1):
                            if end > position + 1:
                                letter = folded[end - 1]
                                key, other = extend_key(key, letter), extend_key(other, letter)
                            possible = (
                                prefilter[key >> PREFILTER_SHIFT]
                                | prefilter[other >> PREFILTER_SHIFT]
                            )
                            if not possible & wanted:
                                continue
                            ahead = _class_of(codes[min(end, last - 1)], kinds, intervals, classes)
                            found = -1
                            for jump in range(first_jumps[state], first_jumps[state + 1]):
                                bit, target = bits[jumps[jump, 0]], jumps[jump, 1]
                                goes_on = (
                                    end == last
                                    or first_jumps[target] < first_jumps[target + 1]
                                    or moves[target, ahead] != DEAD
                                )
                                if not (possible & bit and goes_on):
                                    continue
                                if found < 0:
                                    found = _lists_of(keys, directory, masks, key)
                                    if other != key:
                                        found |= _lists_of(keys, directory, masks, other)
                                if found & bit and _visit(visits, run, target, end - first):
                                    pending[count, 0], pending[count, 1] = target, end
                                    count += 1
                    code = codes[position if forwards else first + last - 1 - position]
                    state = _int64(moves[state, _class_of(code, kinds, intervals, classes)])
                    position += 1
                    if divisible and not _visit(visits, run, state, position - first):
                        state = DEAD
                    continue
                for column in range(facts.shape[1]):
                    facts[word, column] |= accepted[state, column]
                if count == 0:
                    break
                count -= 1
                state, position = _int64(pending[count, 0]), _int64(pending[count, 1])
