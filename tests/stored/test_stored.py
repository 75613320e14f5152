"""What was saved once must load and answer alike for ever. A failure here is not the file's."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import towns
from invented import names
from stored.making import KINDS, answer, loaded

import onoma
from onoma.annotators import kinds
from onoma.runtime.container import VERSION

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("format-*/*.onoma"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_answers_as_when_it_was_made(path, tmp_path):
    model = loaded(path)
    model.save(again := tmp_path / path.name)
    for line in path.with_suffix(".jsonl").read_bytes().splitlines():
        expected = json.loads(line)
        expected["confidences"] = pytest.approx(expected["confidences"], abs=0.005)
        assert answer(model, expected["text"]) == expected
        assert answer(loaded(again), expected["text"]) == expected


@pytest.mark.parametrize("kind", ["nested", "pos-crf"])
def test_a_model_that_an_earlier_release_pickled_opens(kind):
    model = pickle.loads((HERE / "format-1" / f"{kind}.pickle").read_bytes())
    for line in (HERE / "format-1" / f"{kind}.jsonl").read_bytes().splitlines():
        expected = json.loads(line)
        expected["confidences"] = pytest.approx(expected["confidences"], abs=0.005)
        assert answer(model, expected["text"]) == expected


@pytest.mark.filterwarnings("ignore:Trying to unpickle")  # scikit-learn's own version may differ
def test_an_estimator_that_an_earlier_release_pickled_opens():
    estimator = pickle.loads((HERE / "format-1" / "estimator.pickle").read_bytes())
    assert estimator.predict_single([{"w": "Ulm"}, {"w": "in"}, {"w": "Ulm"}])[1:] == ["O", "LOC"]
    assert estimator.predict_single([{"w": "Eva"}, {"w": "kam"}]) == ["PER", "O"]


def test_the_current_format_has_a_file_of_every_kind():
    paths = list((HERE / f"format-{VERSION}").glob("*.onoma"))
    assert {path.stem for path in paths} == set(KINDS)
    models = [loaded(path) for path in paths if not path.name.startswith("pos")]
    held = {a.__struct_config__.tag for model in models for a in model.parts.annotators}
    assert held == kinds.KINDS.keys() - {"morfeusz"}  # which needs an extra, and is not tiny


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: onoma.train(towns.corpus(), language="de"),
        lambda: onoma.load("de").with_rules(grammars="dates"),
    ],
    ids=["trained by default", "a ready model with rules"],
)
def test_a_saved_model_reads_no_resource_of_the_package(make, tmp_path):
    (model := make()).save(tmp_path / "model")
    script = """if True:
        import json, sys, onoma, onoma.languages

        def forbid(event, arguments):
            if event == "open" and str(arguments[0]).startswith(str(onoma.languages.FOLDER)):
                raise AssertionError(arguments[0])

        sys.addaudithook(forbid)
        entities = onoma.load(sys.argv[1])(json.loads(sys.argv[2])).entities
        print(json.dumps([(entity.text, entity.label, entity.depth) for entity in entities]))
    """
    arguments = [sys.executable, "-c", script, tmp_path / "model", json.dumps(towns.TEXT)]
    found = list(map(tuple, json.loads(subprocess.check_output(arguments))))
    assert found == names(model(towns.TEXT)) and ("Jürgen Müller", "PER", 0) in found
