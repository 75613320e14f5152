"""Pseudo-labels: a model's predictions on the corpus that it is about to be fine-tuned on."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document, Entity, outermost
from onoma.formats.alignment import aligned
from onoma.formats.corpora import labels_in
from onoma.formats.nesting import assign_depths, sort_entities
from onoma.mentions.coarse import COARSE_LABELS, coarse_label
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.scoring.partial import known_entities

_MIN_SIMILAR_SHARE = 0.3
"""A new label is similar to an old one if the model gives that to this share of its entities."""


class PseudoLabels(NamedTuple):
    """Documents, and the entities that a model's taggers find in each, before any renaming."""

    documents: list[Document]
    found: list[list[Entity]]

    @classmethod
    def of(
        cls, pipeline: Pipeline[Annotator], documents: Sequence[Document], threads: int
    ) -> "PseudoLabels":
        taggers = Model(pipeline.taggers_only(), threads)
        documents = [aligned(document, pipeline.language) for document in documents]
        return cls(documents, [tagged.entities for tagged in taggers.pipe(documents)])

    def map_similar_labels(self, old_labels: Sequence[str]) -> dict[str, str]:
        """Map each of the documents' labels to a similar old one, by name or else by overlap."""
        totals: Counter[str] = Counter()
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for document, found in zip(*self, strict=True):
            totals.update(entity.label for entity in document.entities)
            for wanted, entity in _overlaps(document.entities, outermost(found)):
                votes[wanted.label][entity.label] += 1
        kinds = {kind: old for old in reversed(old_labels) if (kind := coarse_label(old))}
        similar = {label: kinds[kind] for label in totals if (kind := coarse_label(label)) in kinds}
        for label, counts in votes.items():
            [(old_label, count)] = counts.most_common(1)
            if count >= _MIN_SIMILAR_SHARE * totals[label] and label not in similar:
                similar[label] = old_label
        return similar

    def novelty(self, similar: dict[str, str]) -> float:
        """Return the share of entities that the model misses. A similar label counts as a hit.

        Each label is weighted by the square root of its count, so that a rare new one matters.
        """
        totals: Counter[str] = Counter()
        misses: Counter[str] = Counter()
        for document, found in zip(*self, strict=True):
            predicted = {(entity.start, entity.end, entity.label) for entity in found}
            for e in known_entities(document.entities):
                totals[e.label] += 1
                readings = ((e.start, e.end, label) for label in (e.label, similar.get(e.label)))
                misses[e.label] += predicted.isdisjoint(readings)
        roots = {label: math.sqrt(count) for label, count in totals.items()}
        return sum(misses[label] / root for label, root in roots.items()) / sum(roots.values())

    def replaces_label_set(self, old_labels: Collection[str]) -> bool:
        """Return whether the corpus has new labels for two of persons, places and organisations.

        A kind has a new label if the label's name says so, as "person" does. It also has one if
        new labels overlap most of the entities of that kind that the model finds. There, a label
        counts only if the model is confident that most of the label's entities are of that kind.
        """
        labels = labels_in(self.documents)
        new_labels = labels.difference(old_labels)
        annotated: Counter[str] = Counter()
        found_by_kind: Counter[str] = Counter()
        confidences: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        for document, found in zip(*self, strict=True):
            outer = outermost(found)
            wanted = [entity for entity in document.entities if entity.label in new_labels]
            annotated.update(entity.label for entity in wanted)
            found_by_kind.update(coarse_label(entity.label) for entity in outer)
            for gold, entity in _overlaps(wanted, outer):
                confidences[gold.label, coarse_label(entity.label)].append(entity.confidence)
        covered: Counter[str] = Counter()
        for (label, kind), values in confidences.items():
            covered[kind] += len(values) * (2 * sum(values) > annotated[label])
        kinds = {kind for kind, count in covered.items() if 2 * count > found_by_kind[kind]}
        kinds = kinds.union(map(coarse_label, new_labels)).difference(
            map(coarse_label, labels - new_labels)
        )
        return len(kinds.intersection(COARSE_LABELS, map(coarse_label, old_labels))) >= 2

    def add_pseudo_labels(
        self, old_labels: Collection[str], renames: dict[str, str]
    ) -> list[Document]:
        """Return the documents with the model's entities that their annotation leaves open.

        These have a label that the corpus lacks, or lie deeper than the corpus nests.
        `renames` has the labels that the model shows under another name.
        """
        labels, deepest = labels_in(self.documents), depth_of(self.documents)
        completed = []
        for document, found in zip(*self, strict=True):
            annotated = labels if document.annotated is None else document.annotated
            entities = _merge(document.entities, found, renames, annotated, deepest)
            now_annotated = (
                None if document.annotated is None else document.annotated.union(old_labels)
            )
            completed.append(replace(document, entities=entities, annotated=now_annotated))
        return completed


def depth_of(documents: Sequence[Document]) -> int:
    """Return the greatest depth of nesting, by containment and not by the `depth` fields."""
    nested = (assign_depths(known_entities(document.entities)) for document in documents)
    return max((entity.depth for entities in nested for entity in entities), default=0)


def _merge(
    wanted: list[Entity],
    found: list[Entity],
    renames: dict[str, str],
    annotated: Collection[str],
    deepest: int,
) -> list[Entity]:
    """Add predictions to the gold, except where they overlap a gold entity that was missed."""

    def key(entity: Entity) -> tuple[int, int, str]:
        return entity.start, entity.end, renames.get(entity.label, entity.label)

    def as_given(entity: Entity) -> tuple[int, int, str]:
        return entity.start, entity.end, entity.label

    truth, predicted = set(map(as_given, wanted)), set(map(key, found))
    missed = [entity for entity in wanted if as_given(entity) not in predicted]
    contradicted = {entity for _, entity in _overlaps(missed, outermost(found))}
    kept: list[Entity] = []
    kept_depth = -1  # an entity can be kept only if all those around it were kept
    for entity in found:
        if entity.depth > kept_depth + 1:
            continue
        is_unannotated = key(entity)[2] not in annotated or entity.depth > deepest
        is_kept = entity not in contradicted and (key(entity) in truth or is_unannotated)
        kept_depth = entity.depth - (not is_kept)
        kept += [entity] * is_kept
    confirmed = set(map(key, kept))
    return sort_entities(
        [*kept, *(entity for entity in wanted if as_given(entity) not in confirmed)]
    )


def _overlaps(entities: list[Entity], disjoint: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """Yield the pairs that overlap. The second list must be sorted and free of overlaps."""
    starts, ends = [entity.start for entity in disjoint], [entity.end for entity in disjoint]
    for entity in entities:
        for other in disjoint[
            bisect_left(ends, entity.start + 1) : bisect_left(starts, entity.end)
        ]:
            yield entity, other
