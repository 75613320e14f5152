"""Tagging with known spans: the caller says that a span is an entity, or that it holds none."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import UNKNOWN, Document, Entity
from onoma.errors import OnomaError, choices
from onoma.features.batch import whole_sentences
from onoma.formats.alignment import aligned, describe_entity
from onoma.formats.nesting import assign_depths, nest_strictly
from onoma.model.constrained_decoding import ConstrainedDecoder, KnownSpan
from onoma.model.entities import entities_of
from onoma.model.inputs import Group, Item, excerpts
from onoma.model.pipeline import Pipeline
from onoma.model.sentences import with_tokens
from onoma.text.language import Language

NO_ENTITY = "O"
Known = Entity | tuple[int, int, str]


def with_known(item: Item, known: Iterable[Known], language: Language) -> Document:
    document = with_tokens(item, language)
    entities = (
        span if isinstance(span, Entity) else Entity(span[0], span[1], "", span[2])
        for span in known
    )
    return replace(document, entities=list(entities))


def complete_documents(pipeline: Pipeline[Annotator], group: Group) -> list[Document]:
    """Return the documents with their own entities, and those that the model finds besides."""
    labels = [*pipeline.shown_labels(), NO_ENTITY, UNKNOWN]
    given = [_validate(with_tokens(item, pipeline.language), labels) for item in group.items]
    documents = [aligned(document, pipeline.language) for document in given]
    if group.is_one_long_text:
        found = [list(chain.from_iterable(_tag_excerpts(pipeline, documents[0])))]
    else:
        found = _tag_group(
            pipeline, group._replace(kind=Group.of(documents[0]).kind, items=[*documents]), 0
        )
    return [
        replace(document, entities=_merge(document.entities, own), lines=None, annotated=None)
        for document, own in zip(documents, found, strict=True)
    ]


def _validate(document: Document, labels: Sequence[str]) -> Document:
    """Check the known spans. An O span becomes UNKNOWN, which may run over a sentence's end."""
    place, text = f"{document.origin}: " if document.origin else "", document.text
    spans: dict[tuple[int, int, str], Entity] = {}
    for span in sorted(document.entities, key=lambda e: (e.start, -e.end, e.depth)):
        start, end, label = span.start, span.end, span.label
        if label not in labels:
            valid = choices(label, labels[:-1])
            raise OnomaError(f'{place}The model has no label "{label}" for a known span. {valid}')
        if not 0 <= start < end <= len(text):
            raise OnomaError(
                f"{place}The known span {start}-{end} is empty or outside the text, which has "
                f"{len(text)} characters."
            )
        if label == NO_ENTITY:
            spans[start, end, label] = Entity(start, end, "", UNKNOWN)
        elif label != UNKNOWN:
            spans[start, end, label] = Entity(start, end, text[start:end], label)
    for entity, outer, _, crosses in nest_strictly(spans.values()):
        if outer and crosses:
            raise OnomaError(
                f"{place}The known {describe_entity(entity)} crosses {describe_entity(outer)}. "
                "Entities may nest but not cross, so leave one out."
            )
    return replace(document, entities=assign_depths(spans.values()))


def _tag_excerpts(pipeline: Pipeline[Annotator], document: Document) -> Iterator[list[Entity]]:
    assert document.tokens
    for offset, excerpt in excerpts(document, document.tokens):
        first, last = (
            bisect_left(document.entities, edge, key=attrgetter("start"))
            for edge in (offset, offset + len(excerpt.text))
        )
        own = document.entities[first:last]
        excerpt.entities = [replace(e, start=e.start - offset, end=e.end - offset) for e in own]
        yield from _tag_group(pipeline, Group.of(excerpt), offset)


def _tag_group(pipeline: Pipeline[Annotator], group: Group, offset: int) -> list[list[Entity]]:
    layout, batch = pipeline.prepare(group)
    shifts, documents = layout.first_characters.tolist(), group.documents
    known = [(shift, e) for shift, d in zip(shifts, documents, strict=False) for e in d.entities]
    starts = layout.starts.searchsorted([shift + e.start for shift, e in known]).tolist()
    ends = layout.ends.searchsorted([shift + e.end for shift, e in known], "right").tolist()
    spans = list(map(KnownSpan, starts, ends, (entity.label for _, entity in known)))
    found = pipeline.find(batch, whole_sentences(batch), ConstrainedDecoder(pipeline, spans))
    return entities_of(found, pipeline.labels, layout, group.texts, offset)


def _merge(known: list[Entity], found: list[Entity]) -> list[Entity]:
    """Return the known entities, and the found ones that do not contradict a known span.

    Known spans overrule the rules and the selection, and stay even if no tagger has the label.
    """
    if not known:
        return found
    size = max(entity.end for entity in chain(known, found)) + 1
    empty = bytearray(size)
    # For each offset, the innermost known entity that it lies strictly inside.
    cut = np.full(size, -1, np.int32)
    entities = [entity for entity in known if entity.label != UNKNOWN]
    by_extent: dict[tuple[int, int], list[str]] = {}
    for span in known:
        if span.label == UNKNOWN:
            empty[span.start : span.end] = b"\1" * (span.end - span.start)
    for number, entity in enumerate(entities):
        cut[entity.start + 1 : entity.end] = number
        by_extent.setdefault((entity.start, entity.end), []).append(entity.label)
    kept, confirmed = [], set()
    for entity in found:
        start, end = extent = entity.start, entity.end
        if entity.label in by_extent.get(extent, ()):
            confirmed.add(extent)
        elif (extent in confirmed or extent not in by_extent) and empty.find(1, start, end) < 0:
            cuts = (entities[number] for number in cut[[start, end]] if number >= 0)
            if all(outer.start <= start and end <= outer.end for outer in cuts):
                kept.append(entity)
    return assign_depths([*entities, *kept])
