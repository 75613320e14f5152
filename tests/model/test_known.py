from functools import cache

import invented
import pytest
import readings
from hypothesis import given
from hypothesis import strategies as st

import onoma
from onoma import Document, Entity
from onoma.document import outermost
from onoma.model import inputs

CORPUS = invented.generated(150)
BANK = "The Bank of Kalomiburg sold a sutavo."
WORDS = ["Doctor", "Kalomi", "Sutavo", "lives", "Orburg"]


@cache
def flat(scheme):
    outer = [Document(d.text, outermost(d.entities), d.tokens) for d in CORPUS]
    model = invented.trained(outer, scheme=scheme)
    return model, readings.scored(model, WORDS)


@pytest.fixture(scope="module")
def model():
    return invented.trained(CORPUS)


def at(text, words, label):
    return text.index(words), text.index(words) + len(words), label


@given(
    st.sampled_from(["bio", "bilou"]),
    st.sets(st.integers(1, 4)),
    st.lists(st.sampled_from([None, None, "O", "PER", "LOC", "ORG"]), min_size=5, max_size=5),
)
def test_the_result_is_the_best_reading_that_fits_what_is_known(scheme, cuts, labels):
    (model, scores), edges = flat(scheme), sorted({0, 5, *cuts})
    known = [span for span in zip(edges, edges[1:], labels, strict=False) if span[2]]

    def fits(spans):
        return all(
            all(b <= start or end <= a for a, b, _ in spans)
            if label == "O"
            else (start, end, label) in spans
            for start, end, label in known
        )

    chances = readings.normalised({spans: s for spans, s in scores.items() if fits(spans)})
    best = max(chances, key=chances.get)
    found = model(WORDS, known=[(*readings.offsets(WORDS, a, b), label) for a, b, label in known])
    assert len(found.entities) == len(best)
    for entity, (start, end, label) in zip(found.entities, best, strict=True):
        assert (entity.start, entity.end, entity.label) == (
            *readings.offsets(WORDS, start, end),
            label,
        )
        chance = sum(p for spans, p in chances.items() if (start, end, label) in spans)
        assert entity.confidence == pytest.approx(chance, abs=3e-3)


def test_a_known_entity_may_lie_in_a_found_one_and_hold_found_ones(model):
    both = [("Bank of Kalomiburg", "ORG", 0), ("Kalomiburg", "LOC", 1)]
    inner = model(BANK, known=[at(BANK, "Kalomiburg", "LOC")])
    assert invented.names(inner) == both
    assert inner.entities[0].confidence < inner.entities[1].confidence == 1
    outer = model(BANK, known=[at(BANK, "The Bank of Kalomiburg", "ORG")])
    assert invented.names(outer) == [("The Bank of Kalomiburg", "ORG", 0), both[1]]
    known = [at(BANK, "Bank of Kalomiburg", "ORG"), at(BANK, "Kalomiburg", "O")]
    assert invented.names(model(BANK, known=known)) == both[:1]
    known = [at(BANK, "Bank of Kalomiburg", "PER"), at(BANK, "Bank", "ORG")]
    assert invented.names(model(BANK, known=known)) == [(both[0][0], "PER", 0), ("Bank", "ORG", 1)]


def test_a_found_entity_gives_way_if_the_known_one_is_likelier_alone():
    corpus = CORPUS + [invented.marked("The [ORG Bank of [PER Ulm ] ] sold a kalo .")] * 3
    model, text = invented.trained(corpus), "The Bank of Kalomiburg sold a sutavo ."
    words = text.split()
    outer = readings.normalised(readings.scored(model, words[:5]))
    inner = readings.normalised(readings.scored(model, words[:5], 1, [(1, 4, "ORG")], (1, 4)))
    host, depths = sum(p for spans, p in outer.items() if (1, 4, "ORG") in spans), set()
    for span in [(1, 2, "PER"), (1, 2, "LOC"), (1, 3, "PER"), (3, 4, "LOC"), (1, 2, "ORG")]:
        alone, within = (sum(p for s, p in table.items() if span in s) for table in (outer, inner))
        known = (*readings.offsets(words, *span[:2]), span[2])
        found = model(words[:5], known=[known]).entities
        [depth] = [e.depth for e in found if (e.start, e.end, e.label) == known]
        assert depth == (host * within > alone)
        depths.add((span[2] == "ORG", depth))
    assert depths >= {(False, 1), (True, 0)}


def test_an_empty_range_may_span_sentences_and_spares_known_entities(model):
    text = f"We met Kalomi near the su. {BANK}"
    found = model(text, known=[(0, len(text), "O"), at(text, "sutavo", "PER")])
    assert invented.names(found) == [("sutavo", "PER", 0)] and len(found.sentences()) == 2


def test_what_is_known_holds_against_rules_and_the_selection(model):
    text = "We met Kalomi near the sutavo."
    ruled = model.with_rules(always={"TOOL": ["the sutavo", "We"]}, never=["Kalomi"])
    known = [at(text, "Kalomi", "PER"), at(text, "near the", "TOOL"), at(text, "We", "O")]
    assert invented.names(ruled(text, known=known)) == [
        ("Kalomi", "PER", 0),
        ("near the", "TOOL", 0),
    ]
    coarse = invented.trained(invented.relabelled(CORPUS, LOC="place")).tuned(labels="coarse")
    found = coarse.tuned(min_confidence=1)(BANK, known=[at(BANK, "Kalomiburg", "LOC")])
    assert invented.names(found) == [("Kalomiburg", "LOC", 0)]


def test_a_token_is_split_for_a_known_entity(model):
    with pytest.warns(onoma.OnomaWarning, match="splits the token"):
        assert ("Kalomi", "PER", 0) in invented.names(
            model(BANK, known=[at(BANK, "Kalomi", "PER")])
        )


def test_many_documents_and_long_ones_are_completed_alike(model, monkeypatch):
    whole = invented.generated(1, 60, seed=5)[0]
    whole.entities = [Entity(e.start, e.end, "", "PER") for e in outermost(whole.entities[::3])]
    documents = [Document(""), whole, Document(BANK, id="bank")]
    together = list(model.complete(documents))
    assert together[2].id == "bank" and together[2].entities == model(BANK).entities
    assert {(e.start, e.end, "PER", 1) for e in whole.entities} <= {
        (e.start, e.end, e.label, e.confidence) for e in together[1].entities
    }
    monkeypatch.setattr(inputs, "GROUP_CHARACTERS", 200)
    assert list(model.complete(documents, threads=2)) == together


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ([(4, 8, "Org")], 'no label "Org"'),
        ([(4, 99, "ORG")], "outside the text"),
        ([(4, 11, "ORG"), (9, 22, "LOC")], "crosses"),
    ],
)
def test_what_cannot_hold_is_refused(model, known, cause):
    with pytest.raises(onoma.OnomaError, match=cause):
        model(BANK, known=known)
