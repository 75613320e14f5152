"""Spans at offsets that another program counted, checked against the text that they quote."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from onoma.document import Entity
from onoma.errors import SpanWarning
from onoma.formats.nesting import assign_depths, sort_entities
from onoma.formats.source import DEEPEST, Source, quote
from onoma.runtime.unicode import compose

Label = Annotated[str, Meta(min_length=1)]
_SEARCH_DISTANCE = 200


class Span(Struct, gc=False):
    start: int
    end: int
    label: Label
    text: str | None = None
    depth: Annotated[int, Meta(ge=0, lt=1000)] | None = None
    confidence: float | None = None


class Unit(NamedTuple):
    """A unit of offsets: each match of the pattern counts as `width`, other characters as one."""

    name: str
    pattern: re.Pattern[str] | None = None
    width: int = 1

    def reader(self, text: str) -> Callable[[int], int]:
        """Return a function that converts offsets in this unit to code points."""
        ends, shifts = self._shifts(text)
        counted = [end + shift for end, shift in zip(ends, shifts[1:], strict=True)]
        return lambda offset: offset - shifts[bisect_right(counted, offset)]

    def writer(self, text: str) -> Callable[[int], int]:
        """Return a function that converts offsets in code points to this unit."""
        ends, shifts = self._shifts(text)
        return lambda offset: offset + shifts[bisect_left(ends, offset + 1)]

    def _shifts(self, text: str) -> tuple[list[int], list[int]]:
        ends, shifts = [], [0]
        for match in self.pattern.finditer(text) if self.pattern else ():
            ends.append(match.end())
            shifts.append(shifts[-1] + self.width - len(match[0]))
        return ends, shifts


CODE_POINTS = Unit("Unicode code points")
UTF16 = Unit("UTF-16 units (two for an emoji)", re.compile("[\U00010000-\U0010ffff]"), 2)
_ACCENT = re.compile("[\u0300-\u036f]")
_COMPOSED = Unit("a letter and its accents as one character", _ACCENT, 0)
UNITS = (
    CODE_POINTS,
    UTF16,
    Unit("a Windows line end as one character", re.compile("\r\n")),
    Unit("each line end as two characters", re.compile("(?<!\r)\n"), 2),
    _COMPOSED,
    Unit("from 1, or count a byte order mark", re.compile(r"\A")),
)


def spans_to_entities(
    source: Source, line: int, text: str, spans: Sequence[Span], unit: Unit
) -> list[Entity]:
    """Return a document's entities in order. Unless all have a depth, nesting sets depths."""
    if not spans:
        return []
    entities = filter(is_inside, locate_spans(source, repeat(line), text, spans, unit))
    return (assign_depths if any(span.depth is None for span in spans) else sort_entities)(entities)


def locate_spans(
    source: Source, lines: Iterable[int], text: str, spans: Sequence[Span], unit: Unit
) -> list[Entity]:
    """Read the offsets in the format's unit, or in another if only that fits all the quotes."""
    if len(spans) > DEEPEST:  # Each entity copies its text, so deep overlap would fill memory.
        covered = sum(max(min(span.end, len(text)) - max(span.start, 0), 0) for span in spans)
        if covered > DEEPEST * len(text):
            cause = f"entities nest or overlap more than {DEEPEST} deep, the limit."
            raise source.error(next(iter(lines)), cause)
    entities = _to_entities(text, spans, unit)
    if not unicodedata.is_normalized("NFC", text) and not any(span.text for span in spans):
        # The text may have been decomposed after it was annotated. Only its words can tell.
        shifted = _to_entities(text, spans, _COMPOSED)
        if _are_whole(text, shifted) and not _are_whole(text, entities):
            source.warn(f"going by the words, offsets count {_COMPOSED.name}.", SpanWarning)
            return shifted
    if all(map(_matches_span, entities, spans)):
        return entities
    for other in UNITS if all(span.text for span in spans) else ():
        if other is not unit and all(
            map(_matches_span, shifted := _to_entities(text, spans, other), spans)
        ):
            source.warn(f"going by the quoted text, offsets count {other.name}.", SpanWarning)
            return shifted
    for line, entity, span in zip(lines, entities, spans, strict=False):
        if not _matches_span(entity, span):
            source.fault(line, "offsets", _describe_mismatch(text, entity, span, unit))
    return entities


def _to_entities(text: str, spans: Sequence[Span], unit: Unit) -> list[Entity]:
    shifted = unit.reader(text) if unit.pattern and unit.pattern.search(text) else int
    return [
        Entity(
            start := shifted(span.start),
            end := shifted(span.end),
            text[start:end],
            span.label.strip() or span.label,
            span.depth or 0,
            1.0 if span.confidence is None else span.confidence,
        )
        for span in spans
    ]


def _matches_span(entity: Entity, span: Span) -> bool:
    return is_inside(entity) and (
        span.text is None
        or span.text == entity.text
        or _normalise_quote(span.text) == _normalise_quote(entity.text)
    )


def is_inside(entity: Entity) -> bool:
    return entity.start >= 0 and 0 < len(entity.text) == entity.end - entity.start


def is_whole(text: str, start: int, end: int) -> bool:
    """Return whether a span is whole words, with no white space at either edge."""
    pairs = (_ACCENT.sub("a", text[edge - 1 : edge + 1]) for edge in (start, end))
    return (
        0 <= start < end <= len(text)
        and not (text[start].isspace() or text[end - 1].isspace())
        and not any(len(pair) == 2 and pair.isalnum() for pair in pairs)
    )


def _are_whole(text: str, entities: list[Entity]) -> bool:
    return all(is_whole(text, entity.start, entity.end) for entity in entities)


def _normalise_quote(quote: str) -> list[str]:
    r"""Tools trim their quotes, and write a line break as a space or as \n."""
    return compose(quote).replace("\\n", " ").split()


def _describe_mismatch(text: str, entity: Entity, span: Span, unit: Unit) -> str:
    cause = f"is empty or outside the text, which has {len(text)} characters"
    if is_inside(entity):
        cause = f"quotes {quote(span.text or '')}, but the text there is {quote(entity.text)}"
    return (
        f"the {quote(span.label)} entity at {span.start}-{span.end} {cause}. "
        + (_describe_quote_position(text, entity.start, span.text) if span.text else "")
        + f"Offsets count {unit.name} from 0, and the end is exclusive."
    )


def _describe_quote_position(text: str, start: int, quote: str) -> str:
    start = min(max(start, 0), len(text))
    later = text.find(quote, start, start + _SEARCH_DISTANCE + len(quote))
    earlier = text.rfind(quote, max(start - _SEARCH_DISTANCE, 0), start + len(quote))
    found = [place for place in (later, earlier) if place >= 0]
    nearest = min(found, key=lambda place: abs(place - start), default=None)
    return "" if nearest is None else f"The quote stands at {nearest}-{nearest + len(quote)}. "
