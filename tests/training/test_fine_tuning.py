import pickle
import random

import numpy as np
import pytest
from invented import generated, marked, names, recipe, relabelled, trained
from msgspec.structs import replace
from wordsets import vector_lines, word_kinds

import onoma
from benchmarks.fine_tuning import f1, only, renamed_news, sentences
from onoma import OnomaError
from onoma.crf.online import Online
from onoma.document import outermost
from onoma.formats.corpora import mark_partial
from onoma.model.settings import rename_labels
from onoma.training.pseudo_labels import PseudoLabels

TRAINING, UNSEEN = generated(200), generated(200, seed=1)
OWN = {"PER": "person", "LOC": "location-city", "ORG": "organization"}
[DRUGS] = word_kinds(1, 40)
PRESCRIPTIONS = [
    marked(f"Doctor Kalomi Suta gave [DRUG {drug} ] daily .", f"A {drug[::-1]} is no vodel .")
    for drug in DRUGS
]
NETWORK = {"word_units": 16, "hidden_units": 16, "attributes": ["shape", "word", "suffix3"]}
NETWORK["rate"] = 0.03  # without vectors, the usual rate leaves it with little to hand on
CONFIGS = {
    "online": {},
    "lbfgs": {"trainer": {"algorithm": "lbfgs"}, "scheme": "bilou", "transitions": "shape[0]"},
    "network": {"network": NETWORK, "inner_network": {"share": 0.4}},
}


@pytest.fixture(scope="module", params=CONFIGS)
def old(request):
    return trained(TRAINING, **CONFIGS[request.param])


@pytest.fixture(scope="module")
def sparse():
    return trained(TRAINING)


def test_before_any_step_it_is_the_old_model(monkeypatch):
    old = trained(TRAINING, **CONFIGS["network"], transitions="shape[0]")
    monkeypatch.setattr(Online, "fit", lambda _, objective, __: np.zeros(objective.size, "f"))
    monkeypatch.setattr("onoma.encoders.window.training.fit", lambda *arguments: arguments[3:5])
    wider = recipe(**old.recipe).changed(features={"far": ["lower[-4..3]"]})
    new = onoma.train(generated(40, seed=2), start=old, recipe=wider)
    for before, after in zip(old.pipe(UNSEEN), new.pipe(UNSEEN), strict=True):
        assert names(before) == names(after)
        confidences = [entity.confidence for entity in before.entities]
        assert [e.confidence for e in after.entities] == pytest.approx(confidences, abs=2e-3)


def test_a_new_type_is_learnt_and_the_old_ones_stay_at_every_depth(old):
    untouched = pickle.dumps(old)
    # Without other text, each word in small letters that the model does not know could be a drug.
    corpus = PRESCRIPTIONS[:30] + only(generated(30, seed=4), "DRUG")
    new = pickle.loads(pickle.dumps(onoma.train(corpus, start=old)))
    assert new.labels == [*old.labels, "DRUG"] and pickle.dumps(old) == untouched
    assert f1(new, PRESCRIPTIONS[30:]) > 90
    assert ("Kalomi Suta", "PER", 0) in names(new(PRESCRIPTIONS[-1]))
    before, after = (onoma.evaluate(model, UNSEEN) for model in (old, new))
    assert after.f1 > before.f1 - 3 and after.levels[1].f1 > before.levels[1].f1 - 3


def test_a_label_set_of_ones_own_replaces_the_old_and_profits_from_it(old):
    few, gold = relabelled(generated(12, seed=3), **OWN), relabelled(UNSEEN, **OWN)
    new = onoma.train(few, start=old)
    assert set(new.labels) == set(OWN.values())
    fresh = onoma.train(few, recipe=recipe(**old.recipe))
    assert f1(new, gold) > max(f1(fresh, gold), f1(old, UNSEEN) - 6)
    assert set(onoma.train(few, start=old, keep_labels=True).labels) == {*OWN, *OWN.values()}


@pytest.mark.parametrize(
    ("labels", "replaces"),
    [
        ({"PER": "Wer", "LOC": "Wo", "ORG": "Was"}, True),
        ({"PER": "person", "ORG": "Firma"}, True),
        ({"PER": "Patient"}, False),
        ({}, False),
    ],
)
def test_labels_of_ones_own_are_told_in_any_language(sparse, labels, replaces):
    documents = relabelled(UNSEEN, **labels) + PRESCRIPTIONS
    assert PseudoLabels.of(sparse.parts, documents, 1).replaces_label_set(sparse.labels) == replaces


def replaces_label_set(given, found, confidence):
    entities = [replace(entity, confidence=confidence) for entity in marked(found).entities]
    return PseudoLabels([marked(given)], [entities]).replaces_label_set(["PER", "LOC", "ORG"])


def test_one_new_label_on_names_of_two_kinds_does_not_replace_the_old_labels():
    found = "[PER a ] [PER b ] [ORG c ] [ORG d ]"
    assert not replaces_label_set("[X a ] [X b ] [X c ] [X d ]", found, confidence=1.0)
    assert replaces_label_set("[X a ] [X b ] [Y c ] [Y d ]", found, confidence=1.0)


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("[X a ] [X b ] [X c ] [person d ]", "[ORG a ] [ORG b ] [ORG c ] [PER d ]"),
        ("[X a ] [X b ] [Y c ] [Y d ]", "[PER a ] [PER b ] [ORG c ] [ORG d ]"),
    ],
)
def test_a_new_label_on_names_that_the_model_is_unsure_of_does_not_replace_the_old(given, found):
    assert not replaces_label_set(given, found, confidence=0.4)
    assert replaces_label_set(given, found, confidence=0.9)


def test_novelty_weighs_each_label_by_the_root_of_its_number():
    given = marked("[Wer a ] [Wer b ] [Wer c ] [Wer d ] [NEW e ] [? f ]")
    predictions = PseudoLabels(
        [given], [marked("[PER a ] [PER b ] [PER c ] [LOC d ] e f").entities]
    )
    assert predictions.novelty({"Wer": "PER"}) == pytest.approx((2 * 1 / 4 + 1 * 1) / (2 + 1))


def test_threads_change_no_byte(old):
    one, three = (onoma.train(PRESCRIPTIONS, start=old, dev=UNSEEN, threads=n) for n in (1, 3))
    assert pickle.dumps(onoma.Model(one.parts)) == pickle.dumps(onoma.Model(three.parts))


def test_a_flat_model_learns_to_nest():
    flat = [replace(d, entities=outermost(d.entities)) for d in TRAINING]
    new = onoma.train(generated(40, seed=2), start=trained(flat))
    assert onoma.evaluate(new, UNSEEN).levels[1].f1 > 90


def test_likeness_comes_from_what_the_model_finds(sparse):
    documents = relabelled(UNSEEN, PER="WHO", LOC="WHERE", ORG="WHAT") + PRESCRIPTIONS
    similar = PseudoLabels.of(sparse.parts, documents, 1).map_similar_labels(sparse.labels)
    assert similar == {"WHO": "PER", "WHERE": "LOC", "WHAT": "ORG"}


@pytest.mark.parametrize(
    ("given", "found", "completed"),
    [
        ("[X a ] b c", "a [PER b ] c", "[X a ] [PER b ] c"),
        ("[X a ] b c", "[ORG a [LOC b ] ] c", "[X a ] b c"),
        ("[X a b ] c", "a [LOC b ] c", "[X a b ] c"),
        ("[PER a ] b c", "a b [PER c ]", "[PER a ] b c"),
        ("a [LOC b ] c", "[ORG a [LOC b ] ] c", "[ORG a [LOC b ] ] c"),
        ("[ORG a b ] [LOC c ]", "[ORG a [LOC b ] ] c", "[ORG a [LOC b ] ] [LOC c ]"),
        ("[LOC a ] b c", "[town a ] [town b ] [secret c ]", "[town a ] b [secret c ]"),
        ("[? a ] b [X c ]", "[PER a ] b c", "[? a ] b [X c ]"),
    ],
)
def test_the_old_model_fills_in_only_what_the_corpus_leaves_open(given, found, completed):
    predictions = PseudoLabels([marked(given)], [marked(found).entities])
    [document] = predictions.add_pseudo_labels([], {"town": "LOC", "secret": ""})
    assert document.entities == marked(completed).entities


def test_rules_and_shown_names_are_handed_on(sparse):
    shown = onoma.Model(rename_labels(sparse.parts, {"LOC": "town", "ORG": ""}))
    ruled = shown.with_rules(always={"PET": ["Rex"]}, never={"PER": ["Suta Kalo"]})
    text = "Doctor Suta Kalo lives in Mivoburg . Rex"
    towns = relabelled(only(generated(30, seed=2), "LOC"), LOC="town")
    for corpus in (PRESCRIPTIONS, towns):
        new = onoma.train(corpus, start=ruled)
        assert set(new.labels) - {"DRUG"} == {"PER", "town", "PET"}
        assert names(new(text)) == [("Mivoburg", "town", 0), ("Rex", "PET", 0)]
    alone = onoma.train(PRESCRIPTIONS, start=ruled, keep_labels=False)
    assert alone.labels == ["DRUG", "PET"] and ("Rex", "PET", 0) in names(alone(text))


def test_vectors_may_be_added_each_time(old, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(len(DRUGS), 8))
    for _ in range(2):
        (path := tmp_path / "own.vec").write_text("\n".join(vector_lines(DRUGS, vectors)))
        old = onoma.train(PRESCRIPTIONS[:30], start=old, vectors=path)
        path.unlink()
    assert [annotator.name for annotator in old.parts.annotators] == ["vectors1", "vectors2"]
    assert f1(old, PRESCRIPTIONS[30:]) > 90


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('scheme = "bilou"', "scheme"),
        ("[features]\nwords = []", "features"),
        ("[network]", "network"),
    ],
)
def test_a_recipe_may_not_take_away_what_the_weights_rest_on(sparse, tmp_path, text, key):
    (path := tmp_path / "more.toml").write_text(text)
    with pytest.raises(OnomaError, match=f'more.toml:1: .* its own "{key}"'):
        onoma.train(PRESCRIPTIONS, start=sparse, recipe=path)


def test_the_margin_is_asked_for_again_only_by_a_recipe(tmp_path):
    old = trained(TRAINING[:20], network=NETWORK, trainer={"algorithm": "online", "miss_cost": 2})
    (path := tmp_path / "more.toml").write_text("[network]\nmiss_cost = 3")
    new = onoma.train(TRAINING[:20], start=old, recipe=path)
    assert [new.recipe[key]["miss_cost"] for key in ("trainer", "network")] == [0, 3]


def test_changes_count_and_score_each_label(sparse):
    new = onoma.train(PRESCRIPTIONS, start=sparse)
    changes = onoma.changes(sparse, new, PRESCRIPTIONS)
    assert changes["DRUG"] == (0, 40, 0, None, 100) and changes["PER"] == (40, 40, 40, None, None)
    change = onoma.changes(sparse, new, UNSEEN)["LOC"]
    assert change[3:] == tuple(onoma.evaluate(m, UNSEEN).types["LOC"].f1 for m in (sparse, new))


def test_de_continued_on_200_sentences_of_mobie(data):
    german = onoma.load("de")
    training = sentences(data / "de/mobie/train.conll2003", german)
    samples = [random.Random(seed).sample(training, 200) for seed in range(3)]
    dev, news = map(onoma.read, [data / "de/mobie/dev.conll2003", data / "de/germeval/dev.tsv"])
    gains = [
        f1(onoma.train(sample, start=german), dev) - f1(onoma.train(sample, language="de"), dev)
        for sample in samples
    ]
    assert np.mean(gains) > 1
    added = onoma.train(only(samples[0], "trigger"), start=german)
    assert f1(added, news) > f1(german, news) - 5


def test_de_keeps_all_its_labels_beside_one_new_label(data):
    new = onoma.train(data.parent / "cases/files/one-new-label.jsonl", start="de")
    assert set(new.labels) == {*onoma.load("de").labels, "PRODUCT"}


def test_de_loses_little_to_a_few_sentences_that_only_rename_its_labels(data):
    german, news = onoma.load("de"), onoma.read(data / "de/germeval/dev.tsv")
    few, gold = map(renamed_news, (news[:60], news[1100:]))
    before = onoma.score(gold, renamed_news(german.pipe(gold))).f1
    assert onoma.evaluate(onoma.train(few, start=german), gold).f1 > before - 5


def test_a_few_sentences_with_a_new_label_cost_de_less_than_a_point(data):
    german, news = onoma.load("de"), mark_partial(onoma.read(data / "de/germeval/dev.tsv"))
    new = onoma.train(data.parent / "cases/files/one-new-label.jsonl", start=german)
    assert onoma.evaluate(new, news).f1 > onoma.evaluate(german, news).f1 - 1
    assert names(new("Der Turbo 3000 aus Bonn ist defekt."))[0] == ("Turbo 3000", "PRODUCT", 0)
