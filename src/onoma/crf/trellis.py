"""Exact inference for analysis: n-best paths, constrained Viterbi and span probabilities.

These compare unlikely paths, which the beam and single precision of `lattice` would lose. So this
module works in double-precision logarithms, and prunes nothing.
"""

import heapq
from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from onoma.crf.lattice import CONTINUES, ILLEGAL, Chain, tokens_of
from onoma.runtime.arrays import Bytes, Floats, Ints, bounds_of
from onoma.runtime.kernel import kernel

Doubles = NDArray[np.float64]
_NEGLIGIBLE = 40
"""A term this far below the largest, in logs, is lost in a double's rounding."""


class Trellis:
    """Sequences laid end to end. A path is an array with one tag for each token."""

    def __init__(
        self, scores: Floats, sequences: Ints, edges: Ints, chain: Chain, roles: Bytes
    ) -> None:
        self._matrices, self._edges = chain.scores, edges[tokens_of(sequences)]
        """Each token's matrix of the transitions that lead to it, or -1 where a sequence begins."""
        self._continues = roles == CONTINUES
        self._scores: Doubles = scores.astype(np.float64)
        bounds = bounds_of(sequences[:, 1] - sequences[:, 0])
        self._scores[bounds[:-1]] += ILLEGAL * (1 - chain.opening)
        self._scores[bounds[1:] - 1] += ILLEGAL * (1 - chain.closing)
        self._edges[bounds[:-1]] = -1

    def step(self, token: int) -> Floats:
        """The scores [to, from] of the transitions that lead to the token."""
        edge = self._edges[token]
        step: Floats = self._matrices[edge] if edge >= 0 else np.zeros_like(self._matrices[0])
        return step

    def score(self, path: Ints) -> float:
        return self._score_from(0, path)

    def probability(self, start: int, span_tags: Ints) -> float:
        """Return the marginal probability of exactly the span that has these tags from `start`."""
        before, after = self._forward_backward
        onward = after[start + len(span_tags) - 1, span_tags[-1]]
        if (end := start + len(span_tags)) < len(self._scores):
            steps = self.step(end)[:, span_tags[-1]]
            onward = np.logaddexp.reduce((steps + self._scores[end] + after[end])[~self._continues])
        score = before[start, span_tags[0]] + self._score_from(start, span_tags) + onward
        return float(np.exp(score - self.log_partition))

    @cached_property
    def log_partition(self) -> float:
        return float(np.logaddexp.reduce(self._forward_backward[0][-1] + self._scores[-1]))

    def best_with(self, start: int, span_tags: Ints) -> Ints:
        """Return the best path that has exactly this span."""
        scores, end = self._scores.copy(), start + len(span_tags)
        scores[start:end] += ILLEGAL
        scores[np.arange(start, end), span_tags] -= ILLEGAL
        scores[end : end + 1, self._continues] += ILLEGAL
        return self._best_path(scores)

    def best_without(self, start: int, span_tags: Ints) -> Ints:
        """Return the best path that lacks this span.

        Such a path has another tag at some token of the span, or continues the span past its end.
        """
        end = start + len(span_tags)
        through = self._forward(self._scores) + self._scores + self._backward()
        through[np.arange(start, end), span_tags] = -np.inf
        through[end : end + 1, ~self._continues] = -np.inf
        token, tag = divmod(int(through[start : end + 1].argmax()), through.shape[1])
        scores = self._scores.copy()
        scores[start + token, tag] -= ILLEGAL
        return self._best_path(scores)

    def paths(self) -> Iterator[tuple[float, Ints]]:
        """Yield (log probability, path) for each legal path, the likeliest first.

        Every path but the best is a detour from an earlier one: it takes another tag at some
        token after that one's own detour, and the best way on from there.
        """
        onward, (length, width) = self._scores + self._backward(), self._scores.shape
        queue: list[tuple[float, int, int, Ints, Doubles]] = []
        path, first, loss, tie_breakers = np.zeros(length, np.int32), 0, 0.0, count()
        best = float(onward[0].max()) - self.log_partition

        def push_detour(origin: Ints, losses: Doubles) -> None:
            """Only the cheapest of a path's remaining detours has to wait in the queue."""
            cell = int(losses.argmin())
            loss, losses.flat[cell] = float(losses.flat[cell]), np.inf
            if loss < -ILLEGAL / 2:
                heapq.heappush(queue, (loss, next(tie_breakers), cell, origin, losses))

        while True:
            losses = np.full((length, width), np.inf)
            _complete_path(onward, self._matrices, self._edges, first, loss, path, losses)
            yield best - loss, path
            push_detour(path, losses)
            if not queue:
                return
            loss, _, cell, origin, losses = heapq.heappop(queue)
            push_detour(origin, losses)
            path, first = origin.copy(), cell // width + 1
            path[first - 1] = cell % width

    @cached_property
    def _forward_backward(self) -> tuple[Doubles, Doubles]:
        return self._forward(self._scores, summed=True), self._backward(summed=True)

    def _score_from(self, start: int, tags: Ints) -> float:
        steps = (float(self.step(start + t)[tags[t], tags[t - 1]]) for t in range(1, len(tags)))
        return float(self._scores[np.arange(len(tags)) + start, tags].sum()) + sum(steps)

    def _forward(self, scores: Doubles, summed: bool = False) -> Doubles:
        """Score the best path, or all paths, up to each token and tag, without its own score."""
        before = np.zeros_like(scores)
        _sweep(scores, self._matrices, self._edges, 1, summed, before, np.empty_like(scores[0]))
        return before

    def _backward(self, summed: bool = False) -> Doubles:
        scores, after = self._scores, np.zeros_like(self._scores)
        _sweep(scores, self._matrices, self._edges, -1, summed, after, np.empty_like(scores[0]))
        return after

    def _best_path(self, scores: Doubles) -> Ints:
        best, path = self._forward(scores) + scores, np.empty(len(scores), np.int32)
        path[-1] = best[-1].argmax()
        for t in range(len(path) - 1, 0, -1):
            path[t - 1] = (best[t - 1] + self.step(t)[path[t]]).argmax()
        return path


@kernel
def _sweep(
    scores: Doubles,
    matrices: Floats,
    edges: Ints,
    direction: int,
    summed: bool,
    result: Doubles,
    terms: Doubles,
) -> None:
    """result[t, j] = max or log-sum over i of result[u, i] + scores[u, i] + the step between them,
    where u is t - direction."""
    length, width = scores.shape
    flat, to_i, to_j = matrices.flat, 1 if direction > 0 else width, width if direction > 0 else 1
    for done in range(1, length):
        t = done if direction > 0 else length - 1 - done
        u = t - direction
        edge = edges[max(t, u)]
        for j in range(width):
            if edge < 0 and j:
                result[t, j] = result[t, 0]
                continue
            top, first = -np.inf, edge * width * width + j * to_j
            for i in range(width):
                step = flat[first + i * to_i] if edge >= 0 else 0.0
                terms[i] = result[u, i] + scores[u, i] + step
                top = max(top, terms[i])
            total = 0.0
            for i in range(width if summed else 0):
                if terms[i] > top - _NEGLIGIBLE:
                    total += np.exp(terms[i] - top)
            result[t, j] = top + np.log(total) if summed else top


@kernel
def _complete_path(
    onward: Doubles,
    matrices: Floats,
    edges: Ints,
    first: int,
    loss: float,
    path: Ints,
    losses: Doubles,
) -> None:
    """Fill in the best path from token `first` on, and the loss of each detour from it."""
    for t in range(first, len(path)):
        best = 0
        for tag in range(onward.shape[1]):
            step = matrices[edges[t], tag, path[t - 1]] if edges[t] >= 0 else 0.0
            losses[t, tag] = onward[t, tag] + step
            best = tag if losses[t, tag] > losses[t, best] else best
        path[t], top = best, losses[t, best]
        for tag in range(onward.shape[1]):
            losses[t, tag] = loss + (top - losses[t, tag])
        losses[t, best] = np.inf
