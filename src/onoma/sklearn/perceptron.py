"""Learning from mistakes: the averaged perceptron, passive-aggressive, and AROW.

Each finds a sequence's best path and, if it is wrong, moves the weights along
d = features(true path) - features(best path):

    cost = -w.d + (wrong tags)^power
    step = cost / (softness + sum_k v_k d_k^2), kept between `least` and `most`
    w_k += step v_k d_k

The variances v are 1 except in AROW, where 1/v_k grows by d_k^2 / softness at each move.
(Collins, 2002; Crammer et al., 2006; Mejer and Crammer, 2010.)
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.crf.iteration import Iteration
from onoma.crf.objective import Objective
from onoma.crf.viterbi import best_path
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import zeros
from onoma.sklearn.instances import Instances, score_lesson


class Rule(NamedTuple):
    power: float
    softness: float = 0.0
    least: float = 0.0
    most: float = np.inf
    variance: float = 0.0
    """AROW's initial variance; 0 for the others."""
    averaging: bool = True

    @classmethod
    def perceptron(cls) -> "Rule":
        return cls(power=0.0, least=1.0, most=1.0)

    @classmethod
    def passive_aggressive(cls, kind: int, c: float, sensitive: bool, averaging: bool) -> "Rule":
        """Kind 1 bounds the step by c, kind 2 softens it by c, and kind 0 does neither."""
        softness, most = 0.5 / c if kind == 2 else 0.0, c if kind == 1 else np.inf
        return cls(0.5 if sensitive else 0.0, softness, most=most, averaging=averaging)

    @classmethod
    def arow(cls, variance: float, gamma: float) -> "Rule":
        return cls(power=1.0, softness=gamma, variance=variance, averaging=False)

    def iterations(
        self, objective: Objective, lessons: Instances, tolerance: float
    ) -> Iterator[Iteration]:
        """One for each epoch, until the mean loss of a sequence is below the tolerance.

        The perceptron's loss is a sequence's share of wrong tags; the others' is its cost.
        """
        width = objective.likelihood.width
        longest = int(objective.likelihood.lengths.max())
        terms = np.diff((lessons.row_bounds + lessons.entry_bounds)[lessons.bounds])
        most_changes = 2 * (int(terms.max()) + longest)
        weights, difference = zeros((2, objective.size))
        state = _State(
            weights,
            np.zeros(objective.size if self.averaging else 0),
            _turned(objective, lessons.free * np.float32(self.variance or 1)),
            difference,
            np.empty(most_changes, np.uint32),
            np.empty(most_changes, np.float32),
            zeros((longest, width)),
            np.empty(longest, np.int32),
        )
        clock = 1
        for order in lessons.orders():
            loss = 0.0
            for piece in lessons.pieces(order):
                loss += _learn(lessons, piece, self, state, clock)
                clock += len(piece)
            result = weights - state.lags / clock if self.averaging else weights
            yield Iteration(loss, _turned(objective, result.astype(np.float32)))
            if loss < tolerance * lessons.size:
                return


class _State(NamedTuple):
    """Its vectors have the transitions as [from, to]."""

    weights: Floats
    lags: np.ndarray
    """The sum of each move times when it was made: the average is weights - lags / now."""
    variances: Floats
    """0 for a weight that is to stay zero."""
    difference: Floats
    changed: np.ndarray
    changes: Floats
    scores: Floats
    path: Ints


def _turned(objective: Objective, vector: Floats) -> Floats:
    """The vector, after its transitions are transposed in place."""
    transitions = objective.split(vector)[1][0]
    transitions[:] = transitions.T.copy()
    return vector


@helper
def _note(state: _State, entry: int, amount: float, count: int) -> int:
    state.changed[count] = entry
    state.difference[entry] += amount
    return count + 1


@helper
def _note_tag(
    lessons: Instances, state: _State, s: int, t: int, tag: int, sign: float, count: int
) -> int:
    token, cell = lessons.bounds[s] + t, t * state.scores.shape[1] + tag
    for k in range(lessons.row_bounds[token], lessons.row_bounds[token + 1]):
        count = _note(state, lessons.rows[k] + tag, sign * lessons.row_amounts[k], count)
    for k in range(lessons.entry_bounds[token], lessons.entry_bounds[token + 1]):
        if lessons.cells[k] == cell:
            count = _note(state, lessons.entries[k], sign * lessons.entry_amounts[k], count)
    return count


@helper
def _move(rule: Rule, state: _State, count: int, wrong: int, clock: int) -> float:
    """Returns the cost, and clears the difference, so that a weight noted twice moves once."""
    cost, norm = wrong**rule.power, rule.softness
    for k in range(count):
        entry = state.changed[k]
        change = state.changes[k] = state.difference[entry]
        state.difference[entry] = 0
        cost -= state.weights[entry] * change
        norm += state.variances[entry] * change * change
    step = min(max(cost / norm, rule.least), rule.most) if norm else 0.0
    for k in range(count):
        entry, change = state.changed[k], state.changes[k]
        variance = state.variances[entry]
        state.weights[entry] += step * variance * change
        if rule.averaging:
            state.lags[entry] += step * variance * change * clock
        if rule.variance:
            state.variances[entry] = variance / (1 + variance * change * change / rule.softness)
    return float(cost)


@kernel
def _learn(lessons: Instances, order: Ints, rule: Rule, state: _State, clock: int) -> float:
    width, path, loss = state.scores.shape[1], state.path, 0.0
    first = len(state.weights) - width * width
    for number in range(len(order)):
        s = order[number]
        gold = lessons.gold[lessons.bounds[s] : lessons.bounds[s + 1]]
        scores = state.scores[: len(gold)]
        score_lesson(lessons, s, state.weights, scores)
        best_path(scores, state.weights[first:], lessons.tag_count, path)
        count = wrong = int(np.int64(0))  # numba would compile each helper again for a literal
        for t in range(len(gold)):
            if path[t] != gold[t]:
                wrong += 1
                count = _note_tag(lessons, state, s, t, gold[t], 1.0, count)
                count = _note_tag(lessons, state, s, t, path[t], -1.0, count)
            if t and (path[t] != gold[t] or path[t - 1] != gold[t - 1]):
                count = _note(state, first + gold[t - 1] * width + gold[t], 1.0, count)
                count = _note(state, first + path[t - 1] * width + path[t], -1.0, count)
        if wrong:
            cost = _move(rule, state, count, wrong, clock + number)
            loss += wrong / len(gold) if rule.least else cost
    return loss
