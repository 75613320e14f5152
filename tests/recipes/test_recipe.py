import re

import pytest
import towns
from invented import marked, names

import onoma
from onoma import OnomaError
from onoma.model.recipe import load_recipe
from onoma.recipes.reading import built_in

BASE = 'extends = "basic"\n'


@pytest.fixture
def written(tmp_path):
    def write(text, name="mine.toml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", built_in())
def test_each_built_in_recipe_is_valid(name):
    assert load_recipe(name).tagger_config(0).templates


def test_basic_is_exactly_the_like_for_like_set():
    affixes = [f"{end}fix{size}" for end in ("pre", "suf") for size in "1234"]
    expected = [f"{name}[-2..2]" for name in ("word", "lower", "shape", *affixes)]
    assert list(map(str, load_recipe("basic").tagger_config(0).templates)) == expected


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        (BASE + "sheme = 'bio'", 2, 'no key "sheme" here. Did you mean scheme? Choose from: desc'),
        (BASE + "# scheme = 'bio'\nscheme = 'bilo'", 3, "bilou? Choose from: bilou, bio"),
        (BASE + "[trainer]\n\nalgorithm = 'lbgfs'", 4, "Did you mean lbfgs? Choose from: "),
        (BASE + "[trainer]\nprior = 'gauss'", 3, "Choose from: gaussian, laplace, none"),
        (BASE + "[trainer]\nrate = 0.1\nc1 = 1", 4, 'no key "c1" here'),
        (BASE + "[trainer]\nalgorithm = 'lbfgs'\nc2 = -1", 4, "trainer.c2: Expected float >= 0"),
        (BASE + "[trainer]\nrate = nan", 3, "trainer.rate: Expected float"),
        (BASE + "[trainer]\nmax_epochs = 'many'", 3, "Expected int, got str"),
        (BASE + "[trainer]\nmin_epochs = 50", 2, "above max_epochs"),
        (BASE + "[trainer]\nrate = 1\n[inner_trainer]\nrate = -1", 5, "Expected float > 0"),
        (BASE + "[features]\na = [\n'word[0]',\n'sufix3[0]',\n]", 5, "Did you mean suffixN?"),
        (BASE + "[features]\na = ['word[0]']\nb = ['word']", 4, '"word" is not a template'),
        (BASE + "[features]\na = ['word[0]']\nb = 'word[0]'", 4, "Expected a list, got str"),
        (BASE + "[features]\na = ['parent[0]']", 3, 'no attribute "parent"'),
        (BASE + "transitions = 'shape[-1..0]'", 2, "Expected one offset"),
        (BASE + "\n[[annotator]]\nkind = 'lsit'", 4, "not a kind of annotator"),
        (BASE + "[features\n", 2, "not valid TOML"),
        ("\nextends = 'basci'", 2, "Did you mean basic? Choose from: "),
        ("extends = 'mine.toml'", 1, "extends itself"),
        ("scheme = 'bio'\n[features]", 2, "No templates"),
    ],
)  # fmt: skip
def test_a_mistake_gets_its_line_and_the_choices(written, text, line, problem):
    with pytest.raises(OnomaError, match=rf"mine\.toml:{line}: .*{re.escape(problem)}") as error:
        onoma.train(towns.corpus()[:1], recipe=written(text))
    assert "\n" not in str(error.value)


def test_a_mistake_is_found_in_the_recipe_that_has_it(written):
    written(BASE + "\n[trainer]\npriro = 'none'", "base.toml")
    with pytest.raises(OnomaError, match=r"base\.toml:4: .*Did you mean prior"):
        load_recipe(written("extends = 'base.toml'\n[trainer]\nrate = 0.1"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_as_windows_saves_it(written, encoding):
    text = BASE + "description = 'für alle'\n[trainer]\nrate = 0.1\n"
    saved = written(text.replace("\n", "\r\n"), "saved.toml", encoding)
    assert load_recipe(saved).table == load_recipe(written(text)).table


def test_extending_changes_groups_and_trainer_keys_one_by_one(written):
    basic = load_recipe("basic").tagger_config(0)
    text = BASE + "[features]\nprefixes = []\nsuffixes = []\nmore = ['length[0]']\n"
    recipe = load_recipe(written(text + "[trainer]\nrate = 1\n[inner_trainer]\nrate = 2"))
    outer, inner = recipe.tagger_config(0), recipe.tagger_config(1)
    assert list(map(str, outer.templates)) == [*map(str, basic.templates[:3]), "length[0]"]
    assert (outer.trainer.rate, inner.trainer.rate) == (1, 2)
    assert outer.trainer.max_epochs == inner.trainer.max_epochs == basic.trainer.max_epochs
    assert load_recipe(written(BASE + "[trainer]\nalgorithm = 'lbfgs'")).tagger_config(1).trainer.c2


def test_a_corpus_column_is_an_attribute_that_tagging_then_needs(written):
    documents = [marked("[A x ] x"), marked("x [A x ]")]
    documents[0].columns, documents[1].columns = {"pos": ["N", "V"]}, {"pos": ["V", "N"]}
    model = onoma.train(documents * 10, recipe=written("[features]\nall = ['pos[0]']"))
    assert [[e.start for e in d.entities] for d in model.pipe(documents)] == [[0], [2]]
    assert names(model(documents[0])) == names(documents[0])
    with pytest.raises(OnomaError, match='reads the corpus column "pos"'):
        model("x x")


def test_replaced_annotators_are_blamed_for_what_the_parent_misses(written):
    recipe = load_recipe(written('extends = "default"\n[[annotator]]\nkind = "amharic"\n'))
    with pytest.raises(OnomaError, match=r"mine\.toml:2: .* write \[\[extra_annotator\]\]"):
        recipe.check_attributes([], [])


@pytest.mark.parametrize("path", [r"C:\Users\a.txt", r"D:\lists\a.txt"])
def test_a_windows_path_gets_its_remedy(written, path):
    with pytest.raises(OnomaError, match="Windows path in single quotes"):
        load_recipe(written(f'extends = "{path}"'))
