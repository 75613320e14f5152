"""The generated documents that the ready models learn from."""

import tomllib
from collections import Counter
from functools import cache
from itertools import islice

import pytest

from onoma.languages import FOLDER, language
from onoma.text.tokeniser import divide
from scripts.ready.everyday import (
    PATTERNS,
    SLOT,
    everyday,
    fits_tokens,
    generate_documents,
    inflect,
    list_entries,
    read_rules,
)

LABELS = {
    "de": {"PER", "LOC", "ORG", "OTH"},
    "en": {"PER", "LOC", "ORG", "MISC"},
    "am": {"PER", "LOC", "ORG", "DATE", "TTL"},
    "pl": {
        *("persName", "persName-forename", "persName-surname", "orgName", "geogName", "road"),
        *("placeName-settlement", "placeName-region", "placeName-country", "date", "time"),
    },
}


@pytest.fixture(params=LABELS)
def code(request):
    if request.param == "pl":
        pytest.importorskip("morfeusz2")
    return request.param


@cache
def documents(code):
    return everyday(code, 2000)


def test_the_labels_are_the_ready_models(code, ready):
    assert {e.label for document in documents(code) for e in document.entities} == LABELS[code]
    if (FOLDER / code / f"{code}.onoma").exists():
        assert LABELS[code] <= set(ready(code).labels)


def test_entities_are_whole_tokens_of_one_sentence_and_cell(code):
    for document in documents(code):
        tokens = divide(document.text, language(code))
        sentence_starts = [tokens.starts[first] for first, _ in tokens.sentences()]
        for entity in document.entities:
            assert entity.text == document.text[entity.start : entity.end]
            assert entity.text == " ".join(entity.text.split())
            assert entity.start in tokens.starts and entity.end in tokens.ends, document.text
            assert not any(entity.start < start < entity.end for start in sentence_starts), entity


def test_few_documents_are_lost_to_the_tokeniser(code):
    generated = islice(generate_documents(code, seed=0), 1000)
    assert sum(not fits_tokens(document, language(code)) for document in generated) < 15


def test_documents_are_varied_and_many_have_no_name(code):
    texts = [document.text for document in documents(code)]
    assert len(set(texts)) > 0.9 * len(texts)
    assert not any(mark in text for text in texts for mark in "{}\\")
    assert 0.2 < sum(not document.entities for document in documents(code)) / len(texts) < 0.5


def test_a_seed_gives_the_same_documents(code):
    assert everyday(code, 20) == documents(code)[:20] != everyday(code, 20, seed=1)


def test_every_key_is_defined_and_each_of_a_languages_own_is_used(code):
    rules, used = read_rules(code), ["text"]
    for key in used:
        slots = (slot for pattern in rules[key][0] for slot in SLOT.finditer(pattern))
        used += {slot["key"] for slot in slots if slot["key"]}.difference(used)
    own = tomllib.loads((PATTERNS / f"{code}.toml").read_text("utf-8"))
    assert set(own) - set(used) == set()


def test_polish_name_parts_lie_directly_in_a_person_and_roads_in_a_street():
    pytest.importorskip("morfeusz2")
    parents = Counter()
    for document in documents("pl"):
        for entity in document.entities:
            around = (e for e in document.entities if e.start <= entity.start < e.end)
            parent = next((e.label for e in around if e.depth == entity.depth - 1), None)
            parents[parent, entity.label] += 1
    assert {pair for pair in parents if pair[0] or pair[1].startswith(("persName-", "road"))} == {
        ("persName", "persName-forename"),
        ("persName", "persName-surname"),
        ("geogName", "road"),
        ("orgName", "placeName-settlement"),
    }


@pytest.mark.parametrize(
    ("word", "form", "expected"),
    [
        ("Marek", "imię.m1.inst", "Markiem"),
        ("Kasia", "imię.f.voc", "Kasiu"),
        ("Nowak", "nazwisko.m1.dat", "Nowakowi"),
        ("Nowak", "nazwisko.f.dat", "Nowak"),
        ("Kowalska", "nazwisko.f.acc", "Kowalską"),
        ("Kowalski", "nazwisko.f.nom", None),
        ("Kowalskiego", "nazwisko.m1.nom", None),
        ("Katowice", "nazwa_geograficzna.loc", "Katowicach"),
    ],
)
def test_polish_names_are_inflected(word, form, expected):
    pytest.importorskip("morfeusz2")
    assert inflect(word, form) == expected


def test_a_list_is_drawn_from_without_other_lists_words_and_their_compounds():
    nouns = set(list_entries("de", "@nouns<16 -surnames -regions*"))
    assert {"Lieferung", "Rechnung"} <= nouns
    assert not nouns & {"Müller", "Alpenpass", "Geschwindigkeitsrekord"}
