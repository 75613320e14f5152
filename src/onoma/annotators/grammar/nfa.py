"""An expression as a nondeterministic finite automaton (NFA), with sub-rules inlined.

The same construction serves rules over tokens and patterns over characters.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.errors import choices

_START, _END = 0, 1
Edge = tuple[Expression | None, int]
"""The edge's label, or None for an epsilon edge, and the state that it leads to."""


class DirectedNfa(NamedTuple):
    """An automaton as it is read in one direction."""

    edges: list[list[Edge]]
    start: int
    goal: int


class Budget:
    """A limit on work, so that a grammar that would blow up is refused early."""

    def __init__(self, limit: int, message: str) -> None:
        self.left, self.message = limit, message

    def spend(self, place: Place, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise place.error(self.message)


def rule_named(name: e.Name, rules: Mapping[str, e.Rule]) -> e.Rule:
    if name.name not in rules:
        raise name.place.error(
            f'no rule {name.name}. A word is written "{name.name}", a list @{name.name} and an '
            f"attribute [{name.name}]. {choices(name.name, rules)}"
        )
    return rules[name.name]


def is_epsilon(label: Expression | None) -> bool:
    """Whether an edge reads nothing."""
    return label is None or isinstance(label, e.Lookaround | e.Boundary)


@dataclass
class _Call:
    entry: int
    exit: int
    repeats: bool = False


class Nfa:
    """Builds the automaton. `simplify` rewrites each expression, and the leaves label edges."""

    def __init__(
        self,
        place: Place,
        body: Expression,
        rules: Mapping[str, e.Rule],
        simplify: Callable[[Expression], Expression],
        budget: Budget,
    ) -> None:
        self.edges: list[list[Edge]] = [[], []]
        self._place, self._rules, self._simplify, self._budget = place, rules, simplify, budget
        self._calls: dict[str, _Call] = {}
        self._add(body, _START, _END, frozenset())

    def directed(self, forwards: bool) -> DirectedNfa:
        if forwards:
            return DirectedNfa(self.edges, _START, _END)
        edges: list[list[Edge]] = [[] for _ in self.edges]
        for state, outgoing in enumerate(self.edges):
            for label, target in outgoing:
                edges[target].append((label, state))
        return DirectedNfa(edges, _END, _START)

    def _new_state(self) -> int:
        self.edges.append([])
        return len(self.edges) - 1

    def _add(self, given: Expression, start: int, end: int, unread: frozenset[str]) -> bool:
        """Join two states, with no edge into `start` or out of `end`. True if it can match nothing.

        `unread` names the rules that may have read nothing since they were entered.
        """
        self._budget.spend(self._place)
        match expression := self._simplify(given):
            case e.Choice(members=members):
                return any([self._add(member, start, end, unread) for member in members])  # noqa: C419
            case e.Concatenation(members=members):
                return self._add_series(members, start, end, unread)
            case e.Repeat():
                return self._add_repeat(expression, start, end, unread)
            case e.Name():
                return self._add_rule(expression, start, end, unread)
        self.edges[start].append((expression, end))
        return is_epsilon(expression)

    def _add_series(
        self, members: list[Expression], start: int, end: int, unread: frozenset[str]
    ) -> bool:
        if not members:
            self.edges[start].append((None, end))
        empty = True
        for number, member in enumerate(members, 1):
            following = end if number == len(members) else self._new_state()
            empty &= self._add(member, start, following, unread if empty else frozenset())
            start = following
        return empty

    def _add_repeat(self, repeat: e.Repeat, start: int, end: int, unread: frozenset[str]) -> bool:
        copies = max(repeat.least, 1) if repeat.most is None else repeat.most
        if not copies:
            self.edges[start].append((None, end))
        empty = True
        for number in range(1, copies + 1):
            if number > repeat.least:
                self.edges[start].append((None, end))
            following = end if number == repeat.most else self._new_state()
            if number == copies and repeat.most is None:
                loop = self._new_state()
                self.edges[start].append((None, loop))
                self.edges[following] += [(None, loop), (None, end)]
                start = loop
            empty &= self._add(repeat.body, start, following, unread if empty else frozenset())
            start = following
        return empty or not repeat.least

    def _add_rule(self, name: e.Name, start: int, end: int, unread: frozenset[str]) -> bool:
        if name.name in unread:
            raise name.place.error(
                f"left recursion: {name.name} can start with itself. Repeat with * or + instead."
            )
        if call := self._calls.get(name.name):
            if call.exit != end:
                raise name.place.error(
                    f"{name.name} is used inside itself, and not at its end, which no finite "
                    "automaton can match. Repeat with * or + instead."
                )
            call.repeats = True
            self.edges[start].append((None, call.entry))
            return False
        call = self._calls[name.name] = _Call(self._new_state(), end)
        empty = self._add(rule_named(name, self._rules).body, call.entry, end, unread | {name.name})
        del self._calls[name.name]
        if call.repeats:
            self.edges[start].append((None, call.entry))
        else:
            self.edges[start] += self.edges[call.entry]
            self.edges[call.entry] = []
        return empty


def reachable(
    edges: list[list[Edge]], start: int, passes: Callable[[Expression | None], bool]
) -> list[int]:
    """The states that edges with passing labels lead to, beginning with `start` itself."""
    found, seen = [start], {start}
    for state in found:
        for label, target in edges[state]:
            if target not in seen and passes(label):
                seen.add(target)
                found.append(target)
    return found
