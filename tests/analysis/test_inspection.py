import pickle

import invented
import pytest
import readings

import onoma

FORMS = ["Zwiebel", "Zwiebels", "Zwiebeln", "Zwiebelem", "Zwiebelowi", "Zwiebela"]
PRIVATE = [invented.marked(f"[PER {name} ] is ill .") for name in FORMS * 5]


@pytest.fixture(scope="module")
def model():
    features = {"all": ["word[-2..1]", "prefix6[0]", "suffix4[0]", "word[-1]/word[0]"]}
    return invented.trained(invented.generated(200) + PRIVATE, features=features)


def features(inspection, label):
    return {f.name: f for f in inspection.features if f.label == label}


def test_the_strongest_features_are_stored_and_readable(model):
    inspection = onoma.inspect(pickle.loads(pickle.dumps(model)))
    assert {'suffix4[0] = "burg"', 'word[-1] = "in"'} <= features(inspection, "LOC").keys()
    assert features(inspection, "PER")['word[-1] = "met"'].position == "B"
    assert "Strongest features of LOC" in str(inspection)


def test_a_weight_is_what_the_feature_adds_to_a_score():
    model = invented.trained(invented.generated(200), features={"all": ["suffix4[-1..0]"]})
    weight = features(onoma.inspect(model), "LOC")['suffix4[0] = "burg"'].weight
    assert weight == pytest.approx(readings.scored(model, ["Xyburg"])[(0, 1, "LOC"),], abs=0.01)


def test_a_model_quotes_no_name_however_frequent_or_inflected(model):
    assert b"Zwieb" not in pickle.dumps(model)
    shown = features(onoma.inspect(model, ["Zwiebel is ill."]), "PER")
    assert 'prefix6[0] = "Zwiebe"' in shown
    assert onoma.inspect(model, [""]).features == []


def test_any_card_is_shown(model):
    model.card.update(scores={"test": {"f1": 81.5, "recall": 80}}, limits=["Only news.", "Old."])
    text = str(onoma.inspect(model))
    assert "  scores:\n    test: f1 81.5, recall 80\n  limits:\n    - Only news.\n" in text
