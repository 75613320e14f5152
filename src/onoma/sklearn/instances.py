"""The estimator's training instances, laid out to be read hundreds of times.

In CRFsuite's model a feature affects its own token only, and any tag may follow any other. So each
use of a feature is resolved to its weights beforehand, and the loops need no branches.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.crf.lattice import EXACT, tokens_of
from onoma.crf.lbfgs import runs_by_length
from onoma.crf.objective import SHARDS, GradientOptions, Objective, Shard, Step
from onoma.crf.weights import SPARSE
from onoma.runtime.arrays import Floats, Ints, Slots, bounds_of
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import LANES, broadcast, load, multiply, multiply_add, store, zeros

_TOKENS_PER_CALL = 50_000
"""A kernel cannot be interrupted, so it gets only so much work at a time."""


class Instances(NamedTuple):
    """Sequence s has the tokens `bounds[s]:bounds[s + 1]`.

    In the same way, `row_bounds` gives each token's `rows`, and `entry_bounds` its `entries`.
    """

    bounds: Ints
    gold: Ints
    row_bounds: np.ndarray
    rows: np.ndarray
    """For each use of a dense feature, where its weights begin."""
    row_amounts: Floats
    entry_bounds: np.ndarray
    entries: np.ndarray
    """For each use of a sparse feature, the position of each of its weights."""
    entry_amounts: Floats
    cells: np.ndarray
    """The score that each of those adds to, counted from the start of its sequence."""
    trainable: Floats
    """1 for each parameter that the model has, and 0 for one that must stay zero."""
    tag_count: int

    @classmethod
    def of(cls, objective: Objective, trainable: Floats) -> "Instances":
        likelihood, sparsity, features = (
            objective.likelihood,
            objective.sparsity,
            objective.features,
        )
        sequences = np.concatenate(runs_by_length(likelihood))
        tokens, bounds = tokens_of(sequences), bounds_of(sequences[:, 1] - sequences[:, 0])
        uses = np.bincount(features.of_tokens[features.values != 0], minlength=len(sparsity))
        sparse = sparsity.firsts == SPARSE
        rows, entries = int(uses[~sparse].sum()), int((uses * sparsity.sizes)[sparse].sum())
        instances = cls(
            bounds, likelihood.examples.gold[tokens],
            np.zeros(len(tokens) + 1, np.uint64), np.empty(rows, np.uint32),
            np.empty(rows, np.float32),
            np.zeros(len(tokens) + 1, np.uint64), np.empty(entries, np.uint32),
            np.empty(entries, np.float32), np.empty(entries, np.uint32),
            trainable, int(likelihood.topology.opening.sum()),
        )  # fmt: skip
        _resolve(tokens, *features[2:], sparsity.rows, sparsity.slots, sparsity.width, instances)
        return instances

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def orders(self) -> Iterator[Ints]:
        """For each epoch, the sequences in a new order, which is the same in every run."""
        random = np.random.RandomState(0)
        while True:
            yield random.permutation(self.size).astype(np.int32)

    def pieces(self, order: Ints) -> list[Ints]:
        """Split an epoch's order into parts, each short enough for one call of a kernel."""
        return np.array_split(
            order, 1 + len(order) * len(self.gold) // self.size // _TOKENS_PER_CALL
        )


class FullBatchObjective:
    """`Objective.accumulate` over all the instances. Each shard has a gradient of its own."""

    def __init__(self, objective: Objective, instances: Instances) -> None:
        self._objective, self._instances = objective, instances
        self._runs = runs_by_length(objective.likelihood)
        self._numbers = np.empty(len(objective.features.words), np.int32)
        """The number of the instance that starts at each token."""
        self._numbers[np.concatenate(self._runs)[:, 0]] = np.arange(instances.size)
        self._gradients = zeros((SHARDS, objective.first_transition))

    def accumulate(self, parameters: Floats, gradient: Floats) -> float:
        likelihood, instances = self._objective.likelihood, self._instances
        transitions = self._objective.split(parameters)[1]
        of_weights, of_transitions = self._objective.split(gradient)

        def work(shard: Shard) -> None:
            order = self._numbers[shard.sequences[:, 0]]
            scores = np.empty((shard.rows.stop - shard.rows.start, likelihood.width), np.float32)
            _score_all(instances, order, parameters, scores)
            step.differentiate(shard, scores, np.empty(len(scores), np.uint8))
            _add_all_gradients(instances, order, scores, self._gradients[shard.number])

        loss, threads = 0.0, likelihood.parts(len(instances.gold))
        for run in self._runs:
            step = Step(likelihood, run, transitions, GradientOptions(EXACT))
            loss += step.run(work, threads, of_transitions)
        for shard_gradient in self._gradients:
            of_weights += shard_gradient
            shard_gradient[:] = 0
        gradient *= instances.trainable
        return loss


@kernel
def _resolve(
    tokens: Ints,
    bounds: Ints,
    numbers: Ints,
    values: Floats,
    layout: Ints,
    slots: Slots,
    width: int,
    instances: Instances,
) -> None:
    """Fill the instances' arrays, skipping uses of value zero and untrainable sparse weights."""
    rows = entries = 0
    for s in range(len(instances.bounds) - 1):
        for place in range(instances.bounds[s], instances.bounds[s + 1]):
            for use in range(bounds[tokens[place]], bounds[tokens[place] + 1]):
                if not values[use]:
                    continue
                feature = numbers[use]
                begin, stop, first = layout[feature, 0], layout[feature, 1], layout[feature, 2]
                if first != SPARSE:
                    instances.rows[rows], instances.row_amounts[rows] = begin, values[use]
                    rows += 1
                for entry in range(begin, stop if first == SPARSE else begin):
                    instances.entries[entries], instances.entry_amounts[entries] = (
                        entry,
                        values[use],
                    )
                    instances.cells[entries] = (place - instances.bounds[s]) * width + slots[entry]
                    entries += instances.trainable[entry] > 0
            instances.row_bounds[place + 1], instances.entry_bounds[place + 1] = rows, entries


@helper
def score_instance(instances: Instances, s: int, weights: Floats, scores: Floats) -> None:
    """Write sequence s's scores."""
    start, end, width, cells = (
        instances.bounds[s],
        instances.bounds[s + 1],
        scores.shape[1],
        scores.flat,
    )
    for t in range(end - start):
        first, last = instances.row_bounds[start + t], instances.row_bounds[start + t + 1]
        for block in range(0, width, LANES):
            score = broadcast(0.0)
            for k in range(first, last):
                row = load(weights, instances.rows[k] + block)
                score = multiply_add(broadcast(instances.row_amounts[k]), row, score)
            store(scores, t * width + block, score)
    for k in range(instances.entry_bounds[start], instances.entry_bounds[end]):
        cells[instances.cells[k]] += instances.entry_amounts[k] * weights[instances.entries[k]]


@helper
def add_instance_gradient(
    instances: Instances, s: int, errors: Floats, target: Floats, trainable_only: bool
) -> None:
    """The transpose of `score_instance`, added to the target."""
    start, end, width, cells = (
        instances.bounds[s],
        instances.bounds[s + 1],
        errors.shape[1],
        errors.flat,
    )
    for t in range(end - start):
        first, last = instances.row_bounds[start + t], instances.row_bounds[start + t + 1]
        for k in range(first, last):
            row, amount, block = np.int64(instances.rows[k]), broadcast(instances.row_amounts[k]), 0
            while block < width:
                error, place = load(errors, t * width + block), row + block
                if trainable_only:
                    error = multiply(error, load(instances.trainable, place))
                store(target, place, multiply_add(amount, error, load(target, place)))
                block += LANES
    for k in range(instances.entry_bounds[start], instances.entry_bounds[end]):
        target[instances.entries[k]] += instances.entry_amounts[k] * cells[instances.cells[k]]


@kernel
def _score_all(instances: Instances, order: Ints, weights: Floats, scores: Floats) -> None:
    row = 0
    for number in range(len(order)):
        s = order[number]
        score_instance(instances, s, weights, scores[row:])
        row += instances.bounds[s + 1] - instances.bounds[s]


@kernel
def _add_all_gradients(instances: Instances, order: Ints, errors: Floats, gradient: Floats) -> None:
    row = 0
    for number in range(len(order)):
        s = order[number]
        add_instance_gradient(instances, s, errors[row:], gradient, False)
        row += instances.bounds[s + 1] - instances.bounds[s]
