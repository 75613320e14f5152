"""Forward-backward, Viterbi and span probabilities on a linear chain.

This is the general implementation, with a beam and a choice of transition matrix for each token.
`batched_forward_backward` and `sklearn.sgd` are faster special cases of it.

A *sequence* is a row (start, end, context start, context end) of token positions. The tag scores
of a run of sequences are consecutive rows of one array, `width` wide: the tags, padded to whole
vectors. A transition matrix is indexed [to, from], and each token picks the one that leads to it.

    inflow[t, j]     = sum_i alpha[t-1, i] T[j, i]
    alpha[t, j]      = inflow[t, j] exp(score[t, j]), scaled to sum to 1
    P(i at t-1 | j at t) = alpha[t-1, i] T[j, i] / inflow[t, j]

The last line carries the marginals back from the end, so no beta is needed, and a state whose
marginal is negligible can be pruned at a known cost. The forward pass cannot prune so freely,
because the rest of a span may confirm a state that is unlikely so far. Such a state passes its mass
only to itself and the next two tags, which include the tags that continue its span. Those
transitions are a diagonal band of T, and so are cheap.
"""

from typing import Any, NamedTuple

import numpy as np

from onoma.crf import batched_forward_backward
from onoma.runtime.arrays import Bytes, Floats, Ints, positions
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import (
    LANES,
    add,
    broadcast,
    exp,
    load,
    maximum,
    multiply,
    multiply_add,
    positive_bits,
    reduce_max,
    reduce_sum,
    shift_one,
    shift_two,
    store,
    subtract,
    trailing_zeros,
    where_positive,
    zeros,
)

ILLEGAL = -1e4
"""The score of a forbidden tag or transition."""
OUTSIDE, OPENS, CONTINUES = range(3)
"""A tag's role in a span."""
_LOWEST = np.float32(-1e30)
_BAND = 3
_TINY = 1e-18
"""Smaller values become zero, so that products are not denormal."""


class Beam(NamedTuple):
    """Pruning thresholds: on a state's forward probability, and on its marginal."""

    forward: float
    backward: float


EXACT = Beam(1e-18, 1e-10)
"""Prunes only the states that would produce denormal numbers."""


class Chain(NamedTuple):
    """Transitions in the forms that the kernels read. Matrices are (count, width, width)."""

    scores: Floats
    factors: Floats
    transposed_factors: Floats
    """Each matrix with its band zeroed, then the band: its row k has the factor from j - k to j."""
    opening: Floats
    """1 for a tag that may begin a sequence, else 0."""
    closing: Floats

    @classmethod
    def of(cls, scores: Floats, opening: Floats, closing: Floats) -> "Chain":
        factors = np.exp(np.minimum(scores, 30))
        count, width, _ = factors.shape
        transposed, tags = zeros((count, width + _BAND, width)), np.arange(width)
        transposed[:, :width] = factors.transpose(0, 2, 1)
        for k in range(_BAND):
            transposed[:, width + k, k:] = factors.diagonal(-k, 1, 2)
            transposed[:, tags[: width - k], tags[k:]] = 0
        return cls(scores, factors, transposed, opening, closing)


class Paths(NamedTuple):
    """The spans on the best paths."""

    starts: Ints
    ends: Ints
    tags: Ints
    """The tag of each span's first token."""
    probabilities: Floats


@kernel
def token_count(sequences: Ints) -> int:
    count = 0
    for s in range(len(sequences)):
        count += sequences[s, 1] - sequences[s, 0]
    return count


def tokens_of(sequences: Ints) -> Ints:
    """Return the token position of each row of scores."""
    return positions(sequences[:, 0], sequences[:, 1])


def split_into_runs(sequences: Ints, tokens: int) -> list[Ints]:
    """Cut sequences into consecutive runs of about this many tokens."""
    if token_count(sequences) <= tokens:
        return [sequences]
    ends = (sequences[:, 1] - sequences[:, 0]).cumsum()
    return np.split(sequences, np.flatnonzero(np.diff((ends - 1) // tokens)) + 1)


def _workspace(sequences: Ints, width: int) -> tuple[Any, Any, Any, Any]:
    """Allocate alpha, inflow, marginals, and per token its unpruned states and their count."""
    longest = _max_length(sequences)
    rows = zeros((3, longest, width))
    return rows[0], rows[1], rows[2], np.empty((longest, width + 1), np.int32)


def best_paths(
    scores: Floats, sequences: Ints, edges: Ints, chain: Chain, roles: Bytes, beam: Beam
) -> Paths:
    """Decode by Viterbi, and give each span's marginal probability. Overwrites the scores."""
    spans = np.empty((3, len(scores)), np.int32)
    probabilities = np.empty(len(scores), np.float32)
    workspace = _workspace(sequences, scores.shape[1])
    count = _decode(
        scores, sequences, edges, *chain, roles, *beam, *workspace, spans, probabilities
    )
    return Paths(spans[0, :count], spans[1, :count], spans[2, :count], probabilities[:count])


def expectations(
    scores: Floats, sequences: Ints, edges: Ints, chain: Chain, beam: Beam, flows: Floats
) -> float:
    """Forward-backward: replace the scores by marginals, and return the summed log partitions.

    Also adds to `flows`. The expected transition counts are `flows * chain.factors`.
    """
    if beam == EXACT and len(chain.factors) == 1:
        lengths = sequences[:, 1] - sequences[:, 0]
        if batched_forward_backward.is_worth_batching(lengths):
            factors, ends = chain.factors[0], (chain.opening, chain.closing)
            return batched_forward_backward.expectations(
                scores, lengths, factors, *ends, beam, flows
            )
    workspace = _workspace(sequences, scores.shape[1])
    return _forward_backward(scores, sequences, edges, *chain[1:], *beam, *workspace, flows)


@kernel
def _max_length(sequences: Ints) -> int:
    longest = 0
    for s in range(len(sequences)):
        longest = max(longest, sequences[s, 1] - sequences[s, 0])
    return longest


@helper
def _scale_and_prune(
    values: Floats, t: int, floor: float, least: float, scale: float, live: Ints
) -> None:
    """Scale row t, zero what is up to `least`, and list in `live[t]` what is above the floor."""
    width, count = values.shape[1], 0
    for block in range(0, width, LANES):
        value = multiply(load(values, t * width + block), broadcast(scale))
        kept = where_positive(subtract(value, broadcast(least)), value, broadcast(0.0))
        store(values, t * width + block, kept)
        excess = subtract(kept, broadcast(floor))
        bits = positive_bits(excess)
        while bits:
            live[np.uint64(t), np.uint64(count)] = block + trailing_zeros(bits)
            count += 1
            bits &= bits - 1
    live[np.uint64(t), width] = count


@helper
def _forward(
    scores: Floats,
    row: int,
    start: int,
    length: int,
    edges: Ints,
    transposed: Floats,
    opening: Floats,
    closing: Floats,
    floor: float,
    alpha: Floats,
    inflow: Floats,
    live: Ints,
) -> float:
    width = scores.shape[1]
    log_partition, scale = 0.0, 1.0
    for t in range(length):
        here, source = t * width, (row + t) * width
        matrix, previous = edges[start + t] * (width + _BAND) * width, np.uint64(t - 1)
        tops, before = broadcast(_LOWEST), broadcast(0.0)
        for block in range(0, width, LANES):
            if t == 0:
                flow = load(opening, block)
            else:
                band, same = matrix + width * width + block, load(alpha, here - width + block)
                flow = multiply(same, load(transposed, band))
                flow = multiply_add(shift_one(before, same), load(transposed, band + width), flow)
                flow = multiply_add(
                    shift_two(before, same), load(transposed, band + 2 * width), flow
                )
                before = same
                for k in range(live[previous, width]):
                    i = np.uint32(live[previous, k])
                    factors = load(transposed, matrix + i * width + block)
                    flow = multiply_add(broadcast(alpha[previous, i]), factors, flow)
            if t == length - 1:
                flow = multiply(flow, load(closing, block))
            store(inflow, here + block, flow)
            reachable = where_positive(flow, load(scores, source + block), broadcast(_LOWEST))
            store(alpha, here + block, reachable)
            tops = maximum(tops, reachable)
        top, masses = reduce_max(tops), broadcast(0.0)
        for block in range(here, here + width, LANES):
            mass = multiply(load(inflow, block), exp(subtract(load(alpha, block), broadcast(top))))
            store(alpha, block, mass)
            masses = add(masses, mass)
        mass_sum = reduce_sum(masses)
        _scale_and_prune(alpha, t, floor, _TINY, np.float32(1) / mass_sum, live)
        log_partition += top
        scale *= mass_sum
        if not 1e-200 < scale < 1e200:
            log_partition, scale = log_partition + np.log(scale), 1.0
    return float(log_partition + np.log(scale))


@helper
def _backward(
    start: int,
    length: int,
    edges: Ints,
    factors: Floats,
    floor: float,
    alpha: Floats,
    inflow: Floats,
    marginals: Floats,
    live: Ints,
) -> None:
    """Compute the marginals, and leave marginal / inflow in `inflow` for the live states."""
    width = alpha.shape[1]
    for t in range(length - 1, -1, -1):
        following, masses = np.uint64(t + 1), broadcast(0.0)
        for block in range(0, width, LANES):
            returned = broadcast(1.0)
            if t < length - 1:
                matrix, returned = edges[start + t + 1] * width * width, broadcast(0.0)
                for k in range(live[following, width]):
                    j = np.uint32(live[following, k])
                    column = load(factors, matrix + j * width + block)
                    returned = multiply_add(broadcast(inflow[following, j]), column, returned)
            mass = multiply(returned, load(alpha, t * width + block))
            store(marginals, t * width + block, mass)
            masses = add(masses, mass)
        _scale_and_prune(marginals, t, floor, floor, np.float32(1) / reduce_sum(masses), live)
        here = np.uint64(t)
        for k in range(live[here, width]):
            j = np.uint32(live[here, k])
            inflow[here, j] = marginals[here, j] / inflow[here, j]


@kernel
def _forward_backward(
    scores: Floats,
    sequences: Ints,
    edges: Ints,
    factors: Floats,
    transposed: Floats,
    opening: Floats,
    closing: Floats,
    forward_floor: float,
    backward_floor: float,
    alpha: Floats,
    inflow: Floats,
    marginals: Floats,
    live: Ints,
    flows: Floats,
) -> float:
    width, row, log_partition = scores.shape[1], int(np.int64(0)), 0.0
    for s in range(len(sequences)):
        start, length = sequences[s, 0], sequences[s, 1] - sequences[s, 0]
        log_partition += _forward(
            scores, row, start, length, edges, transposed, opening, closing,
            forward_floor, alpha, inflow, live,
        )  # fmt: skip
        _backward(start, length, edges, factors, backward_floor, alpha, inflow, marginals, live)
        for place in range(0, length * width, LANES):
            store(scores, row * width + place, load(marginals, place))
        for t in range(1, length):
            for k in range(live[t, width]):
                j = live[t, k]
                target, passed = (edges[start + t] * width + j) * width, broadcast(inflow[t, j])
                for block in range(0, width, LANES):
                    before = load(alpha, (t - 1) * width + block)
                    flow = multiply_add(passed, before, load(flows, target + block))
                    store(flows, target + block, flow)
        row += length
    return log_partition


@helper
def _viterbi_backward(
    scores: Floats, row: int, start: int, length: int, edges: Ints, transitions: Floats, live: Ints
) -> None:
    """Add to each score that of the best continuation through live states."""
    width = scores.shape[1]
    for t in range(length - 1, 0, -1):
        if live[t - 1, width] == 1:  # there is nothing to choose
            continue
        matrix, here = edges[start + t] * width * width, np.uint64(row + t)
        # Any constant may be subtracted. This one keeps the numbers small in a long sequence.
        level = scores[here, live[t, 0]] if live[t, width] else np.float32(0)
        for block in range(0, width, LANES):
            best = broadcast(_LOWEST)
            for k in range(live[t, width]):
                j = np.uint32(live[t, k])
                step = load(transitions, matrix + j * width + block)
                best = maximum(best, add(step, broadcast(scores[here, j] - level)))
            place = (row + t - 1) * width + block
            store(scores, place, add(load(scores, place), best))


@kernel
def _decode(
    scores: Floats,
    sequences: Ints,
    edges: Ints,
    transitions: Floats,
    factors: Floats,
    transposed: Floats,
    opening: Floats,
    closing: Floats,
    roles: Bytes,
    forward_floor: float,
    backward_floor: float,
    alpha: Floats,
    inflow: Floats,
    marginals: Floats,
    live: Ints,
    spans: Ints,
    probabilities: Floats,
) -> int:
    width, row, count = scores.shape[1], int(np.int64(0)), 0
    for s in range(len(sequences)):
        start, length = sequences[s, 0], sequences[s, 1] - sequences[s, 0]
        _forward(
            scores, row, start, length, edges, transposed, opening, closing,
            forward_floor, alpha, inflow, live,
        )  # fmt: skip
        _backward(start, length, edges, factors, backward_floor, alpha, inflow, marginals, live)
        _viterbi_backward(scores, row, start, length, edges, transitions, live)
        # `span_probability` is that of all the open span's tags, up to token t - 1.
        previous, is_open, span_probability = 0, False, 0.0
        for t in range(length):
            edge, tag, best, ending = edges[start + t], 0, _LOWEST, 0.0
            for k in range(live[t, width]):
                j = live[t, k]
                score = scores[row + t, j] + (transitions[edge, j, previous] if t else 0)
                if score > best:
                    tag, best = j, score
                if is_open and roles[j] != CONTINUES:
                    ending += factors[edge, j, previous] * inflow[t, j]
            if is_open:
                # From P(span so far) to P(span so far, and a tag at t), by P(previous | tag).
                span_probability *= alpha[t - 1, previous] / marginals[t - 1, previous]
                if roles[tag] == CONTINUES:
                    span_probability *= factors[edge, tag, previous] * inflow[t, tag]
                    spans[1, count - 1], probabilities[count - 1] = start + t + 1, span_probability
                else:
                    probabilities[count - 1], is_open = span_probability * ending, False
            if roles[tag] == OPENS:
                is_open, span_probability = True, marginals[t, tag]
                spans[0, count], spans[1, count], spans[2, count] = start + t, start + t + 1, tag
                probabilities[count] = span_probability
                count += 1
            previous = tag
        row += length
    return count
