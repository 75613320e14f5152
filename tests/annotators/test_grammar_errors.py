"""A mistake gets its file, its line and a caret, and a grammar that would blow up is refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.annotators.base import BuildContext
from onoma.annotators.grammar.compiler import compile_grammar
from onoma.annotators.lists.compiler import compile_lists
from onoma.errors import OnomaError
from onoma.languages import language


@pytest.fixture(scope="module")
def context():
    context = BuildContext(language("de"))
    context.built += [compile_lists({name: ["Ulm"]}, context) for name in ("cities", "nouns")]
    return context


# ‸ marks the place that the caret must show.
MISTAKES = {
    'public a = "x" ‸)': "cannot stand here",
    'public a = ("x"‸': "ends too early. Expected )",
    'public a = ("x" ‸b = "y"': "before the last one is complete",
    'public a = ‸"x': "Close the quotes",
    "public a = ‸„x“": "straight double quotes",
    'public a = "x"‸;': "no end mark",
    'public a = ‸""': "empty",
    'public a = "x"‸{3,2}': "counts downwards",
    'public a = ‸titel  title = "Dr."': "Did you mean title?",
    'public a = "x"  unused = ‸nothing': "no rule nothing",
    "public a = ‸@citys": "Did you mean cities?",
    "public a = [‸capitalized]": "Did you mean capitalised?",
    "public a = [pattern=‸upper]": "all_upper",
    "public a = [‸suffix2=/a/]": "no pattern can test",
    'public a = [b]  b = ‸"x" "y"': "not a test on one token",
    r"public a = /ab‸\q/": "no class of characters",
    r"public a = ‸/\d{3} \d{3}|a +b/": "a pattern tests one token",
    r"public a = /\d‸\s\d/": "a pattern tests one token",
    "public a = /a+‸?/": "lazy",
    "public a = /[‸z-a]/": "runs backwards",
    "public a = ‸/(a/": "not closed",
    "public a = <[‸capitalised] any>": "inside a word",
    "public a = <@cities ‸@nouns>": "one [[annotator]] table",
    'public a = "x"  ‸a = "y"': "defined already",
    'public ‸cities = "x"': "a list or an attribute already",
    'public ‸any = "x"': "keyword",
    'include ‸"absent.grammar"': "no such file",
    'public a = ‸a "x" | "x"': "left recursion",
    'public a = "y"? b  b = after("z") ‸a | "x"': "left recursion",
    'public a = "x"  unused = ‸unused "x"': "left recursion",
    "public a = [‸!a]": "left recursion",
    'public a = "(" ‸a ")" | "x"': "not at its end",
    'public a = "x" ‸before(a)': "depends on itself",
    "public ‸a = (any{1000}){1000}": "too many states",
    "public ‸a = (any{0}){999999999}": "too many states",
    "public a = ‸/.*a.{30}b.*/": "too many states",
    "public a = ‸/((){999}){999}/": "too many states",
}


@pytest.mark.parametrize(("marked", "cause"), MISTAKES.items())
def test_a_mistake_is_shown(marked, cause, context, tmp_path):
    path, line = tmp_path / "my.grammar", marked.replace("‸", "")
    path.write_text(f"# a comment\n\n{line}\n", "utf-8")
    with pytest.raises(OnomaError) as raised:
        compile_grammar(path, context)
    message, shown, caret = str(raised.value).split("\n")
    assert message.startswith(f"{path}:3:{marked.index('‸') + 1}: ")
    assert cause in message
    assert shown[caret.index("^") :] == marked.partition("‸")[2]


def doubling(join, count):
    rules = [f"r{n + 1} = {join.format(f'r{n}')}" for n in range(count)]
    return "\n".join([f"public it = r{count}", "r0 = /a/", *rules])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (doubling("{0} {0}", 40), "too many states"),
        (doubling("[{0} & {0}]", 40), "too many states"),
        (doubling("<{0} {0}>", 40), "too many states"),
        (doubling("{0}?", 2000), "nested too deeply"),
        ("public it = " + "(" * 3000 + "any" + ")?" * 3000, "nested too deeply"),
        ("public it = " + "any " * 100_000, "characters long"),
        ("\n".join(f"public r{n} = any" for n in range(300)), "more than 256"),
        ('private = "x"', "no rule is public"),
    ],
    ids=range(8),
)
def test_a_grammar_past_the_limits_is_refused(rules, cause, context):
    with pytest.raises(OnomaError, match=cause):
        compile_grammar(rules, context)


PIECES = [
    *'()[]<>|&!?*=^$/"\\',
    "a",
    "b =",
    '"x"',
    "/a/",
    "@cities",
    "any",
    "after(",
    "{2}",
    "lower",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_any_text_compiles_or_is_refused_with_its_place(context, pieces):
    try:
        outcome = compile_grammar("public a = " + " ".join(pieces), context).names
    except OnomaError as error:
        outcome = str(error)[:10]
    assert outcome in (["a"], "<rules>:1:")
