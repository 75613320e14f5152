import unicodedata

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.languages import language
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.words import lower_case, normalise


def normal(words, rules):
    return normalise(Strings.of(words), rules).texts()


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("de", "Müller Mu\u0308ller Mül\xadler \ufeffMu\u200b\u0308ller"),
        ("de", "US-Dollar US‑Dollar US‐Dollar"),
        ("de", "O'Neill O’Neill O´Neill"),
        ("pl", "\" „ ” » `` ''"),
        ("pl", "... …"),
        (None, "❤ ❤\ufe0f"),
        (None, "። ፡፡ :: :\u200b:"),
        ("am", "። ፡፡ ::"),
        ("am", "ሀይለ ሃይለ ሐይለ ሓይለ ኀይለ ኃይለ"),
        ("am", "ጸሀይ ፀሐይ"),
        ("am", "ስላሴ ሥላሤ"),
        ("am", "አለም ዓለም ዐለም ኣለም"),
    ],
)
def test_spellings_of_one_word(code, spellings):
    words = spellings.split()
    assert normal(words, language(code)) == [words[0]] * len(words)


def test_homophones_keep_their_order():
    """Unicode puts the orders of every row in the same sequence."""
    for row, same in zip("ሐኀሠዐፀ", "ሀሀሰአጸ", strict=True):
        for order in (1, 2, 4, 5, 6):
            assert normal([chr(ord(row) + order)], language("am")) == [chr(ord(same) + order)]


def test_sera_keeps_its_letters():
    words, amharic = ["`Sehay", "mel'ak", "Tru", "tru"], language("am")
    assert lower_case(normalise(Strings.of(words), amharic), amharic).texts() == words


def test_a_word_does_not_vanish():
    assert normal(["\xad", "a", "\ufe0f"], Language()) == ["\xad", "a", "\ufe0f"]


@given(st.lists(st.text(st.sampled_from("au\u0308\u0323\xad\u1100\u1161Å") | st.characters())))
def test_agrees_with_unicodedata(words):
    def expected(word):
        visible = [
            character
            for character in word
            if unicodedata.category(character) != "Cf"
            and not unicodedata.name(character, "").startswith("VARIATION SELECTOR")
        ]
        return unicodedata.normalize("NFC", "".join(visible) or word)

    assert normal(words, Language(folds={}, equivalents={})) == list(map(expected, words))


def test_a_target_that_no_text_has_held_can_be_lowered():
    rules = msgspec.structs.replace(Language(), folds={"Ꙃ": "q"})
    assert lower_case(normalise(Strings.of(["q"]), rules), rules).texts() == ["ꙃ"]
