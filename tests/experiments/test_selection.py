import math
import random
import sqlite3
from contextlib import closing

import pytest
from invented import generated, marked, recipe, relabelled
from sklearn.metrics import mutual_info_score

import onoma
from onoma import OnomaError
from onoma.experiments import Study, as_toml, information_gain, reduce_windows
from onoma.experiments.variants import drop_templates
from onoma.features.templates import Template
from onoma.model.recipe import load_recipe
from onoma.training.trainer import Trainer


def tags_of(document):
    return [
        str([(e.label, e.start == start) for e in document.entities if e.start <= start < e.end])
        for start in document.tokens.starts
    ]


def test_information_gain_is_scikit_learns_mutual_information():
    documents = generated(80)
    oracles = {
        "word[-1]": lambda at: at(-1),
        "word[0]": lambda at: at(0),
        "word[1]": lambda at: at(1),
        "suffix2[2]": lambda at: at(2)[-2:],
        "word[-1]/prefix1[1]": lambda at: f"{at(-1)} {at(1)[:1]}",
    }
    features = {"all": ["word[-1..1]", "suffix2[2]", "word[-1]/prefix1[1]"]}
    gains = information_gain(Study(documents), recipe(features=features))
    tags = [tag for document in documents for tag in tags_of(document)]
    expected = {}
    for name, oracle in oracles.items():
        values = [
            oracle(lambda offset: words[i + offset] if 0 <= i + offset < len(words) else "")  # noqa: B023
            for document in documents
            for words in document.sentences()
            for i in range(len(words))
        ]
        expected[name] = mutual_info_score(tags, values) / math.log(2)
    found = gains.as_dict()["gains"]
    assert found == pytest.approx(expected)
    assert list(found.values()) == pytest.approx(sorted(expected.values(), reverse=True))
    assert gains.entropy == pytest.approx(mutual_info_score(tags, tags) / math.log(2))


def test_pruning_keeps_the_templates_that_reach_the_threshold():
    study, whole = Study(generated(60), folds=2), recipe()
    ranked = list(information_gain(study, whole).bits.items())
    gains = information_gain(study, whole, [ranked[2][1], ranked[0][1]])
    by_hand = recipe(features={"best": ["word[-1..1]"]})
    assert information_gain(study, gains.pruned(ranked[2][1])).bits == dict(ranked[:3])
    _, three, one = gains.comparison.scores.values()
    assert three.f1 == study.score(by_hand).f1
    assert three.f1 > one.f1 and gains.threshold == ranked[2][1]
    with pytest.raises(OnomaError, match="No template gains 9 bits"):
        information_gain(study, whole, [9])


def test_a_range_with_a_gap_becomes_two():
    whole = recipe(features={"a": ["word[-2..2]", "shape[-1..0]/word[0..1]"]})
    dropped = list(map(Template.parse, ["word[-1]", "shape[0]/word[1]"]))
    assert drop_templates(whole, dropped).settings.features == {
        "a": ["word[-2]", "word[0..2]", "shape[-1]/word[0]"]
    }


def noisy():
    """The word before says what is a name, but for one in six. All else is noise to overfit."""
    chance, lines = random.Random(3), []
    for _ in range(120):
        a, b, c = (f"w{chance.randrange(25)}" for _ in range(3))
        cue = chance.random() < 0.5
        name = f"[A {b} ]" if cue != (chance.random() < 1 / 6) else b
        lines.append(f"{a} {'mr' if cue else 'the'} {name} {c}")
    return list(map(marked, lines))


def windows(word, suffix):
    radii = {"word": word, "suffix1": suffix}
    templates = [f"{name}[{-r}..{r}]" for name, r in radii.items() if r >= 0]
    return recipe(features={"all": templates}, trainer={"algorithm": "lbfgs", "c2": 0.01})


def test_reduction_takes_the_path_of_a_plain_greedy_search():
    study = Study(noisy(), folds=2)
    radii, path = (2, 2), [study.score(windows(2, 2)).f1]
    while True:
        options = [(r, radii[1]) for r in range(-1, radii[0])]
        options += [(radii[0], r) for r in range(-1, radii[1])]
        scores = {
            option: study.score(windows(*option)).f1 for option in options if max(option) >= 0
        }
        if max(scores.values()) <= path[-1]:
            break
        radii = max(scores, key=scores.get)
        path.append(scores[radii])
    reduction = reduce_windows(study, windows(2, 2))
    assert len(path) > 2
    assert [scores.f1 for scores in reduction.comparison.scores.values()] == path
    assert reduction.recipe.tagger_config(0) == windows(*radii).tagger_config(0)
    assert reduce_windows(study, windows(2, 2), steps=1).recipes == reduction.recipes[:2]


@pytest.fixture
def fits(monkeypatch):
    calls, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *a: (calls.append(1), fit(*a))[1])
    return calls


def test_an_interrupted_search_goes_on_to_the_same_end_and_repeats_no_fold(tmp_path, fits):
    def search(journal, progress=None):
        study = Study(noisy(), folds=2, journal=tmp_path / journal, progress=progress)
        return reduce_windows(study, windows(1, 1))

    def interrupt(*_):
        if len(fits) == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search("cut", interrupt)
    fits.clear()
    resumed, later = search("cut"), len(fits)
    fits.clear()
    assert search("whole").to_json() == resumed.to_json()
    assert later == len(fits) - 5


@pytest.mark.parametrize(
    "change",
    [
        {"corpus": generated(30, 2, seed=1)},
        {"corpus": relabelled(generated(30, 2), PER="WHO")},
        {"folds": 3},
        {"seed": 1},
        {"metric": "flat"},
        {"dev": generated(5)},
        {"test": generated(30, 2)},
        {"mapping": "PER=O"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_journal_is_refused_with_other_data_and_left_as_it_was(tmp_path, change):
    keys = {"corpus": generated(30, 2), "folds": 2, "journal": tmp_path / "journal"}
    Study(**keys | change)  # binds nothing, since it scores nothing
    Study(**keys).score(recipe())
    before = keys["journal"].read_bytes()
    with pytest.raises(OnomaError, match="made with other data"):
        Study(**keys | change)
    assert keys["journal"].read_bytes() == before


def test_an_edited_list_is_not_answered_from_the_journal(tmp_path, fits):
    listed = recipe(annotator=[{"kind": "lists", "lists": {"town": "towns.txt"}}])
    counts = []
    for entry in ("Bank", "Bank", "Doctor"):
        (tmp_path / "towns.txt").write_text(entry)
        Study(generated(30), folds=2, resources=tmp_path, journal=tmp_path / "j").score(listed)
        counts.append(len(fits))
    assert counts == [2, 2, 4]


def test_another_file_is_never_taken_for_a_journal(tmp_path):
    (tmp_path / "notes").write_text("Some notes that are worth keeping.")
    with closing(sqlite3.connect(tmp_path / "base")) as database:
        database.execute("CREATE TABLE mine (x)")
    for path in (tmp_path / "notes", tmp_path / "base"):
        before = path.read_bytes()
        with pytest.raises(OnomaError, match="as a journal"):
            Study(generated(30), journal=path)
        assert path.read_bytes() == before


def test_a_recipe_written_to_another_folder_still_finds_its_lists(tmp_path):
    (tmp_path / "towns.txt").write_text("Bank\n")
    (tmp_path / "first.toml").write_text(
        '[features]\na = ["word[0]"]\nb = ["town[0]"]\nc = ["shape[0]"]\n'
        '[[annotator]]\nkind = "lists"\nlists = { town = "towns.txt" }\n'
    )
    pruned = drop_templates(load_recipe(tmp_path / "first.toml"), [Template.parse("shape[0]")])
    (tmp_path / "out").mkdir()
    (tmp_path / "out/second.toml").write_text(as_toml(pruned, tmp_path / "out"))
    assert onoma.train(generated(20), recipe=tmp_path / "out/second.toml").recipe == pruned.table
