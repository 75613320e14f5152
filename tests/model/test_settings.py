"""Calibration, coarse labels, the least confidence and the leaning to recall."""

import numpy as np
import pytest
from invented import generated, names, recipe, relabelled, trained
from msgspec.structs import replace
from pytest import approx

import onoma
from onoma import OnomaError
from onoma.features.batch import Spans
from onoma.model.calibration import calibrate, fit_curves
from onoma.model.nesting import EntityArrays

TRAINING, UNSEEN = generated(150), generated(300, seed=1)


@pytest.fixture(scope="module")
def model():
    return trained(TRAINING)


def spans(model):
    return [{(e.start, e.end, e.label) for e in d.entities} for d in model.pipe(UNSEEN)]


def test_calibration_recovers_the_curve_of_each_depth():
    random, count = np.random.default_rng(0), 20_000
    odds, places = random.normal(1, 2, count), np.arange(count, dtype=np.int32)
    curves = np.array([[0.5, -1.0], [1.5, 0.5]])
    chances = 1 / (1 + np.exp(-odds * curves[places % 2, 0] - curves[places % 2, 1]))
    found = EntityArrays(
        places, places + 1, 0 * places, places % 2, (1 / (1 + np.exp(-odds))).astype("f")
    )
    right = random.random(count) < chances
    fitted = fit_curves(found, [Spans(*(column[right] for column in found[:3]))], 3)
    assert np.array(fitted) == approx(np.array([*curves, [1, 0]]), abs=0.1)
    assert calibrate(found, fitted).confidences == approx(chances, abs=0.03)


def test_dev_data_calibrates_a_model_and_changes_no_entity():
    keen = recipe(trainer={"algorithm": "online", "miss_cost": 5})
    model = onoma.train(TRAINING, dev=generated(400, seed=2), recipe=keen)
    raw = onoma.Model(replace(model.parts, curves=[]))
    gold = generated(2000, seed=3)
    error, raw_error = (onoma.evaluate(m, gold).calibration_error for m in (model, raw))
    assert error < min(0.05, raw_error)
    assert spans(model) == spans(raw)


def test_min_confidence_keeps_exactly_the_entities_that_show_as_much(model):
    tagged = list(model.pipe(UNSEEN))
    shown = sorted({entity.confidence for document in tagged for entity in document.entities})
    for least in (0, *shown[:: len(shown) // 12], 1):
        wanted = [
            {(e.start, e.end, e.label) for e in d.entities if e.confidence >= least} for d in tagged
        ]
        assert spans(model.tuned(min_confidence=least)) == wanted


def test_recall_finds_more_or_fewer(model):
    fewer, usual, more = (onoma.evaluate(model.tuned(recall=b), UNSEEN) for b in (-1, 0, 1))
    assert fewer.recall < usual.recall <= more.recall and more.precision < usual.precision


@pytest.mark.parametrize(
    ("organisation", "expected"),
    [("orgName", ("Bank of Kaloburg", "ORG", 0)), ("ORGpart", ("Kaloburg", "LOC", 0))],
)
def test_coarse_labels_are_flat_proper_names(tmp_path, organisation, expected):
    fine = trained(relabelled(TRAINING, PER="persName", LOC="location-city", ORG=organisation))
    fine.tuned(labels="coarse").save(tmp_path / "m")
    for coarse in (onoma.load(tmp_path / "m"), onoma.load(tmp_path / "m", labels="coarse")):
        assert names(coarse("The Bank of Kaloburg sold a mivo .")) == [expected]
        assert set(coarse.labels) == set(fine.coarse.values())


def test_bad_settings_are_refused(model):
    for keys in ({"labels": "course"}, {"min_confidence": 80}, {"recall": float("nan")}):
        with pytest.raises(OnomaError, match=r"Expected|Did you mean coarse"):
            model.tuned(**keys)
    with pytest.raises(OnomaError, match="no coarse labels"):
        trained(relabelled(TRAINING[:20], PER="A", LOC="B", ORG="C")).tuned(labels="coarse")
