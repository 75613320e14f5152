"""The optimum is also compared with CRFsuite's, in tests/sklearn and tests/tagger."""

import numpy as np
import pytest
from chains import Problem, tag_set
from pytest import approx

from onoma.crf.lbfgs import Lbfgs, SearchOptions
from onoma.crf.monitor import Monitor
from onoma.crf.online import Online


@pytest.fixture(scope="module")
def problem():
    return Problem(tag_set("bio", 2), [3, 4, 2, 4] * 5, reach=1, matrices=2)


def fitted(problem, trainer, quality=None):
    """The parameters, and how many passes it took."""
    done = []
    weights = trainer.fit(problem.objective, Monitor(lambda n, _: done.append(n), quality))
    return weights, done[-1]


def penalised(problem, weights, c1=0.0, c2=0.0):
    return problem.evaluate(weights)[0] + c1 * abs(weights).sum() + c2 * weights @ weights


@pytest.mark.parametrize(("c1", "c2"), [(0, 0.1), (0, 5), (0.3, 0), (0.1, 0.1), (2, 1)])
def test_lbfgs_ends_where_no_direction_leads_down(problem, c1, c2):
    weights, _ = fitted(problem, Lbfgs(c1, c2, 1000, tolerance=0))
    gradient = problem.evaluate(weights)[1] + 2 * c2 * weights
    zero = weights == 0
    np.testing.assert_allclose(gradient[~zero], -c1 * np.sign(weights[~zero]), atol=0.02)
    assert abs(gradient[zero]).max() <= c1 + 0.02


def test_a_large_l1_penalty_leaves_no_weight(problem):
    assert not Lbfgs(c1=1e3).fit(problem.objective, Monitor()).any()


def test_lbfgs_stops_at_its_limit_or_when_it_stalls(problem):
    assert fitted(problem, Lbfgs(max_iterations=3))[1] == 3
    loose, tight = (fitted(problem, Lbfgs(tolerance=share))[1] for share in (0.1, 1e-5))
    assert 10 < loose < tight


def test_lbfgs_survives_data_that_no_finite_weights_fit_best():
    problem = Problem(tag_set("bio", 2), [4, 4], reach=2, sparsity=100)
    weights, _ = fitted(problem, Lbfgs(0, 0, 500, tolerance=0))
    assert problem.loss(weights) < 1e-3


@pytest.mark.parametrize("strong", [False, True])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_the_line_search_copes_with_any_scale(strong, scale):
    target = (scale * np.arange(1, 9)).astype(np.float32)
    curvatures = np.geomspace(1, 100, 8).astype(np.float32)

    def accumulate(point, gradient):
        gradient += 2 * curvatures * (point - target)
        return float(curvatures @ (point - target) ** 2)

    path = list(
        Lbfgs(c2=0).iterations(
            accumulate, np.ones(8, np.float32), SearchOptions(strong_wolfe=strong)
        )
    )
    losses = [iteration.loss for iteration in path]
    assert losses == sorted(losses, reverse=True)
    np.testing.assert_allclose(path[-1].parameters, target, rtol=1e-3)


@pytest.mark.parametrize(
    ("prior", "variance", "c1", "c2"),
    [("gaussian", 0.5, 0, 1), ("gaussian", 5, 0, 0.1), ("laplace", 2, 1, 0)],
)
def test_the_online_trainer_nears_the_optimum_under_its_prior(problem, prior, variance, c1, c2):
    best = penalised(problem, fitted(problem, Lbfgs(c1, c2))[0], c1, c2)
    trainer = Online(prior, variance, rate=0.5, annealing=0.98, max_epochs=80)
    assert penalised(problem, fitted(problem, trainer)[0], c1, c2) == approx(best, rel=0.03)


def test_no_prior_fits_best_and_ignores_the_variance(problem):
    free, same, bound = (
        fitted(problem, Online(prior, variance, max_epochs=5))[0]
        for prior, variance in [("none", 0.1), ("none", 9), ("gaussian", 0.1)]
    )
    assert np.array_equal(free, same)
    assert penalised(problem, free) < penalised(problem, bound)


def test_annealing_slows_all_epochs_but_the_first(problem):
    def loss(annealing, epochs):
        trainer = Online("none", annealing=annealing, min_epochs=1, max_epochs=epochs)
        return penalised(problem, fitted(problem, trainer)[0])

    assert loss(0.01, 1) == loss(1, 1)
    assert loss(1, 6) < loss(0.5, 6) < loss(0.01, 6)


def test_early_stopping_keeps_the_best_epoch_after_the_minimum(problem):
    qualities, seen = iter([0.5, 0.7, 0.6, 0.65, 0.9]), []

    def quality(parameters):
        seen.append(parameters.copy())
        return next(qualities)

    weights, epochs = fitted(problem, Online(min_epochs=3, max_epochs=20, patience=2), quality)
    assert (epochs, len(seen)) == (6, 4)
    assert np.array_equal(weights, seen[1]) and not np.array_equal(weights, seen[-1])


def test_epochs_lie_between_the_minimum_and_the_maximum(problem):
    assert fitted(problem, Online(min_epochs=2, max_epochs=4))[1] == 4
    assert 5 <= fitted(problem, Online(min_epochs=5, max_epochs=50, tolerance=0.5))[1] <= 6
    with pytest.raises(ValueError, match="above max_epochs"):
        Online(min_epochs=5, max_epochs=4)


def test_the_seed_alone_decides_the_order(problem):
    first, again, other = (fitted(problem, Online(max_epochs=3, seed=s))[0] for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
