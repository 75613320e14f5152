import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onoma.annotators.base import Annotator, BuildContext
from onoma.annotators.lists.compiler import compile_lists
from onoma.annotators.lists.gazetteer import Gazetteer
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.languages import language
from onoma.runtime.keys import key_of
from onoma.text.strings import Strings

POLISH = language("pl")
MARKS = {key_of(mark): mark for mark in "BIO"}


def annotated(lists, *sentences, built=(), **options):
    gazetteer = compile_lists(lists, BuildContext(POLISH, built=list(built)), **options)
    batch = Batch.of([Document.from_sentences(text.split() for text in sentences)], POLISH)
    for annotator in [*built, gazetteer]:
        annotator.annotate(batch)
    return batch


def marks(batch, name):
    return "".join(MARKS[key] for key in batch.values(name))


def occurrences(entries, sentences):
    """Every match, by comparing every range of tokens with every entry."""
    offset = 0
    for words in map(str.split, sentences):
        for start in range(len(words)):
            for end in range(len(words), start, -1):
                if " ".join(words[start:end]) in entries:
                    yield offset + start, offset + end
        offset += len(words)


def phrases(longest):
    words = st.sampled_from(["aa", "bb", "cc"])
    return st.lists(words, min_size=1, max_size=longest).map(" ".join)


@given(
    st.fixed_dictionaries({name: st.lists(phrases(3), max_size=5) for name in "xyz"}),
    st.lists(phrases(8), min_size=1, max_size=3),
)
def test_columns_and_spans_agree_with_an_exhaustive_search(lists, sentences):
    batch = annotated(lists, *sentences, ambiguity="sac")
    older = annotated(lists, *sentences, nested=True)
    classes = [""] * len(batch)
    for name, entries in lists.items():
        found, longest = list(occurrences(entries, sentences)), []
        for start, end in found:
            if not longest or longest[-1][1] <= start:
                longest.append((start, end))
        assert list(zip(*batch.spans[name][:2], strict=True)) == longest
        for spans, result in [(longest, batch), (found, older)]:
            inside = {i: "I" for start, end in spans for i in range(start, end)}
            expected = inside | {start: "B" for start, _ in spans}
            assert marks(result, name) == "".join(expected.get(i, "O") for i in range(len(batch)))
        assert set(np.flatnonzero(batch.values(f"in_{name}"))) == set(inside)
        classes = [known + name * (i in inside) for i, known in enumerate(classes)]
    keys = batch.values("sac").tolist()
    assert len(set(zip(classes, keys, strict=True))) == len(set(classes)) == len(set(keys))
    assert [bool(key) for key in keys] == [bool(known) for known in classes]


def test_a_name_inside_a_longer_one_is_marked_only_on_request():
    lists = {"country": ["Stany Zjednoczone Ameryki Północnej", "Ameryki Północnej"]}
    text = "Stany Zjednoczone Ameryki Północnej"
    assert marks(annotated(lists, text), "country") == "BIII"
    assert marks(annotated(lists, text, nested=True), "country") == "BIBI"


def test_an_entry_matches_however_the_corpus_divides_it():
    batch = annotated({"city": ["Bielsko-Biała"]}, "Bielsko - Biała i Bielsko-Biała")
    assert marks(batch, "city") == "BIIOB"


def test_spacing_and_decomposed_letters_in_an_entry_change_nothing():
    entries = [unicodedata.normalize("NFD", " Zielona \u00a0Góra "), "", "\u200b"]
    assert marks(annotated({"city": entries}, "Zielona Góra"), "city") == "BI"


def test_case_counts_unless_the_match_is_on_the_lower_case():
    lists = {"city": ["Nowy SĄCZ"]}
    assert marks(annotated(lists, "NOWY Sącz"), "city") == "OO"
    assert marks(annotated(lists, "NOWY Sącz", match="lower"), "city") == "BI"


class Lemmas(Annotator, tag="test-lemmas"):
    table: dict

    def attributes(self):
        return ["base"]

    def annotate(self, batch):
        words = batch.words.texts()
        batch.add_column("base", [self.table.get(words[i], words[i]) for i in batch.word_numbers])


def test_entries_are_lemmatised_like_the_text_and_also_taken_as_lemmas():
    lemmas = Lemmas(
        {"Zielona": "zielony", "Zielonej": "zielony", "Górze": "Góra"}
        | {"Piła": "pić", "Pile": "Piła"}
    )
    lists = {"city": ["Zielona Góra", "Piła"]}
    batch = annotated(lists, "w Zielonej Górze i Pile", built=[lemmas], match="base")
    assert marks(batch, "city") == "OBIOB"


def test_matching_on_an_attribute_that_nothing_writes_is_refused():
    with pytest.raises(OnomaError, match=r'"base".*word, lower'):
        annotated({"city": ["Piła"]}, "Piła", match="base")


def test_strings_are_entries_only_when_they_are_whole_entries_of_that_list():
    lists = {"league": ["Bundesliga", "Serie A"], "city": ["Bonn"]}
    gazetteer = compile_lists(lists, BuildContext(language("de")))
    keys = Strings.of(["Bundesliga", "Serie", "Bonn", ""]).keys()
    assert gazetteer.holds("league", keys).tolist() == [True, False, False, False]


def test_too_many_lists_are_refused():
    with pytest.raises(OnomaError, match="not 32"):
        compile_lists({f"list{i}": [] for i in range(32)}, BuildContext(POLISH))


def test_a_stored_gazetteer_whose_arrays_disagree_is_refused():
    good = compile_lists({"city": ["Piła", "Ełk"]}, BuildContext(POLISH))
    with pytest.raises(ValueError, match="inconsistent"):
        Gazetteer(good.names, good.match, good.index, good.masks[:1])
