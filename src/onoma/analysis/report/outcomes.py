"""Pairing what a model missed with what it found instead."""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from onoma.document import Entity
from onoma.scoring.measures import Key, span_and_type

CORRECT = "correct"
KINDS = {
    "missed": "A gold entity with no prediction left to pair it with.",
    "spurious": "A prediction with no gold entity left to pair it with.",
    "boundary": "The right type, on a span that overlaps the gold's.",
    "type": "The right span, with another type.",
    "boundary and type": "Another type, on a span that overlaps the gold's.",
    "level": "The right span and type, at another depth of nesting.",
}


class Outcome(NamedTuple):
    kind: str
    """CORRECT, or one of KINDS."""
    gold: Entity | None
    predicted: Entity | None
    document: int

    @property
    def entities(self) -> list[Entity]:
        return [entity for entity in (self.gold, self.predicted) if entity]


def outcomes(
    gold: list[Entity], predicted: list[Entity], key: Key, document: int
) -> Iterator[Outcome]:
    """Each entity is in exactly one outcome, the mildest that is left for it."""
    wanted, found = (list({key(e): e for e in side}.values()) for side in (gold, predicted))
    stages: dict[str, Key] = {
        CORRECT: key,
        "level": span_and_type,
        "type": lambda entity: (entity.start, entity.end),
        "boundary": lambda entity: entity.label,
        "boundary and type": lambda entity: None,
    }
    for kind, alike in stages.items():
        groups: dict[Hashable, tuple[list[Entity], list[Entity]]] = {}
        for side, entities in enumerate((wanted, found)):
            for entity in sorted(entities, key=lambda entity: entity.start):
                groups.setdefault(alike(entity), ([], []))[side].append(entity)
        paired = [pair for group in groups.values() for pair in _overlapping(*group)]
        yield from (Outcome(kind, *pair, document) for pair in paired)
        used_gold, used = {pair[0] for pair in paired}, {pair[1] for pair in paired}
        wanted = [entity for entity in wanted if entity not in used_gold]
        found = [entity for entity in found if entity not in used]
    yield from (Outcome("missed", entity, None, document) for entity in wanted)
    yield from (Outcome("spurious", None, entity, document) for entity in found)


def _overlapping(gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    waiting = deque(predicted)
    for entity in gold:
        while waiting and waiting[0].end <= entity.start:
            waiting.popleft()
        if waiting and waiting[0].start < entity.end:
            yield entity, waiting.popleft()
