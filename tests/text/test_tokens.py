"""Each case is a text in which `|` marks the token boundaries that have no space."""

import msgspec
import pytest

from onoma.document import Document
from onoma.languages import language
from onoma.text.tokeniser import divide


def check(case, rules):
    text = case.replace("|", "")
    sentences = Document(text, tokens=divide(text, rules)).sentences()
    assert [word for words in sentences for word in words] == case.replace("|", " ").split()


@pytest.mark.parametrize("code", [None, "de", "pl", "am", "en"])
@pytest.mark.parametrize(
    "case",
    [
        "(|Anna|)|, Ben|; Cem|?",
        "3,5 10.000 1.234,56 12|%",
        "(|https://example.org/a-b/c_d?e=1&f=2#g|)|,",
        "www.Blau-Weiss.example/Verein/|.",
        "example.org/news/2020|!",
        "<|Eva.Roth-Berg+post@mail-box.example.org|>|.",
        "O'Neill O’Neill @anna",
        "Ber\xadlin Ber\u200blin Mu\u0308ller",
        "Anna|\0|Ben|\ud83d|Cem|\x96",
        "Paris|😀|😀|Rom 👩🏽‍🚀|👨‍👩‍👧|❤️|🇩🇪|🇵🇱|🇪 1️⃣",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f|Glasgow",
        "北|京|大|学|と|カ|メ|ラ|Canon|。",
        "서울 대학교 दिल्ली القاهرة Αθήνα",
        "ሄደ|። ሄደ|፡፡ ሄደ|::",
    ],
)
def test_every_language(code, case):
    check(case, language(code))


@pytest.mark.parametrize(
    "case",
    [
        "Baden-Württemberg Dow-Jones-Index 20-Jährige 3:0-Sieg Formel-1-Rennen US‑Dollar",
        "Ein- und Ausgang|, Hausbau und -kauf|, „|Kurier|“|-Chefin",
        "-|Anna kam -|Ben nicht",
        "St.-Anna-Platz Dipl.-Ing|. Roth",
        "Dr|. Roth|, St|. Gallen|, Dr|.|Roth|, bzw. ca. Nr.|5",
        "z. B. z.B. e.V. J.|Roth J.K.|Roth K.-H. Roth Otto II. kam",
        "am 3. Mai|, am 3.|Mai|, am 3.10. um 9:30|, am 03.10.1990|.",
        "Sie wurde 30|. Dann kam 2020|. Ende 5|.",
        "Lehrer:innen Lehrer*innen Lehrer_innen Quelle|:|dpa",
        "gibt's|. km/h|. 2007/08 1802–1866 Köln/Bonn AT&T E.ON Sat.1 Bonn|.|2 km²",
        "Ende|.|Der Rest|... -- ``|so|''",
        "#|Berlin",
    ],
)
def test_german(case):
    check(case, language("de"))


@pytest.mark.parametrize(
    "case",
    [
        "Bielsko|-|Biała Nowak|-|Kowalska polsko|-|czeski 1939|-|1945",
        "PiS-u 33-letni e-mail F-16 George'a",
        "ul|.|Długa ul|.|długa J|.|Nowak J|. Nowak m.in|. S.A|. 5|. 12|:|30 tak|.|.|.",
        "Był|em tam|, gdyby|ś chciała|by|m|, mogli|by|ście|, żeby|śmy pisały|śmy",
        "Michałem i z Wyszłem|, ks|. Wyszłem|, pod stołem|, słaby|, oczywiście|, jestem",
    ],
)
def test_polish(case):
    check(case, language("pl"))


def test_polish_can_be_coarse():
    fine = language("pl")
    check("Bielsko|-|Biała ul|.|Długa", fine)
    check("Bielsko-Biała ul.Długa|, J.Nowak|.", msgspec.structs.replace(fine, fine_grained=False))


@pytest.mark.parametrize(
    "case",
    [
        "ዶ/ር ኃ/ማርያም በ1994 ዓ.ም እ.ኤ.አ ህገ-ወጥ 3፡30|፣ /|ኢዜአ|/ '|ሰላም|'",
        "do/r `sra `Sehay mel'ak sr`at'|, I.E.a|::",
    ],
)
def test_amharic(case):
    check(case, language("am"))


@pytest.mark.parametrize("code", [None, "am"])
def test_the_ethiopic_wordspace_separates_words(code):
    text = "አበበ፡በቀለ ፡ መጣ፡፡"
    tokens = divide(text, language(code))
    assert Document(text, tokens=tokens).sentences() == [["አበበ", "በቀለ", "መጣ", "፡፡"]]


@pytest.mark.parametrize(
    "case", ["Mr. Lee|'s and Kim|’s U.S. co-op don't|!!! #news 7:30", "Lee|/|Kim 1/2 He is 35|."]
)
def test_general_rules(case):
    check(case, language(None))


@pytest.mark.parametrize(
    "case",
    [
        "I|'m sure we|'ll see Lee|'s and Kim|’s|, the Smiths|' and JONES|'S dogs",
        "Do|n't|! She ca|n't|, wo|n’t and should|n't|'ve|; they|'re in|, he|'d go",
        "O'Neill d'Arcy o'clock London-based AT&T Lee|/|Kim 1/2 $|5.50 7:30 #news",
        "Gen. Lee|, Rep. Kim and J. K. Roe of Acme Corp. in Fresno|, Calif.|, U.S. on Sept. 3|.",
        "No|. 5 is for Jan|.",
    ],
)
def test_english(case):
    check(case, language("en"))


def test_invisible_characters_stay_off_the_edges():
    text = "\ufeff\u200eAnna\u200b \u200b \xadRoth\u200d"
    assert Document(text, tokens=divide(text, language("de"))).sentences() == [["Anna", "Roth"]]
