"""Stochastic gradient descent on loss + c2 w^2, one sequence at a time, as Bottou (2012) has it.

    decay = 2 c2 / sequences,  rate(n) = rate(0) / (1 + decay rate(0) n)
    w <- (w - rate gradient) / (1 + rate decay)

The weights are kept as a vector times a scale, so that the division touches only the scale.

This module has its own forward-backward, only for speed. `crf.lattice` prepares its banded
transition matrices once for many sequences, but here they change after every sequence, and
preparing them would take about ten times as long as the recurrences. Even with fixed matrices, its
lists of live states make it half as fast where nothing is pruned.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.crf.iteration import Iteration, has_converged
from onoma.crf.lbfgs import dot
from onoma.crf.objective import Objective
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import (
    LANES,
    Lanes,
    add,
    broadcast,
    divide,
    exp,
    load,
    maximum,
    multiply,
    multiply_add,
    reduce_max,
    reduce_sum,
    store,
    subtract,
    where_positive,
    zeros,
)
from onoma.sklearn.instances import Instances, add_instance_gradient, score_instance


class Calibration(NamedTuple):
    """The search for the first learning rate: up from `rate`, then down, on a sample."""

    rate: float
    factor: float
    samples: int
    candidates: int
    """In each direction, stop after this many rates that lower the loss."""
    trials: int


class _Workspace(NamedTuple):
    """Buffers for one sequence. The matrices are exp(transitions), as [to, from] and [from, to]."""

    tags: Floats
    """1 for a tag, and 0 for padding."""
    factors: Floats
    transposed: Floats
    scores: Floats
    alpha: Floats
    inflow: Floats


class Sgd:
    def __init__(self, objective: Objective, instances: Instances, c2: float) -> None:
        likelihood = objective.likelihood
        self._instances, self._c2 = instances, c2
        self._decay = 2 * c2 / self._instances.size
        self._weights = zeros((objective.size,))
        longest, width = int(likelihood.lengths.max()), likelihood.width
        self._workspace = _Workspace(
            likelihood.topology.opening, *zeros((2, width, width)), *zeros((3, longest, width))
        )

    def iterations(
        self, calibration: Calibration, period: int, tolerance: float
    ) -> Iterator[Iteration]:
        """Yield one for each epoch, with the weights of the epoch whose loss was lowest."""
        orders = self._instances.orders()
        rate = self._calibrate(calibration, next(orders)[: calibration.samples])
        self._weights[:] = 0
        best, losses = self._weights, list[float]()
        for epoch, order in enumerate(orders):
            losses.append(self._run_epoch(order, rate, epoch * len(order)))
            if losses[-1] == min(losses):
                best = self._weights.copy()
            yield Iteration(losses[-1], best)
            if has_converged(losses, period, tolerance):
                return

    def _calibrate(self, calibration: Calibration, sample: Ints) -> float:
        initial_loss = np.diff(self._instances.bounds)[sample].sum() * np.log(
            self._instances.tag_count
        )
        tried: list[tuple[float, float]] = []
        rate, factor, successes = calibration.rate, calibration.factor, 0
        for _ in range(calibration.trials):
            self._weights[:] = 0
            loss = self._run_epoch(sample, rate, 0)
            tried.append((loss if loss >= 0 else np.inf, rate))
            successes += (helped := 0 <= loss < initial_loss)
            if factor > 1 and (not helped or successes == calibration.candidates):
                rate, factor, successes = calibration.rate, 1 / factor, 0
            elif successes == calibration.candidates:
                break
            rate *= factor
        return min(tried)[1]

    def _run_epoch(self, order: Ints, rate: float, step_number: int) -> float:
        """Return the sequences' losses, each before its update, plus their share of the penalty."""
        loss, weights = 0.0, self._weights
        for piece in self._instances.pieces(order):
            loss += _train_on(
                self._instances, piece, weights, rate, self._decay, step_number, self._workspace
            )
            step_number += len(piece)
        return loss + self._c2 * dot(weights, weights) * len(order) / self._instances.size


@helper
def _rescale(values: Floats, scale: float) -> None:
    for place in range(0, values.size, LANES):
        store(values, place, multiply(load(values, place), broadcast(scale)))


@helper
def _set_factors(transitions: Floats, scale: float, tag_count: int, workspace: _Workspace) -> float:
    """Set the factors to exp(transition - the highest transition), and return that highest."""
    width, tops = len(workspace.tags), broadcast(0.0)
    for place in range(0, tag_count * width, LANES):
        tops = maximum(tops, load(transitions, place))
    top = reduce_max(tops)
    for tag in range(tag_count):
        for block in range(0, width, LANES):
            place = tag * width + block
            score = multiply(subtract(load(transitions, place), broadcast(top)), broadcast(scale))
            factor = exp(maximum(score, broadcast(-50.0)))
            store(workspace.factors, place, multiply(factor, load(workspace.tags, block)))
    for tag in range(tag_count):
        for before in range(tag_count):
            workspace.transposed[before, tag] = workspace.factors[tag, before]
    return float(top * scale)


@helper
def _weighted_sum(
    amounts: Floats, first: int, stride: int, count: int, matrix: Floats, block: int
) -> Lanes:
    """Sum the first `count` rows, weighted. Two accumulators halve the wait for each product."""
    cells, width = amounts.flat, matrix.shape[1]
    even = odd = broadcast(0.0)
    for row in range(count):
        term = load(matrix, row * width + block)
        even, odd = odd, multiply_add(broadcast(cells[np.uint64(first + row * stride)]), term, even)
    return add(even, odd)


@helper
def _forward(scores: Floats, tag_count: int, workspace: _Workspace) -> float:
    width, log_partition = scores.shape[1], 0.0
    for t in range(len(scores)):
        here, tops, masses = t * width, broadcast(-1e30), broadcast(0.0)
        for block in range(0, width, LANES):
            score = where_positive(load(workspace.tags, block), load(scores, here + block), tops)
            tops = maximum(tops, score)
        top = reduce_max(tops)
        for block in range(0, width, LANES):
            flow = load(workspace.tags, block)
            if t:
                flow = _weighted_sum(
                    workspace.alpha, here - width, 1, tag_count, workspace.transposed, block
                )
            excess = subtract(load(scores, here + block), broadcast(top))
            mass = multiply(flow, exp(multiply(excess, load(workspace.tags, block))))
            store(workspace.inflow, here + block, flow)
            store(workspace.alpha, here + block, mass)
            masses = add(masses, mass)
        _rescale(workspace.alpha[t], 1 / reduce_sum(masses))
        log_partition += top + np.log(reduce_sum(masses))
    return log_partition


@helper
def _backward(marginals: Floats, tag_count: int, workspace: _Workspace) -> None:
    """Compute the marginals, and leave marginal / inflow in `inflow`."""
    width = marginals.shape[1]
    for t in range(len(marginals) - 1, -1, -1):
        for block in range(0, width, LANES):
            place = t * width + block
            marginal, flow = load(workspace.alpha, place), load(workspace.inflow, place)
            if t + 1 < len(marginals):
                back = _weighted_sum(
                    workspace.inflow, (t + 1) * width, 1, tag_count, workspace.factors, block
                )
                marginal = multiply(marginal, back)
            store(marginals, place, marginal)
            store(workspace.inflow, place, where_positive(flow, divide(marginal, flow), flow))


@kernel
def _train_on(
    instances: Instances,
    order: Ints,
    weights: Floats,
    first_rate: float,
    decay: float,
    step_number: int,
    workspace: _Workspace,
) -> float:
    width, scale, loss = len(workspace.tags), 1.0, 0.0
    transitions, trainable_transitions = (
        weights[-width * width :],
        instances.trainable[-width * width :],
    )
    for number in range(len(order)):
        s = order[number]
        gold = instances.gold[instances.bounds[s] : instances.bounds[s + 1]]
        scores = workspace.scores[: len(gold)]
        score_instance(instances, s, weights, scores)
        _rescale(scores, scale)
        loss += (len(gold) - 1) * _set_factors(transitions, scale, instances.tag_count, workspace)
        for t in range(len(gold)):
            loss -= scores[t, gold[t]]
            loss -= scale * transitions[gold[t] * width + gold[t - 1]] if t else 0
        loss += _forward(scores, instances.tag_count, workspace)
        _backward(scores, instances.tag_count, workspace)
        rate = first_rate / (1 + decay * first_rate * (step_number + number))
        gain = -rate / scale
        for tag in range(instances.tag_count):
            for block in range(0, width, LANES):
                flow = _weighted_sum(
                    workspace.inflow, width + tag, width, len(gold) - 1, workspace.alpha, block
                )
                place = tag * width + block
                move = multiply(
                    multiply(flow, load(workspace.factors, place)),
                    load(trainable_transitions, place),
                )
                store(
                    transitions,
                    place,
                    multiply_add(broadcast(gain), move, load(transitions, place)),
                )
        for t in range(len(gold)):
            scores[t, gold[t]] -= 1
            if t:
                entry = gold[t] * width + gold[t - 1]
                transitions[entry] -= gain * trainable_transitions[entry]
        _rescale(scores, gain)
        add_instance_gradient(instances, s, scores, weights, True)
        scale /= 1 + rate * decay
    _rescale(weights, scale)
    return loss
