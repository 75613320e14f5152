"""Scoring against partial annotation, where some of the gold's tags are unknown."""

from bisect import bisect_left
from itertools import accumulate

from onoma.document import UNKNOWN, Document, Entity


def known_entities(entities: list[Entity]) -> list[Entity]:
    """Return the entities, without the spans that mark unknown tags."""
    return [entity for entity in entities if entity.label != UNKNOWN]


def scorable_predictions(gold: Document, predicted: list[Entity]) -> list[Entity]:
    """Return the predictions that the gold can confirm or refute.

    These have an annotated label, and either overlap no unknown span or have exactly the extent of
    a gold entity.
    """
    if gold.annotated is not None:
        predicted = [entity for entity in predicted if entity.label in gold.annotated]
    unknown = sorted((e.start, e.end) for e in gold.entities if e.label == UNKNOWN)
    if not unknown:
        return known_entities(predicted)
    starts = [start for start, _ in unknown]
    furthest_ends = [0, *accumulate((end for _, end in unknown), max)]
    extents = {(entity.start, entity.end) for entity in known_entities(gold.entities)}
    return [
        entity
        for entity in known_entities(predicted)
        if furthest_ends[bisect_left(starts, entity.end)] <= entity.start
        or (entity.start, entity.end) in extents
    ]
