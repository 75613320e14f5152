"""What holds for any text in any language."""

import unicodedata
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onoma.document import Document
from onoma.languages import language
from onoma.text import tokeniser
from onoma.text.sentences import LONGEST_SENTENCE
from onoma.text.tokeniser import divide, tokenise

WORDS = """Anna Die die z B 3 1990 Dr św inż ul Müller innen Grüße chciałbym byłeś Michałem 's
don't n't www http:// de ሄደ ዶ"""
PIECES = [
    *WORDS.split(),
    *"한국が北≠😀🇩🏽\u200d\ufe0f\u0308\xad\u200b\0\ud800",
    *".....--,:::/@#'`\"“)!?*፡፡።",
    *[" "] * 12,
    *["\n", "\n", "\r\n", "\r", "\xa0", "\t", "\u2029", ". ", "\n- "],
]
languages = st.sampled_from([None, "de", "pl", "am", "en"]).map(language)
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join)
long_texts = st.builds(
    lambda random, pieces: "".join(random.choices(pieces, k=1500)),
    st.randoms(use_true_random=True),
    st.just(PIECES) | st.lists(st.sampled_from(PIECES), min_size=1, max_size=8),
)


def sentences_of(text, rules):
    return Document(text, tokens=divide(text, rules)).sentences()


def is_blank(character):
    return character.isspace() or unicodedata.category(character) == "Cf" or character == "፡"


@given(texts | long_texts, languages)
def test_tokens_cover_what_is_visible_and_hold_no_space(text, rules):
    tokens = divide(text, rules)
    edges = [0, *(edge for span in zip(tokens.starts, tokens.ends, strict=True) for edge in span)]
    assert edges == sorted(edges)
    parts = [text[a:b] for a, b in pairwise([*edges, len(text)])]
    assert all(map(is_blank, "".join(parts[::2])))
    assert all(word.split() == [word] for word in parts[1::2])
    lengths = [last - first for first, last in tokens.sentences()]
    assert sum(lengths) == len(tokens)
    assert all(0 < length <= LONGEST_SENTENCE for length in lengths)


@given(st.lists(texts, max_size=6), languages)
def test_neighbours_change_nothing(batch, rules):
    assert tokenise(batch, rules).tokens_by_text() == [divide(text, rules) for text in batch]


@given(long_texts, languages)
def test_paragraphs_of_any_kind_are_independent(text, rules):
    batch = [text[start : start + 11] for start in range(0, len(text), 11)]
    assert tokenise(batch, rules).tokens_by_text() == [divide(part, rules) for part in batch]


@settings(max_examples=200)
@given(long_texts, languages, st.integers(1, 400))
def test_windows_change_nothing(text, rules, window):
    with patch.object(tokeniser, "WINDOW", window):
        assert divide(text, rules) == tokenise([text], rules).tokens_by_text()[0]


@given(texts | long_texts, languages)
def test_decomposed_text_is_divided_like_composed(text, rules):
    composed = sentences_of(unicodedata.normalize("NFC", text), rules)
    expected = [[unicodedata.normalize("NFD", word) for word in words] for words in composed]
    assert sentences_of(unicodedata.normalize("NFD", text), rules) == expected


@given(texts | long_texts, languages, st.sampled_from("\xad\u200b\ufeff\u200e"))
def test_invisible_characters_change_nothing(text, rules, invisible):
    plain = text.replace(invisible, "").replace("\r", "")
    found = sentences_of(invisible.join(plain), rules)
    cleaned = [[word.replace(invisible, "") for word in words] for words in found]
    assert cleaned == sentences_of(plain, rules)


@pytest.mark.parametrize(
    ("unit", "count"),
    [
        ("a", 1),
        (".", 1),
        ("a-", 1),
        ("\u0308", 1),
        (" ", 0),
        ("\xad", 0),
        ("😀", 1_000_000),
        ("a+", 2_000_000),
    ],
)
def test_monotonous_text_ends(unit, count):
    """Anything quadratic would take hours here."""
    assert len(divide(unit * 1_000_000, language("de"))) == count


def test_no_texts():
    assert tokenise([], language("pl")).tokens_by_text() == []
