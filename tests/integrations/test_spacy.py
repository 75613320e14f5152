"""spaCy is imported inside the tests, so that the quick ones can be collected without it."""

import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import generated
from samples import SAMPLES

import onoma
from onoma.document import outermost

pytestmark = pytest.mark.slow
BANK = "The Bank of Kalomiburg sold a mitavo ."


def pipeline(model, language="xx", **config):
    import spacy

    nlp = spacy.blank(language)
    nlp.add_pipe("onoma", config={"model": str(model), **config})
    return nlp


def spans(found):
    return [(s.start_char, s.end_char, s.label_, s._.onoma_confidence) for s in found]


def agrees(doc, model):
    entities = model(doc.text).entities
    expected = [(e.start, e.end, e.label, e.confidence) for e in entities]
    group = doc.spans["onoma"]
    assert spans(group) == expected
    assert spans(doc.ents) == [expected[entities.index(e)] for e in outermost(entities)]
    assert list(group.attrs["depths"]) == [entity.depth for entity in entities]
    assert list(group.attrs["scores"]) == [entity.confidence for entity in entities]
    return True


def test_outer_entities_go_to_ents_and_all_to_spans(path, model):
    nlp = pipeline(path)
    doc = nlp(BANK)
    assert [span.text for span in doc.ents] == ["Bank of Kalomiburg"]
    assert [span.label_ for span in doc.spans["onoma"]] == ["ORG", "LOC"]
    assert agrees(doc, model) and agrees(nlp(""), model)
    assert doc[0].ent_iob_ == "O" and doc[:1]._.onoma_confidence is None
    assert nlp.pipe_labels["onoma"] == model.labels


@pytest.mark.parametrize("processes", [1, 2])
def test_pipe_agrees_with_the_model(path, model, texts, processes):
    docs = list(pipeline(path).pipe(texts, n_process=processes, batch_size=7))
    assert [doc.text for doc in docs] == texts
    assert all(agrees(doc, model) for doc in docs)


def test_a_saved_pipeline_holds_the_model(path, model, tmp_path):
    nlp, fresh = pipeline(path), pipeline(path)
    nlp.to_disk(tmp_path / "pipeline")
    path.unlink()
    assert agrees(fresh.from_bytes(nlp.to_bytes())(BANK), model)
    assert agrees(pickle.loads(pickle.dumps(nlp))(BANK), model)
    script = f"""
import multiprocessing, spacy
multiprocessing.set_start_method("spawn")
for doc in spacy.load("pipeline").pipe([{BANK!r}] * 2, n_process=2, batch_size=1):
    print(doc.ents, doc.ents[0]._.onoma_confidence)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == f"(Bank of Kalomiburg,) {model(BANK).entities[0].confidence}\n" * 2


def test_other_pipelines_do_not_pay_for_the_entry_point():
    script = "import spacy, sys; spacy.blank('xx'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_a_token_is_split_where_a_name_ends_and_sentences_stay(path, model):
    from spacy.tokens import Doc

    nlp = pipeline(path)

    @given(st.lists(st.sampled_from([*BANK.split(), "of(Sutavoburg),", "Doctor", "😀", "\n"])))
    def check(words):
        starts = [index % 3 == 0 for index in range(len(words))]
        doc = Doc(nlp.vocab, words, sent_starts=starts)
        text, before = doc.text, [token.idx for token in doc if token.is_sent_start]
        assert agrees(nlp(doc), model) and doc.text == text
        assert [token.idx for token in doc if token.is_sent_start] == before

    check()
    doc = nlp(Doc(nlp.vocab, ["The Bank", "of", "Kalomiburg sold", "a", "mitavo", "."]))
    assert [span.text for span in doc.ents] == ["Bank of Kalomiburg"]
    assert not doc.has_annotation("SENT_START")


def test_annotated_tokens_stay_whole_and_the_span_is_widened(path):
    from spacy.tokens import Doc

    nlp = pipeline(path)
    words = ["The Bank", "of", "Kalomiburg", "sold", "a", "mitavo", "."]
    doc = nlp(Doc(nlp.vocab, words, tags=["X"] * len(words)))
    assert [token.text for token in doc] == words
    assert [span.text for span in doc.ents] == ["The Bank of Kalomiburg"]


def test_the_entities_of_an_earlier_component_stay(path):
    nlp = pipeline(path)
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "MINE", "pattern": "Bank"}])
    doc = nlp(f"{BANK} We met Sutavo near the mitavo .")
    assert [span.label_ for span in doc.ents] == ["MINE", "PER"]
    assert len(doc.spans["onoma"]) == 3


def test_spacy_can_evaluate_it(path, model):
    from spacy.training import Example

    nlp, gold = pipeline(path), generated(100, seed=2)
    examples = [
        Example.from_dict(
            nlp.make_doc(d.text),
            {"entities": [(e.start, e.end, e.label) for e in outermost(d.entities)]},
        )
        for d in gold
    ]
    wanted, found = (
        {(i, e.start, e.end, e.label) for i, d in enumerate(ds) for e in outermost(d.entities)}
        for ds in (gold, model.pipe(d.text for d in gold))
    )
    expected = 2 * len(wanted & found) / (len(wanted) + len(found))
    assert nlp.evaluate(examples)["ents_f"] == pytest.approx(expected)


def test_labels_and_least_confidence_are_those_of_load(path, model, texts):
    settings = {"labels": "coarse", "min_confidence": 0.8}
    docs = list(pipeline(path, **settings).pipe(texts))
    assert all(agrees(doc, model.tuned(**settings)) for doc in docs)
    assert sum(len(doc.ents) for doc in docs) < sum(len(model(t).entities) for t in texts)


def test_a_wrong_model_is_named():
    with pytest.raises(onoma.OnomaError, match='"absent" is no model file'):
        pipeline("absent")(BANK)


@pytest.mark.parametrize("language", SAMPLES)
def test_a_ready_model_is_chosen_by_the_pipelines_language(language):
    import spacy

    nlp, (text, person, place) = spacy.blank(language), SAMPLES[language]
    nlp.add_pipe("onoma")
    assert {person, place} <= {span.text for span in nlp(text).ents}
    # spaCy takes words that are joined by the Ethiopic word space for one token.
    assert agrees(nlp(text.replace(" ", "፡")), onoma.load(language))
