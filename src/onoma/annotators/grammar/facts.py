"""The facts that a grammar's tests ask for, numbered, and the tables that establish them."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.conditions import Conditions, HasSpelling, HasValue, InList
from onoma.annotators.grammar.determiniser import Pattern, bit_rows, determinise
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.annotators.grammar.matcher import ALWAYS, LAST, ValueFacts
from onoma.annotators.grammar.nfa import Budget, Nfa
from onoma.annotators.grammar.patterns import character_set
from onoma.annotators.grammar.spellings import Spellings
from onoma.annotators.lists.gazetteer import Gazetteer
from onoma.features.attributes import FORMS
from onoma.runtime.keys import KeyIndex
from onoma.text.strings import Strings
from onoma.text.words import normalise

_MAX_FACTS = 2048
_MAX_CHARACTERS = 20_000


class Facts:
    def __init__(self, conditions: Conditions) -> None:
        self.lists: dict[str, int] = {}
        self._conditions = conditions
        self._count = ALWAYS + 1
        self._numbers: dict[Hashable, int] = {}
        self._values: defaultdict[str, list[tuple[HasValue, int]]] = defaultdict(list)
        self._patterns: defaultdict[tuple[str, bool, int], list[Pattern]] = defaultdict(list)
        self._budget = Budget(
            _MAX_CHARACTERS,
            "the patterns need too many states. Use smaller counts, and lists for many words.",
        )

    @property
    def width(self) -> int:
        return -(-self._count // 64)

    def number(self, condition: Expression) -> int:
        match condition:
            case InList(name=name):
                if name not in self.lists:
                    self.lists[name] = self._allocate(condition.place, LAST + 1)
                return self.lists[name] + condition.where
            case HasValue():
                key: Hashable = condition.attribute, condition.keys
                if key not in self._numbers:
                    self._numbers[key] = self._allocate(condition.place)
                    self._values[condition.attribute].append((condition, self._numbers[key]))
                return self._numbers[key]
            case HasSpelling():
                if condition not in self._numbers:
                    self._numbers[condition] = self._allocate(condition.place)
                    self._add_pattern(condition, self._numbers[condition])
                return self._numbers[condition]
        return ALWAYS

    def values(self) -> list[ValueFacts]:
        tables = []
        for attribute, conditions in self._values.items():
            present = sum(1 << fact for condition, fact in conditions if condition.keys is None)
            masks: dict[np.uint64, int] = {}
            for condition, fact in conditions:
                for key in condition.keys or ():
                    masks[key] = masks.get(key, present) | 1 << fact
            keys = sorted(masks)
            rows = bit_rows([*(masks[key] for key in keys), present], self.width)
            tables.append(ValueFacts(attribute, KeyIndex(np.array(keys, np.uint64)), rows))
        return tables

    def spellings(self) -> list[Spellings]:
        return [
            determinise(form, forwards, patterns, self.width)
            for (form, forwards, _), patterns in self._patterns.items()
        ]

    def _allocate(self, place: Place, count: int = 1) -> int:
        self._count += count
        if self._count > _MAX_FACTS:
            raise place.error(
                f"the grammar has more than {_MAX_FACTS} different tests. Put names of several "
                "words in a list."
            )
        return self._count - count

    def _add_pattern(self, spelling: HasSpelling, fact: int) -> None:
        rules = self._conditions.rules
        graph = Nfa(spelling.place, spelling.body, rules, self._inside_word, self._budget)
        lists = [
            label
            for edges in graph.edges
            for label, _ in edges
            if isinstance(label, e.ListReference)
        ]
        owners = [self._conditions.require_list(listed) for listed in lists]
        for listed, owner in zip(lists, owners, strict=True):
            if not (isinstance(owner, Gazetteer) and owner.match in FORMS and owner is owners[0]):
                raise listed.place.error(
                    "the lists in one compound must come from one [[annotator]] table, whose "
                    f'match is "word" or "lower". Move {listed.name} there.'
                )
        forwards = bool(owners) or not _starts_with_loop(spelling.body)
        group = spelling.form, forwards, id(owners[0]) if owners else 0
        self._patterns[group].append(Pattern(spelling.place, graph.directed(forwards), fact))

    def _inside_word(self, part: Expression) -> Expression:
        place = part.place
        match part:
            case e.WordPattern():
                return self._inside_word(part.body)
            case e.Text():
                self._budget.spend(place, len(part.text) // 8)
                codes = normalise(Strings.of([part.text]), self._conditions.language).codes.tolist()
                return e.Concatenation(
                    place, [character_set(place, [(c, c)], part.any_case) for c in codes]
                )
            case e.Characters(ranges=ranges):
                folds = self._conditions.language.spelling.folds.items()
                folded = {(b, b) for a, b in folds if any(low <= a <= high for low, high in ranges)}
                return replace(part, ranges=ranges | folded)
            case e.Anything():
                return e.Repeat(place, e.Characters(place, frozenset(), negated=True), 1, None)
            case e.Bracket() | e.Lookaround() | e.Boundary():
                raise place.error(
                    "this tests a whole token, and is used inside a word. The parts of a word "
                    'are "texts", /patterns/, @lists and any.'
                )
        return part


def _starts_with_loop(part: Expression) -> bool:
    """Such a pattern tests a word's ending. Read backwards it needs few states, and fails early."""
    match part:
        case e.Repeat(most=None) | e.Anything():
            return True
        case e.Repeat(body=body) | e.WordPattern(body=body) | e.Concatenation(members=[body, *_]):
            return _starts_with_loop(body)
        case e.Choice(members=members):
            return any(map(_starts_with_loop, members))
    return False
