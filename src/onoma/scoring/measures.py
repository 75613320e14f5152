"""The ways to count hits in one document, from which the metrics are made."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate

from onoma.document import Entity
from onoma.scoring.report import Counts

Key = Callable[[Entity], Hashable]
"""Two entities match if their keys are equal."""
Measure = Callable[[Sequence[Entity], Sequence[Entity]], Counts]
"""Counts the hits and errors, given one document's gold and predicted entities."""


def span_and_type(entity: Entity) -> Hashable:
    return entity.start, entity.end, entity.label


def span_type_and_depth(entity: Entity) -> Hashable:
    return entity.start, entity.end, entity.label, entity.depth


def span_main_type_and_depth(entity: Entity) -> Hashable:
    """GermEval's loose match, in which LOCderiv and LOCpart are LOC."""
    main_type = entity.label.removesuffix("deriv").removesuffix("part")
    return entity.start, entity.end, main_type, entity.depth


def exact_match(key: Key, select: Callable[[Sequence[Entity]], Iterable[Entity]] = iter) -> Measure:
    """Return the measure that compares the sets of keys of the selected entities."""

    def measure(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
        wanted, found = set(map(key, select(gold))), set(map(key, select(predicted)))
        return _counts(len(wanted & found), len(wanted), len(found))

    return measure


def overlap_match(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Counts:
    """PolEval's overlap: a gold span is a hit if a prediction of its type overlaps or touches it.

    One prediction can hit several gold spans, so the false positives can be below zero.
    """
    wanted, found = _spans_by_type(gold), _spans_by_type(predicted)
    hits = 0
    for label, spans in wanted.items():
        candidates = sorted(found.get(label, ()))
        starts = [start for start, _ in candidates]
        # reach[i] is the furthest end among the first i candidates.
        reach = list(accumulate((end for _, end in candidates), max, initial=-1))
        hits += sum(reach[bisect_right(starts, end)] >= start for start, end in spans)
    return _counts(hits, sum(map(len, wanted.values())), sum(map(len, found.values())))


def _spans_by_type(entities: Iterable[Entity]) -> dict[str, set[tuple[int, int]]]:
    spans = defaultdict(set)
    for entity in entities:
        spans[entity.label].add((entity.start, entity.end))
    return spans


def _counts(hits: int, gold: int, predicted: int) -> Counts:
    return Counts(hits, predicted - hits, gold - hits)
