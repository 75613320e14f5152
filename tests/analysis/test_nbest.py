import tracemalloc

import invented
import pytest
import readings

import onoma
from onoma import Document
from onoma.model import inputs

CORPUS = invented.generated(40)
WORDS = ["Bank", "of", "Ulmburg", "Tasu"]


@pytest.fixture(scope="module", params=["bio", "bilou"])
def model(request):
    return invented.trained(CORPUS, scheme=request.param, transitions="shape[0]")


def test_the_analyses_are_the_best_of_an_enumeration(model):
    chances = readings.analyses(model, WORDS)
    [sentence] = onoma.nbest(model, WORDS, 60)
    best = sorted(chances.values(), reverse=True)[:60]
    assert [a.probability for a in sentence.analyses] == pytest.approx(best, rel=1e-3)
    assert any(e.depth for a in sentence.analyses for e in a.entities)
    for analysis in sentence.analyses:
        key = readings.key_of(analysis.entities)
        assert analysis.probability == pytest.approx(chances[key], rel=1e-3)
        for e in analysis.entities:
            chance = sum(p for key, p in chances.items() if (e.start, e.end, e.label, 0) in key)
            assert e.depth or e.confidence == pytest.approx(chance, abs=2e-4)


def test_all_analyses_together_are_certain_whatever_is_shown(model):
    words = WORDS[1:3]
    for shown in (model, model.tuned(labels="coarse"), model.with_rules(never=["of"])):
        [sentence] = onoma.nbest(shown, words, 1000)
        keys = [readings.key_of(a.entities) for a in sentence.analyses]
        assert len(set(keys)) == len(keys)
        assert sum(a.probability for a in sentence.analyses) == pytest.approx(1)
    assert all(e.text != "of" for a in sentence.analyses for e in a.entities)


def test_each_sentence_has_its_own_at_the_texts_offsets(model):
    text = "We met Kalomi near the sutavo.  The Bank of Orburg sold a kalo."
    sentences = onoma.nbest(model, text, 2)
    assert [text[s.start : s.end] for s in sentences] == text.split("  ")
    found = [e for sentence in sentences for e in sentence.analyses[0].entities]
    assert readings.key_of(found) == readings.key_of(model(text).entities)
    assert onoma.nbest(model, " ") == []
    with pytest.raises(onoma.OnomaError, match="1 to 1000"):
        onoma.nbest(model, text, 0)


def test_a_long_list_of_doubtful_names_ends(model):
    [sentence] = onoma.nbest(model, ["Bank", "of", "Tasu", "Or", ","] * 5, 3)
    assert len(sentence.analyses) == 3


def test_uncertainty_is_the_chance_that_the_tagging_is_not_the_right_analysis(model):
    sentences = [WORDS, WORDS[:3], ["We", "met", "Tasu"], ["A", "kalo"], WORDS, []]
    ranked = onoma.rank(model, sentences)
    doubts = [document.fields["uncertainty"] for document in ranked]
    assert len(ranked) == 4 and doubts == sorted(doubts, reverse=True)
    for document, doubt in zip(ranked, doubts, strict=True):
        chances = readings.analyses(model, document.text.split())
        assert doubt == pytest.approx(1 - chances[readings.key_of(document.entities)], abs=2e-4)


def test_the_choice_does_not_depend_on_how_the_input_is_cut(model, monkeypatch):
    texts = [document.text for document in invented.generated(150, seed=3)] * 2
    whole = Document("\n\n".join(texts), id="all", fields={"offset": "mine"})
    expected = [document.text for document in onoma.rank(model, texts, 1000)[:7]]
    monkeypatch.setattr(inputs, "GROUP_CHARACTERS", 500)
    assert [document.text for document in onoma.rank(model, texts, 7, threads=2)] == expected
    for document, text in zip(onoma.rank(model, [whole], 7), expected, strict=True):
        offset = whole.text.index(text)
        assert (document.text, document.id) == (text, f"all@{offset}")
        assert (document.fields["offset"], document.fields["input_offset"]) == (offset, "mine")


def test_ranking_ten_times_as_much_takes_no_more_memory(monkeypatch):
    model = invented.trained(CORPUS)
    monkeypatch.setattr(inputs, "GROUP_CHARACTERS", 5000)

    def peak(count):
        tracemalloc.start()
        onoma.rank(model, (f"We met Ka{n} near the su{n}." for n in range(count)), 5, threads=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(400) * 1.5 > peak(4000)
