"""From the patterns' NFAs to deterministic automata (DFAs), by the subset construction."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.expressions import Place
from onoma.annotators.grammar.nfa import Budget, DirectedNfa, is_epsilon, reachable
from onoma.annotators.grammar.spellings import KIND_COUNT, Spellings
from onoma.errors import OnomaError
from onoma.runtime.arrays import Ints, Keys, bounds_of
from onoma.text.characters import kind_of

_MAX_STATES = 20_000
_MAX_WORK = 1_000_000
_TOO_MANY_STATES = (
    "the patterns need too many states. Shorten counted repetitions, above all after .* or a "
    "choice, and put long choices of words in a list."
)


class Pattern(NamedTuple):
    place: Place
    route: DirectedNfa
    fact: int


def bit_rows(masks: Sequence[int], width: int) -> Keys:
    """Each integer as a row of 64-bit words, lowest first."""
    data = bytearray().join(mask.to_bytes(8 * width, "little") for mask in masks)
    return np.frombuffer(data, "<u8").reshape(len(masks), width)


def determinise(form: str, forwards: bool, patterns: list[Pattern], width: int) -> Spellings:
    """Build one automaton for all patterns, which is fastest, or one each if it is too large."""
    positions = _Positions(form, forwards, patterns)
    try:
        together = sum(positions.firsts)
        return positions.spellings([(patterns[0].place, together)], width)
    except OnomaError:
        apart = [(p.place, first) for p, first in zip(patterns, positions.firsts, strict=True)]
        return positions.spellings(apart, width)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit


class _Positions:
    """A position is an edge that reads input, or a pattern's end. Sets of them are bit masks."""

    def __init__(self, form: str, forwards: bool, patterns: list[Pattern]) -> None:
        self.form, self.forwards = form, forwards
        self.firsts: list[int] = []
        self.follows: list[int] = []
        self.facts: dict[int, int] = {}
        self.ends = 0
        self.lists: dict[str, int] = {}
        """The positions that read each list."""
        self._sets: dict[tuple[frozenset[tuple[int, int]], frozenset[int], bool], int] = {}
        self._budget = Budget(_MAX_WORK, _TOO_MANY_STATES)
        for pattern in patterns:
            self._add(pattern)
        self._divide_alphabet(patterns[0].place)

    def _add(self, pattern: Pattern) -> None:
        (edges, start, goal), first = pattern.route, len(self.follows)
        own, targets = [0] * len(edges), [goal]
        own[goal] = 1 << first
        self.ends |= own[goal]
        self.facts[first] = pattern.fact
        for state, outgoing in enumerate(edges):
            for label, target in outgoing:
                bit = 1 << first + len(targets)
                if isinstance(label, e.ListReference):
                    self.lists[label.name] = self.lists.get(label.name, 0) | bit
                elif isinstance(label, e.Characters):
                    key = label.ranges, label.kinds, label.negated
                    self._sets[key] = self._sets.get(key, 0) | bit
                else:
                    continue
                own[state] |= bit
                targets.append(target)
        closures = {}
        for target in {start, *targets}:
            states = reachable(edges, target, is_epsilon)
            self._budget.spend(pattern.place, sum(1 + len(edges[state]) for state in states))
            closures[target] = sum(own[state] for state in states)
        self.firsts.append(closures[start])
        self.follows += [closures[target] for target in targets]

    def _divide_alphabet(self, place: Place) -> None:
        """Characters that the same positions read form one class."""
        ranges = [pair for pairs, _, _ in self._sets for pair in pairs]
        cuts = sorted({0, *(low for low, _ in ranges), *(high + 1 for _, high in ranges)})
        self.boundaries = np.array(cuts, np.int32)
        self._budget.spend(place, len(cuts) * len(self._sets))
        inside = np.zeros((len(cuts), KIND_COUNT, len(self._sets) + 1), np.bool_)
        for number, (pairs, kinds, negated) in enumerate(self._sets):
            inside[:, list(kinds), number] = True
            for low, high in pairs:
                inside[slice(*self.boundaries.searchsorted([low, high + 1])), :, number] = True
            inside[:, :, number] ^= negated
        for interval, (low, stop) in enumerate(pairwise(cuts)):
            if stop == low + 1:  # one character has one kind
                inside[interval] = inside[interval, kind_of(chr(low))]
        numbers: dict[bytes, int] = {}
        rows = inside.reshape(-1, inside.shape[2])
        classes = [numbers.setdefault(row.tobytes(), len(numbers)) for row in rows]
        self.classes: Ints = np.array(classes, np.int32).reshape(len(cuts), KIND_COUNT)
        self.readers = [
            sum(mask for mask, member in zip(self._sets.values(), row, strict=False) if member)
            for row in numbers
        ]

    def spellings(self, firsts: list[tuple[Place, int]], width: int) -> Spellings:
        """Build an automaton from each of these sets of first positions."""
        work = Budget(_MAX_WORK, _TOO_MANY_STATES)
        state_budget = Budget(_MAX_STATES, _TOO_MANY_STATES)
        states, numbers, targets = [0], {0: 0}, {0: 0}
        starts: list[int] = []
        rows: list[list[int]] = []

        def number_of(state: int) -> int:
            if state not in numbers:
                state_budget.spend(place)
                numbers[state] = len(states)
                states.append(state)
            return numbers[state]

        def target_of(taken: int) -> int:
            if taken not in targets:
                work.spend(place, taken.bit_count())
                state = 0
                for position in _bits(taken):
                    state |= self.follows[position]
                targets[taken] = number_of(state)
            return targets[taken]

        symbols = [*self.readers, *self.lists.values()]
        for place, first in firsts:
            starts.append(number_of(first))
            while len(rows) < len(states):
                state = states[len(rows)]
                work.spend(place, len(symbols) * (1 + state.bit_length() // 2048) // 4)
                rows.append([target_of(state & symbol) for symbol in symbols])
        moves, jumps = np.hsplit(np.array(rows, np.int32), [len(self.readers)])
        facts = [sum(1 << self.facts[end] for end in _bits(state & self.ends)) for state in states]
        return Spellings(
            self.form,
            self.forwards,
            list(self.lists),
            self.boundaries,
            self.classes,
            np.array(starts, np.int32),
            moves.copy(),
            bounds_of(np.count_nonzero(jumps, axis=1)),
            np.column_stack([jumps.nonzero()[1], jumps[jumps != 0]]).astype(np.int32),
            bit_rows(facts, width),
        )
