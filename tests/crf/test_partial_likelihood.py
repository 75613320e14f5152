import numpy as np
import pytest
from chains import Problem, enumerated, tag_set
from pytest import approx

from onoma.crf.assembly import assemble_weights
from onoma.crf.lattice import ILLEGAL
from onoma.crf.objective import PartialLabels

SHAPES = [
    {"tags": tag_set("bio", 2), "reach": 1, "lengths": [3, 1, 4, 2, 4, 3]},
    {"tags": tag_set("bilou", 1), "matrices": 2, "lengths": [3, 1, 4, 2]},
    {"tags": tag_set("bio", 4), "lengths": [3, 2, 3] * 14},
]


@pytest.fixture(params=SHAPES)
def problem(request):
    return Problem(**request.param)


def doubted(problem):
    """Flags each token's allowed tags, among which the gold tag always is."""
    random, width = problem.random, problem.width
    members = (random.random((width, width)) < 0.5) | np.eye(width, dtype=bool)
    sets = np.where(random.random(len(problem.gold)) < 0.6, problem.gold, -1).astype(np.int32)
    likelihood = problem.objective.likelihood
    partial_labels = PartialLabels(sets, np.where(members, 0, ILLEGAL).astype(np.float32))
    gold = np.where(sets < 0, problem.gold, 0).astype(np.int32)
    likelihood.examples = likelihood.examples._replace(gold=gold, partial_labels=partial_labels)
    return np.where(sets[:, None] < 0, np.eye(width, dtype=bool)[problem.gold], members[sets])


def marginal_loss(problem, allowed, parameters):
    (weights, transitions), loss = problem.objective.split(parameters), 0.0
    for sequence in problem.sequences:
        own, scores = slice(*sequence[:2]), problem.scores(weights, sequence)
        paths, chances, _ = enumerated(problem.tags, scores, transitions, problem.edges[own])
        loss -= np.log(chances[allowed[own][np.arange(len(scores)), paths].all(axis=1)].sum())
    return loss


def test_the_marginal_likelihood_and_its_gradient_are_the_enumerated_ones(problem):
    allowed, point = doubted(problem), problem.parameters()
    loss, gradient = problem.evaluate(point)
    assert loss == approx(marginal_loss(problem, allowed, point), rel=1e-5)
    is_weight = np.arange(len(point)) < problem.sparsity.size
    for direction in problem.random.normal(size=(2, len(point))) * [is_weight, ~is_weight]:
        up, down = (marginal_loss(problem, allowed, point + h * direction) for h in (1e-5, -1e-5))
        assert gradient @ direction == approx((up - down) / 2e-5, abs=1e-3)


def test_an_origin_shifts_the_parameters(problem):
    origin, move = problem.parameters(), problem.parameters()
    loss, gradient = problem.evaluate(origin + move)
    problem.objective.origin = problem.objective.split(origin)
    assert problem.evaluate(move)[0] == approx(loss, rel=1e-5)
    np.testing.assert_allclose(problem.evaluate(move)[1], gradient, atol=1e-4)


@pytest.mark.parametrize("count", [0, 20, 2000])
def test_assembled_weights_are_the_sums_of_their_entries(problem, count):
    like, random = problem.sparsity, problem.random
    features, slots = (random.integers(0, n, count, np.int32) for n in (len(like), like.window))
    values, expected = random.normal(size=count), np.zeros((len(like), like.window))
    np.add.at(expected, (features, slots), values)
    sparsity, weights = assemble_weights(like, features, slots, values)
    table = problem.table(weights, sparsity)
    np.testing.assert_allclose(table.reshape(expected.shape), expected, atol=1e-5)
