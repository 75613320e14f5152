"""The online trainer: mini-batch AdaGrad, with a prior, annealing and weight averaging."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from onoma.crf.features import Dropout
from onoma.crf.lattice import Beam, split_into_runs
from onoma.crf.monitor import Monitor
from onoma.crf.objective import GradientOptions, Objective
from onoma.crf.weights import SPARSE
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import (
    LANES,
    add,
    broadcast,
    divide,
    load,
    maximum,
    multiply,
    multiply_add,
    prefetch,
    square_root,
    store,
    subtract,
    trailing_zeros,
    zeros,
)

BEAM = Beam(1e-4, 1e-4)
NEGLIGIBLE = 0.01
_MIN_STEPS = 100
"""The fewest steps in an epoch, which limits the batch size on a small corpus."""
_MAX_BATCH_TOKENS = 2000
_INITIAL_ACCUMULATOR = 0.1
_PRIOR_STEPS = 4
"""How often in an epoch the prior is applied and the average updated."""


class Online(Struct, tag="online", tag_field="algorithm", forbid_unknown_fields=True):
    """Minimises the loss plus the negative log of a prior on each weight."""

    prior: Literal["gaussian", "laplace", "none"] = "gaussian"
    variance: Annotated[float, Meta(ge=1e-6)] = 10.0
    rate: Annotated[float, Meta(gt=0, le=10)] = 0.2
    annealing: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The rate is multiplied by this after each epoch."""
    dropout: Annotated[float, Meta(ge=0, le=0.9)] = 0.0
    miss_cost: Annotated[float, Meta(ge=0, le=10)] = 0.0
    min_epochs: Annotated[int, Meta(ge=1)] = 3
    max_epochs: Annotated[int, Meta(ge=1)] = 10
    patience: Annotated[int, Meta(ge=1)] = 3
    """Early stopping: with dev data, stop after this many epochs without a gain. Keep the best."""
    tolerance: Annotated[float, Meta(ge=0)] = 0.0
    """Stop when an epoch changes the loss by less than this share of it."""
    seed: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if self.min_epochs > self.max_epochs:
            raise ValueError(f"min_epochs ({self.min_epochs}) is above max_epochs")

    def fit(self, objective: Objective, monitor: Monitor) -> Floats:
        state = _State(objective, self)
        best: Floats = state.average
        best_quality, best_epoch, previous_loss = -np.inf, 0, np.inf
        for epoch in range(1, self.max_epochs + 1):
            loss = state.run_epoch(epoch, monitor)
            if epoch < self.min_epochs:
                continue
            if monitor.quality:
                if (quality := monitor.quality(state.average)) >= best_quality:
                    best, best_quality, best_epoch = state.average.copy(), quality, epoch
                if epoch - best_epoch >= self.patience:
                    break
            if abs(previous_loss - loss) < self.tolerance * loss:
                break
            previous_loss = loss
        return best


class _State:
    def __init__(self, objective: Objective, settings: Online) -> None:
        self.objective, self.settings = objective, settings
        self.weights, self.gradient, self.average, self.squares = zeros((4, objective.size))
        self.squares += _INITIAL_ACCUMULATOR
        self.random = np.random.RandomState(settings.seed)
        self.prior_steps = 0
        self._touched_rows = np.empty((len(objective.touched), 3), np.int32)

    def run_epoch(self, epoch: int, monitor: Monitor) -> float:
        objective, settings = self.objective, self.settings
        sequences, lengths = objective.likelihood.examples.sequences, objective.likelihood.lengths
        rate = settings.rate * settings.annealing ** (epoch - 1)
        vectors = self.weights, self.gradient, self.squares
        options = GradientOptions(BEAM, NEGLIGIBLE, settings.miss_cost)
        dropout = Dropout(settings.dropout, int(self.random.randint(1 << 30)))
        shuffled = sequences[self.random.permutation(len(sequences))]
        batches = split_into_runs(
            shuffled, max(1, min(_MAX_BATCH_TOKENS, int(lengths.sum()) // _MIN_STEPS))
        )
        transitions = np.array([[objective.first_transition, objective.size, 0]], np.int32)

        def step(share: range) -> None:
            marks = objective.touched[share.start : share.stop].view(np.uint64)
            rows = self._touched_rows[share.start : share.stop]
            count = _take_touched(marks, objective.sparsity.rows[share.start :], rows)
            _adagrad_step(*vectors, rows[:count], rate)

        loss, regularised_batches = 0.0, 0
        for done, batch in enumerate(batches, 1):
            loss += objective.accumulate(self.weights, self.gradient, batch, options, dropout, step)
            _adagrad_step(*vectors, transitions, rate)
            if done * _PRIOR_STEPS // len(batches) > (done - 1) * _PRIOR_STEPS // len(batches):
                self._apply_prior_and_average(rate, (done - regularised_batches) / len(batches))
                regularised_batches = done
            monitor.progress(epoch - 1 + done / len(batches), settings.max_epochs)
        return loss

    def _apply_prior_and_average(self, rate: float, share: float) -> None:
        """Apply the prior for a share of an epoch, and move the average towards the weights.

        Both touch every weight, so they are done a few times an epoch and not at each step.
        """
        prior, variance = self.settings.prior, self.settings.variance
        decay = rate * share / variance if prior == "gaussian" else 0.0
        shrinkage = rate * share * (2 / variance) ** 0.5 if prior == "laplace" else 0.0
        self.prior_steps += 1
        # The n-th state counts n times, so that the early ones fade.
        average_rate = 2 / (self.prior_steps + 1)
        _apply_prior_and_average(
            self.weights, self.squares, self.average, decay, shrinkage, average_rate
        )


@kernel
def _take_touched(marks: np.ndarray, rows: Ints, taken: Ints) -> int:
    """Copy the rows of the marked features and clear the marks, reading eight marks at once."""
    count = 0
    for block in range(len(marks)):
        bits = np.int64(marks[block])
        if bits:
            marks[block] = 0
        while bits:
            feature = 8 * block + (trailing_zeros(bits) >> 3)
            for column in range(3):
                taken[count, column] = rows[feature, column]
            count += 1
            bits &= bits - 1
    return count


@helper
def _adagrad_lanes(
    weights: Floats, gradient: Floats, squares: Floats, place: int, rate: float
) -> None:
    slope = load(gradient, place)
    square = multiply_add(slope, slope, load(squares, place))
    move = divide(multiply(slope, broadcast(rate)), square_root(square))
    store(squares, place, square)
    store(weights, place, subtract(load(weights, place), move))
    store(gradient, place, broadcast(0.0))


@kernel
def _adagrad_step(
    weights: Floats, gradient: Floats, squares: Floats, rows: Ints, rate: float
) -> None:
    """w -= rate g / sqrt(sum of all g^2 so far), for these features; clears their gradient."""
    for feature in range(len(rows)):
        upcoming = rows[min(feature + 8, len(rows) - 1), 0]
        for place in range(upcoming, upcoming + 48, 16):
            prefetch(weights, place)
            prefetch(gradient, place)
            prefetch(squares, place)
        begin, stop = np.uint32(rows[feature, 0]), np.uint32(rows[feature, 1])
        if rows[feature, 2] != SPARSE:
            for place in range(begin, stop, LANES):
                _adagrad_lanes(weights, gradient, squares, place, rate)
            continue
        for entry in range(begin, stop):
            slope, gradient[entry] = gradient[entry], 0
            squares[entry] += slope * slope
            weights[entry] -= np.float32(rate) * slope / np.sqrt(squares[entry])


@kernel
def _apply_prior_and_average(
    weights: Floats,
    squares: Floats,
    average: Floats,
    decay: float,
    shrinkage: float,
    average_rate: float,
) -> None:
    """A proximal step on the prior, at each weight's own rate."""
    zero, one = broadcast(0.0), broadcast(1.0)
    for place in range(0, len(weights), LANES):
        rate, weight = divide(one, square_root(load(squares, place))), load(weights, place)
        cut = multiply(rate, broadcast(shrinkage))
        above, below = maximum(subtract(weight, cut), zero), subtract(zero, add(weight, cut))
        weight = subtract(above, maximum(below, zero))
        weight = divide(weight, multiply_add(rate, broadcast(decay), one))
        store(weights, place, weight)
        mean = load(average, place)
        store(average, place, multiply_add(subtract(weight, mean), broadcast(average_rate), mean))
