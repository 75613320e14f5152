import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onoma
from onoma.annotators.chunkers import merge_chunks
from onoma.cli.application import run
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Spans

TOKENS = 7
spans = st.tuples(st.integers(0, TOKENS - 1), st.integers(1, 4), st.integers(0, 1)).map(
    lambda drawn: (drawn[0], min(drawn[0] + drawn[1], TOKENS), drawn[2])
)


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def holds(outer, inner):
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def arrays(rows):
    return Spans(*np.array(rows, np.int32).reshape(-1, 3).T)


@settings(max_examples=300)
@given(st.lists(spans, max_size=4), st.lists(spans, min_size=1, max_size=4))
def test_the_union_nests_properly_and_drops_nothing_without_a_reason(drawn, chunks):
    entities = [a for i, a in enumerate(drawn) if not any(cross(a, b) for b in drawn[:i])]
    result, depths, places = merge_chunks(arrays(entities), [arrays(chunks)], TOKENS)
    every, places = entities + chunks, places.tolist()
    kept = [every[place] for place in places]
    assert list(zip(*result, strict=True)) == kept == sorted(kept, key=lambda s: (s[0], -s[1]))
    assert depths.tolist() == [sum(holds(a, b) for a in kept[:i]) for i, b in enumerate(kept)]
    for place, span in enumerate(every):
        is_chunk = place >= len(entities)
        earlier = [p for p in places if (every[p][0], -every[p][1], p) < (span[0], -span[1], place)]
        repeated = any(
            holds(every[p], span) and every[p][2] == span[2] and (is_chunk or p >= len(entities))
            for p in earlier
        )
        crossing = any(cross(span, other) for other in entities + [every[p] for p in earlier])
        assert (place in places) == (not repeated and not (is_chunk and crossing))


RECIPE = """
[features]
words = ["word[-1..0]"]

[[annotator]]
kind = "lists"
[annotator.lists]
city = [{ entries = ["Ełk", "Janów", "Nowy Sącz", "Sącz"] }]
surname = [{ entries = ["Janów", "Nowak"] }]
road = [{ entries = ["Obrońców Ełk"] }]

[[annotator]]
kind = "grammar"
rules = 'public titled = after("pan") @surname'

[[chunker]]
name = "gazetteer"
labels = { city = ["town", "LOC"] }
unambiguous_among = ["city", "surname", "road"]

[[chunker]]
name = "heuristic"
labels = { titled = "PER" }
"""
CORPUS = "Nowy O\nSącz B-LOC\n\nmówi O\nKos B-PER\n\n" + "oto O\nEłk O\nNowy O\npan O\nNowak O\n\n"


def trained(folder, recipe=RECIPE):
    (folder / "recipe.toml").write_text(recipe, "utf-8")
    (folder / "train.txt").write_text(CORPUS * 20, "utf-8")
    return onoma.train(folder / "train.txt", recipe=folder / "recipe.toml", threads=1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("chunkers"))


def names(model, text):
    return [(entity.text, entity.label) for entity in model(text).entities]


def test_the_gazetteer_chunker_takes_only_names_that_no_other_list_claims(model):
    text = "Ełk, Janów, Nowak, Obrońców Ełk i Nowy Sącz"
    assert names(model.only("gazetteer"), text) == [("Ełk", "LOC"), ("Nowy Sącz", "LOC")]


def test_each_part_tags_alone_and_the_model_is_their_union(model):
    text = "mówi Kos oto Ełk pan Nowak"
    parts = [names(model.only(part), text) for part in ("crf", "gazetteer", "heuristic")]
    assert parts == [[("Kos", "PER")], [("Ełk", "LOC")], [("Nowak", "PER")]]
    assert names(pickle.loads(pickle.dumps(model)), text) == [part[0] for part in parts]


def test_a_longer_chunk_replaces_an_entity_and_an_equal_one_leaves_its_confidence(model):
    assert names(model.only("crf"), "Nowy Sącz") == [("Sącz", "LOC")]
    assert names(model, "Nowy Sącz") == [("Nowy Sącz", "LOC")]
    (alone,), (joined,) = model.only("crf")("Sącz").entities, model("Sącz").entities
    assert joined.confidence == alone.confidence < 1


def test_the_command_evaluates_one_chunker(model, tmp_path, capsys):
    model.save(tmp_path / "m.onoma")
    (tmp_path / "gold.txt").write_text("Ełk B-LOC\nmówi O\nKos B-PER\n", "utf-8")
    command = ["evaluate", "-m", str(tmp_path / "m.onoma"), str(tmp_path / "gold.txt"), "--json"]
    assert run([*command, "--only", "gazetteer"], ["evaluate"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["precision"], report["recall"]) == (100, 50)
    assert run([*command, "--only", "gazeteer"], ["evaluate"]) == 1
    assert "Did you mean gazetteer" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{ titled =", "{ title =", r"recipe.toml:23: .*Did you mean titled"),
        ('"PER" }', '"PERS" }', r"recipe.toml:23: .*Did you mean PER"),
        ('"road"]', '"in_road"]', r'recipe.toml:19: .*"in_road"'),
        ('"heuristic"', '"crf"', r"recipe.toml:22: .*taken"),
    ],
)
def test_a_mistake_in_a_chunker_gets_its_line(tmp_path, old, new, message):
    with pytest.raises(OnomaError, match=message):
        trained(tmp_path, RECIPE.replace(old, new))


def test_a_chunker_with_no_label_of_the_corpus_is_reported(tmp_path):
    with pytest.warns(OnomaWarning, match="gazetteer chunker stays idle"):
        trained(tmp_path, RECIPE.replace(', "LOC"]', "]"))
