import pickle

import msgspec
import pytest

from onoma.errors import OnomaError
from onoma.languages import language
from onoma.text.language import Language
from onoma.text.tokeniser import divide


@pytest.mark.parametrize("code", ["DE", "de-DE", "de_AT", " de ", "deu", "de-CH-1996"])
def test_spellings_of_a_code(code):
    assert language(code) == language("de")
    assert language(code).dotted_ordinals


def test_other_languages_have_the_general_rules():
    assert language("sw-KE") == msgspec.structs.replace(language(None), code="sw")


@pytest.mark.parametrize("code", ["German", "d", "../de", "de/", "12"])
def test_what_is_no_code_is_refused(code):
    with pytest.raises(OnomaError, match=r"not a language code.*am, de, en, pl"):
        language(code)


def test_a_name_gets_a_hint():
    with pytest.raises(OnomaError, match=r"Did you mean pl\?"):
        language("Polish")


@pytest.mark.parametrize("code", ["de", "pl", "am", "en"])
def test_a_used_language_can_be_stored(code):
    rules, text = language(code), "Dr. Lee's byłem ዶ/ር a-b."
    tokens = divide(text, rules)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(rules), type=Language)
    assert divide(text, stored) == divide(text, pickle.loads(pickle.dumps(rules))) == tokens


@pytest.mark.parametrize(
    "settings", [{"folds": {"ab": "c"}}, {"equivalents": {"": ["a"]}}, {"clitics": ["em"]}]
)
def test_damaged_settings_are_refused(settings):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(settings, Language)
