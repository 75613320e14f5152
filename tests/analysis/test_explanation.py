from itertools import combinations

import invented
import pytest
import readings

import onoma

CORPUS = invented.generated(150)
BANK = "The Bank of Kalomiburg sold a sutavo."


@pytest.fixture(scope="module")
def model():
    return onoma.train(CORPUS, recipe="basic", threads=1)


@pytest.fixture(scope="module")
def networked(tmp_path_factory):
    return readings.networked(tmp_path_factory.mktemp("network"), CORPUS)


@pytest.fixture(scope="module")
def switched():
    return invented.trained(CORPUS, scheme="bilou", transitions="shape[0]").tuned(recall=1.5)


def why(model, text, words, **options):
    start = text.index(words)
    found = onoma.explain(model, text, start, start + len(words), **options)
    assert sum(part.amount for part in found.contributions) == pytest.approx(found.score, abs=1e-3)
    return found


def names(explanation, kind=None):
    return [part.name for part in explanation.contributions if kind in (None, part.kind)]


@pytest.mark.parametrize("name", ["model", "networked", "switched"])
def test_scores_and_confidences_are_those_of_an_enumeration(name, request):
    model, words = request.getfixturevalue(name), ["They", "like", "Ulm", "Tasuor", "."]
    scores, tagged = readings.scored(model, words), model(words)
    chances = readings.normalised(scores)
    assert {e.label for e in tagged.entities} <= {"PER", "LOC"}
    for first, last in combinations(range(len(words) + 1), 2):
        extent = readings.offsets(words, first, last)
        entity = next((e for e in tagged.entities if (e.start, e.end) == extent), None)
        for label in model.labels:
            span, found = (first, last, label), onoma.explain(model, words, *extent, label=label)
            lead = max(s for spans, s in scores.items() if span in spans)
            lead -= max(s for spans, s in scores.items() if span not in spans)
            chance = sum(p for spans, p in chances.items() if span in spans)
            assert found.label == (entity and entity.label)
            assert found.score == pytest.approx(abs(lead), abs=1e-3)
            amounts = [part.amount for part in found.contributions]
            assert sum(amounts) == pytest.approx(found.score, abs=1e-3)
            assert amounts == sorted(amounts, key=abs, reverse=True)
            if found.label in (None, label):
                assert found.confidence == pytest.approx(chance if entity else 1 - chance, abs=1e-3)


def test_an_inner_entity_is_explained_within_its_parent(model):
    found = why(model, f"A kalo is no mita. {BANK}", "Kalomiburg")
    assert (found.label, found.inside) == ("LOC", "[Bank of Kalomiburg ORG]")
    assert (found.reading, found.rival) == ("Bank of [Kalomiburg LOC]", "Bank of Kalomiburg")
    assert 'suffix4 of "Kalomiburg" = "burg"' in names(found, "spelling")
    assert 'parent of "Kalomiburg" = L-ORG' in names(found, "parent")
    words = [*BANK[:-1].split(), "."]
    scores = readings.scored(model, words, 1, [(1, 4, "ORG")], (1, 4))
    rival = max(score for spans, score in scores.items() if (3, 4, "LOC") not in spans)
    assert found.score == pytest.approx(max(scores.values()) - rival, abs=1e-3)


def test_a_span_that_lost_is_shown_what_it_lost_to(model):
    found = why(model, "Doctor Kalomi Sutavo lives in Orburg.", "Kalomi", label="PER")
    assert found.label is None and found.score > 0
    assert "[Kalomi Sutavo PER]" in found.reading and "[Kalomi PER]" in found.rival
    assert 'word "Doctor"' in names(found)


def test_the_network_is_split_among_words_tables_and_attributes(networked):
    found = why(networked, "They like Ulm and the kalomi.", "Ulm")
    assert {'vector of "Ulm" in tiny', 'lists of "Ulm" = towns', 'shape of "Ulm" = "Xx"'} <= {
        *names(found, "network")
    }
    assert 'shape of "like" = "x", lists of "Ulm" = towns' in names(found, "lists")
    assert why(networked, BANK, "Kalomiburg").inside == "[Bank of Kalomiburg ORG]"


def test_rules_come_first_and_the_score_says_that_they_overruled(model):
    text = "We met Kalomi near the sutavo."
    blocked = why(model.with_rules(never={"PER": ["Kalomi"]}), text, "Kalomi")
    assert blocked.label is None and blocked.score == -why(model, text, "Kalomi").score
    assert names(blocked)[0] == "a list says that this is never PER"
    forced = why(model.with_rules(always={"LOC": ["sutavo"]}), text, "sutavo")
    assert (forced.label, forced.confidence) == ("LOC", 1) and forced.score < 0
    assert names(forced)[0] == 'a list says that "sutavo" is always LOC'
    new = why(model.with_rules(always={"TOOL": ["the sutavo"]}), text, "the sutavo")
    assert (new.label, new.score, len(new.contributions)) == ("TOOL", 0, 1)


def test_grammars_and_chunkers_are_named(tmp_path):
    (tmp_path / "towns.txt").write_text("sutavo\n")
    (tmp_path / "own.grammar").write_text('public THING = "near" "the"\n')
    model = invented.trained(
        CORPUS,
        annotator=[{"kind": "lists", "lists": {"towns": [str(tmp_path / "towns.txt")]}}],
        chunker=[{"name": "atlas", "labels": {"towns": "LOC"}}],
    )
    text = "We met Kalomi near the sutavo."
    for finder in (model, model.only("atlas")):
        found = why(finder, text, "sutavo")
        assert (found.label, names(found)[0]) == ("LOC", 'atlas takes "sutavo" for LOC, by towns')
    ruled = model.with_rules(grammars=tmp_path / "own.grammar")
    assert names(why(ruled, text, "near"))[0].startswith('the rule THING says that "near the"')


def test_what_the_selection_hides_or_renames_is_said(model):
    assert "inside another" in names(why(model.tuned(labels="coarse"), BANK, "Kalomiburg"))[0]
    text = "We met Kalomi near the sutavo."
    doubted = why(model.tuned(min_confidence=1), text, "Kalomi")
    assert doubted.label is None and "below the least" in names(doubted)[0]
    renamed = invented.trained(invented.relabelled(CORPUS, PER="person", ORG="club"))
    coarse = renamed.tuned(labels="coarse")
    found = why(coarse, text, "Kalomi")
    assert (found.label, names(found)[0]) == ("PER", "person is shown as PER") and found.score > 0
    assert "not shown" in names(why(coarse, BANK, "Bank of Kalomiburg"))[0]


def test_spans_that_fit_no_tokens(model):
    text = "We met Kalomi. Sutavo left."
    assert why(model, text, "alom").text == "Kalomi"
    assert "a sentence ends" in names(why(model, text, "Kalomi. Sutavo"))[0]
    for start, end in [(3, 3), (-1, 2), (20, 99), (2, 3)]:
        with pytest.raises(onoma.OnomaError, match=f"span {start}-{end}"):
            onoma.explain(model, text, start, end)
    with pytest.raises(onoma.OnomaError, match="Did you mean PER"):
        onoma.explain(model, text, 0, 2, label="PERS")
