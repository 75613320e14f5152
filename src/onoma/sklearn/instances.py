"""A corpus for the plain model, laid out to be read hundreds of times.

In the plain model a feature bears on its own token only, and any tag may follow any other. So each
use of a feature can be resolved to its weights beforehand, and the loops have nothing to decide.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.crf.lattice import EXACT, tokens_of
from onoma.crf.lbfgs import runs_by_length
from onoma.crf.objective import SHARDS, GradientOptions, Objective, Shard, Step
from onoma.crf.weights import LISTED
from onoma.runtime.arrays import Floats, Ints, Slots, bounds_of
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import LANES, load, multiply, multiply_add, spread, store, zeros

_TOKENS_A_CALL = 50_000
"""A kernel cannot be interrupted, so it gets only so much work at a time."""


class Instances(NamedTuple):
    """Sequence s has the tokens `bounds[s]:bounds[s + 1]`, and likewise a token has its terms."""

    bounds: Ints
    gold: Ints
    row_bounds: np.ndarray
    rows: np.ndarray
    """For a use of a whole feature, where its weights begin."""
    row_amounts: Floats
    entry_bounds: np.ndarray
    entries: np.ndarray
    """For a use of another feature, the place of each of its weights."""
    entry_amounts: Floats
    cells: np.ndarray
    """The score that each of those adds to, counted from the start of its sequence."""
    free: Floats
    """1 for each parameter that the model has, and 0 for one that must stay zero."""
    tag_count: int

    @classmethod
    def of(cls, objective: Objective, free: Floats) -> "Instances":
        likelihood, support, features = objective.likelihood, objective.support, objective.features
        sequences = np.concatenate(runs_by_length(likelihood))
        tokens, bounds = tokens_of(sequences), bounds_of(sequences[:, 1] - sequences[:, 0])
        uses = np.bincount(features.of_tokens[features.values != 0], minlength=len(support))
        listed = support.firsts == LISTED
        rows, entries = int(uses[~listed].sum()), int((uses * support.sizes)[listed].sum())
        lessons = cls(
            bounds, likelihood.examples.gold[tokens],
            np.zeros(len(tokens) + 1, np.uint64), np.empty(rows, np.uint32),
            np.empty(rows, np.float32),
            np.zeros(len(tokens) + 1, np.uint64), np.empty(entries, np.uint32),
            np.empty(entries, np.float32), np.empty(entries, np.uint32),
            free, int(likelihood.topology.opening.sum()),
        )  # fmt: skip
        _resolve(tokens, *features[2:], support.rows, support.slots, support.width, lessons)
        return lessons

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    def orders(self) -> Iterator[Ints]:
        """For each epoch, the sequences in a new order, which is the same in every run."""
        random = np.random.RandomState(0)
        while True:
            yield random.permutation(self.size).astype(np.int32)

    def pieces(self, order: Ints) -> list[Ints]:
        return np.array_split(order, 1 + len(order) * len(self.gold) // self.size // _TOKENS_A_CALL)


class WholeCorpus:
    """`Objective.accumulate` for all the lessons. Each shard has a gradient of its own."""

    def __init__(self, objective: Objective, lessons: Instances) -> None:
        self._objective, self._lessons = objective, lessons
        self._runs = runs_by_length(objective.likelihood)
        self._numbers = np.empty(len(objective.features.words), np.int32)
        """Of the lesson that starts at a token."""
        self._numbers[np.concatenate(self._runs)[:, 0]] = np.arange(lessons.size)
        self._gradients = zeros((SHARDS, objective.first_transition))

    def accumulate(self, parameters: Floats, gradient: Floats) -> float:
        likelihood, lessons = self._objective.likelihood, self._lessons
        transitions = self._objective.split(parameters)[1]
        of_weights, of_transitions = self._objective.split(gradient)

        def work(shard: Shard) -> None:
            order = self._numbers[shard.sequences[:, 0]]
            scores = np.empty((shard.rows.stop - shard.rows.start, likelihood.width), np.float32)
            _score_all(lessons, order, parameters, scores)
            step.differentiate(shard, scores, np.empty(len(scores), np.uint8))
            _collect_all(lessons, order, scores, self._gradients[shard.number])

        loss, threads = 0.0, likelihood.parts(len(lessons.gold))
        for run in self._runs:
            step = Step(likelihood, run, transitions, GradientOptions(EXACT))
            loss += step.run(work, threads, of_transitions)
        for own in self._gradients:
            of_weights += own
            own[:] = 0
        gradient *= lessons.free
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
    lessons: Instances,
) -> None:
    """Leaves out the uses whose value is zero, and the listed weights that must stay zero."""
    rows = entries = 0
    for s in range(len(lessons.bounds) - 1):
        for place in range(lessons.bounds[s], lessons.bounds[s + 1]):
            for use in range(bounds[tokens[place]], bounds[tokens[place] + 1]):
                if not values[use]:
                    continue
                feature = numbers[use]
                begin, stop, first = layout[feature, 0], layout[feature, 1], layout[feature, 2]
                if first != LISTED:
                    lessons.rows[rows], lessons.row_amounts[rows] = begin, values[use]
                    rows += 1
                for entry in range(begin, stop if first == LISTED else begin):
                    lessons.entries[entries], lessons.entry_amounts[entries] = entry, values[use]
                    lessons.cells[entries] = (place - lessons.bounds[s]) * width + slots[entry]
                    entries += lessons.free[entry] > 0
            lessons.row_bounds[place + 1], lessons.entry_bounds[place + 1] = rows, entries


@helper
def score_lesson(lessons: Instances, s: int, weights: Floats, scores: Floats) -> None:
    """Write sequence s's scores."""
    start, end, width, cells = (
        lessons.bounds[s],
        lessons.bounds[s + 1],
        scores.shape[1],
        scores.flat,
    )
    for t in range(end - start):
        first, last = lessons.row_bounds[start + t], lessons.row_bounds[start + t + 1]
        for block in range(0, width, LANES):
            score = spread(0.0)
            for k in range(first, last):
                row = load(weights, lessons.rows[k] + block)
                score = multiply_add(spread(lessons.row_amounts[k]), row, score)
            store(scores, t * width + block, score)
    for k in range(lessons.entry_bounds[start], lessons.entry_bounds[end]):
        cells[lessons.cells[k]] += lessons.entry_amounts[k] * weights[lessons.entries[k]]


@helper
def collect_lesson(
    lessons: Instances, s: int, errors: Floats, target: Floats, free_only: bool
) -> None:
    """The transpose of `score_lesson`, added to the target."""
    start, end, width, cells = (
        lessons.bounds[s],
        lessons.bounds[s + 1],
        errors.shape[1],
        errors.flat,
    )
    for t in range(end - start):
        first, last = lessons.row_bounds[start + t], lessons.row_bounds[start + t + 1]
        for k in range(first, last):
            row, amount, block = np.int64(lessons.rows[k]), spread(lessons.row_amounts[k]), 0
            while block < width:
                error, place = load(errors, t * width + block), row + block
                if free_only:
                    error = multiply(error, load(lessons.free, place))
                store(target, place, multiply_add(amount, error, load(target, place)))
                block += LANES
    for k in range(lessons.entry_bounds[start], lessons.entry_bounds[end]):
        target[lessons.entries[k]] += lessons.entry_amounts[k] * cells[lessons.cells[k]]


@kernel
def _score_all(lessons: Instances, order: Ints, weights: Floats, scores: Floats) -> None:
    row = 0
    for number in range(len(order)):
        s = order[number]
        score_lesson(lessons, s, weights, scores[row:])
        row += lessons.bounds[s + 1] - lessons.bounds[s]


@kernel
def _collect_all(lessons: Instances, order: Ints, errors: Floats, gradient: Floats) -> None:
    row = 0
    for number in range(len(order)):
        s = order[number]
        collect_lesson(lessons, s, errors[row:], gradient, False)
        row += lessons.bounds[s + 1] - lessons.bounds[s]
