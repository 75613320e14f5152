"""Models with a network: what never changes their results, and what their files hold."""

import io
import pickle
import random

import numpy as np
import pytest
from invented import generated, marked, names
from wordsets import vector_lines, word_kinds

import onoma
from onoma.experiments import Study, ablate
from onoma.experiments.splits import Split
from onoma.experiments.variants import as_toml
from onoma.languages import language
from onoma.model.recipe import load_recipe

TRAINING, UNSEEN = generated(60), generated(60, seed=1)
SMALL = load_recipe("default").changed(
    network={"word_units": 16, "hidden_units": 16, "pretrained": False}
)


def stored(model):
    model.dump(stream := io.BytesIO())
    return stream.getvalue()


@pytest.fixture(scope="module")
def model():
    return onoma.train(TRAINING, recipe=SMALL, threads=1)


def test_it_learns_both_levels(model):
    assert all(level.tagger.network for level in model.parts.levels)
    report = onoma.evaluate(model, UNSEEN)
    assert report.f1 > 80 and report.levels[1].f1 > 90


def test_threads_change_no_byte(model):
    assert stored(onoma.train(TRAINING, recipe=SMALL, threads=3)) == stored(model)


def test_batching_and_order_change_no_entity(model):
    texts = [case(document.text) for document in UNSEEN for case in (str, str.upper, str.lower)]
    singly = [model(text).entities for text in texts]
    assert [d.entities for d in model.pipe(texts, threads=2)] == singly
    assert [d.entities for d in model.pipe(texts[::-1])] == singly[::-1]


def test_capitals_are_recased_for_the_features_only(model):
    found = names(model("THE BANK OF KALOMIBURG SOLD A HOUSE ."))
    assert ("BANK OF KALOMIBURG", "ORG", 0) in found


def test_a_saved_model_needs_no_table(model, monkeypatch):
    monkeypatch.setattr("onoma.annotators.vectors.annotator.shipped_table", None)
    assert list(pickle.loads(pickle.dumps(model)).pipe(UNSEEN)) == list(model.pipe(UNSEEN))


@pytest.mark.parametrize("recipe", [SMALL, "basic"], ids=["network", "clusters"])
def test_own_vectors_tell_what_nothing_else_does_and_are_embedded(tmp_path, recipe):
    drugs, others = word_kinds(2, 200)
    vectors = np.random.default_rng(0).normal(size=(400, 4)) + np.repeat([[3], [-3]], 200, axis=0)
    (path := tmp_path / "own.vec").write_text("\n".join(vector_lines(drugs + others, vectors)))
    corpus = [
        marked(f"We saw [DRUG {drug} ] .", f"We saw {other} .")
        for drug, other in zip(drugs, others, strict=True)
    ]
    onoma.train(corpus[:80], recipe=recipe, vectors=path).save(tmp_path / "m")
    path.unlink()
    assert onoma.evaluate(onoma.load(tmp_path / "m"), corpus[80:]).f1 > 88
    assert onoma.evaluate(onoma.train(corpus[:80], recipe="basic"), corpus[80:]).f1 < 75


def test_default_is_the_languages_own_wherever_it_is_named(tmp_path):
    (path := tmp_path / "own.toml").write_text('extends = "default"\n')
    study = Study(TRAINING, folds=2, language="pl")
    assert study.recipe("default").table == study.recipe(path).table
    assert study.recipe("default").name == "default-pl"
    assert load_recipe("default", "deu").name == "default-de"
    assert load_recipe("default", "sw").name == "default"


EXTRA = """extends = "{}"
[[extra_annotator]]
kind = "lists"
lists.{name} = ["{name}.txt"]
[features]
{name} = ["{name}[0]"]
"""


@pytest.mark.parametrize(("base", "inherited"), [("default", 1), ("basic", 0)])
def test_extra_annotators_add_up_and_are_written_back(tmp_path, base, inherited):
    (tmp_path / "a.toml").write_text(EXTRA.format(base, name="a"))
    (tmp_path / "b.toml").write_text(EXTRA.format("a.toml", name="b"))
    (tmp_path / "elsewhere").mkdir()
    for count, name in enumerate("ab", inherited + 1):
        recipe, copy = load_recipe(tmp_path / f"{name}.toml"), tmp_path / "elsewhere/copy.toml"
        assert len(list(recipe.specs())) == count
        copy.write_text(as_toml(recipe, copy.parent))
        assert list(load_recipe(copy).specs()) == list(recipe.specs())
        assert recipe.sources[0].path in [s.path.resolve() for s in load_recipe(copy).sources]


def test_experiments_run_a_network_with_an_extra_annotator(tmp_path):
    (tmp_path / "a.toml").write_text(EXTRA.format("default", name="a"))
    (tmp_path / "a.txt").write_text("Doctor\n")
    recipe = load_recipe(tmp_path / "a.toml").changed(network=SMALL.table["network"])
    scores = ablate(Study(TRAINING, test=UNSEEN), recipe, ["network"]).scores
    recipes = {"all features": recipe, "without network": recipe.changed(network=None)}
    for name, own in recipes.items():
        assert scores[name].f1 == onoma.evaluate(onoma.train(TRAINING, recipe=own), UNSEEN).f1


@pytest.mark.parametrize(
    ("training", "dev", "code"),
    [
        ("de/germeval/train.tsv", "de/germeval/dev.tsv", "de"),
        ("de/mobie/train.conll2003", "de/mobie/dev.conll2003", None),
        ("en/wnut17/train.conll", "en/wnut17/dev.conll", "en"),
        ("am/masakhaner/train.txt", "am/masakhaner/dev.txt", "am"),
        ("am/anec/train.tsv", "am/anec/dev.tsv", None),
        ("pl/kpwr/train.txt", None, "pl"),
    ],
)
def test_default_does_not_lose_to_basic_on_200_sentences(data, training, dev, code):
    sentences = list(
        Split.single_fold(onoma.read(data / training), language(code), "sentence").units
    )
    random.Random(0).shuffle(sentences)
    gold = data / dev if dev else sentences[-2000:]
    default, basic = (
        onoma.evaluate(onoma.train(sentences[:200], recipe=recipe, language=code), gold).f1
        for recipe in ("default", "basic")
    )
    print(f"default {default:.1f}, basic {basic:.1f}")
    assert default > basic
