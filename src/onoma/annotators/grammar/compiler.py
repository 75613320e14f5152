"""From a grammar's files to the Grammar that a model stores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, reduce
from operator import or_
from pathlib import Path

import numpy as np

from onoma.annotators.base import BuildContext
from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar import matcher
from onoma.annotators.grammar.conditions import Conditions, InList
from onoma.annotators.grammar.determiniser import bit_rows
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.annotators.grammar.facts import Facts
from onoma.annotators.grammar.matcher import ALWAYS, FAIL, PASS, Grammar
from onoma.annotators.grammar.nfa import Budget, Edge, Nfa, is_epsilon, reachable
from onoma.annotators.grammar.syntax import parse
from onoma.errors import OnomaError
from onoma.features import attributes
from onoma.runtime.arrays import Ints, bounds_of
from onoma.runtime.decoding import normalise_line_ends, read_text
from onoma.runtime.unicode import compose

_MAX_CHARACTERS = 200_000
_MAX_STATES = 30_000
_MAX_PROGRAMS = 256


def compile_grammar(source: Path | str, context: BuildContext) -> Grammar:
    """Compile a file, or rules given as text."""
    rules: dict[str, e.Rule] = {}
    for rule in _read_rules(source, context):
        if earlier := rules.get(rule.name):
            raise rule.place.error(
                f"{rule.name} is defined already, at {earlier.place}. Rename or join them."
            )
        rules[rule.name] = rule
    if not any(rule.public for rule in rules.values()):
        raise OnomaError(
            f"{_name_of(source)}: no rule is public, so the grammar would match nothing. "
            'Write one as: public greeting = "Hallo" [capitalised]'
        )
    return _Compiler(rules, context).grammar()


def _name_of(source: Path | str) -> str:
    return str(source) if isinstance(source, Path) else "<rules>"


def _read_rules(first: Path | str, context: BuildContext) -> Iterator[e.Rule]:
    """The rules of a source and of all that it includes, each file once."""
    message = f"the grammar is over {_MAX_CHARACTERS:,} characters long. Put names in lists."
    budget = Budget(_MAX_CHARACTERS, message)
    sources, seen = [first], {first.resolve()} if isinstance(first, Path) else set()
    for source in sources:
        text = read_text(source) if isinstance(source, Path) else source
        budget.spend(Place(_name_of(source), text, 0), len(text))
        text = normalise_line_ends(compose(text))
        for statement in parse(text, _name_of(source)):
            if isinstance(statement, e.Rule):
                yield statement
                continue
            beside = source.parent / statement.name if isinstance(source, Path) else None
            path = beside if beside and beside.exists() else context.find(statement.name)
            if path is None or not path.is_file():
                raise statement.place.error("no such file. Put it beside this one.")
            if path.resolve() not in seen:
                seen.add(path.resolve())
                sources.append(path)


class _Compiler:
    def __init__(self, rules: dict[str, e.Rule], context: BuildContext) -> None:
        self.rules = rules
        self.conditions = Conditions(rules, context)
        self.facts = Facts(self.conditions)
        self.budget = Budget(
            _MAX_STATES,
            f"written out in full, the grammar has too many states (over {_MAX_STATES:,}). "
            "Use smaller counts, * or + in their place, or fewer copies of large sub-rules.",
        )
        self.simplify = cache(self._simplify)
        self.tests: list[tuple[int, int, int]] = []
        self.edges: list[list[tuple[int, int, int]]] = []
        self.contexts: dict[tuple[Expression | str, bool], int | None] = {}
        self.programs: list[tuple[int, int, int]] = []
        self.triggers: list[int] = []

    def grammar(self) -> Grammar:
        public = [rule for rule in self.rules.values() if rule.public]
        programs = list(map(self._public_program, public))
        for program, trigger in programs:
            self.programs.append(program)
            self.triggers.append(trigger)
        if len(self.programs) > _MAX_PROGRAMS:
            raise public[-1].place.error(
                f"there are more than {_MAX_PROGRAMS} public rules and contexts. Join some with |."
            )
        self._check_unused()
        return Grammar(
            [rule.name for rule in public],
            self.facts.values(),
            self.facts.spellings(),
            self.facts.lists,
            _table(self.tests),
            bounds_of(np.array(list(map(len, self.edges)))),
            _table([edge for outgoing in self.edges for edge in outgoing]),
            _table(self.programs),
            bit_rows(self.triggers, self.facts.width),
        )

    def _public_program(self, rule: e.Rule) -> tuple[tuple[int, int, int], int]:
        form = attributes.form_and_view(rule.name)[0]
        taken = [*self.conditions.columns, *attributes.TRAITS, *attributes.POSITIONS]
        if rule.name in taken or form in self.conditions.forms:
            raise rule.place.error(
                f"{rule.name} is a list or an attribute already. Rename the rule."
            )
        with _bounded_depth(rule.place):
            return self._program(rule.place, e.Name(rule.place, rule.name), forwards=False)

    def _check_unused(self) -> None:
        """Check the names and recursion in unused rules.

        Their lists are not checked, because an included file may mention lists that this recipe
        lacks.
        """
        for rule in self.rules.values():
            if not self.conditions.has_visited(rule.body):
                with _bounded_depth(rule.place):
                    name = e.Name(rule.place, rule.name)
                    Nfa(rule.place, name, self.rules, self._stub_tests, self.budget)

    def _stub_tests(self, expression: Expression) -> Expression:
        """Replace a test on one token by Anything, so that it is checked but not compiled."""
        return (
            e.Anything(expression.place)
            if self.conditions.is_single_token(expression)
            else expression
        )

    def _program(
        self, place: Place, body: Expression, forwards: bool
    ) -> tuple[tuple[int, int, int], int]:
        """Compile an automaton. Return its row of `programs`, and its trigger facts as bits."""
        graph = Nfa(place, body, self.rules, self.simplify, self.budget)
        edges, start, goal = graph.directed(forwards)
        states = dict.fromkeys([*reachable(edges, start, lambda _: True), goal])
        first = len(self.edges)
        numbers = {state: number for number, state in enumerate(states, first)}
        self.edges += [[] for _ in states]
        for state, number in numbers.items():
            self.edges[number] = [
                (*self._edge_condition(place, label), numbers[target])
                for label, target in edges[state]
            ]
        return (numbers[start], numbers[goal], forwards), self._trigger(edges, start, goal)

    def _simplify(self, expression: Expression) -> Expression:
        """Turn single tokens into Brackets of conditions, and texts and lists into sequences."""
        place, conditions = expression.place, self.conditions
        if conditions.is_single_token(expression):
            return e.Bracket(place, conditions.of(expression))
        match expression:
            case e.Choice(members=members):
                singles = list(filter(conditions.is_single_token, members))
                others = [member for member in members if not conditions.is_single_token(member)]
                return e.Choice(place, [e.Choice(place, singles), *others] if singles else others)
            case e.Text(any_case=any_case):

                def series(words: list[str]) -> Expression:
                    return e.Concatenation(
                        place, [e.Bracket(place, e.Text(place, w, any_case)) for w in words]
                    )

                pieces = conditions.tokenisations(expression)
                return e.Concatenation(
                    place, [e.Choice(place, list(map(series, ways))) for ways in pieces]
                )
            case e.ListReference(name=name):
                conditions.require_list(expression)
                first, last = InList(place, name, matcher.FIRST), InList(place, name, matcher.LAST)
                return _whole_list_match(place, first, last)
        return expression

    def _edge_condition(self, place: Place, label: Expression | None) -> tuple[int, int]:
        match label:
            case e.Bracket():
                return matcher.TOKEN, self._test(place, label.test, PASS, FAIL)
            case e.Boundary():
                return matcher.WITH, matcher.AT_END if label.at_end else matcher.AT_START
            case e.Lookaround():
                return matcher.WITHOUT if label.negated else matcher.WITH, self._context(label)
        return matcher.EPSILON, 0

    def _context(self, context: e.Lookaround) -> int:
        """Compile a look-behind to read forwards, or a look-ahead to read backwards. Number it."""
        body = context.body
        key = body.name if isinstance(body, e.Name) else body, context.ahead
        if key not in self.contexts:
            self.contexts[key] = None
            program, trigger = self._program(context.place, body, forwards=not context.ahead)
            self.contexts[key] = matcher.FIRST_CONTEXT + len(self.programs)
            self.programs.append(program)
            self.triggers.append(trigger)
        if (number := self.contexts[key]) is None:
            raise context.place.error("recursion: this context depends on itself. Write it out.")
        return number

    def _test(self, place: Place, condition: Expression, passed: int, failed: int) -> int:
        """Add a decision tree whose leaves are `passed` and `failed`, and return its root."""
        self.budget.spend(place)
        match condition:
            case e.Not():
                return self._test(place, condition.test, failed, passed)
            case e.And():
                for member in reversed(condition.members):
                    passed = self._test(place, member, passed, failed)
                return passed
            case e.Choice():
                for member in reversed(condition.members):
                    failed = self._test(place, member, passed, failed)
                return failed
        self.tests.append((self.facts.number(condition), passed, failed))
        return len(self.tests) - 1

    def _trigger(self, edges: list[list[Edge]], start: int, goal: int) -> int:
        states = reachable(edges, start, is_epsilon)
        labels = [label for state in states for label, _ in edges[state]]
        tests = [label.test for label in labels if isinstance(label, e.Bracket)]
        return reduce(or_, map(self._trigger_facts, tests), 1 << ALWAYS if goal in states else 0)

    def _trigger_facts(self, condition: Expression) -> int:
        """Return facts, as bits, of which at least one holds wherever the condition does."""
        match condition:
            case e.Not():
                return 1 << ALWAYS
            case e.And():
                masks = map(self._trigger_facts, condition.members)
                return next((mask for mask in masks if not mask >> ALWAYS & 1), 1 << ALWAYS)
            case e.Choice():
                return reduce(or_, map(self._trigger_facts, condition.members))
        return 1 << self.facts.number(condition)


@contextmanager
def _bounded_depth(place: Place) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise place.error("brackets and rules are nested too deeply. Keep to 50 levels.") from None


def _whole_list_match(place: Place, first: InList, last: InList) -> Expression:
    alone = e.Bracket(place, e.And(place, [last, first]))
    opening = e.Bracket(place, e.And(place, [first, e.Not(place, last)]))
    middle = e.Repeat(place, e.Bracket(place, e.Not(place, last)), 0, None)
    return e.Choice(
        place, [alone, e.Concatenation(place, [opening, middle, e.Bracket(place, last)])]
    )


def _table(rows: list[tuple[int, int, int]]) -> Ints:
    return np.array(rows, np.int32).reshape(-1, 3)
