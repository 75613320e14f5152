"""L-BFGS, and its orthant-wise form OWL-QN (Andrew and Gao, 2007) where there is an L1 penalty."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from onoma.crf.counts import observed_counts
from onoma.crf.iteration import Iteration, has_converged
from onoma.crf.lattice import EXACT, split_into_runs
from onoma.crf.monitor import Monitor
from onoma.crf.objective import GradientOptions, Likelihood, Objective
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import kernel
from onoma.runtime.simd import LANES, broadcast, load, multiply_add, reduce_sum, store

Accumulate = Callable[[Floats, Floats], float]
"""Takes parameters and a gradient. Adds to the gradient, and returns the non-negative loss."""

_CELLS_PER_RUN = 4_000_000
_SUFFICIENT_DECREASE = 1e-4
_WOLFE_CURVATURE = 0.9
_LOSS_NOISE = 3e-5
"""Below this relative change, a float32 loss is noise, so the change is taken from gradients."""
_NEGLIGIBLE = 1e-10


class SearchOptions(NamedTuple):
    """The settings of the line search and the stopping rule that recipes do not expose."""

    memory: int = 6
    period: int = 10
    gradient_tolerance: float = 0.0
    """Stop when the gradient's norm is at most this times max(1, the weights' norm)."""
    max_trials: int = 20
    strong_wolfe: bool = False
    """Whether a step must meet the strong Wolfe conditions, or only the weak ones."""


class _Point(NamedTuple):
    weights: Floats
    value: float
    gradient: Floats
    """Without the L1 term."""


class _Correction(NamedTuple):
    move: Floats
    change: Floats
    """The change in the gradient over that move."""
    curvature: float


class Lbfgs(Struct, tag="lbfgs", tag_field="algorithm", forbid_unknown_fields=True):
    """Minimises loss + c1 |w| + c2 w^2, as CRFsuite does."""

    c1: Annotated[float, Meta(ge=0, le=1e6)] = 0.0
    c2: Annotated[float, Meta(ge=0, le=1e6)] = 0.1
    max_iterations: Annotated[int, Meta(ge=1, le=sys.maxsize)] = 100
    tolerance: Annotated[float, Meta(ge=0)] = 1e-5
    """Stop when ten iterations lower the objective by less than this share of it."""

    def fit(self, objective: Objective, monitor: Monitor) -> Floats:
        pieces, options = runs_by_length(objective.likelihood), GradientOptions(EXACT)

        def accumulate(parameters: Floats, gradient: Floats) -> float:
            return sum(objective.accumulate(parameters, gradient, run, options) for run in pieces)

        weights = np.zeros(objective.size, np.float32)
        iterations = self.iterations(accumulate, preconditioner(objective), SearchOptions())
        for done, iteration in enumerate(iterations, 1):
            weights = iteration.parameters
            monitor.progress(done, self.max_iterations)
        return weights

    def iterations(
        self, accumulate: Accumulate, diagonal: Floats, search: SearchOptions
    ) -> Iterator[Iteration]:
        """Start from zero. `diagonal` is a guess at the inverse Hessian, up to a factor."""
        values = []
        for point in islice(self._descend(accumulate, diagonal, search), self.max_iterations):
            yield Iteration(point.value, point.weights)
            values.append(point.value)
            if has_converged(values, search.period, self.tolerance):
                return

    def _evaluate(self, accumulate: Accumulate, weights: Floats) -> _Point:
        gradient = weights * np.float32(2 * self.c2)
        value = accumulate(weights, gradient) + self.c2 * dot(weights, weights)
        if self.c1:
            value += self.c1 * dot(weights, np.sign(weights))
        return _Point(weights, value, gradient)

    def _descend(
        self, accumulate: Accumulate, diagonal: Floats, search: SearchOptions
    ) -> Iterator[_Point]:
        point = self._evaluate(accumulate, np.zeros_like(diagonal))
        history: deque[_Correction] = deque(maxlen=search.memory)
        while True:
            slope = self._pseudo_gradient(point)
            if dot(slope, slope) <= search.gradient_tolerance**2 * max(
                1, dot(point.weights, point.weights)
            ):
                return
            direction = _direction(slope, history, diagonal)
            if self.c1:  # a weight may leave zero only downhill
                direction *= (direction * slope < 0) | (point.weights != 0)
            reached = self._line_search(accumulate, point, slope, direction, search)
            if reached is None:
                if not history:
                    return
                history.clear()
                continue
            move, change = reached.weights - point.weights, reached.gradient - point.gradient
            if (curvature := dot(move, change)) > 0:
                history.append(_Correction(move, change, curvature))
            point = reached
            yield point

    def _pseudo_gradient(self, point: _Point) -> Floats:
        """The gradient with the L1 term; at zero, the one-sided derivative that descends."""
        if not self.c1:
            return point.gradient
        c1, (weights, _, gradient) = np.float32(self.c1), point
        slope: Floats = gradient + np.sign(weights) * c1 - (weights == 0) * gradient.clip(-c1, c1)
        return slope

    def _line_search(
        self,
        accumulate: Accumulate,
        start: _Point,
        slope: Floats,
        direction: Floats,
        search: SearchOptions,
    ) -> _Point | None:
        """Find a step with sufficient decrease that, without L1, also meets the curvature
        condition.
        """
        descent, found = dot(slope, direction), None
        # The loss is non-negative, so a step whose predicted decrease exceeds it is too long.
        step = start.value / -descent if -descent > start.value else 1.0
        too_short, too_long = 0.0, np.inf
        for _ in range(search.max_trials):
            if not -descent * step > _NEGLIGIBLE * start.value:
                break
            weights = start.weights + direction * np.float32(step)
            if self.c1:  # a weight may reach zero in a step, but not cross it
                weights *= weights * start.weights >= 0
            _, value, gradient = self._evaluate(accumulate, weights)
            expected = dot(slope, move := weights - start.weights)
            if abs(value - start.value) < _LOSS_NOISE * start.value:  # the trapezoid rule
                value = start.value + expected + dot(gradient - start.gradient, move) / 2
            # A value that is negative or NaN comes from weights beyond the lattice's range.
            if not 0 <= value < start.value + _SUFFICIENT_DECREASE * min(expected, 0):
                too_long = step
                if found is None:
                    step *= _parabola_minimum(descent * step, value - start.value)
                    continue
            else:
                found = _Point(weights, value, gradient)
                slope_ratio = 0 if self.c1 else dot(gradient, direction) / descent
                if slope_ratio > _WOLFE_CURVATURE:
                    too_short = step
                elif search.strong_wolfe and slope_ratio < -_WOLFE_CURVATURE:
                    too_long = step
                else:
                    break
            step = min((too_short + too_long) / 2, 4 * step)
        return found


def runs_by_length(likelihood: Likelihood) -> list[Ints]:
    """Cut the sequences into runs, sorted by length.

    Batched forward-backward takes as long for each group of neighbours as for its longest.
    """
    ordered = likelihood.examples.sequences[likelihood.lengths.argsort(kind="stable")]
    return split_into_runs(ordered, _CELLS_PER_RUN // likelihood.width)


def preconditioner(objective: Objective) -> Floats:
    """Estimate the diagonal of the inverse Hessian: more frequent features have more curvature.

    Curvature grows as the square root of the count, and not in proportion, because a frequent
    feature's tags soon become certain and then add none.
    """
    counts = observed_counts(objective, objective.features.values**2)
    return (counts + np.float32(1)) ** np.float32(-0.5)


def _parabola_minimum(slope: float, rise: float) -> float:
    """Minimise the parabola with this slope at 0 and this rise at 1, within 0.1 to 0.5."""
    return min(max(slope / (2 * (slope - rise)), 0.1), 0.5) if rise > slope else 0.1


def _direction(slope: Floats, history: deque[_Correction], diagonal: Floats) -> Floats:
    """The two-loop recursion of L-BFGS. With no history, the direction has length 1."""
    direction, coefficients = -slope, []
    for move, change, curvature in reversed(history):
        coefficients.append(dot(move, direction) / curvature)
        _add_multiple(direction, -coefficients[-1], change)
    direction *= diagonal
    if history:
        _, change, scale = history[-1]
        norm = dot(change, change * diagonal)
    else:
        scale, norm = 1.0, dot(direction, direction) ** 0.5
    direction *= np.float32(scale / norm if norm else 0)
    for move, change, curvature in history:
        _add_multiple(direction, coefficients.pop() - dot(change, direction) / curvature, move)
    return direction


@kernel
def dot(a: Floats, b: Floats) -> float:
    """The dot product, summed in the same order on any number of cores, unlike BLAS's.

    The length must be a multiple of LANES.
    """
    result = 0.0
    for start in range(0, len(a), 32 * LANES):
        partial = broadcast(0.0)
        for place in range(start, min(start + 32 * LANES, len(a)), LANES):
            partial = multiply_add(load(a, place), load(b, place), partial)
        result += reduce_sum(partial)
    return result


@kernel
def _add_multiple(target: Floats, factor: float, source: Floats) -> None:
    for place in range(0, len(target), LANES):
        store(
            target, place, multiply_add(broadcast(factor), load(source, place), load(target, place))
        )
