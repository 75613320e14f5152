from itertools import product

import pytest
from invented import marked, names
from msgspec.structs import replace

import onoma
from onoma.experiments import Study, compare
from onoma.experiments.variants import expand_templates
from onoma.model.recipe import load_recipe
from papers import polish
from papers.polish_corpora import FROM_KPWR, five_types, portions
from papers.polish_variants import TEMPLATES, reduced

pytest.importorskip("morfeusz2")
pytestmark = pytest.mark.filterwarnings("ignore::onoma.OnomaWarning")
RECIPES = [f"polish-{name}" for name in ("base", "improved", "chunkers", "crf1", "crf2")]


def tagged(sentence, *adjectives):
    document = marked(sentence)
    tags = ["adj:sg" if word in adjectives else "subst:sg" for word in document.sentences()[0]]
    return replace(document, columns={"ctag": tags})


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("przy [geogName ul . Jana Pawła ] 3", [("Jana Pawła", "road")]),
        ("na [geogName ulicy Polnej ]", [("Polnej", "road")]),
        ("nad [geogName Wisłą ] i na [geogName Ulicy ]", []),
        ("[placeName-country polski ] i [placeName-settlement Łódzki ] sąd", []),
        ("do [placeName-country Polski ]", [("Polski", "country")]),
        ("[orgName Urząd w [placeName-settlement Ełku ] ]", [("Ełku", "city")]),
        (
            "[persName [persName-forename Ewa ] [persName-surname Lis ] ]",
            [("Ewa", "forename"), ("Lis", "surname")],
        ),
    ],
)
def test_nkjp_maps_to_the_five_types(sentence, expected):
    assert names(five_types(tagged(sentence, "Łódzki", "Polski"))) == [(*e, 0) for e in expected]


def test_portions_are_disjoint_and_complete():
    documents = [marked(f"w{number} " * 4) for number in range(20)]
    parts = portions(documents, 10, 20)
    assert list(map(len, parts)) == [3, 5, 12]
    assert sorted(d.text for part in parts for d in part) == sorted(d.text for d in documents)


@pytest.mark.parametrize(
    ("name", "steps", "more"), [("polish-crf1", 6, {}), ("polish-crf2", 3, {"wordnet": []})]
)
def test_the_final_recipes_have_the_papers_reductions_and_template(name, steps, more):
    start = load_recipe("polish-improved").changed(
        features={"new": [TEMPLATES["Person#1"]], **more}
    )
    assert set(expand_templates(load_recipe(name))) == set(expand_templates(reduced(start, steps)))


@pytest.fixture(scope="module")
def lessons():
    people, towns = ["Jan", "Ewa", "Piotr"], ["Ełku", "Toruniu", "Pile"]
    return [
        marked(
            f"Wczoraj [forename {person} ] [surname Nowak ] był w [city {town} ] .",
            "Dom przy ulicy [road Polnej ] kupiły [country Niemcy ] .",
        )
        for person, town in product(people * 3, towns)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_trains_on_what_is_installed_and_names_what_it_lacked(lessons, recipe, tmp_path):
    with pytest.warns(onoma.OnomaWarning, match="without the optional .*localities.csv"):
        onoma.train(lessons, recipe=recipe).save(tmp_path / "model")
    model = onoma.load(tmp_path / "model")
    found = names(model("Wczoraj Adam Nowak był w Gdańsku."))
    assert found == [("Adam", "forename", 0), ("Nowak", "surname", 0), ("Gdańsku", "city", 0)]
    if model.parts.chunkers:
        text = "Prezes Tomasz Kowalski mieszka przy ul. Leśnej 3, 87-100 Toruń."
        found = [entity.text for entity in model.only("heuristic")(text).entities]
        assert found == ["Tomasz", "Kowalski", "Leśnej", "Toruń"]
        text = "Gdańsku, do Francji, w Gdańsku i w Gdańsku Wrzeszczu."
        assert [entity.start for entity in model.only("gazetteer")(text).entities] == [12, 23]


@pytest.fixture(scope="module")
def nkjp(data):
    return onoma.read(data / "pl/nkjp/train.iob")


@pytest.mark.slow
def test_crf1_reaches_the_floor_on_poleval_with_and_without_resources(data, nkjp):
    gold = onoma.read(data / "pl/poleval/gold.json")
    full, bare = (
        onoma.evaluate(onoma.train(nkjp, recipe="polish-crf1", resources=resources), gold)
        for resources in (data, None)
    )
    assert full.metric == "poleval"
    assert full.f1 >= 79
    assert bare.f1 >= full.f1 - 1.5


@pytest.mark.slow
def test_the_final_configuration_beats_the_base_across_domains(data, nkjp):
    study = Study(
        list(map(five_types, nkjp)),
        test=data / "pl/kpwr/test.iob",
        mapping={**FROM_KPWR, "*": "O"},
        metric="spans",
        resources=data,
    )
    assert compare(study, ["polish-base", "polish-crf1"]).differences["polish-crf1"].value > 0


@pytest.mark.slow
def test_the_command_prints_the_tables_that_it_is_asked_for(nkjp, tmp_path, capsys):
    (tmp_path / "pl/nkjp").mkdir(parents=True)
    onoma.write(nkjp[::40], tmp_path / "pl/nkjp/train.iob", format="liner2")
    sizes = ["--tokens", "5000", "--selection-tokens", "2000"]
    polish.main([str(tmp_path), *sizes, "--only", "chunkers"])
    lines = capsys.readouterr().out.splitlines()
    titles = [line.removeprefix("## ").partition(":")[0] for line in lines if line[:2] == "##"]
    assert titles == ["Corpora", "Table 11", "Table 13", "Table 12"]
    assert sum(" to " in line for line in lines if line.startswith("| With the")) == 2
