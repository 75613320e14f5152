"""The parser: from a grammar's text to its rules."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedInput, v_args

from onoma.annotators.grammar import expressions as e
from onoma.annotators.grammar.expressions import Expression, Place
from onoma.annotators.grammar.patterns import parse_pattern, parse_repetition, transform_tree
from onoma.errors import OnomaError

_SYNTAX = r"""
start: (include | rule)*
include: "include" TEXT
rule: [PUBLIC] HEAD "=" choice

?choice: "|"? series ("|" series)*
?series: item+
?item: part | part TIMES -> repeat
?part: name | text | pattern | listed | compound
     | ANY -> anything
     | BOUNDARY -> boundary
     | [NOT] (AFTER | BEFORE) "(" choice ")" -> context
     | "[" either "]" -> bracket
     | "(" choice ")"

?either: both ("|" both)*
?both: test ("&" test)*
?test: name | text | pattern | listed | compound
     | NOT test -> negation
     | NAME COMPARISON value -> equals
     | NAME COMPARISON "(" value ("|" value)* ")" -> equals
     | "(" either ")"
?value: text | pattern | VALUE -> name

name: NAME
text: TEXT
pattern: PATTERN
listed: LIST
compound: "<" choice ">"

PUBLIC: "public"
ANY: "any"
AFTER: "after"
BEFORE: "before"
NOT: "!"
HEAD.2: /\w+(?=\s*=)/
NAME: /\w+/
VALUE: /[\w:.+-]+/
LIST: /@\w+/
TEXT: /"(\\.|[^"\\\n])*"(i\b)?/
PATTERN: /\/(\\.|[^\/\\\n])+\/(i\b)?/
TIMES: /[?*+]|\{ *[0-9]{1,9} *(, *[0-9]{0,9} *)?\}/
BOUNDARY: /[$^]/
COMPARISON: /!?=/
%ignore /\s+|#[^\n]*/
"""
_KEYWORDS = ("after", "any", "before", "include", "public")
_ESCAPE = re.compile(r'\\(["\\])')
_CLOSING_BRACKETS = {"RPAR": ")", "RSQB": "]", "MORETHAN": ">"}
_REMEDIES = {
    '"': "Close the quotes on the same line.",
    "/": "Close the pattern with / on the same line.",
    "{": "Write a count as {2}, {1,3} or {2,}.",
    "@": "Write a list's name right after the @.",
    "&": "Tests combine in square brackets, as in [capitalised & @cities].",
    ";": "A rule needs no end mark.",
    **dict.fromkeys("'„“”‚‘’«»", 'Write words in straight double quotes, as in "Berlin".'),
}


@cache
def _parser() -> Lark:
    return Lark(_SYNTAX, parser="lalr")


def parse(text: str, file: str) -> list[e.Rule | e.Include]:
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise _syntax_error(error, text, file) from None
    statements: list[e.Rule | e.Include] = transform_tree(_Builder(file, text), tree)
    return statements


def _syntax_error(error: Any, text: str, file: str) -> OnomaError:
    expected = error.interactive_parser.accepts()
    wanted = [shown for name, shown in _CLOSING_BRACKETS.items() if name in expected]
    if "TEXT" in expected and not wanted:
        wanted = ['a "word", /pattern/, @list, [test] or name']
    remedy = f"Expected {' or '.join(wanted or ['a rule, as in name = ...'])}."
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return Place(file, text, token.end_pos).error(f"the grammar ends too early. {remedy}")
    found = text[error.pos_in_stream] if token is None else token.value
    place = Place(file, text, error.pos_in_stream)
    if token is not None and token.type in ("HEAD", "PUBLIC") and "HEAD" not in expected:
        return place.error(f"a rule starts before the last one is complete. {remedy}")
    return place.error(f"{found[:30]!r} cannot stand here. {_REMEDIES.get(found, remedy)}")


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    def __init__(self, file: str, text: str) -> None:
        super().__init__()
        self.whole = Place(file, text, 0)

    def at(self, token: Token) -> Place:
        return self.whole._replace(offset=token.start_pos or 0)

    def start(self, *statements: e.Rule | e.Include) -> list[e.Rule | e.Include]:
        return list(statements)

    def include(self, token: Token) -> e.Include:
        return e.Include(self.at(token), self.text(token).text)

    def rule(self, public: Token | None, name: Token, body: Expression) -> e.Rule:
        if name in _KEYWORDS:
            raise self.at(name).error(f"{name} is a keyword. Give the rule another name.")
        return e.Rule(self.at(name), str(name), body, public is not None)

    def choice(self, *members: Expression) -> e.Choice:
        return e.Choice(members[0].place, list(members))

    either = choice

    def series(self, *members: Expression) -> e.Concatenation:
        return e.Concatenation(members[0].place, list(members))

    def both(self, *members: Expression) -> e.And:
        return e.And(members[0].place, list(members))

    def repeat(self, body: Expression, times: Token) -> e.Repeat:
        return parse_repetition(self.at(times), body, times)

    def anything(self, token: Token) -> e.Anything:
        return e.Anything(self.at(token))

    def boundary(self, token: Token) -> e.Boundary:
        return e.Boundary(self.at(token), at_end=token == "$")

    def context(self, negation: Token | None, side: Token, body: Expression) -> e.Lookaround:
        return e.Lookaround(self.at(side), body, side == "before", negation is not None)

    def bracket(self, test: Expression) -> e.Bracket:
        return e.Bracket(test.place, test)

    def negation(self, mark: Token, test: Expression) -> e.Not:
        return e.Not(self.at(mark), test)

    def equals(
        self, name: Token, sign: Token, *values: e.Text | e.Name | e.WordPattern
    ) -> Expression:
        place = self.at(name)
        test = e.Choice(place, [e.Equals(place, str(name), value) for value in values])
        return test if sign == "=" else e.Not(place, test)

    def name(self, token: Token) -> e.Name:
        return e.Name(self.at(token), str(token))

    def text(self, token: Token) -> e.Text:
        text = _ESCAPE.sub(r"\1", token[1 : token.rindex('"')]).strip()
        if not text:
            raise self.at(token).error("the quotes are empty. Put a word between them.")
        return e.Text(self.at(token), text, any_case=token.endswith("i"))

    def pattern(self, token: Token) -> e.WordPattern:
        place, body = self.at(token), token[1 : token.rindex("/")]
        return e.WordPattern(place, parse_pattern(body, place, any_case=token.endswith("i")))

    def listed(self, token: Token) -> e.ListReference:
        return e.ListReference(self.at(token), token[1:])

    def compound(self, body: Expression) -> e.WordPattern:
        return e.WordPattern(body.place, body)
