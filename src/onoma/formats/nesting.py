"""How entities nest: their depths, their order, and where they open and close in the text."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from onoma.document import UNKNOWN, Entity


class Boundary(NamedTuple):
    offset: int
    entity: Entity
    opens: bool


class Nested(NamedTuple):
    entity: Entity
    outer: Entity | None
    """The innermost entity that is open at its start, which either contains it or crosses it."""
    depth: int
    crosses: bool


def assign_depths(entities: Iterable[Entity]) -> list[Entity]:
    """Put each entity one deeper than the deepest that contains it, and order them."""
    return sort_entities([entity for entity, _ in sweep(entities)])


def sweep(entities: Iterable[Entity]) -> Iterator[tuple[Entity, list[Entity]]]:
    """Yield each entity with its depth set, and the earlier ones that are open at its start.

    Of two with the same extent, the one given first is the outer. An entity does not contain one
    that crosses it, and a span of unknown tags contains nothing.
    """
    open_entities: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        if open_entities:
            open_entities = [outer for outer in open_entities if outer.end > entity.start]
        depth = 0
        for outer in open_entities:
            if outer.end >= entity.end and outer.depth >= depth:
                depth = outer.depth + 1
        if depth != entity.depth:
            entity = replace(entity, depth=depth)
        yield entity, open_entities
        if entity.label != UNKNOWN:
            open_entities.append(entity)


def nest_strictly(entities: Iterable[Entity]) -> Iterator[Nested]:
    """Yield each entity's place in a tree, in text order, and skip the spans of unknown tags.

    Of two with the same extent, the one given first is the outer. Unlike in `sweep`, an entity that
    crosses an earlier one is only reported, and has no effect on those that follow.
    """
    stack: list[Entity] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        if entity.label == UNKNOWN:
            continue
        while stack and stack[-1].end <= entity.start:
            stack.pop()
        outer = stack[-1] if stack else None
        crosses = outer is not None and outer.end < entity.end
        yield Nested(entity, outer, len(stack), crosses)
        if not crosses:
            stack.append(entity)


def boundaries(entities: Iterable[Entity], start: int, end: int) -> Iterator[Boundary]:
    """Yield where the entities open and close between two offsets, as balanced brackets.

    An entity that outlasts the one around it is closed with that one, and then opened again.
    """
    waiting = [entity for entity in entities if entity.start < end and entity.end > start]
    waiting.sort(key=lambda entity: (max(entity.start, start), -entity.end, entity.depth))
    waiting.reverse()
    position = start
    closings: list[Boundary] = []
    while waiting or closings:
        opening = max(waiting[-1].start, position) if waiting else end
        if closings and closings[-1].offset <= opening:
            yield (closing := closings.pop())
            position = closing.offset
            if position < min(closing.entity.end, end):
                waiting.append(closing.entity)
        else:
            entity, position = waiting.pop(), opening
            limit = closings[-1].offset if closings else end
            closings.append(Boundary(min(entity.end, limit), entity, False))
            yield Boundary(position, entity, True)


def sort_entities(entities: Iterable[Entity]) -> list[Entity]:
    """Sort entities as a document holds them: by start, and then by depth."""
    return sorted(entities, key=attrgetter("start", "depth"))
