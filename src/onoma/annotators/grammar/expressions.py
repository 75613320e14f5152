"""A grammar's syntax tree. Each node knows its place in the source, for error messages."""

from dataclasses import dataclass
from typing import NamedTuple

from onoma.errors import CaretError

_EXCERPT_LENGTH = 70


class Place(NamedTuple):
    file: str
    text: str
    offset: int

    def __str__(self) -> str:
        line = self.text.count("\n", 0, self.offset) + 1
        return f"{self.file}:{line}"

    def error(self, message: str) -> CaretError:
        """The message, then the line with a caret under this place."""
        before = self.text[: self.offset].rpartition("\n")[2]
        after = self.text[self.offset :].partition("\n")[0]
        line = "".join(
            c if c.isprintable() else " "
            for c in before[-_EXCERPT_LENGTH:] + after[:_EXCERPT_LENGTH]
        )
        caret = " " * len(before[-_EXCERPT_LENGTH:]) + "^"
        return CaretError(f"{self}:{len(before) + 1}: {message}\n    {line}\n    {caret}")


@dataclass(eq=False)
class Expression:
    """Compared by identity: rules share parts, so walking one to hash it may take very long."""

    place: Place


@dataclass(eq=False)
class Concatenation(Expression):
    members: list[Expression]


@dataclass(eq=False)
class Choice(Expression):
    members: list[Expression]


@dataclass(eq=False)
class Repeat(Expression):
    body: Expression
    least: int
    most: int | None


@dataclass(eq=False)
class Name(Expression):
    """A sub-rule or, in square brackets, an attribute that has a value."""

    name: str


@dataclass(eq=False)
class Text(Expression):
    text: str
    any_case: bool


@dataclass(eq=False)
class ListReference(Expression):
    """A match of a list, written @name."""

    name: str


@dataclass(eq=False)
class Anything(Expression):
    pass


@dataclass(eq=False)
class WordPattern(Expression):
    """One word, whose characters match the body: a pattern, or the parts of a compound."""

    body: Expression


@dataclass(eq=False)
class Characters(Expression):
    """One character from inclusive ranges of code points, or of the given kinds."""

    ranges: frozenset[tuple[int, int]]
    kinds: frozenset[int] = frozenset()
    negated: bool = False


@dataclass(eq=False)
class Lookaround(Expression):
    """A look-ahead, written before(...), or a look-behind, written after(...)."""

    body: Expression
    ahead: bool
    negated: bool


@dataclass(eq=False)
class Boundary(Expression):
    at_end: bool


@dataclass(eq=False)
class Bracket(Expression):
    """One token that passes a test."""

    test: Expression


@dataclass(eq=False)
class And(Expression):
    members: list[Expression]


@dataclass(eq=False)
class Not(Expression):
    test: Expression


@dataclass(eq=False)
class Equals(Expression):
    attribute: str
    value: Text | Name | WordPattern


class Rule(NamedTuple):
    place: Place
    name: str
    body: Expression
    public: bool


class Include(NamedTuple):
    place: Place
    name: str
