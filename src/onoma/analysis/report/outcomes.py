"""Classifying errors, by pairing the gold entities with the predictions that overlap them."""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from onoma.document import Entity
from onoma.scoring.measures import Key, span_and_type

CORRECT = "correct"
ERROR_KINDS = {
    "missed": "A gold entity with no prediction left to pair it with.",
    "spurious": "A prediction with no gold entity left to pair it with.",
    "boundary": "The right type, on a span that overlaps the gold's.",
    "type": "The right span, with another type.",
    "boundary and type": "Another type, on a span that overlaps the gold's.",
    "level": "The right span and type, at another depth of nesting.",
}


class Outcome(NamedTuple):
    kind: str
    """CORRECT, or one of ERROR_KINDS."""
    gold: Entity | None
    predicted: Entity | None
    document: int

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]


def pair_entities(
    gold: list[Entity], predicted: list[Entity], key: Key, document: int
) -> Iterator[Outcome]:
    """Put each entity in exactly one outcome. The closest matches are paired first."""
    unpaired_gold, unpaired_predicted = (
        list({key(e): e for e in side}.values()) for side in (gold, predicted)
    )
    stages: dict[str, Key] = {
        CORRECT: key,
        "level": span_and_type,
        "type": lambda entity: (entity.start, entity.end),
        "boundary": lambda entity: entity.label,
        "boundary and type": lambda entity: None,
    }
    for kind, stage_key in stages.items():
        groups: dict[Hashable, tuple[list[Entity], list[Entity]]] = {}
        for side, entities in enumerate((unpaired_gold, unpaired_predicted)):
            for entity in sorted(entities, key=lambda entity: entity.start):
                groups.setdefault(stage_key(entity), ([], []))[side].append(entity)
        paired = [pair for group in groups.values() for pair in _pair_overlapping(*group)]
        yield from (Outcome(kind, *pair, document) for pair in paired)
        used_gold, used_predicted = {pair[0] for pair in paired}, {pair[1] for pair in paired}
        unpaired_gold = [entity for entity in unpaired_gold if entity not in used_gold]
        unpaired_predicted = [
            entity for entity in unpaired_predicted if entity not in used_predicted
        ]
    yield from (Outcome("missed", entity, None, document) for entity in unpaired_gold)
    yield from (Outcome("spurious", None, entity, document) for entity in unpaired_predicted)


def _pair_overlapping(
    gold: list[Entity], predicted: list[Entity]
) -> Iterator[tuple[Entity, Entity]]:
    waiting = deque(predicted)
    for entity in gold:
        while waiting and waiting[0].end <= entity.start:
            waiting.popleft()
        if waiting and waiting[0].start < entity.end:
            yield entity, waiting.popleft()
