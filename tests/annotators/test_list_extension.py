import json

import pytest

from onoma.annotators.lists.extension import extend_lists
from onoma.cli.application import run
from onoma.document import Document
from onoma.errors import OnomaError

LISTS = {"city": ["Kraków", "Janów", "Nowy Sącz"], "first": ["Ula"], "last": ["Janów", "Nowak"]}
ODM = """Kraków, Krakowa, Krakowie
Janów, Janowa
Nowak, Nowaka
Nowy Sącz, Nowego Sącza
kot, kota
Ełk
"""


def lemmatised(text):
    forms, lemmas = zip(*(pair.split("/") for pair in text.split()), strict=True)
    document = Document.from_sentences([forms])
    document.columns = {"base": list(lemmas)}
    return [document]


@pytest.fixture
def odm(tmp_path):
    (tmp_path / "odm.txt").write_text(ODM, "utf-8")
    return tmp_path / "odm.txt"


def test_a_corpus_adds_forms_to_every_list_that_has_the_lemma():
    corpus = lemmatised("w/w Janowie/Janów ul/Ula Uli/Ula Ełku/Ełk")
    added = extend_lists(LISTS, corpus=corpus).from_corpus
    assert added == {"city": {"Janowie"}, "first": {"Uli"}, "last": {"Janowie"}}


def test_a_dictionary_extends_only_single_words_that_are_in_one_list(odm):
    added = extend_lists({**LISTS, "pets": ["kot"]}, dictionary=odm).from_dictionary
    assert added == {
        "city": {"Krakowa", "Krakowie"},
        "first": set(),
        "last": {"Nowaka"},
        "pets": set(),
    }


def test_a_kept_list_stays_as_it_is_but_still_makes_names_ambiguous(odm):
    lists = extend_lists(LISTS, dictionary=odm, keep=["last"]).lists
    assert lists["last"] == {"Janów", "Nowak"}
    assert "Janowa" not in lists["city"]


def test_the_table_counts_a_form_from_both_procedures_once(odm):
    extension = extend_lists(LISTS, corpus=lemmatised("Krakowa/Kraków"), dictionary=odm)
    assert [line.split()[-4:] for line in str(extension).splitlines()] == [
        ["city", "first", "last", "Total"],
        ["3", "1", "2", "6"],
        ["1", "0", "0", "1"],
        ["1", "0", "1", "2"],
        ["5", "1", "3", "9"],
    ]


def test_morfeusz_inflects_names_that_it_knows():
    pytest.importorskip("morfeusz2")
    lists = extend_lists({"city": ["Kraków", "Xqzw", "A\tB"]}, dictionary="morfeusz2").lists
    assert {"Krakowa", "Krakowem", "Krakowie", "Xqzw"} <= lists["city"]
    assert all(name.startswith(("Krak", "Xqzw", "A")) for name in lists["city"])


def test_what_cannot_extend_a_list_is_refused(tmp_path):
    with pytest.raises(OnomaError, match="base or lemma"):
        extend_lists(LISTS, corpus=[Document.from_sentences([["Ełk"]])])
    with pytest.raises(OnomaError, match="Did you mean last"):
        extend_lists(LISTS, keep=["lasts"])
    (tmp_path / "words.txt").write_text("Ełk\nPiła\n", "utf-8")
    with pytest.raises(OnomaError, match="not a dictionary of inflections"):
        extend_lists(LISTS, dictionary=tmp_path / "words.txt")


def test_the_command_writes_the_lists_and_never_over_its_input(tmp_path, odm, capsys):
    cities = tmp_path / "cities.txt"
    cities.write_text("Kraków\n", "utf-8")
    command = ["extend", str(cities), "--dictionary", str(odm), "--json", "-o"]
    assert run([*command, str(tmp_path / "out")], ["extend"]) == 0
    assert json.loads(capsys.readouterr().out)["Extended"] == {"cities": 3}
    assert (tmp_path / "out" / "cities.txt").read_text("utf-8") == "Krakowa\nKrakowie\nKraków\n"
    assert run([*command, str(tmp_path)], ["extend"]) == 1
    assert cities.read_text("utf-8") == "Kraków\n"


def test_a_failed_command_removes_only_the_folders_that_it_made(tmp_path, odm):
    (tmp_path / "old").mkdir()
    command = ["extend", str(tmp_path / "absent.txt"), "--dictionary", str(odm), "-o"]
    assert run([*command, str(tmp_path / "old/new/lists")], ["extend"]) == 1
    assert list((tmp_path / "old").iterdir()) == []
