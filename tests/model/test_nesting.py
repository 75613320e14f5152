import pytest
from invented import marked, names
from msgspec.structs import replace

import onoma
from onoma import Document, Entity, OnomaError, OnomaWarning

SENTENCES = [
    "The [ORG Friends of the [ORG University of [LOC [PER Lincoln ] City ] ] ] met .",
    "Then [ORG [LOC Madrid ] ] won .",
    "We flew to [LOC Madrid ] .",
    "Dear [PER [given Ada ] [family Byron ] ] , hello .",
    "See [A [B [A it ] ] ] now .",
]


def trained(documents, **options):
    return onoma.train(documents, recipe="basic", threads=1, **options)


def test_any_depth_the_same_type_and_the_same_extent():
    documents = list(map(marked, SENTENCES))
    model = trained(documents * 20)
    assert list(map(names, model.pipe(documents))) == list(map(names, documents))
    assert names(model(documents[0].text)) == names(documents[0])
    assert sorted(model.labels) == ["A", "B", "LOC", "ORG", "PER", "family", "given"]


def test_depth_comes_from_containment_where_the_data_gives_none():
    nested = marked(SENTENCES[0])
    unordered = Document(nested.text, [replace(e, depth=0) for e in reversed(nested.entities)])
    assert names(trained([unordered] * 20)(nested.text)) == names(nested)


def test_a_crossing_entity_is_left_out_with_a_message():
    entities = [Entity(0, 8, "New York", "LOC"), Entity(4, 14, "York Times", "ORG")]
    documents = [Document("New York Times sells", entities, origin="news:7")] * 12
    with pytest.warns(OnomaWarning) as messages:
        model = trained(documents)
    assert "news:7: 'York Times' crosses 'New York'" in str(messages[0].message)
    assert "2 more crossing" in str(messages[-1].message)
    assert names(model("New York Times sells")) == [("New York", "LOC", 0)]


def test_endless_nesting_is_refused():
    with pytest.raises(OnomaError, match="more than 32 deep"):
        trained([marked("[A " * 33 + "x" + " ]" * 33)])


@pytest.mark.parametrize(
    "dev", ["We flew to [LOC Madrid ] .", "A [NEW [NEWER thing ] ] .", SENTENCES[0]]
)
def test_dev_data_may_have_other_labels_and_depths(dev):
    document = marked(SENTENCES[1])
    assert names(trained([document] * 20, dev=[marked(dev)])(document)) == names(document)


def test_a_corpus_without_entities_is_refused():
    for options in (
        {"corpus": []},
        {"corpus": [marked("a b")]},
        {"corpus": [marked(SENTENCES[1])], "dev": []},
    ):
        with pytest.raises(OnomaError, match="no entities"):
            onoma.train(**options, recipe="basic")


def test_lone_tokens_are_searched_only_where_they_held_something():
    def document(text, *spans):
        return onoma.Document(text, [onoma.Entity(a, b, text[a:b], *rest) for a, b, *rest in spans])

    corpus = 80 * [
        document("in Ulm", (3, 6, "LOC")),
        document("in Ulm Hbf", (3, 10, "LOC"), (3, 6, "LOC", 1)),
        document("gegen Bonn", (6, 10, "ORG"), (6, 10, "LOC", 1)),
    ]
    model = onoma.train(corpus, recipe="basic")
    assert dict(zip(model.labels, model.parts.levels[0].min_parent_length, strict=True)) == {
        "LOC": 2,
        "ORG": 1,
    }
    assert onoma.evaluate(model, corpus[:3]).f1 == 100
