import pytest
from invented import generated, recipe, relabelled, trained
from msgspec.structs import replace

import onoma
from onoma import OnomaError
from onoma.document import UNKNOWN

UNSEEN = generated(200, seed=1)


def only(documents, *labels):
    return [replace(d, entities=[e for e in d.entities if e.label in labels]) for d in documents]


def recall(model, label):
    return onoma.evaluate(model, UNSEEN).types[label].recall


def test_unknown_spans_do_not_count_as_no_entity():
    few, many = generated(40), generated(300, seed=2)
    assert recall(trained(few + relabelled(many, PER=UNKNOWN)), "PER") > 60
    assert recall(trained(few + only(many, "LOC", "ORG")), "PER") < 30


def test_corpora_that_each_label_some_types_give_a_model_of_all(tmp_path):
    people, places = only(generated(200), "PER"), only(generated(200, seed=2), "LOC", "ORG")
    onoma.write(people, tmp_path / "people.jsonl")
    partial = onoma.train(partial=[tmp_path / "people.jsonl", *places], recipe=recipe())
    partial, whole, naive = (
        onoma.evaluate(model, UNSEEN).f1
        for model in (partial, trained(generated(200)), trained(people + places))
    )
    assert partial > whole - 5 and partial > naive + 10


def test_a_document_is_scored_on_the_labels_that_it_annotates():
    gold = [replace(document, annotated=frozenset({"PER"})) for document in only(UNSEEN, "PER")]
    assert onoma.score(gold, UNSEEN).f1 == 100 > onoma.score(only(UNSEEN, "PER"), UNSEEN).f1


def test_a_corpus_of_unknown_spans_alone_is_refused():
    with pytest.raises(OnomaError, match="no entities"):
        trained(relabelled(UNSEEN, PER=UNKNOWN, LOC=UNKNOWN, ORG=UNKNOWN))
