"""A distilled model in use. None of this needs PyTorch."""

import pickle
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from invented import marked, names
from msgspec.structs import replace
from robustness.mutations import HEADER, sealed
from stored.making import DISTILLED, SOURCES, TEXTS, corpus

import onoma
from onoma import OnomaError
from onoma.features.batch import whole_sentences
from onoma.model.inputs import Group
from onoma.runtime import container

TEXT = "Frau Ottilie Kranich leitet die Sparkasse Weimar."
FOUND = [("Ottilie Kranich", "PER", 0), ("Sparkasse Weimar", "ORG", 0), ("Weimar", "LOC", 1)]
BOUGHT = "Herr Wendt kauft einen Turbo 3000 in Ulm."


@pytest.fixture(scope="module")
def model():
    return onoma.load(DISTILLED, threads=1)


def answers(documents):
    return [document.entities for document in documents]


def spans(document):
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def test_tagging_imports_no_deep_learning_framework():
    script = f"""if True:
        import sys, onoma
        assert onoma.load({str(DISTILLED)!r})({TEXT!r}).entities
        assert not {{"torch", "transformers", "onoma.distillation"}} & sys.modules.keys()
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_results_do_not_depend_on_batch_order_or_threads(model):
    texts = [*TEXTS, "", " ", "Ulm", "\ud800\0", "Eva Roth " * 300, *(d.text for d in corpus())]
    alone = answers(map(model, texts))
    assert answers(model.pipe(texts)) == alone
    assert answers(model.pipe(texts[::-1])) == alone[::-1]
    assert answers(model.pipe(iter(texts * 20), threads=3)) == alone * 20


def test_it_is_pickled_and_saved_whole(model, tmp_path):
    model.save(tmp_path / "model")
    for copy in (pickle.loads(pickle.dumps(model)), onoma.load(tmp_path / "model")):
        assert answers(copy.pipe(TEXTS)) == answers(model.pipe(TEXTS))


@pytest.mark.parametrize("recall", [0, 20])
@pytest.mark.parametrize("gap", ["\t", "    ", " 😀 ", "😀", " 🇩🇪 ", " | "])
def test_no_entity_crosses_a_column_or_holds_an_emoji(model, gap, recall):
    keen = model.tuned(recall=recall)
    for text in (TEXT.replace(" K", f"{gap}K"), TEXT.replace(" W", f"{gap}W")):
        entities = keen(text).entities
        assert entities and all(0 < entity.confidence <= 1 for entity in entities)
        assert not [entity for entity in entities if (gap.strip() or gap) in entity.text]


def test_confidences_are_calibrated(model):
    raw = onoma.Model(replace(model.parts, curves=[]))(TEXTS[2]).entities
    for before, after in zip(raw, model(TEXTS[2]).entities, strict=True):
        (slope, shift), p = model.parts.curves[before.depth], before.confidence
        expected = 1 / (1 + ((1 - p) / p) ** slope * np.exp(-shift))
        assert after.confidence == pytest.approx(expected, abs=1e-3)
    assert raw != model(TEXTS[2]).entities


def test_rules_overrule_it(model):
    ruled = model.with_rules(always={"VERB": ["leitet"]}, never=["Ottilie Kranich"])
    assert names(ruled(TEXT)) == [("leitet", "VERB", 0), *FOUND[1:]]


@pytest.mark.parametrize("gap", [" ", "\t", " 😀 "])
def test_a_known_span_is_kept_even_across_a_column(model, gap):
    text, end = TEXT.replace(" K", f"{gap}K"), 19 + len(gap)
    document = model(text, known=[(5, end, "ORG")])
    assert spans(document)[0] == (5, end, "ORG") and names(document)[-2:] == FOUND[1:]
    assert all(0 < entity.confidence <= 1 for entity in document.entities)


def test_the_best_analysis_and_the_most_doubtful_sentence(model):
    [sentence] = onoma.nbest(model, TEXT, 5)
    probabilities = [analysis.probability for analysis in sentence.analyses]
    assert names(sentence.analyses[0]) == FOUND
    assert probabilities == sorted(probabilities, reverse=True) and 0.9 < sum(probabilities) < 1.001
    doubtful = "Gotha-Reise der Stiftung Ida Roth"
    assert [d.text for d in onoma.rank(model, [TEXT, doubtful], 2)] == [doubtful, TEXT]


def explanation(model, text, part, **options):
    start = text.index(part)
    why = onoma.explain(model, text, start, start + len(part), **options)
    assert sum(c.amount for c in why.contributions) == pytest.approx(why.score, abs=0.01)
    return why


@pytest.mark.parametrize(
    ("part", "label"), [("Ottilie Kranich", "PER"), ("Weimar", "LOC"), ("leitet", None)]
)
def test_contributions_add_up_to_the_score(model, part, label):
    why = explanation(model, f"Es regnet. Heute, so liest man in dem Buch: {TEXT}", part)
    assert why.label == label and why.score > 0
    assert f'word "{part.split()[0]}"' in str(why)


def test_an_explanation_names_the_rule_of_layout(model):
    why = explanation(model, TEXT.replace(" K", "\tK"), "Ottilie\tKranich", label="PER")
    assert "layout" in why.contributions[0].name and why.contributions[0].amount == 100


def test_inspection_shows_the_card_and_no_features(model):
    for inspection in (onoma.inspect(model), onoma.inspect(model, TEXTS)):
        assert inspection.labels == ["LOC", "ORG", "PER"] and inspection.features == []
        assert "sentences" in str(inspection)


@pytest.mark.parametrize("threshold", [None, 0.05])
def test_redaction(model, threshold):
    redactor = onoma.Redactor(model, types=["PER"], threshold=threshold)
    assert redactor(TEXT).text == "Frau [PER] leitet die Sparkasse Weimar."


@pytest.mark.slow
def test_the_spacy_component():
    nlp = pytest.importorskip("spacy").blank("de")
    nlp.add_pipe("onoma", config={"model": str(DISTILLED)})
    doc = nlp(TEXT)
    assert [(s.text, s.label_) for s in doc.spans["onoma"]] == [f[:2] for f in FOUND]


@pytest.mark.slow
def test_the_presidio_recogniser(model):
    pytest.importorskip("presidio_analyzer")
    from onoma.integrations import presidio

    analyser = presidio.analyzer_engine(presidio.OnomaRecognizer(model))
    assert [(r.start, r.end) for r in analyser.analyze(TEXT, "de", ["PERSON"])] == [(5, 20)]


def products():
    frames = "Er kauft einen [PRODUCT {} ] in der Stadt .", "Der [PRODUCT {} ] ist neu ."
    kinds = "Turbo 3000", "Blitz 200", "Komet 15", "Turbo 7"
    return [marked(frame.format(kind)) for frame in frames for kind in kinds] * 5


def recipe(folder, file=DISTILLED, before=""):
    (path := folder / "recipe.toml").write_text(
        f"extends = '{SOURCES / 'nested.toml'}'\nswap_names = true\n{before}\n"
        f"[[annotator]]\nkind = 'encoder'\nfile = '{file}'\n"
        "[network]\nword_units = 16\nhidden_units = 16\n"
    )
    return path


def reloaded(model, folder):
    model.save(folder / "new.onoma")
    copy = onoma.load(folder / "new.onoma")
    assert answers(copy.pipe(TEXTS)) == answers(model.pipe(TEXTS))
    return copy


def test_a_recipe_borrows_the_encoder(tmp_path):
    documents = [*products(), *(replace(document, columns=None) for document in corpus())]
    model = onoma.train(documents, recipe=recipe(tmp_path), language="de", threads=1)
    model = reloaded(model, tmp_path)
    assert names(model(TEXT)) == FOUND
    why = explanation(model, BOUGHT, "Turbo 3000")
    assert why.label == "PRODUCT" and '"3000" in its context' in [c.name for c in why.contributions]


def test_a_new_label_leaves_the_scores_of_the_old_ones_as_they_were():
    def by_tag(model):
        _, batch = model.parts.prepare(Group.of(TEXT))
        tagger = model.parts.levels[0].tagger
        [(_, scores)] = tagger.emissions(batch, whole_sentences(batch))
        return dict(zip(tagger.tags.names(), scores.T, strict=False))

    old = by_tag(onoma.load(DISTILLED))
    new = by_tag(onoma.train(products(), start=DISTILLED, threads=1))
    assert new.keys() - old.keys() == {"B-PRODUCT", "I-PRODUCT"}
    for tag, scores in old.items():
        assert new[tag] == pytest.approx(scores, abs=1e-3)


def test_continuing_adds_a_label_and_keeps_the_others(tmp_path):
    model = reloaded(onoma.train(products(), start=DISTILLED, threads=1), tmp_path)
    assert names(model(TEXT)) == FOUND
    assert explanation(model, BOUGHT, "Turbo 3000").label == "PRODUCT"
    assert explanation(model, TEXT, "Weimar").label == "LOC"
    for gap in ("\t", " 😀 "):
        text = f"Er kauft einen Turbo{gap}3000 in der Stadt ."
        assert not [e for e in model.tuned(recall=5)(text).entities if gap in e.text]


@pytest.mark.parametrize(
    ("options", "language", "cause"),
    [
        ({}, "pl", "Give both the same --language"),
        ({"file": DISTILLED.with_name("network.onoma")}, "de", "has no encoder"),
        ({"file": SOURCES / "places.dic"}, "de", "is not an Onoma model"),
        ({"file": "missing.onoma"}, "de", "Cannot find missing.onoma"),
        ({"before": "[[annotator]]\nkind = 'layout'"}, "de", "must be the first"),
    ],
)
def test_an_encoder_that_cannot_be_borrowed_is_refused(options, language, cause, tmp_path):
    with pytest.raises(OnomaError, match=cause):
        onoma.train(products(), recipe=recipe(tmp_path, **options), language=language)


def _cells(tree, path=()):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        if isinstance(value, dict | list):
            yield from _cells(value, (*path, key))
        else:
            yield (*path, key), tree


def _wrong_values(value):
    if isinstance(value, int):
        return [0, -1, 2**31]
    if isinstance(value, str):
        return ["other"]
    array = container.decode(msgspec.msgpack.encode(value), np.ndarray)
    wrong = [array[1:], array[..., 1:], array[..., 4:], array[4:], array[None], array.view("u1")]
    wrong += [np.full_like(array, x) for x in (np.nan, 1e30) if array.dtype.kind == "f"]
    return [container._encode_array(np.ascontiguousarray(array)) for array in wrong]


def test_any_damaged_field_of_the_encoder_or_a_head_is_refused(tmp_path):
    tree, path = msgspec.msgpack.decode(DISTILLED.read_bytes()[HEADER:]), tmp_path / "damaged"
    cells = [(place, holder) for place, holder in _cells(tree) if {"encoder", "head"} & {*place}]
    assert len(cells) > 30
    for place, holder in cells:
        original = holder[place[-1]]
        for holder[place[-1]] in _wrong_values(original):
            path.write_bytes(sealed(msgspec.msgpack.encode(tree)))
            with pytest.raises(OnomaError, match="is not a valid model"):
                onoma.load(path)
                pytest.fail(f"{place} was accepted")
            if "encoder" in place:
                with pytest.raises(OnomaError, match="is not a valid model"):
                    onoma.train(products(), recipe=recipe(tmp_path, path), language="de")
        holder[place[-1]] = original
