"""Grammars against regular-expression engines, and the parts of the language one by one."""

import re

import numpy as np
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from onoma.annotators.base import BuildContext
from onoma.annotators.grammar.compiler import compile_grammar
from onoma.annotators.lists.compiler import compile_lists
from onoma.document import Document
from onoma.features.batch import Batch
from onoma.languages import language
from onoma.runtime.keys import key_of


def annotated(rules, sentences, lists=None, code="de", match="word", **columns):
    context = BuildContext(language(code), columns=list(columns))
    if lists:
        context.built.append(compile_lists(lists, context, match=match))
    batch = Batch.of([Document.from_sentences(sentences)], context.language)
    for name, values in columns.items():
        batch.add_column(name, values.split())
    for annotator in [*context.built, compile_grammar(rules, context)]:
        annotator.annotate(batch)
    return batch


def spans(batch, name="it"):
    return list(
        zip(batch.spans[name].starts.tolist(), batch.spans[name].ends.tolist(), strict=True)
    )


def found(rules, text, name="it", **settings):
    batch = annotated(rules, [line.split() for line in text.split("\n")], **settings)
    return [" ".join(text.split()[start:end]) for start, end in spans(batch, name)]


def combined(leaves, contexts=False):
    """Pairs of an expression and the regular expression that means the same."""
    forms = [("({}){}".format("{}", t), "(?:{}){}".format("{}", t)) for t in "?*+"]
    forms += [(f"({{}}){{{{{t}}}}}", f"(?:{{}}){{{{{t}}}}}") for t in ("0", "2", "1,2", "2,")]
    if contexts:
        forms += [("after({})", "(?<={})"), ("!after({})", "(?<!{})")]
        forms += [("before({})", "(?={})"), ("!before({})", "(?!{})")]

    def grow(parts):
        several = st.lists(parts, min_size=2, max_size=3).map(
            lambda pairs: list(zip(*pairs, strict=True))
        )
        return st.one_of(
            several.map(lambda p: (" ".join(p[0]), "".join(p[1]))),
            several.map(lambda p: (f"({' | '.join(p[0])})", f"(?:{'|'.join(p[1])})")),
            st.tuples(st.sampled_from(forms), parts).map(
                lambda p: (p[0][0].format(p[1][0]), p[0][1].format(p[1][1]))
            ),
        )

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=7)


TOKENS = [
    *[('"a"', "a"), ('"b"', "b"), ('"a"i', "[aA]"), ('"a b"', "ab"), ("any", ".")],
    *[("[capitalised]", "A"), ('[!"b" & !has_digit]', "[aA]"), (r"/\d|b/", "[1b]")],
    *[('[lower="A" | has_digit]', "[aA1]"), ("^", "^"), ("$", "$")],
    *[("pair", "(?:[ab]A?)"), ("chain", "(?:a*b)")],
]
SUB_RULES = 'pair = ("a" | "b") "A"?  chain = "a" chain | "b"'


def leftmost_longest(pattern, text):
    start = 0
    while start < len(text):
        ends = (
            end
            for end in range(len(text), start, -1)
            if regex.match(f".{{{start}}}(?:{pattern})(?=.{{{len(text) - end}}}$)", text)
        )
        if end := next(ends, None):
            yield start, end
        start = end or start + 1


@settings(max_examples=120)
@given(
    st.lists(combined(TOKENS, contexts=True), min_size=2, max_size=2),
    st.lists(st.text("aabbA1", min_size=1, max_size=6), min_size=2, max_size=4),
)
def test_rules_match_as_regular_expressions_do(pairs, texts):
    rules = "\n".join(f"public r{i} = {rule}" for i, (rule, _) in enumerate(pairs))
    batch = annotated(f"{rules}\n{SUB_RULES}", map(list, texts))
    for i, (_, pattern) in enumerate(pairs):
        expected = [
            (first + start, first + end)
            for first, text in zip(batch.sentences.tolist(), texts, strict=False)
            for start, end in leftmost_longest(pattern, text)
        ]
        assert spans(batch, f"r{i}") == expected
        marks = ["O"] * len(batch)
        for start, end in expected:
            marks[start:end] = "B" + "I" * (end - start - 1)
        assert batch.values(f"r{i}").tolist() == list(map(key_of, marks))


CHARACTERS = ["a", "ä", "B", ".", r"\.", r"\d", r"\w", "[a-c]", "[^aB]", r"[\d.-]", "[A-Z_ä]"]
WORDS = [
    "".join(w)
    for n in (1, 2, 3, 4)
    for w in np.random.default_rng(n).choice(list("aäÄbB1._-"), (150, n))
    if not {*w} <= {".", "-"}  # runs of these are normalised
]


@given(st.lists(combined([(c, c) for c in CHARACTERS]), min_size=1, max_size=3), st.booleans())
def test_patterns_match_as_re_does(pairs, any_case):
    rules = [f"public r{i} = /{p}/{'i' * any_case}" for i, (_, p) in enumerate(pairs)]
    batch = annotated("\n".join(rules), [WORDS])
    for i, (_, pattern) in enumerate(pairs):
        matches = re.compile(pattern, re.IGNORECASE * any_case).fullmatch
        assert spans(batch, f"r{i}") == [(n, n + 1) for n, w in enumerate(WORDS) if matches(w)]


PARTS = [
    ("@x", "(?:1|12|21)"),
    ("@y", "(?:2|333)"),
    ('"3"', "3"),
    ("/[12]/", "[12]"),
    ("any", ".+"),
]
NUMBERS = [np.base_repr(n, 4) for n in range(1, 1024)]


@given(st.lists(combined(PARTS), min_size=1, max_size=2))
def test_compounds_match_as_re_does(pairs):
    rules = "\n".join(f"public r{i} = <{parts}>" for i, (parts, _) in enumerate(pairs))
    batch = annotated(rules, [NUMBERS], {"x": ["1", "12", "21"], "y": ["2", "333"]})
    for i, (_, pattern) in enumerate(pairs):
        matches = re.compile(pattern).fullmatch
        assert spans(batch, f"r{i}") == [(n, n + 1) for n, w in enumerate(NUMBERS) if matches(w)]


def test_patterns_too_many_for_one_automaton_get_one_each():
    letters = "abcdefghijklmnop"
    rules = "\n".join(f"public has_{c} = /.*{c}.*/" for c in letters)
    words = ["abc", "pop", "xyz", "nab"]
    batch = annotated(rules, [words])
    for c in letters:
        assert spans(batch, f"has_{c}") == [(n, n + 1) for n, w in enumerate(words) if c in w]


@pytest.mark.parametrize("match", ["word", "lower"])
def test_a_listed_name_inside_a_compound(match):
    lists = {"names": ["Hamilton", "Bundesliga"], "nouns": ["Operator", "Spiele"]}
    text = "Hamiltonoperator Bundesliga-Spiele Hamilton Hamiltonxyz Ballspiele"
    rules = 'public it = <@names "-"? @nouns>'
    assert found(rules, text, lists=lists, match=match) == text.split()[:2]


def test_a_list_reference_takes_whole_entries():
    lists = {"cities": ["Bad Homburg vor der Höhe", "Ulm", "New York"]}
    text = "in Bad Homburg vor der Höhe Ulm und in New Ulm"
    assert found('public it = "in" @cities', text, lists=lists) == ["in Bad Homburg vor der Höhe"]
    assert found("public it = @cities{2}", text, lists=lists) == ["Bad Homburg vor der Höhe Ulm"]
    assert found("public it = [@cities & !capitalised]+", text, lists=lists) == ["vor der"]


def test_neighbours_are_each_their_own_match():
    rules = """
        title = "pan"i | "dr"
        public forename = after(title) @first before(@last)
        public surname = after(title @first) @last
    """
    settings = {"lists": {"first": ["Jan"], "last": ["Nowak", "Jan"]}, "code": "pl"}
    text = "Pan Jan Nowak i Jan Nowak"
    assert spans(annotated(rules, [text.split()], **settings), "forename") == [(1, 2)]
    assert spans(annotated(rules, [text.split()], **settings), "surname") == [(2, 3)]


def test_attributes_of_any_column():
    text, pos = "die alte Zeitung Welt", "DET ADJ NOUN PROPN"
    assert found("public it = [pos=ADJ] [pos=(NOUN | PROPN)]+", text, pos=pos) == [text[4:]]
    assert found('public it = [pos!=ADJ & suffix1="e"]', text, pos=pos) == ["die"]
    assert found("public it = [lower=/[wz].*/ & !sentence_end]", text) == ["Zeitung"]
    assert found(r"public it = /\p{Lu}\p{Ll}{3}/", text) == ["Welt"]


def test_a_text_matches_however_it_was_tokenised():
    assert found('public it = "ul. Polna"', "ul . Polna , ul. Polna", code="pl") == [
        "ul . Polna",
        "ul. Polna",
    ]


def test_texts_and_patterns_are_spelled_as_words_are():
    assert found('public it = "Ko\u0308ln" /Mü.*/', "Köln Mu\u0308lheim") == ["Köln Mu\u0308lheim"]
    assert found('public it = "ሠላም" /ሠ.+/', "ሰላም ሠላም", code="am") == ["ሰላም ሠላም"]


def test_no_match_crosses_a_sentence_end():
    assert found('public it = "a"+ | after("a") "b"', "a a\nb a\na b") == ["a a", "a", "a", "b"]


def test_a_grammar_refers_to_an_earlier_one():
    context = BuildContext(language("de"))
    for rules in (r"public day = /\d+\./ /\w+/", 'public it = "am" @day'):
        context.built.append(compile_grammar(rules, context))
    batch = Batch.of([Document.from_sentences([["am", "3.", "Mai"]])], context.language)
    for annotator in context.built:
        annotator.annotate(batch)
    assert spans(batch) == [(0, 3)]


def test_includes_are_read_once_from_beside_the_file(tmp_path):
    (tmp_path / "main.grammar").write_text('include "words.grammar"\npublic it = month')
    words = 'include "main.grammar" # a cycle\r\nmonth =\r\n\t| "März"  \r\n\t| "Mai"'
    (tmp_path / "words.grammar").write_bytes(words.encode("utf-16"))
    assert found(tmp_path / "main.grammar", "im März") == ["März"]


def test_what_would_make_a_backtracking_matcher_hang():
    rules = """
        public it = ("a" | "a" "a"?)+ "b" | "b" (any*)* | "a" before(any* "c") | /(a|aa)+b/
        public part = <(@x | any)+ "b">
    """
    batch = annotated(rules, [["a"] * 100_000 + ["a" * 100_000, "a" * 63]], {"x": ["a", "aa"]})
    assert spans(batch) == spans(batch, "part") == []


def test_an_empty_batch():
    assert spans(annotated("public it = <@x any> | @x", [], {"x": ["a"]})) == []


@pytest.mark.parametrize("field", ["tests", "edges", "programs", "first_edges"])
def test_a_stored_grammar_is_checked_before_a_kernel_reads_it(field):
    grammar = compile_grammar('public it = after("a") /b/', BuildContext(language("de")))
    with pytest.raises(ValueError, match="inconsistent"):
        replace(grammar, **{field: getattr(grammar, field) + 100}).__post_init__()
    with pytest.raises(ValueError, match="inconsistent"):
        replace(grammar.spellings[0], moves=grammar.spellings[0].moves + 1).__post_init__()
