"""Each case is a text in which `¶` marks where a sentence begins."""

import pytest

from onoma.document import Document
from onoma.languages import language
from onoma.text.sentences import LONGEST_SENTENCE
from onoma.text.tokeniser import divide


def check(case, code):
    text = case.replace("¶", "")
    tokens = divide(text, language(code))
    starts = [tokens.starts[first] for first, _ in tokens.sentences()]
    assert "¶".join(text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)) == case


@pytest.mark.parametrize(
    ("code", "case"),
    [
        ("de", "Sie kam. ¶Er ging! ¶Wohin?! ¶Anna weiß es … ¶1990 war es anders."),
        ("de", "Die Lehrer:innen kommen z. B. am 3. Mai zu Prof. Dr. A. Roth nach St. Gallen."),
        ("de", "Der 1. FC Köln zahlt ca. 3 Mio. Euro an die Bahnhofstr. 5 in Bonn."),
        ("de", "Äpfel, Birnen usw. ¶Das reicht. ¶Er wurde 30. ¶Dann kam Otto II. ¶Er blieb."),
        ("de", "„Kommst du?“, fragte sie. ¶„Ja!“ rief er. ¶„Gut.“ ¶(So war es.) ¶Ende.¶Der Rest"),
        ("de", "wir waren in bonn. ¶dann kam sie"),
        ("pl", "W 1999 r. Jan W. Nowak mieszkał przy ul. Długiej, m.in. z prof. Lis. ¶Wyjechał."),
        ("pl", "– Naprawdę? – spytała. ¶– Tak. ¶To było w 2001 r. ¶Potem wrócił."),
        ("pl", "1. Ustawa wchodzi w życie. ¶2. Traci moc art. 5."),
        ("am", "መጣ። ¶ሄደ፡፡¶በላ:: ¶በ1994 ዓ.ም. ተወለደ. አደገ? ¶አዎ"),
        ("am", "ato kebede meTa :: ¶Ine hEdku? ¶awo a.m. Tru ::"),
        (None, "መጣ።¶ሄደ፡፡ ¶በላ::¶ጠጣ"),
        (None, "Mr. J. Lee left the U.S. Army. ¶He uses std::vector."),
        ("en", "Gov. Lee met Gen. Kim at No. 10 on Jan. 3. ¶She joined Acme Inc. ¶Later she left."),
        ("en", "we saw kim. ¶did you? ¶Smith et al. (2020) didn't."),
        (None, "你好。¶再见！¶好"),
    ],
)
def test_stops(code, case):
    check(case, code)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\t"])
@pytest.mark.parametrize(
    "case",
    [
        "Angela\nMerkel",
        "Gestern sprach Angela\nMerkel in Berlin",
        "Die Kanzlerin Angela\nMerkel besuchte die\nUniversität Leipzig.",
        "Bundeskanzlerin Angela\nMerkel",
        "Sie wohnt in Baden-\nWürttemberg und kommt am\n3. Mai.",
        "Angela\n\n¶Merkel",
        "Berlin\n\n¶Kanzlerin Angela\nMerkel sagte zu.",
        "Merkel besucht Leipzig\n¶Die Kanzlerin kam früh.",
        "Sehr geehrte Frau Roth\n¶Anna Berg kommt morgen.",
        "Mit freundlichen Grüßen\n¶Eva Roth\n¶Dr. Jan Berg",
        "Herrn\n¶Hans Meier\n¶Hauptstraße 5\n¶60311 Frankfurt am Main",
        "Vor- und Zuname: Eva Roth\n¶Ort der Geburt: in Ulm\n¶Beruf: keiner",
        "Dazu sagt Angela\nMerkel: Wir schaffen das",
        "Eva Roth\n¶Roth AG\n¶tel. 0341 5",
        "Bonn\n¶Köln\n¶Ulm",
        "Es kommen:\n¶- Eva mit Hund\n¶- Jan ohne\n¶• Ute",
    ],
)
def test_lines(case, line_end):
    check(case.replace("\n", line_end), "de")


@pytest.mark.parametrize("filler", ["sah Anna Maria Roth und dann ", "Anna Maria Roth, Jan Berg, "])
def test_a_sentence_without_end_is_cut_between_names(filler):
    text = filler * 1000
    sentences = Document(text, tokens=divide(text, language("de"))).sentences()
    assert all(LONGEST_SENTENCE // 2 <= len(words) <= LONGEST_SENTENCE for words in sentences[:-1])
    assert {words[-1] for words in sentences} <= {",", "und", "dann"}
