"""Batched forward-backward: eight sequences at once, one in each lane of a SIMD vector.

This repeats the recurrences of `lattice`, and exists only for speed: on sequences of equal length
it is over twice as fast. `lattice` is quick where a beam leaves few states alive. The exact
gradient of L-BFGS needs them all, and then the time goes to reading the transition matrix for each
token. Here each factor that is read serves eight tokens, and illegal transitions are skipped.

A *column* holds one step of eight sequences, as (tags, lanes), with the tags reordered so that
those with few legal predecessors share blocks.
"""

from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Floats, Ints, bounds_of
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
    pad_to_lanes,
    reduce_sum,
    store,
    subtract,
    where_positive,
    zeros,
)

_BLOCK = 8
"""The number of tags whose sums are computed together, to keep the multipliers busy."""
_LOWEST = np.float32(-1e30)


class _Links(NamedTuple):
    """The legal transitions. Those into block b come from `sources[bounds[b]:bounds[b + 1]]`."""

    bounds: Ints
    sources: Ints
    places: np.ndarray
    """Shape (links, _BLOCK): where the factors lie in a flattened transition matrix."""

    @classmethod
    def of(cls, legal: np.ndarray, places: np.ndarray) -> "_Links":
        shape = (-1, _BLOCK, len(legal))
        linked = legal.reshape(shape).max(axis=1)
        blocks, sources = linked.nonzero()
        chosen = np.ascontiguousarray(places.reshape(shape)[blocks, :, sources])
        return cls(bounds_of(linked.sum(axis=1)), sources.astype(np.int32), chosen)


def is_worth_batching(lengths: Ints) -> bool:
    """Return whether neighbouring sequences are similar enough in length for batching to pay."""
    return bool(_group_lengths(lengths).max(axis=1).sum() * LANES < 3 * lengths.sum())


def expectations(
    scores: Floats,
    lengths: Ints,
    factors: Floats,
    opening: Floats,
    closing: Floats,
    floors: tuple[float, float],
    flows: Floats,
) -> float:
    """As `lattice.expectations`, for a single transition matrix."""
    predecessor_counts = np.count_nonzero(factors, axis=1) + opening
    order, width = np.argsort(-predecessor_counts, kind="stable").astype(np.int32), len(factors)
    places = order[:, None] * width + order
    legal = factors.take(places) > 0
    forward, backward = _Links.of(legal, places), _Links.of(legal.T, places.T)
    groups = _group_lengths(lengths)
    alpha, inflow = zeros((2, int(lengths.max()), width, LANES))
    by_link = np.zeros(forward.places.shape, np.float32)
    log_partition = _forward_backward(
        scores, bounds_of(groups.ravel()), groups.max(axis=1), groups.astype(np.float32).ravel(),
        order, int(np.count_nonzero(predecessor_counts)),
        forward.bounds, forward.sources, factors.take(forward.places),
        backward.bounds, backward.sources, factors.take(backward.places),
        opening[order], closing[order], *floors,
        alpha, inflow, zeros((width, LANES)), np.empty(LANES), by_link,
    )  # fmt: skip
    flows.reshape(-1)[forward.places] += by_link
    return log_partition


def _group_lengths(lengths: Ints) -> Ints:
    groups = np.zeros(pad_to_lanes(len(lengths)), np.int32)
    groups[: len(lengths)] = lengths
    return groups.reshape(-1, LANES)


@helper
def _add_products(sums: Lanes, common: Lanes, others: Lanes) -> Lanes:
    """Add `common * others[k]` to each sum. The sums are a tuple, to keep them in registers."""
    return (
        multiply_add(others[0], common, sums[0]), multiply_add(others[1], common, sums[1]),
        multiply_add(others[2], common, sums[2]), multiply_add(others[3], common, sums[3]),
        multiply_add(others[4], common, sums[4]), multiply_add(others[5], common, sums[5]),
        multiply_add(others[6], common, sums[6]), multiply_add(others[7], common, sums[7]),
    )  # fmt: skip


@helper
def _multiply(
    bounds: Ints, sources: Ints, factors: Floats, columns: Floats, t: int, product: Floats
) -> None:
    """Multiply the transition matrix by column t."""
    origin, zero = t * columns.shape[1] * LANES, broadcast(0.0)
    for block in range(len(bounds) - 1):
        sums = (zero, zero, zero, zero, zero, zero, zero, zero)
        for link in range(np.uint32(bounds[block]), np.uint32(bounds[block + 1])):
            f = factors[link]
            spreads = (
                broadcast(f[0]), broadcast(f[1]), broadcast(f[2]), broadcast(f[3]),
                broadcast(f[4]), broadcast(f[5]), broadcast(f[6]), broadcast(f[7]),
            )  # fmt: skip
            sums = _add_products(sums, load(columns, origin + sources[link] * LANES), spreads)
        for k in range(_BLOCK):
            store(product, (block * _BLOCK + k) * LANES, sums[k])


@helper
def _add_flows(
    bounds: Ints, sources: Ints, passed: Floats, alpha: Floats, steps: int, by_link: Floats
) -> None:
    """Add passed[t, to] alpha[t - 1, from] over all steps and lanes."""
    column, zero = alpha.shape[1] * LANES, broadcast(0.0)
    for block in range(len(bounds) - 1):
        for link in range(np.uint32(bounds[block]), np.uint32(bounds[block + 1])):
            sums = (zero, zero, zero, zero, zero, zero, zero, zero)
            for t in range(1, steps):
                at = t * column + block * _BLOCK * LANES
                targets = (
                    load(passed, at), load(passed, at + LANES),
                    load(passed, at + 2 * LANES), load(passed, at + 3 * LANES),
                    load(passed, at + 4 * LANES), load(passed, at + 5 * LANES),
                    load(passed, at + 6 * LANES), load(passed, at + 7 * LANES),
                )  # fmt: skip
                before = load(alpha, (t - 1) * column + sources[link] * LANES)
                sums = _add_products(sums, before, targets)
            for k in range(_BLOCK):
                by_link[link, k] += reduce_sum(sums[k])


@helper
def _forward_step(
    t: int,
    tag_count: int,
    remaining: Lanes,
    closing: Floats,
    floor: float,
    alpha: Floats,
    inflow: Floats,
    arriving: Floats,
) -> None:
    """One forward step: turn column t of `alpha` from scores into alpha, given its inflow.

    Leaves each lane's top score and the sum of its masses in the first two rows of `arriving`.
    """
    first, tops = t * alpha.shape[1] * LANES, broadcast(_LOWEST)
    for tag in range(tag_count):
        place, allowed = (
            tag * LANES,
            where_positive(remaining, broadcast(1.0), broadcast(closing[tag])),
        )
        flow = multiply(load(arriving, place), allowed)
        reachable = where_positive(flow, load(alpha, first + place), broadcast(_LOWEST))
        store(inflow, first + place, flow)
        store(alpha, first + place, reachable)
        tops = maximum(tops, reachable)
    masses = broadcast(0.0)
    for place in range(first, first + tag_count * LANES, LANES):
        mass = multiply(load(inflow, place), exp(subtract(load(alpha, place), tops)))
        store(alpha, place, mass)
        masses = add(masses, mass)
    scale = divide(broadcast(1.0), masses)
    for place in range(first, first + tag_count * LANES, LANES):
        value = multiply(load(alpha, place), scale)
        store(
            alpha, place, where_positive(subtract(value, broadcast(floor)), value, broadcast(0.0))
        )
    store(arriving, 0, tops)
    store(arriving, LANES, masses)


@helper
def _backward_step(
    t: int,
    tag_count: int,
    remaining: Lanes,
    floor: float,
    alpha: Floats,
    inflow: Floats,
    returned: Floats,
) -> None:
    """One backward step: turn `returned`, the message from step t + 1, into marginals.

    Leaves marginal / inflow in `inflow`, from which the message to step t - 1 is computed.
    """
    first, zero, one, masses = (
        t * alpha.shape[1] * LANES,
        broadcast(0.0),
        broadcast(1.0),
        broadcast(0.0),
    )
    for place in range(0, tag_count * LANES, LANES):
        share = where_positive(remaining, load(returned, place), one)
        mass = multiply(share, load(alpha, first + place))
        store(returned, place, mass)
        masses = add(masses, mass)
    scale = where_positive(add(remaining, one), divide(one, masses), zero)
    for place in range(0, tag_count * LANES, LANES):
        marginal = multiply(load(returned, place), scale)
        excess = subtract(marginal, broadcast(floor))
        passed = divide(marginal, load(inflow, first + place))
        store(returned, place, where_positive(excess, marginal, zero))
        store(inflow, first + place, where_positive(excess, passed, zero))


@kernel
def _forward_backward(
    scores: Floats,
    rows: Ints,
    steps: Ints,
    lengths: Floats,
    order: Ints,
    tag_count: int,
    forward_bounds: Ints,
    forward_sources: Ints,
    forward_factors: Floats,
    backward_bounds: Ints,
    backward_sources: Ints,
    backward_factors: Floats,
    opening: Floats,
    closing: Floats,
    forward_floor: float,
    backward_floor: float,
    alpha: Floats,
    inflow: Floats,
    column: Floats,
    scales: np.ndarray,
    by_link: Floats,
) -> float:
    """A lane whose sequence has ended keeps computing, but adds nothing to the results."""
    log_partition = 0.0
    for group in range(len(steps)):
        first = group * LANES
        for lane in range(LANES):
            scales[lane] = 1.0
        for t in range(steps[group]):
            if t:
                _multiply(forward_bounds, forward_sources, forward_factors, alpha, t - 1, column)
            for tag in range(0 if t else tag_count):
                store(column, tag * LANES, broadcast(opening[tag]))
            for lane in range(LANES):
                token_scores = scores[min(rows[first + lane] + t, len(scores) - 1)]
                for tag in range(tag_count):
                    alpha[t, tag, lane] = token_scores[np.uint32(order[tag])]
            remaining = subtract(load(lengths, first), broadcast(t + 1))
            _forward_step(t, tag_count, remaining, closing, forward_floor, alpha, inflow, column)
            for lane in range(LANES):
                if t < lengths[first + lane]:
                    log_partition += column[0, lane]
                    scales[lane] *= column[1, lane]
                    if t + 1 == lengths[first + lane] or not 1e-200 < scales[lane] < 1e200:
                        log_partition, scales[lane] = log_partition + np.log(scales[lane]), 1.0
        for t in range(steps[group] - 1, -1, -1):
            if t + 1 < steps[group]:
                _multiply(
                    backward_bounds, backward_sources, backward_factors, inflow, t + 1, column
                )
            remaining = subtract(load(lengths, first), broadcast(t + 1))
            _backward_step(t, tag_count, remaining, backward_floor, alpha, inflow, column)
            for lane in range(LANES):
                if t < lengths[first + lane]:
                    token_scores = scores[rows[first + lane] + t]
                    for tag in range(len(order)):
                        token_scores[np.uint32(order[tag])] = (
                            column[tag, lane] if tag < tag_count else 0
                        )
        _add_flows(forward_bounds, forward_sources, inflow, alpha, steps[group], by_link)
    return log_partition
