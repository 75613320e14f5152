"""Each word of the examples has a row of its own, so a row shows where a word came from."""

import copy
import re
from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.distillation import markup, pools, respelling
from onoma.distillation.augmentation import Augmenter
from onoma.distillation.sentences import OUTSIDE, Name, Sentence, as_document
from onoma.languages import language
from onoma.text.tokeniser import divide

TEXTS = {
    "de": [
        "Gestern traf [Jürgen Möller|PER] die müde Ärztin [Anna Weber|PER] in [Köln|LOC].",
        "Die Rechnung der [Nordlicht Bau GmbH|ORG] über 120 Euro blieb lange offen.",
        "Wir fahren mit [Ute Berger|PER] von [Bad Tölz|LOC] nach [Ulm|LOC], sobald alles trocknet.",
        "Frische Äpfel und reife Birnen kosten heute weniger.",
        "[Ali|PER]",
    ],
    "pl": [
        "Wczoraj rozmawiano z [Piotrem Żakiem|PER] o pogodzie w [Łodzi|LOC].",
        "Dyrektor [Anna Nowak|PER] kupiła 12 nowych krzeseł dla [Huty Szkła|ORG].",
    ],
    "am": [
        "አቶ [ከበደ ተሰማ|PER] ትናንት ወደ [አዲስ አበባ|LOC] ተመልሰዋል።",
        "[Almaz|PER] ደብዳቤውን ለ 3 ሰዎች በፖስታ ልካለች።",
    ],
}
SEEDS = st.integers(0, 2**32)
CODES = st.sampled_from(list(TEXTS))


def parse(texts, code):
    examples, row = [], OUTSIDE + 1
    for text in texts:
        parts, names = [], []
        for i, piece in enumerate(re.split(r"( ?\[[^\]]+\])", text)):
            words, _, label = piece.replace("[", "").rstrip("]").partition("|")
            start = sum(len(part.words) for part in parts)
            parts.append(markup.divide_marks(words, language(code)))
            if i % 2:
                names.append(Name(start, start + len(parts[-1].words), label))
        words, spaces, _ = markup.concatenate(parts)
        examples.append((Sentence(words, spaces, list(range(row, row + len(words)))), names))
        row += len(words)
    return examples


@cache
def corpus(code):
    examples = parse(TEXTS[code], code) * 5
    return examples, Augmenter(language(code), examples)


def labels_by_rows(examples):
    return {tuple(s.rows[n.start : n.end]): n.label for s, names in examples for n in names}


def find_labels(sentence, examples):
    """Return the labels of a sentence's names, having checked that each is whole."""
    assert len(sentence.words) == len(sentence.spaces) == len(sentence.rows) > 0
    assert all(word and not any(map(str.isspace, word)) for word in sentence.words)
    assert not "".join(sentence.spaces).strip()
    known = labels_by_rows(examples)
    name_of = {row: rows for rows in known for row in rows}
    labels, i = [], 0
    while i < len(sentence.rows):
        rows = name_of.get(sentence.rows[i], ())
        if rows:
            assert tuple(sentence.rows[i : i + len(rows)]) == rows
            assert set(sentence.spaces[i + 1 : i + len(rows)]) <= {"", " ", "\n"}
            labels.append(known[rows])
        i += len(rows) or 1
    return labels


def variants(code, count, index=0):
    (examples, augment), random = corpus(code), Random(0)
    return [augment(*examples[index], random) for _ in range(count)]


@given(CODES, SEEDS)
def test_names_stay_whole_and_in_order_and_the_input_is_kept(code, seed):
    (examples, augment), random = corpus(code), Random(seed)
    before = copy.deepcopy(examples)
    for sentence, names in examples:
        labels = find_labels(augment(sentence, names, random), examples)
        assert labels == [name.label for name in names][: len(labels)]
    assert examples == before


@given(CODES, SEEDS)
def test_a_seed_gives_the_same_variants_and_layouts(code, seed):
    examples, augment = corpus(code)
    other = Augmenter(language(code), examples) if seed % 10 == 0 else augment
    assert augment(*examples[0], Random(seed)) == other(*examples[0], Random(seed))
    assert augment.layout(Random(seed)) == other.layout(Random(seed))


def test_about_half_of_the_sentences_are_unchanged():
    sentence = corpus("de")[0][0][0]
    assert 0.4 < variants("de", 2000).count(sentence) / 2000 < 0.6


@pytest.mark.parametrize(
    "pattern",
    [
        "^gestern traf jürgen möller die müde ärztin",
        "^GESTERN TRAF JÜRGEN MÖLLER DIE",
        "^Gestern traf jürgen möller die müde ärztin anna weber in köln",
        r"^[A-Z]\w+: gestern traf jürgen",
        "traf JÜRGEN MÖLLER die",
        "traf jürgen möller die müde Ärztin",
        "^Gestern Traf Jürgen Möller Die Müde",
        "Juergen Moeller die muede Aerztin",
        "Jurgen Moller die mude Arztin",
        "Gestem|Mö1ler|Wcber",
        "Jürgen\nMöller",
        "Köln$",
        r"\*\*Jürgen Möller\*\*",
        r"\*\*müde\*\*",
        "<b>",
        "^- Gestern",
        "Möller ?[😀-🙏]",
        "traf Ute Berger die",
    ],
)
def test_each_kind_of_change_occurs(pattern):
    assert any(re.search(pattern, text) for text in german_texts())


@cache
def german_texts():
    return [as_document([sentence]).text for sentence in variants("de", 20_000)]


def test_a_language_without_case_is_never_recased():
    words = {word for sentence in variants("am", 2000, index=1) for word in sentence.words}
    assert "Almaz" in words
    assert not words & {"almaz", "ALMAZ"}


def test_marks_are_no_cue_for_a_name():
    examples, _ = corpus("de")
    starts = {rows[0] for rows in labels_by_rows(examples)}
    inside = {row for rows in labels_by_rows(examples) for row in rows}
    marked, seen = Counter(), Counter()
    for sentence in variants("de", 20_000):
        for before, row in pairwise(sentence.rows[:-1]):
            if row != OUTSIDE and (row in starts or row not in inside):
                seen[row in starts] += 1
                marked[row in starts] += before == OUTSIDE
    assert 0.6 < (marked[True] / seen[True]) / (marked[False] / seen[False]) < 1.6


@pytest.mark.parametrize("code", TEXTS)
def test_variants_are_divided_as_the_tokeniser_divides_their_text(code):
    for sentence in variants(code, 3000, index=1):
        text = as_document([sentence]).text
        assert markup.divide_marks(text, language(code)).words == sentence.words


@given(CODES, SEEDS)
def test_a_layout_has_whole_names_and_the_tokenisers_tokens_and_sentences(code, seed):
    (examples, augment), random = corpus(code), Random(seed)
    for _ in range(10):
        sentences = augment.layout(random)
        for sentence in sentences:
            find_labels(sentence, examples)
        document = as_document(sentences)
        assert divide(document.text, language(code)) == document.tokens


def test_layouts_come_with_and_without_names():
    (examples, augment), random = corpus("de"), Random(0)
    layouts = [markup.concatenate(augment.layout(random)) for _ in range(500)]
    assert 0.15 < sum(not find_labels(layout, examples) for layout in layouts) / 500 < 0.6
    assert {"\t", "    ", "\n"} <= {space for layout in layouts for space in layout.spaces}


def test_without_examples_there_are_variants_but_no_layouts():
    augment, random = Augmenter(language("de"), []), Random(0)
    examples, _ = corpus("de")
    for _ in range(500):
        assert find_labels(augment(*examples[4], random), examples) == ["PER"]
        assert augment(Sentence(["."], [""], [1]), [], random).rows.count(1) == 1
    assert augment.layout(random) == []


@pytest.mark.parametrize(
    ("code", "names", "alike"),
    [
        ("pl", "Nowakiem Kotem Nowaka Kota Nowakowi Kotowi", {"Nowakiem", "Kotem"}),
        ("am", "የአበበች የታደለች አበበች ታደለች", {"የአበበች", "የታደለች"}),
    ],
)
def test_a_substitute_is_usually_inflected_alike(code, names, alike):
    examples = parse([f"[{name}|PER]" for name in names.split()], code)
    pool, random = pools.NamePool(examples), Random(0)
    drawn = [pool.draw_substitute(examples[0][0], "PER", random).words[0] for _ in range(500)]
    assert sum(name in alike for name in drawn) > 425


def test_pools_are_bounded_and_hold_no_name_as_a_phrase(monkeypatch):
    examples = parse(["[Winter|PER] mag den Winter", *TEXTS["de"]], "de") * 20
    phrases = pools.PhrasePool(examples, pools.NamePool(examples), cased=True).phrases
    assert ["Rechnung"] in [phrase.words for phrase in phrases]
    assert ["Winter"] not in [phrase.words for phrase in phrases]
    monkeypatch.setattr(pools, "MAX_POOL_SIZE", 2)
    names = pools.NamePool(examples)
    assert len(names.by_label["PER"]) == len(pools.PhrasePool(examples, names, True).phrases) == 2


def test_only_latin_letters_lose_their_diacritics():
    words = ["Łódź", "Straße", "Ayşe", "Йошкар", "हिंदी", "ሰላም"]
    assert respelling.strip_diacritics(words, Random(0)) == ["Lodz", "Strasse", "Ayse", *words[3:]]
