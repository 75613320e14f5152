"""Mistake-driven online training: the averaged perceptron, passive-aggressive, and AROW.

Each finds a sequence's best path and, if it is wrong, moves the weights along
d = features(true path) - features(best path):

    cost = -w.d + (wrong tags)^power
    step = cost / (softness + sum_k v_k d_k^2), kept between `min_step` and `max_step`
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
from onoma.sklearn.instances import Instances, score_instance


class UpdateRule(NamedTuple):
    """The parameters of the update formula above."""

    power: float
    softness: float = 0.0
    min_step: float = 0.0
    max_step: float = np.inf
    variance: float = 0.0
    """AROW's initial variance; 0 for the others."""
    averaging: bool = True

    @classmethod
    def perceptron(cls) -> "UpdateRule":
        return cls(power=0.0, min_step=1.0, max_step=1.0)

    @classmethod
    def passive_aggressive(
        cls, kind: int, c: float, sensitive: bool, averaging: bool
    ) -> "UpdateRule":
        """Kind 1 bounds the step by c, kind 2 softens it by c, and kind 0 does neither."""
        softness, max_step = 0.5 / c if kind == 2 else 0.0, c if kind == 1 else np.inf
        return cls(0.5 if sensitive else 0.0, softness, max_step=max_step, averaging=averaging)

    @classmethod
    def arow(cls, variance: float, gamma: float) -> "UpdateRule":
        return cls(power=1.0, softness=gamma, variance=variance, averaging=False)

    def iterations(
        self, objective: Objective, instances: Instances, tolerance: float
    ) -> Iterator[Iteration]:
        """Yield one for each epoch, until the mean loss of a sequence is below the tolerance.

        The perceptron's loss is a sequence's share of wrong tags; the others' is its cost.
        """
        width = objective.likelihood.width
        longest = int(objective.likelihood.lengths.max())
        terms = np.diff((instances.row_bounds + instances.entry_bounds)[instances.bounds])
        max_changes = 2 * (int(terms.max()) + longest)
        weights, difference = zeros((2, objective.size))
        state = _State(
            weights,
            np.zeros(objective.size if self.averaging else 0),
            _transpose_transitions(objective, instances.trainable * np.float32(self.variance or 1)),
            difference,
            np.empty(max_changes, np.uint32),
            np.empty(max_changes, np.float32),
            zeros((longest, width)),
            np.empty(longest, np.int32),
        )
        step_number = 1
        for order in instances.orders():
            loss = 0.0
            for piece in instances.pieces(order):
                loss += _train_on(instances, piece, self, state, step_number)
                step_number += len(piece)
            result = weights - state.lags / step_number if self.averaging else weights
            yield Iteration(loss, _transpose_transitions(objective, result.astype(np.float32)))
            if loss < tolerance * instances.size:
                return


class _State(NamedTuple):
    """The weights and the buffers. Each parameter vector has the transitions as [from, to]."""

    weights: Floats
    lags: np.ndarray
    """The sum of each update times its step number. The average is weights - lags / steps."""
    variances: Floats
    """0 for a weight that is to stay zero."""
    difference: Floats
    changed: np.ndarray
    changes: Floats
    scores: Floats
    path: Ints


def _transpose_transitions(objective: Objective, vector: Floats) -> Floats:
    """Transpose the vector's transitions in place, and return it."""
    transitions = objective.split(vector)[1][0]
    transitions[:] = transitions.T.copy()
    return vector


@helper
def _add_difference(state: _State, entry: int, amount: float, count: int) -> int:
    state.changed[count] = entry
    state.difference[entry] += amount
    return count + 1


@helper
def _add_tag_difference(
    instances: Instances, state: _State, s: int, t: int, tag: int, sign: float, count: int
) -> int:
    token, cell = instances.bounds[s] + t, t * state.scores.shape[1] + tag
    for k in range(instances.row_bounds[token], instances.row_bounds[token + 1]):
        count = _add_difference(
            state, instances.rows[k] + tag, sign * instances.row_amounts[k], count
        )
    for k in range(instances.entry_bounds[token], instances.entry_bounds[token + 1]):
        if instances.cells[k] == cell:
            count = _add_difference(
                state, instances.entries[k], sign * instances.entry_amounts[k], count
            )
    return count


@helper
def _update(rule: UpdateRule, state: _State, count: int, wrong: int, step_number: int) -> float:
    """Update the weights and return the cost.

    Clears `difference` while reading it, so that a weight that is listed twice is updated once.
    """
    cost, norm = wrong**rule.power, rule.softness
    for k in range(count):
        entry = state.changed[k]
        change = state.changes[k] = state.difference[entry]
        state.difference[entry] = 0
        cost -= state.weights[entry] * change
        norm += state.variances[entry] * change * change
    step = min(max(cost / norm, rule.min_step), rule.max_step) if norm else 0.0
    for k in range(count):
        entry, change = state.changed[k], state.changes[k]
        variance = state.variances[entry]
        state.weights[entry] += step * variance * change
        if rule.averaging:
            state.lags[entry] += step * variance * change * step_number
        if rule.variance:
            state.variances[entry] = variance / (1 + variance * change * change / rule.softness)
    return float(cost)


@kernel
def _train_on(
    instances: Instances, order: Ints, rule: UpdateRule, state: _State, step_number: int
) -> float:
    width, path, loss = state.scores.shape[1], state.path, 0.0
    first = len(state.weights) - width * width
    for number in range(len(order)):
        s = order[number]
        gold = instances.gold[instances.bounds[s] : instances.bounds[s + 1]]
        scores = state.scores[: len(gold)]
        score_instance(instances, s, state.weights, scores)
        best_path(scores, state.weights[first:], instances.tag_count, path)
        count = wrong = int(np.int64(0))  # numba would compile each helper again for a literal
        for t in range(len(gold)):
            if path[t] != gold[t]:
                wrong += 1
                count = _add_tag_difference(instances, state, s, t, gold[t], 1.0, count)
                count = _add_tag_difference(instances, state, s, t, path[t], -1.0, count)
            if t and (path[t] != gold[t] or path[t - 1] != gold[t - 1]):
                count = _add_difference(state, first + gold[t - 1] * width + gold[t], 1.0, count)
                count = _add_difference(state, first + path[t - 1] * width + path[t], -1.0, count)
        if wrong:
            cost = _update(rule, state, count, wrong, step_number + number)
            loss += wrong / len(gold) if rule.min_step else cost
    return loss
