"""Labelled documents as arrays: a batch, and the true spans at each depth."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from onoma.document import UNKNOWN, Document, Entity
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Batch, Spans
from onoma.formats.alignment import aligned
from onoma.model.batching import batch_of
from onoma.runtime.arrays import Ints, positions
from onoma.tagger.tagger import whole_sentences
from onoma.text.language import Language
from onoma.text.layout import Layout, lengths_of

DEEPEST = 32


class Gaps(NamedTuple):
    """Where the annotation is partial."""

    kinds: Ints
    """Each token's place in `annotated`, or -1 where every label was annotated."""
    annotated: list[frozenset[str]]


class Gold(NamedTuple):
    """What training reads. `only` gives a part of it without computing an attribute again."""

    batch: Batch
    sentences: Ints
    """The sentences to learn from, as the lattice's sequences."""
    levels: list[Spans]
    """Outermost first. Labels index `labels`."""
    labels: list[str]
    first_tokens: Ints
    """Document i has the tokens `first_tokens[i]:first_tokens[i + 1]`."""
    gaps: Gaps | None = None

    @classmethod
    def of(
        cls, documents: Sequence[Document], language: Language, columns: Iterable[str] = ()
    ) -> "Gold":
        documents = [aligned(document, language) for document in documents]
        layout = Layout.of(documents)
        batch = batch_of(layout, documents, language, columns)
        placed = _assign_depths(documents)
        entities = list(chain.from_iterable(placed))
        labels = sorted({entity.label for entity, _ in entities})
        if "" in labels:
            raise OnomaError("An entity has an empty label.")
        numbers = {label: number for number, label in enumerate(labels)}
        rows = [(e.start, e.end, numbers[e.label], depth) for e, depth in entities]
        starts, ends, kinds, depths = np.array(rows, np.int32).reshape(-1, 4).T
        shifts = layout.first_characters[:-1].repeat(lengths_of(placed))
        starts = layout.starts.searchsorted(starts + shifts).astype(np.int32)
        ends = layout.ends.searchsorted(ends + shifts).astype(np.int32) + np.int32(1)
        levels = [
            Spans(starts[depths == depth], ends[depths == depth], kinds[depths == depth])
            for depth in range(depths.max(initial=0) + 1)
        ]
        return cls(
            batch,
            whole_sentences(batch),
            levels,
            labels,
            layout.first_tokens,
            _gaps(documents, layout),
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


def _gaps(documents: Sequence[Document], layout: Layout) -> Gaps | None:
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
    kinds = np.array(by_document, np.int32).repeat(np.diff(layout.first_tokens))
    starts, ends = np.array(unknown, np.int32).reshape(-1, 2).T
    firsts, lasts = layout.starts.searchsorted(starts), layout.ends.searchsorted(ends)
    kinds[positions(firsts.astype(np.int32), lasts.astype(np.int32) + np.int32(1))] = 0
    return Gaps(kinds, list(numbers))


def _assign_depths(documents: Sequence[Document]) -> list[list[tuple[Entity, int]]]:
    """Give each entity its depth by containment, and leave out any that crosses an earlier one."""
    placed, crossings = [], []
    for document in documents:
        kept: list[tuple[Entity, int]] = []
        around: list[Entity] = []
        known = [entity for entity in document.entities if entity.label != UNKNOWN]
        entities = sorted(known, key=attrgetter("depth"))
        for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
            while around and around[-1].end <= entity.start:
                around.pop()
            if around and around[-1].end < entity.end:
                place = document.origin or "a document"
                crossings.append(f"{place}: {entity.text!r} crosses {around[-1].text!r}")
                continue
            if len(around) == DEEPEST:
                place = document.origin or repr(entity.text)
                raise OnomaError(f"{place}: entities nest more than {DEEPEST} deep, the limit.")
            kept.append((entity, len(around)))
            around.append(entity)
        placed.append(kept)
    for crossing in crossings[:10]:
        message = f"{crossing}. Entities may nest but not cross, so training leaves it out."
        warnings.warn(message, OnomaWarning, stacklevel=2)
    if crossings[10:]:
        message = f"{len(crossings) - 10} more crossing entities are left out."
        warnings.warn(message, OnomaWarning, stacklevel=2)
    return placed
