"""Stochastic gradient descent on loss + c2 w^2, one sequence at a time, as Bottou (2012) has it.

    decay = 2 c2 / sequences,  rate(n) = rate(0) / (1 + decay rate(0) n)
    w <- (w - rate gradient) / (1 + rate decay)

The weights are kept as a vector times a scale, so that the division touches only the scale.
The recurrences are those of `lattice`, without its beam, which here costs more than it saves.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.crf.iteration import Iteration, stalled
from onoma.crf.lbfgs import dot
from onoma.crf.objective import Objective
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import (
    LANES,
    Lanes,
    add,
    divide,
    exp,
    larger,
    largest,
    load,
    multiply,
    multiply_add,
    spread,
    store,
    subtract,
    total,
    where_positive,
    zeros,
)
from onoma.sklearn.instances import Instances, collect_lesson, score_lesson


class Calibration(NamedTuple):
    """The first rate is the best on a sample, of those found by going up from `rate`, then down."""

    rate: float
    factor: float
    samples: int
    candidates: int
    """Each way, stop after this many rates that lower the loss."""
    trials: int


class _Room(NamedTuple):
    """For one sequence. The matrices are exp(transitions), as [to, from] and as [from, to]."""

    tags: Floats
    """1 for a tag, and 0 for padding."""
    factors: Floats
    transposed: Floats
    scores: Floats
    alpha: Floats
    inflow: Floats


class Sgd:
    def __init__(self, objective: Objective, lessons: Instances, c2: float) -> None:
        likelihood = objective.likelihood
        self._lessons, self._c2 = lessons, c2
        self._decay = 2 * c2 / self._lessons.size
        self._weights = zeros((objective.size,))
        longest, width = int(likelihood.lengths.max()), likelihood.width
        self._room = _Room(
            likelihood.topology.opening, *zeros((2, width, width)), *zeros((3, longest, width))
        )

    def iterations(
        self, calibration: Calibration, period: int, tolerance: float
    ) -> Iterator[Iteration]:
        """One for each epoch, with the weights of the epoch whose loss was lowest."""
        orders = self._lessons.orders()
        rate = self._calibrated(calibration, next(orders)[: calibration.samples])
        self._weights[:] = 0
        best, losses = self._weights, list[float]()
        for epoch, order in enumerate(orders):
            losses.append(self._epoch(order, rate, epoch * len(order)))
            if losses[-1] == min(losses):
                best = self._weights.copy()
            yield Iteration(losses[-1], best)
            if stalled(losses, period, tolerance):
                return

    def _calibrated(self, calibration: Calibration, sample: Ints) -> float:
        at_zero = np.diff(self._lessons.bounds)[sample].sum() * np.log(self._lessons.tag_count)
        tried: list[tuple[float, float]] = []
        rate, factor, successes = calibration.rate, calibration.factor, 0
        for _ in range(calibration.trials):
            self._weights[:] = 0
            loss = self._epoch(sample, rate, 0)
            tried.append((loss if loss >= 0 else np.inf, rate))
            successes += (helped := 0 <= loss < at_zero)
            if factor > 1 and (not helped or successes == calibration.candidates):
                rate, factor, successes = calibration.rate, 1 / factor, 0
            elif successes == calibration.candidates:
                break
            rate *= factor
        return min(tried)[1]

    def _epoch(self, order: Ints, rate: float, clock: int) -> float:
        """The losses of the sequences as they were met, plus their share of the penalty."""
        loss, weights = 0.0, self._weights
        for piece in self._lessons.pieces(order):
            loss += _descend(self._lessons, piece, weights, rate, self._decay, clock, self._room)
            clock += len(piece)
        return loss + self._c2 * dot(weights, weights) * len(order) / self._lessons.size


@helper
def _rescale(values: Floats, scale: float) -> None:
    for place in range(0, values.size, LANES):
        store(values, place, multiply(load(values, place), spread(scale)))


@helper
def _set_factors(transitions: Floats, scale: float, tag_count: int, room: _Room) -> float:
    """exp(transition - the highest transition), and that highest."""
    width, tops = len(room.tags), spread(0.0)
    for place in range(0, tag_count * width, LANES):
        tops = larger(tops, load(transitions, place))
    top = largest(tops)
    for tag in range(tag_count):
        for block in range(0, width, LANES):
            place = tag * width + block
            score = multiply(subtract(load(transitions, place), spread(top)), spread(scale))
            factor = exp(larger(score, spread(-50.0)))
            store(room.factors, place, multiply(factor, load(room.tags, block)))
    for tag in range(tag_count):
        for before in range(tag_count):
            room.transposed[before, tag] = room.factors[tag, before]
    return float(top * scale)


@helper
def _weighted_sum(
    amounts: Floats, first: int, stride: int, count: int, matrix: Floats, block: int
) -> Lanes:
    """Of the matrix's first rows. Two sums in turn halve the wait for each product."""
    cells, width = amounts.flat, matrix.shape[1]
    even = odd = spread(0.0)
    for row in range(count):
        term = load(matrix, row * width + block)
        even, odd = odd, multiply_add(spread(cells[np.uint64(first + row * stride)]), term, even)
    return add(even, odd)


@helper
def _forward(scores: Floats, tag_count: int, room: _Room) -> float:
    width, log_partition = scores.shape[1], 0.0
    for t in range(len(scores)):
        here, tops, masses = t * width, spread(-1e30), spread(0.0)
        for block in range(0, width, LANES):
            score = where_positive(load(room.tags, block), load(scores, here + block), tops)
            tops = larger(tops, score)
        top = largest(tops)
        for block in range(0, width, LANES):
            flow = load(room.tags, block)
            if t:
                flow = _weighted_sum(room.alpha, here - width, 1, tag_count, room.transposed, block)
            excess = subtract(load(scores, here + block), spread(top))
            mass = multiply(flow, exp(multiply(excess, load(room.tags, block))))
            store(room.inflow, here + block, flow)
            store(room.alpha, here + block, mass)
            masses = add(masses, mass)
        _rescale(room.alpha[t], 1 / total(masses))
        log_partition += top + np.log(total(masses))
    return log_partition


@helper
def _backward(marginals: Floats, tag_count: int, room: _Room) -> None:
    """Leaves marginal / inflow in `inflow`."""
    width = marginals.shape[1]
    for t in range(len(marginals) - 1, -1, -1):
        for block in range(0, width, LANES):
            place = t * width + block
            marginal, flow = load(room.alpha, place), load(room.inflow, place)
            if t + 1 < len(marginals):
                back = _weighted_sum(
                    room.inflow, (t + 1) * width, 1, tag_count, room.factors, block
                )
                marginal = multiply(marginal, back)
            store(marginals, place, marginal)
            store(room.inflow, place, where_positive(flow, divide(marginal, flow), flow))


@kernel
def _descend(
    lessons: Instances,
    order: Ints,
    weights: Floats,
    first_rate: float,
    decay: float,
    clock: int,
    room: _Room,
) -> float:
    width, scale, loss = len(room.tags), 1.0, 0.0
    transitions, movable = weights[-width * width :], lessons.free[-width * width :]
    for number in range(len(order)):
        s = order[number]
        gold = lessons.gold[lessons.bounds[s] : lessons.bounds[s + 1]]
        scores = room.scores[: len(gold)]
        score_lesson(lessons, s, weights, scores)
        _rescale(scores, scale)
        loss += (len(gold) - 1) * _set_factors(transitions, scale, lessons.tag_count, room)
        for t in range(len(gold)):
            loss -= scores[t, gold[t]]
            loss -= scale * transitions[gold[t] * width + gold[t - 1]] if t else 0
        loss += _forward(scores, lessons.tag_count, room)
        _backward(scores, lessons.tag_count, room)
        rate = first_rate / (1 + decay * first_rate * (clock + number))
        gain = -rate / scale
        for tag in range(lessons.tag_count):
            for block in range(0, width, LANES):
                flow = _weighted_sum(
                    room.inflow, width + tag, width, len(gold) - 1, room.alpha, block
                )
                place = tag * width + block
                move = multiply(multiply(flow, load(room.factors, place)), load(movable, place))
                store(
                    transitions, place, multiply_add(spread(gain), move, load(transitions, place))
                )
        for t in range(len(gold)):
            scores[t, gold[t]] -= 1
            if t:
                entry = gold[t] * width + gold[t - 1]
                transitions[entry] -= gain * movable[entry]
        _rescale(scores, gain)
        collect_lesson(lessons, s, scores, weights, True)
        scale /= 1 + rate * decay
    _rescale(weights, scale)
    return loss
