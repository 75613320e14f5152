import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from invented import generated, relabelled

import onoma
from onoma.experiments import Study
from onoma.model.recipe import load_recipe
from onoma.recipes.reading import FOLDER, built_in
from onoma.training.trainer import Trainer

SMALL = ("data.conll", "--recipe", "small.toml", "-k", 2)


@pytest.fixture(autouse=True)
def files(command):
    onoma.write(generated(60), "data.conll")
    Path("small.toml").write_text('[features]\nwords = ["word[-1..1]"]\nform = ["suffix3[0]"]\n')


def test_crossval_prints_what_python_finds(command):
    scores = Study("data.conll", folds=2).score("small.toml")
    assert command("crossval", *SMALL).out == f"{scores}\n"
    printed = json.loads(command("crossval", *SMALL, "--json").out)
    assert (printed["f1"], len(printed["folds"])) == (scores.f1, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["crossval"], "PER"),
        (["ablate"], "without form"),
        (["gain"], "suffix3"),
        (["reduce", "-o", "less.toml"], "0. start"),
    ],
)
def test_each_experiment_draws_a_chart_beside_its_json(command, arguments, label):
    outcome = command(*arguments, *SMALL, "--chart", "chart.svg", "--json")
    assert json.loads(outcome.out)
    assert ElementTree.parse("chart.svg").getroot().tag.endswith("svg")
    assert label in Path("chart.svg").read_text("utf-8")


def test_compare_takes_recipes_or_models(command):
    onoma.write(generated(40, seed=1), "test.conll")
    for name in ("small.toml", "basic"):
        command("train", "data.conll", "--recipe", name, "-o", f"{name}.onoma")
    models = command(
        "compare", "test.conll", "-m", "small.toml.onoma", "-m", "basic.onoma", "--json"
    )
    recipes = command("compare", *SMALL[:3], "--recipe", "basic", "--test", "test.conll", "--json")
    first, second = (json.loads(outcome.out)["systems"][1] for outcome in (models, recipes))
    assert first["difference"] == second["difference"]
    assert first["difference"]["value"] != 0


def test_ablate_leaves_out_the_groups_that_it_is_told_to(command):
    outcome = command(
        "ablate", "data.conll", "-k", 2, "--recipe=basic", "--without", "words, shape"
    )
    assert [line.split("  ")[0] for line in outcome.out.splitlines()[1:4]] == [
        "all features",
        "without words, shape",
        "",
    ]


def test_gain_writes_the_pruned_recipe(command):
    gains = json.loads(command("gain", *SMALL, "--json").out)["gains"]
    best, most = next(iter(gains.items()))
    assert command("gain", *SMALL, "--threshold", most, "-o", "less.toml").status == 0
    assert list(map(str, load_recipe("less.toml").tagger_config(0).templates)) == [best]


def test_reduce_resumes_by_itself_and_writes_the_recipe_that_it_reports(command, monkeypatch):
    arguments, fit, calls = ("reduce", *SMALL, "-o", "less.toml", "--json"), Trainer.fit, []

    def interrupted(*given):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return fit(*given)

    monkeypatch.setattr(Trainer, "fit", interrupted)
    assert command(*arguments).status == 130
    assert not Path("less.toml").exists()
    assert "made with other data" in command(*arguments[:5], 3, *arguments[6:]).err
    outcome = command(*arguments)
    assert "Resuming from less.toml.journal" in outcome.err
    assert not Path("less.toml.journal").exists()
    last = json.loads(outcome.out)["systems"][-1]
    assert Study("data.conll", folds=2).score("less.toml").f1 == last["f1"]


def test_evaluate_takes_a_mapping(command):
    command("train", *SMALL[:3], "-o", "model")
    onoma.write(relabelled(generated(60), PER="who"), "other.conll")
    mapped = command("evaluate", "-m", "model", "other.conll", "--map", "who=PER")
    assert mapped == command("evaluate", "-m", "model", "data.conll")
    assert "PER" in mapped.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["crossval", *SMALL, "--chart", "chart.gif"], "png, svg, pdf"),
        (["crossval", *SMALL, "--chart", "nowhere/chart.png"], "Cannot write"),
        (["crossval", *SMALL, "--test", "data.conll"], "either it or --folds"),
        (["crossval", *SMALL, "--journal", "data.conll"], "as a journal"),
        (["crossval", *SMALL, "--map", "missing.toml"], "missing.toml"),
        (["compare", *SMALL], "two or more"),
        (["compare", "data.conll", "-m", "a", "-m", "b", "-k", 3], "--folds is for recipes"),
        (["gain", *SMALL, "-o", "less.toml"], "--threshold"),
        (["reduce", *SMALL, "-o", "small.toml"], "also the input"),
        (["reduce", *SMALL, "-o", "data.conll"], "also the input"),
        (["recipes", "basik"], "Did you mean basic"),
    ],
)
def test_a_mistake_gets_one_line_before_any_training(command, monkeypatch, arguments, cause):
    monkeypatch.setattr(Trainer, "fit", lambda *_: pytest.fail("trained"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert command(*arguments).refused(cause)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_chart_without_matplotlib_names_the_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert command("crossval", *SMALL, "--chart", "chart.png").refused("onoma[chart]")


def test_recipes_lists_them_all_and_prints_one_that_can_be_used(command):
    assert [line.split()[0] for line in command("recipes").out.splitlines()] == built_in()
    assert command("recipes", "basic").out == (FOLDER / "basic.toml").read_text("utf-8")
    Path("copy.toml").write_text(command("recipes", "default", "--whole").out, "utf-8")
    assert load_recipe("copy.toml").table == load_recipe("default").table
