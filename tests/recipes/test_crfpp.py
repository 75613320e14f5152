"""CRF++ template files as recipes, against CRF++'s own way of expanding them into strings."""

import random
import re

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import generated

import onoma
from onoma import Document, OnomaError, OnomaWarning
from onoma.document import outermost
from onoma.features.batch import Batch
from onoma.features.templates import Template, TokenKeys
from onoma.languages import language
from onoma.model.recipe import load_recipe

TEMPLATE = """\
# Unigram
U00:%x[-1,0]
U01:%x[0,0]
U02:%x[0,1]
U03:%x[-2,1]/%x[0,1]q
U04:%x[2,0]

# Bigram
B
"""


def expanded(line, rows, position):
    def cell(macro):
        row = position + int(macro[1])
        if 0 <= row < len(rows):
            return rows[row][int(macro[2])]
        return f"_B{row}" if row < 0 else f"_B+{row - len(rows) + 1}"

    return re.sub(r"%x\[(-?\d+),(\d+)\]", cell, line)


def written(path, sentences, header=""):
    text = "\n\n".join("\n".join(map("\t".join, rows)) for rows in sentences)
    path.write_text(header + text, "utf-8")
    return path


def rows_of(document):
    words = document.text.split()
    tags = ["O"] * len(words)
    for entity in outermost(document.entities):
        first = document.text.count(" ", 0, entity.start)
        for place in range(len(entity.text.split())):
            tags[first + place] = f"{'I' if place else 'B'}-{entity.label}"
    return [
        (word, f"{word[0].isupper()}{word[-2:]}", tag)
        for word, tag in zip(words, tags, strict=True)
    ]


@pytest.fixture
def template(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "template").write_bytes(text.encode(encoding))
        return tmp_path / "template"

    return write


@given(
    st.lists(st.lists(st.sampled_from("ab"), min_size=1, max_size=6), min_size=1, max_size=5),
    st.lists(st.integers(-4, 4), min_size=1, max_size=3),
)
def test_tokens_that_crfpp_tells_apart_have_different_features(tmp_path_factory, sentences, rows):
    line = "U0:" + "/".join(f"%x[{row},0]" for row in rows)
    path = tmp_path_factory.getbasetemp() / "template"
    path.write_text(f"{line}\nB")
    batch = Batch.of([Document.from_sentences(sentences)], language(None))
    templates = map(Template.parse, load_recipe(path).settings.features["U0"])
    ours = map(tuple, np.array([TokenKeys(t).extract(batch) for t in templates]).T)
    theirs = [expanded(line, words, at) for words in sentences for at in range(len(words))]
    pairs = set(zip(ours, theirs, strict=True))
    assert len(pairs) == len(dict(pairs))


def test_the_model_agrees_with_crfsuite_on_the_expanded_templates(tmp_path, template):
    training, test = (list(map(rows_of, generated(300, seed=seed))) for seed in (0, 1))
    lines = [line for line in TEMPLATE.splitlines() if line.startswith("U")]

    def features(rows):
        return [[expanded(line, rows, at) for line in lines] for at in range(len(rows))]

    trainer = pycrfsuite.Trainer(params={"c2": 0.5, "feature.possible_states": 1}, verbose=False)
    for rows in training:
        trainer.append(features(rows), [row[-1] for row in rows])
    trainer.train(str(tmp_path / "peer"))
    peer = pycrfsuite.Tagger()
    peer.open(str(tmp_path / "peer"))
    model = onoma.train(written(tmp_path / "train", training), recipe=template(TEMPLATE))
    ours = model.pipe(onoma.read(written(tmp_path / "test", test)))
    same = [
        [row[-1] for row in rows_of(document)] == peer.tag(features(rows))
        for document, rows in zip(ours, test, strict=True)
    ]
    assert np.mean(same) > 0.97


def relay(count, seed):
    """The second column says whether a token has its predecessor's type or the other one, and the
    third turns that around. Nothing about one tag alone can learn it."""
    chance, sentences = random.Random(seed), []
    for _ in range(count):
        kind = chance.randrange(2)
        sentences.append([(f"start{kind}", "same", "no", f"B-T{kind}")])
        for _ in range(6):
            change, turn = chance.randrange(2), chance.randrange(2)
            kind ^= change ^ turn
            cells = ("same", "other")[change], ("no", "yes")[turn]
            sentences[-1].append(("w", *cells, f"B-T{kind}"))
    return sentences


@pytest.mark.filterwarnings("ignore::onoma.OnomaWarning")
@pytest.mark.parametrize(
    ("lines", "learns"),
    [("B", False), ("B1:%x[0,1]/%x[0,2]", True), ("B1:%x[0,1]\nB2:%x[0,2]", True)],
)
def test_b_lines_make_transitions_depend_on_the_text(tmp_path, template, lines, learns):
    recipe = template(f"U0:%x[0,0]\nU1:%x[0,1]/%x[0,2]\n{lines}")
    model = onoma.train(written(tmp_path / "train", relay(80, 0)), recipe=recipe)
    f1 = onoma.evaluate(model, written(tmp_path / "test", relay(40, 1))).f1
    assert f1 == 100 if learns else f1 < 80


def test_a_b_line_on_words_trains_and_says_what_it_shares(tmp_path, template):
    corpus = written(tmp_path / "train", map(rows_of, generated(300)))
    with pytest.warns(OnomaWarning, match=r"word\[0\] has \d+ values. The 256 most frequent"):
        model = onoma.train(corpus, recipe=template("B0:%x[0,0]"))
    assert onoma.evaluate(model, corpus).f1 > 90


def test_columns_count_by_position_even_if_they_have_names(tmp_path, template):
    sentences = list(map(rows_of, generated(60)))
    plain = written(tmp_path / "plain", sentences)
    named = written(tmp_path / "named", sentences, "-DOCSTART CONFIG FEATURES orth base\n")
    model = onoma.train(named, recipe=template(TEMPLATE))
    expected = onoma.evaluate(onoma.train(plain, recipe=template(TEMPLATE)), plain).f1
    assert onoma.evaluate(model, plain).f1 == onoma.evaluate(model, named).f1 == expected > 90


def test_list_marks_beside_the_tags_are_columns(tmp_path, template):
    sentences = [[(w, tag[0], tag) for w, _, tag in rows_of(d)] for d in generated(60)]
    corpus = written(tmp_path / "train", sentences)
    model = onoma.train(corpus, recipe=template("U0:%x[0,1]/%x[-1,0]\nB"))
    assert onoma.evaluate(model, corpus).f1 > 80


def test_files_as_people_save_them_and_recipes_that_extend_them(tmp_path, template):
    clean = load_recipe(template(TEMPLATE)).table
    assert load_recipe(template(TEMPLATE.replace("\n", " \r\n").strip(), "utf-16")).table == clean
    (tmp_path / "own.toml").write_text('extends = "template"\n[trainer]\nc2 = 0.125')
    settings = load_recipe(tmp_path / "own.toml").settings
    assert (settings.features, settings.trainer.c2) == (clean["features"], 0.125)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U0:%x[0,0]", "template:1: there is no B line"),
        ("U:%x[0,0]\nU:%x[1,0]\nB", "template:2: CRF\\+\\+ ties this line's weights to line 1's"),
        ("B0:%x[0,0]\n\nB1:%x[0,1]", "template:3: the B lines 1, 3 get one set"),
    ],
)
def test_each_departure_from_crfpp_is_named(template, text, message):
    with pytest.warns(OnomaWarning, match=message):
        load_recipe(template(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("U0:%x[0,0]\nu1:%x[1,0]", 'template:2: "u1:.*" is no CRF\\+\\+ template'),
        ("*:%x[0,0]", "template:1: .* Start it with U or B"),
        ("B\nU0:%x[0]", "template:2: .* starts no macro"),
        ("U0:%x[-40,0]", "template:1: .* less than 16"),
        ("B", "no line reads the text"),
        ("B\n# tags\nU0:%x[0,2]", "template:3: .* no column3, which CRF\\+\\+ counts as 2"),
    ],
)
def test_mistakes(tmp_path, template, text, message):
    corpus = written(tmp_path / "train", map(rows_of, generated(10)))
    with pytest.raises(OnomaError, match=message):
        onoma.train(corpus, recipe=template(text))
