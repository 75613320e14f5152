import numpy as np
import pytest
from chains import Problem, tag_set
from pytest import approx

from onoma.crf.counts import observed_counts
from onoma.crf.features import Dropout
from onoma.crf.sparsity import prune_weights
from onoma.crf.weights import SPARSE, Scorer

LENGTHS = [3, 1, 4, 2, 4, 3]
SHAPES = [
    {"tags": tag_set("plain", 3)},
    {"tags": tag_set("bio", 2), "reach": 2, "sparsity": 0},
    {"tags": tag_set("bio", 4), "reach": 1, "matrices": 3},
    {"tags": tag_set("bilou", 1), "reach": 2, "matrices": 2, "sparsity": 100},
    {"tags": tag_set("bio", 2), "reach": 1, "lengths": [3, 2, 3] * 10},
]


@pytest.fixture(params=SHAPES)
def problem(request):
    return Problem(**{"lengths": LENGTHS, **request.param})


def test_the_loss_is_the_enumerated_one(problem):
    parameters = problem.parameters()
    assert problem.evaluate(parameters)[0] == approx(problem.loss(parameters), rel=1e-5)


def test_the_gradient_matches_finite_differences(problem):
    parameters, size = problem.parameters(), problem.objective.size
    gradient = problem.evaluate(parameters)[1]
    coordinates = problem.random.choice(np.flatnonzero(gradient), 6)
    directions = [
        *problem.random.normal(size=(3, size)),
        *(np.arange(size) == c for c in coordinates),
    ]
    for direction in directions:
        above, below = (problem.loss(parameters + step * direction) for step in (1e-5, -1e-5))
        assert gradient @ direction == approx((above - below) / 2e-5, abs=2e-4)


def test_scores_reach_into_a_sequences_context_and_no_further(problem):
    weights = problem.objective.split(problem.parameters())[0]
    inner = np.array([[1, 2, 0, 3], [5, 7, 4, 8], [7, 8, 4, 8], [8, 10, 8, 10]], np.int32)
    expected = np.concatenate([problem.scores(weights, sequence) for sequence in inner])
    by_token = np.zeros(expected.shape, np.float32)
    problem.sparsity.add_scores(weights, problem.features.uses(inner, problem.reach), by_token)
    by_word = Scorer(problem.sparsity, weights, problem.features).scores(inner, len(expected))
    np.testing.assert_allclose(by_token, expected, atol=1e-5)
    np.testing.assert_allclose(by_word, expected, atol=1e-5)


def test_weights_exist_for_the_pairs_that_were_seen_and_are_counted():
    problem = Problem(tag_set("bio", 4), LENGTHS * 3, reach=2, sparsity=0)
    sums = np.zeros((len(problem.sparsity), 5, problem.width))
    seen, pairs = sums.astype(bool), np.zeros((problem.width, problem.width))
    for start, end, _, _ in problem.sequences:
        np.add.at(pairs, (problem.gold[start + 1 : end], problem.gold[start : end - 1]), 1)
        for token in range(start, end):
            for feature, value in problem.features_at(token):
                near, far = problem.distances[feature]
                for tagged in range(max(token + near, start), min(token + far + 1, end)):
                    place = feature, tagged - token + 2, problem.gold[tagged]
                    seen[place], sums[place] = True, sums[place] + value
    assert np.array_equal(problem.table(np.ones(problem.sparsity.size)), seen)
    counts, transitions = problem.objective.split(
        observed_counts(problem.objective, problem.features.values)
    )
    np.testing.assert_allclose(problem.table(counts), sums, atol=1e-5)
    assert np.array_equal(transitions[0], pairs)


@pytest.mark.parametrize("smallest", [0, 0.5, 1.2, 100])
def test_pruning_drops_the_small_weights_and_changes_no_other(problem, smallest):
    weights = problem.objective.split(problem.parameters())[0]
    table = problem.table(weights)
    table[abs(table) <= smallest] = 0
    kept, sparsity, left = prune_weights(problem.sparsity, weights, smallest)
    assert kept.tolist() == np.flatnonzero(table.any(axis=(1, 2))).tolist()
    assert len(left) == sparsity.size
    assert not len(kept) or np.array_equal(problem.table(left, sparsity), table[kept])


def test_the_shapes_have_both_kinds_of_feature():
    firsts = Problem(lengths=LENGTHS, **SHAPES[2]).sparsity.firsts
    assert (firsts == SPARSE).any() and (firsts != SPARSE).any()


def test_dropout_keeps_the_expected_amount_in_a_pattern_fixed_by_its_seed():
    problem = Problem(tag_set("plain", 2), [4] * 500)
    features = problem.features._replace(values=np.ones_like(problem.features.values))

    def kept(*dropout):
        windows, numbers, amounts = features.uses(problem.sequences, 0, Dropout(*dropout))
        return numbers[: windows[-1, 3]].tolist(), amounts[: windows[-1, 3]].sum()

    assert len(kept(0.3, 1)[0]) == approx(0.7 * len(kept()[0]), rel=0.03)
    assert kept(0.3, 1)[1] == approx(kept()[1], rel=0.03)
    assert kept(0.3, 1) == kept(0.3, 1) != kept(0.3, 2)


def test_threads_change_no_bit():
    problems = [Problem(tag_set("bio", 4), LENGTHS * 150, 1, threads=count) for count in (1, 2, 5)]
    assert problems[-1].objective.likelihood.parts(sum(LENGTHS) * 150) == 5
    parameters = problems[0].parameters()
    results = {(loss, g.tobytes()) for loss, g in (p.evaluate(parameters) for p in problems)}
    assert len(results) == 1
