"""Tests on one token, reduced to the facts that the matcher establishes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from onoma.annotators.base import BuildContext
from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.annotators.grammar.matcher import WITHIN, Grammar
from onoma.annotators.grammar.nfa import Budget, rule_named
from onoma.annotators.lists.gazetteer import Gazetteer
from onoma.errors import choices
from onoma.features import attributes
from onoma.runtime.keys import key_of
from onoma.text.strings import Strings
from onoma.text.tokeniser import tokenise
from onoma.text.words import lower_case, normalise

_MAX_WORDS = 1_000_000


@dataclass(eq=False)
class HasValue(Expression):
    attribute: str
    keys: frozenset[np.uint64] | None
    """None for any value."""


@dataclass(eq=False)
class HasSpelling(Expression):
    form: str
    body: Expression


@dataclass(eq=False)
class InList(Expression):
    name: str
    where: int


class Conditions:
    """A condition is one of the three above, Anything, or a Choice, And or Not of conditions."""

    def __init__(self, rules: Mapping[str, e.Rule], context: BuildContext) -> None:
        self.rules, self.language = rules, context.language
        self.forms = [*attributes.FORMS, *(form for a in context.built for form in a.forms())]
        self.columns = [name for annotator in context.built for name in annotator.attributes()]
        self.columns += context.columns
        self.lists = {
            name: annotator
            for annotator in context.built
            if isinstance(annotator, Gazetteer | Grammar)
            for name in annotator.names
        }
        self._conditions: dict[Expression, Expression | None] = {}
        self._single: dict[Expression, bool] = {}
        self._budget = Budget(_MAX_WORDS, "the rules hold too many words. Put them in lists.")

    def tokenisations(self, text: e.Text) -> list[list[list[str]]]:
        """For each piece between spaces, list its tokenisations.

        A piece may be one token, as a corpus may have it, or be split as the tokeniser splits it.
        """
        tokenisations = []
        for piece in text.text.split():
            ways = [[piece]]
            if not piece.isalpha():
                layout = tokenise([piece], self.language)
                cuts = [0, *layout.starts[1:].tolist(), len(piece)]
                ways += [[piece[a:b] for a, b in pairwise(cuts)]] if cuts[2:] else []
            tokenisations.append(ways)
        return tokenisations

    def is_single_token(self, expression: Expression) -> bool:
        """Return whether the expression always matches exactly one token."""
        if expression not in self._single:
            # This provisional value ends the recursion of a recursive rule.
            self._single[expression] = False
            match expression:
                case e.Text():
                    single = self.tokenisations(expression) == [[[expression.text]]]
                case e.Choice(members=members):
                    single = all(map(self.is_single_token, members))
                case e.Name():
                    single = self.is_single_token(rule_named(expression, self.rules).body)
                case _:
                    single = isinstance(expression, e.Bracket | e.WordPattern | e.Anything)
            self._single[expression] = single
        return self._single[expression]

    def has_visited(self, expression: Expression) -> bool:
        return expression in self._single or expression in self._conditions

    def of(self, test: Expression) -> Expression:
        """The condition for what stands in square brackets, or for a single token."""
        if test not in self._conditions:
            self._conditions[test] = None
            self._conditions[test] = self._reduce(test)
        if (condition := self._conditions[test]) is None:
            raise test.place.error("left recursion: this test depends on itself. Write it out.")
        return condition

    def require_list(self, listed: e.ListReference) -> Gazetteer | Grammar:
        if listed.name not in self.lists:
            known = choices(listed.name, self.lists) if self.lists else "None has been given."
            raise listed.place.error(f"no list {listed.name} comes before the grammar. {known}")
        return self.lists[listed.name]

    def _reduce(self, test: Expression) -> Expression:
        place = test.place
        match test:
            case e.Bracket():
                return self.of(test.test)
            case e.Not():
                return e.Not(place, self.of(test.test))
            case e.And():
                return e.And(place, [self.of(member) for member in test.members])
            case e.Choice():
                return self._choice(place, [self.of(member) for member in test.members])
            case e.Name(name=name) if name in self.rules:
                return self.of(self.rules[name].body)
            case e.Name():
                return HasValue(place, self._attribute(place, test.name), None)
            case e.Text() if len(test.text.split()) == 1:
                return self._equals(place, "word", test)
            case e.WordPattern():
                return self._equals(place, "word", test)
            case e.Equals():
                return self._equals(place, self._attribute(place, test.attribute), test.value)
            case e.ListReference():
                self.require_list(test)
                return InList(place, test.name, WITHIN)
            case e.Anything() | InList():
                return test
        raise place.error(
            "this is used in square brackets, but is not a test on one token. Move it out of them."
        )

    def _choice(self, place: Place, members: list[Expression]) -> Expression:
        """Build a choice. Its words are merged into one set, so that they cost one look-up."""
        keys: defaultdict[str, set[np.uint64]] = defaultdict(set)
        others: list[Expression] = []
        for member in members:
            for part in member.members if isinstance(member, e.Choice) else [member]:
                self._budget.spend(place)
                if isinstance(part, HasValue) and part.keys is not None:
                    self._budget.spend(place, len(part.keys))
                    keys[part.attribute] |= part.keys
                else:
                    others.append(part)
        merged = [HasValue(place, name, frozenset(found)) for name, found in keys.items()]
        return e.Choice(place, [*merged, *dict.fromkeys(others)])

    def _attribute(self, place: Place, name: str) -> str:
        built_in = name in (*attributes.TRAITS, *attributes.POSITIONS)
        if not (built_in or name in self.columns or self._form_of(name)):
            known = dict.fromkeys([*attributes.NAMES, *self.forms, *self.columns])
            raise place.error(
                f"no attribute {name}. Several values are written [pos=(NOUN | PROPN)]. "
                f"{choices(name, known)}"
            )
        return name

    def _form_of(self, attribute: str) -> str | None:
        form = attributes.form_and_view(attribute)[0]
        return form if form in self.forms else None

    def _equals(
        self, place: Place, name: str, value: e.Text | e.Name | e.WordPattern
    ) -> Expression:
        if isinstance(value, e.WordPattern):
            if name not in self.forms:
                raise place.error(f"no pattern can test {name}. {choices(name, self.forms)}")
            return HasSpelling(value.place, name, value.body)
        text = value.text if isinstance(value, e.Text) else value.name
        if isinstance(value, e.Text) and value.any_case and not name.startswith("lower"):
            if name != "word":
                raise value.place.error(f"{name} cannot be compared in any case. Remove the i.")
            name = "lower"
        if name == "pattern" and text not in attributes.PATTERNS:
            raise value.place.error(
                f"no word has this pattern. {choices(text, attributes.PATTERNS)}"
            )
        if (form := self._form_of(name)) in attributes.FORMS and not name.endswith("shape"):
            spelled = normalise(Strings.of([text]), self.language)
            text = (lower_case(spelled, self.language) if form == "lower" else spelled).texts()[0]
        return HasValue(place, name, frozenset([key_of(text)]))
