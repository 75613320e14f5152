"""The syntax of a /pattern/: the part of regular expressions that a finite automaton can match."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, Tree, UnexpectedInput, v_args
from lark.exceptions import VisitError

from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.text.characters import DIGIT, LOWER, MARK, PUNCTUATION, SYMBOL, UNCASED, UPPER

_SYNTAX = r"""
start: "^"? choice "$"?
choice: series ("|" series)*
series: item*
?item: part | part TIMES -> repeat
?part: LETTER -> letter
     | ESCAPED -> letter
     | CLASS -> known
     | DOT -> anything
     | ("(" | "(?:") choice ")"
     | (OPEN | OPEN_NEGATED) member+ "]" -> bracket
?member: MEMBER -> letter
     | ESCAPED -> letter
     | CLASS -> known
     | RANGE -> span

LETTER: /[^\\.()\[\]{}|?*+^$]/
MEMBER: /[^\\\]]/
ESCAPED: /\\[\W_]/
RANGE.2: /(\\[\W_]|[^\\\]])-(\\[\W_]|[^\\\]])/
CLASS: /\\(p\{\w*\}|[^\W_])/
TIMES: /[?*+]|\{[0-9]{1,9}(,[0-9]{0,9})?\}/
DOT: "."
OPEN: "["
OPEN_NEGATED: "[^"
"""
_LETTERS = frozenset({UPPER, LOWER, UNCASED, MARK})
_CLASSES = {
    r"\d": frozenset({DIGIT}),
    r"\w": _LETTERS | {DIGIT},
    r"\p{L}": _LETTERS,
    r"\p{Lu}": frozenset({UPPER}),
    r"\p{Ll}": frozenset({LOWER}),
    r"\p{P}": frozenset({PUNCTUATION}),
    r"\p{S}": frozenset({SYMBOL}),
}
_ONE_TOKEN = (
    "a pattern tests one token, and a token has no spaces. Write one for each, as in /\\d+/ /\\d+/."
)
_LAST_CASED = 0x1E943
_UNDERSCORE = ord("_")


@cache
def _parser() -> Lark:
    return Lark(_SYNTAX, parser="lalr")


def parse_pattern(pattern: str, slash: Place, *, any_case: bool) -> Expression:
    builder = _Builder(slash, any_case)
    try:
        tree = _parser().parse(pattern)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", None) == "$END":
            raise slash.error("a ( or [ in the pattern is not closed. Close it.") from None
        offset = error.pos_in_stream or 0
        raise builder.at(offset).error(
            f"{pattern[offset]!r} cannot stand here in a pattern. For the character itself, put \\ "
            "before it. Patterns have no look-around, lazy repetition or inner ^ and $."
        ) from None
    expression: Expression = transform_tree(builder, tree)
    if _needs_space(expression):
        raise slash.error(_ONE_TOKEN)
    return expression


def _needs_space(expression: Expression) -> bool:
    """Return whether every alternative requires a space, which no token has.

    Only the outermost groups are searched, since patterns may nest without limit.
    """
    ways = expression.members if isinstance(expression, e.Choice) else [expression]
    return all(
        isinstance(way, e.Concatenation) and any(map(_is_space, way.members)) for way in ways
    )


def _is_space(part: Expression) -> bool:
    part = part.body if isinstance(part, e.Repeat) and part.least else part
    if not isinstance(part, e.Characters) or part.negated or part.kinds:
        return False
    return all(low == high and chr(low).isspace() for low, high in part.ranges)


def transform_tree(builder: Transformer_NonRecursive[Token, Any], tree: Tree[Token]) -> Any:
    """Transform the tree, and raise the builder's errors without Lark's wrapping."""
    try:
        return builder.transform(tree)
    except VisitError as error:
        raise error.orig_exc from None


def parse_repetition(place: Place, body: Expression, times: str) -> e.Repeat:
    counts = {"?": "0,1", "*": "0,", "+": "1,"}.get(times, times.strip("{}")).split(",")
    least, most = int(counts[0]), int(counts[-1]) if counts[-1].strip() else None
    if most is not None and most < least:
        raise place.error(f"{times} counts downwards. Put the smaller number first.")
    return e.Repeat(place, body, least, most)


def character_set(place: Place, ranges: Iterable[tuple[int, int]], any_case: bool) -> e.Characters:
    found = set(ranges)
    for low, high in list(found) if any_case else ():
        cases = _other_cases()
        inside = [low] if low == high else [code for code in cases if low <= code <= high]
        others = (cases.get(code, code) for code in inside)
        found.update((other, other) for other in others if not low <= other <= high)
    return e.Characters(place, frozenset(found))


@cache
def _other_cases() -> dict[int, int]:
    swapped = enumerate(chr(code).swapcase() for code in range(_LAST_CASED + 1))
    return {code: ord(other) for code, other in swapped if len(other) == 1 and ord(other) != code}


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    def __init__(self, slash: Place, any_case: bool) -> None:
        super().__init__()
        self.slash, self.any_case = slash, any_case

    def at(self, offset: int | None) -> Place:
        return self.slash._replace(offset=self.slash.offset + 1 + (offset or 0))

    def start(self, body: Expression) -> Expression:
        return body

    def choice(self, *members: Expression) -> Expression:
        return e.Choice(self.slash, list(members)) if members[1:] else members[0]

    def series(self, *members: Expression) -> e.Concatenation:
        return e.Concatenation(self.slash, list(members))

    def repeat(self, body: Expression, times: Token) -> e.Repeat:
        return parse_repetition(self.at(times.start_pos), body, times)

    def anything(self, _dot: Token) -> e.Characters:
        return e.Characters(self.slash, frozenset(), negated=True)

    def letter(self, token: Token) -> e.Characters:
        return character_set(self.slash, [(ord(token[-1]), ord(token[-1]))], self.any_case)

    def span(self, token: Token) -> e.Characters:
        low, high = ord(token[token[0] == "\\"]), ord(token[-1])
        if high < low:
            raise self.at(token.start_pos).error(
                f"the range {token} runs backwards. Swap its ends."
            )
        return character_set(self.slash, [(low, high)], self.any_case)

    def known(self, token: Token) -> e.Characters:
        if token == r"\s":
            raise self.at(token.start_pos).error(_ONE_TOKEN)
        if token not in _CLASSES:
            raise self.at(token.start_pos).error(
                f"{token} is no class of characters. Choose from: {', '.join(_CLASSES)}."
            )
        kinds = _CLASSES[token]
        if self.any_case and kinds & {UPPER, LOWER}:
            kinds |= {UPPER, LOWER}
        return e.Characters(
            self.slash, frozenset([(_UNDERSCORE, _UNDERSCORE)] if token == r"\w" else []), kinds
        )

    def bracket(self, opening: Token, *members: e.Characters) -> e.Characters:
        ranges = frozenset(pair for member in members for pair in member.ranges)
        kinds = frozenset(kind for member in members for kind in member.kinds)
        return e.Characters(self.slash, ranges, kinds, negated=opening == "[^")
