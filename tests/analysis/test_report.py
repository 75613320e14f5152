"""The evaluation report."""

from collections import Counter
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import generated, marked, trained
from msgspec.structs import replace

import onoma
from onoma import Document, Entity
from onoma.analysis.report.analysis import Analysis
from onoma.analysis.report.page import MAX_EXAMPLES
from onoma.analysis.report.statistics import NOTHING, OTHER_SPAN
from onoma.formats.nesting import assign_depths


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def model():
    return trained(generated(200))


@pytest.mark.parametrize(
    ("predicted", "kinds"),
    [
        ("[ORG Bank of [LOC Ulm ] ] is shut", []),
        ("[ORG Bank of Ulm ] is [PER shut ]", ["missed", "spurious"]),
        ("[ORG Bank of [PER Ulm ] ] is shut", ["type"]),
        ("[ORG Bank of [LOC Ulm ] is ] shut", ["boundary"]),
        ("[PER Bank of [LOC Ulm ] is ] shut", ["boundary and type"]),
        ("Bank of [LOC Ulm ] is shut", ["level", "missed"]),
    ],
)
def test_kinds_of_error(predicted, kinds):
    analysis = Analysis.of([marked("[ORG Bank of [LOC Ulm ] ] is shut")], [marked(predicted)])
    assert [error.kind for error in analysis.errors] == kinds


SPANS = st.lists(
    st.tuples(st.integers(0, 8), st.integers(1, 3), st.sampled_from("AB"), st.integers(1, 10)),
    max_size=6,
    unique_by=lambda span: span[:3],
)


def document(spans):
    entities = (Entity(a, a + n, "x" * n, label, 0, sure / 10) for a, n, label, sure in spans)
    return Document("x" * 12, assign_depths(entities))


@given(
    st.lists(st.tuples(SPANS, SPANS), min_size=1, max_size=3),
    st.sampled_from(["flat", "germeval", "spans"]),
)
def test_every_table_adds_up_to_the_scorers_counts(pairs, metric):
    gold, predicted = ([document(pair[side]) for pair in pairs] for side in (0, 1))
    analysis = Analysis.of(gold, predicted, [document([(0, 2, "A", 10)])], metric)
    labels = [*analysis.report.types, NOTHING, OTHER_SPAN]
    for label, counts in analysis.report.types.items():
        assert analysis.confusion[label, label] == counts.tp
        assert sum(analysis.confusion[label, other] for other in labels) == counts.tp + counts.fn
        assert sum(analysis.confusion[other, label] for other in labels) == counts.tp + counts.fp
    total = next(iter(analysis.report.measures.values()))
    assert type(total).total(analysis.familiarity.values()) == total
    for least in (0, 0.5, 0.9):
        kept = [[e for e in d.entities if e.confidence >= least] for d in predicted]
        report = onoma.score(gold, [Document("x" * 12, entities) for entities in kept], metric)
        assert analysis.thresholds[least] == next(iter(report.measures.values()))


def test_seen_names_are_those_of_the_training_corpus():
    gold = [marked("[PER Ada Roth ] met [PER Udo ] and [PER Eva ]")]
    predicted = [marked("[PER Ada Roth ] [PER met ] [PER Udo ] and Eva")]
    analysis = Analysis.of(gold, predicted, [marked("[LOC Ada Roth ] saw Udo")])
    seen, unseen = analysis.familiarity.values()
    assert (seen.tp, seen.fp, seen.fn, unseen.tp, unseen.fp, unseen.fn) == (1, 0, 0, 1, 1, 1)
    assert "--train FILE" in Page(Analysis.of(gold, predicted).html()).text


@pytest.mark.parametrize("documents", [1, 400])
def test_intervals_are_as_wide_as_the_binomial_says(documents):
    found = (["[PER Ada ] came"] * 3 + ["Ada came"]) * 100
    gold, predicted = (
        [marked(*side[n::documents]) for n in range(documents)]
        for side in (["[PER Ada ] came"] * 400, found)
    )
    intervals = Analysis.of(gold, predicted).intervals
    margin = 196 * np.sqrt(0.75 * 0.25 / 400)
    assert (intervals.units, intervals.unit) == (400, "sentence")
    assert intervals.recall == pytest.approx((75 - margin, 75 + margin), abs=0.5)
    assert intervals.precision == (100, 100)
    assert intervals.types["PER"] == pytest.approx(intervals.f1)


def test_the_page_shows_the_scores_and_the_errors(model, tmp_path):
    gold = generated(80, seed=1)
    analysis = onoma.analyse(model, gold, train=generated(200))
    analysis.save(tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert f"{onoma.evaluate(model, gold).f1:.2f}" in page.text
    assert page.tags["article"] == len(analysis.errors) > 0
    assert all(gold[error.document].text in page.text for error in analysis.errors)


def test_users_text_stays_text():
    attack = '"><script>x</script><img src=x onerror=y>'
    gold = Document(
        f"{attack} a", [Entity(0, len(attack), attack, attack)], None, None, attack, attack
    )
    page = Page(Analysis.of([gold], [replace(gold, entities=[])], title=attack).html())
    assert page.tags.keys().isdisjoint({"script", "img", "link"})
    assert page.attributes.isdisjoint({"src", "onerror"})
    assert attack in page.text


def test_a_page_without_entities_and_one_with_too_many_errors():
    empty = [marked("Nothing here")]
    assert "None." in Page(Analysis.of(empty, empty).html()).text
    names = [f"Name{number}" for number in range(MAX_EXAMPLES + 7)]
    gold, predicted = marked(*(f"[PER {name} ]" for name in names)), marked(*names)
    assert "7 more are not shown" in Page(Analysis.of([gold], [predicted]).html()).text
