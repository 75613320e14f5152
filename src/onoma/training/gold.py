"""Labelled documents as arrays: a batch, and the true spans at each depth."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from onoma.document import UNKNOWN, Document, Entity
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Batch, Spans, whole_sentences
from onoma.formats.alignment import aligned
from onoma.formats.nesting import nest_strictly
from onoma.model.batching import batch_of
from onoma.runtime.arrays import Ints, positions
from onoma.text.language import Language
from onoma.text.layout import Layout, lengths_of

MAX_DEPTH = 32


class PartialAnnotation(NamedTuple):
    """Which labels were annotated at each token, for a corpus that does not have them all."""

    label_set_ids: Ints
    """Each token's index in `label_sets`, or -1 where every label was annotated."""
    label_sets: list[frozenset[str]]
    """The first set is empty, and is for the tokens whose tags are unknown."""


class Gold(NamedTuple):
    """A corpus as training reads it. `only` selects sentences without annotating them again."""

    batch: Batch
    sentences: Ints
    """The sentences to learn from, as the lattice's sequences."""
    levels: list[Spans]
    """The spans at each depth, outermost first. Their labels are indices into `labels`."""
    labels: list[str]
    first_tokens: Ints
    """Document i has the tokens `first_tokens[i]:first_tokens[i + 1]`."""
    partial: PartialAnnotation | None = None

    @classmethod
    def of(
        cls, documents: Sequence[Document], language: Language, columns: Iterable[str] = ()
    ) -> "Gold":
        documents = [aligned(document, language) for document in documents]
        layout = Layout.of(documents)
        batch = batch_of(layout, documents, language, columns)
        by_document = _nest_without_crossings(documents)
        entities = list(chain.from_iterable(by_document))
        labels = sorted({entity.label for entity, _ in entities})
        if "" in labels:
            raise OnomaError("An entity has an empty label.")
        numbers = {label: number for number, label in enumerate(labels)}
        rows = [(e.start, e.end, numbers[e.label], depth) for e, depth in entities]
        starts, ends, label_ids, depths = np.array(rows, np.int32).reshape(-1, 4).T
        shifts = layout.first_characters[:-1].repeat(lengths_of(by_document))
        starts = layout.starts.searchsorted(starts + shifts).astype(np.int32)
        ends = layout.ends.searchsorted(ends + shifts).astype(np.int32) + np.int32(1)
        levels = [
            Spans(starts[depths == depth], ends[depths == depth], label_ids[depths == depth])
            for depth in range(depths.max(initial=0) + 1)
        ]
        return cls(
            batch,
            whole_sentences(batch),
            levels,
            labels,
            layout.first_tokens,
            _partial_annotation(documents, layout),
        )

    def only(self, chosen: np.ndarray) -> "Gold":
        """Return the part in the sentences that a boolean array flags."""
        sentences = self.sentences[chosen]
        inside = np.zeros(len(self.batch) + 1, np.int8)
        inside[sentences[:, 0]] += 1
        inside[sentences[:, 1]] -= 1
        kept = inside.cumsum().astype(bool)
        levels = [Spans(*(column[kept[spans.starts]] for column in spans)) for spans in self.levels]
        return self._replace(sentences=sentences, levels=levels)


def _partial_annotation(documents: Sequence[Document], layout: Layout) -> PartialAnnotation | None:
    unknown = [
        (shift + entity.start, shift + entity.end)
        for document, shift in zip(documents, layout.first_characters.tolist(), strict=False)
        for entity in document.entities
        if entity.label == UNKNOWN
    ]
    if not unknown and all(document.annotated is None for document in documents):
        return None
    numbers: dict[frozenset[str], int] = {frozenset(): 0}
    by_document = [
        -1 if d.annotated is None else numbers.setdefault(frozenset(d.annotated), len(numbers))
        for d in documents
    ]
    label_set_ids = np.array(by_document, np.int32).repeat(np.diff(layout.first_tokens))
    starts, ends = np.array(unknown, np.int32).reshape(-1, 2).T
    firsts, lasts = layout.starts.searchsorted(starts), layout.ends.searchsorted(ends)
    label_set_ids[positions(firsts.astype(np.int32), lasts.astype(np.int32) + np.int32(1))] = 0
    return PartialAnnotation(label_set_ids, list(numbers))


def _nest_without_crossings(documents: Sequence[Document]) -> list[list[tuple[Entity, int]]]:
    """Give each entity its depth by containment, and leave out any that crosses an earlier one."""
    by_document, crossings = [], []
    for document in documents:
        kept: list[tuple[Entity, int]] = []
        entities = sorted(document.entities, key=attrgetter("depth"))
        for entity, outer, depth, crosses in nest_strictly(entities):
            if outer and crosses:
                place = document.origin or "a document"
                crossings.append(f"{place}: {entity.text!r} crosses {outer.text!r}")
            elif depth == MAX_DEPTH:
                place = document.origin or repr(entity.text)
                raise OnomaError(f"{place}: entities nest more than {MAX_DEPTH} deep, the limit.")
            else:
                kept.append((entity, depth))
        by_document.append(kept)
    for crossing in crossings[:10]:
        message = f"{crossing}. Entities may nest but not cross, so training leaves it out."
        warnings.warn(message, OnomaWarning, stacklevel=2)
    if crossings[10:]:
        message = f"{len(crossings) - 10} more crossing entities are left out."
        warnings.warn(message, OnomaWarning, stacklevel=2)
    return by_document
