import numpy as np
import pytest
from invented import marked
from msgspec.structs import replace

from onoma.distillation.gold import GoldData
from onoma.distillation.targets import Targets, allowed_tags, match_marginals, open_spans
from onoma.distillation.teachers import bio_tags
from onoma.languages import language

TAGS = bio_tags(["LOC", "PER"])
NAMES = TAGS.names()


def one_hot(line):
    return np.eye(len(TAGS), dtype="f")[[NAMES.index(name) for name in line.split()]]


def spans(sentences, *lines):
    levels = Targets.of(list(map(one_hot, lines))).spans(np.array(sentences, "i"))
    return [[(a, b, TAGS.labels[n]) for a, b, n in zip(*level, strict=True)] for level in levels]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("O O O", []),
        ("B-PER I-PER B-PER", [(0, 2, "PER"), (2, 3, "PER")]),
        ("I-PER I-PER I-PER", [(0, 3, "PER")]),
        ("B-PER I-LOC I-LOC", [(0, 1, "PER"), (1, 3, "LOC")]),
        ("I-LOC O I-LOC", [(0, 1, "LOC"), (2, 3, "LOC")]),
    ],
)
def test_spans_are_read_as_conlleval_reads_them(line, expected):
    assert spans([0, 3], line) == [expected]


def test_no_span_crosses_a_sentence_or_leaves_its_parent():
    outer, inner = "B-PER I-PER I-PER B-PER O", "B-LOC I-LOC I-LOC I-LOC I-LOC"
    edges = [(0, 2), (2, 3), (3, 4)]
    assert spans([0, 2, 5], outer, inner) == [
        [(*edge, label) for edge in edges] for label in ("PER", "LOC")
    ]


def test_the_four_likeliest_tags_are_kept_and_rescaled():
    many, few = np.array([[0.1, 0.4, 0.2, 0.15, 0.15]], "f"), np.array([[0.25, 0, 0.75]], "f")
    targets = Targets.of([many, few])
    assert targets.dense(0, 5)[0] == pytest.approx(np.array([0, 8, 4, 3, 3]) / 18, abs=1e-3)
    assert targets.dense(1, 3).tolist() == few.tolist()


def matched(probabilities, bounds):
    probabilities, counts = probabilities.copy(), np.zeros((len(TAGS), len(TAGS)), "f")
    match_marginals(probabilities, np.array(bounds, "i"), counts, np.empty(len(TAGS), "f"))
    return probabilities, counts


def test_certain_tags_give_the_counts_of_their_transitions():
    marginals, counts = matched(one_hot("B-PER I-PER I-LOC I-LOC O"), [0, 3, 5])
    assert np.array_equal(marginals, one_hot("B-PER I-PER B-LOC B-LOC O"))
    found = {(NAMES[a], NAMES[b]): counts[b, a] for b, a in np.argwhere(counts)}
    assert found == {("B-PER", "I-PER"): 1, ("I-PER", "B-LOC"): 1, ("B-LOC", "O"): 1}


@pytest.mark.parametrize("seed", range(5))
def test_soft_tags_become_the_marginals_of_a_legal_chain(seed):
    given = np.random.RandomState(seed).dirichlet([0.3] * len(TAGS), 12).astype("f")
    bounds = np.array([0, 1, 5, 12], "i")
    marginals, counts = matched(given, bounds)
    assert marginals[:, 0].tolist() == given[:, 0].tolist()
    assert np.allclose(*(p[:, 1::2] + p[:, 2::2] for p in (marginals, given)))
    assert not marginals[bounds[:-1], 2::2].any()
    assert counts.min() > -1e-6 and not counts[2, [0, 3, 4]].any() and not counts[4, :3].any()
    assert np.allclose(counts.sum(1), np.delete(marginals, bounds[:-1], 0).sum(0), atol=1e-4)
    assert np.allclose(counts.sum(0), np.delete(marginals, bounds[1:] - 1, 0).sum(0), atol=1e-4)
    open_spans(given, bounds)
    assert np.allclose(given, marginals, atol=1e-6)


def test_partial_gold_leaves_the_other_labels_to_the_teacher():
    whole, part = marked("[LOC Ulm ] rains"), marked("[PER Ada ] likes Bonn Roth")
    gold = GoldData.of([whole, replace(part, annotated=frozenset({"PER"}))], language(None))
    [flags] = allowed_tags(gold.arrays, [TAGS])
    open_ = ["O", "B-LOC", "I-LOC"]
    assert [np.array(NAMES)[row].tolist() for row in flags] == [
        *(["B-LOC"], ["O"]),
        *(["B-PER"], open_, open_, open_),
    ]

    def label(sentences):
        assert [sentence.words for sentence in sentences] == [("Ada", "likes", "Bonn", "Roth")]
        return Targets.of([one_hot("B-LOC O B-LOC B-PER")])

    targets = gold.targets([TAGS], label).dense(0, len(TAGS))
    assert np.allclose(targets, one_hot("B-LOC O B-PER O B-LOC O"), atol=0.01)
