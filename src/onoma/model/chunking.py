"""A model's post-processing: its chunkers, checked against the recipe and joined with the CRF."""

import warnings
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

from onoma.annotators.chunkers import CRF, Chunker, union
from onoma.annotators.overrides import Override
from onoma.errors import OnomaWarning, choices
from onoma.features.batch import Batch, Spans
from onoma.model.nesting import EntityArrays
from onoma.runtime.arrays import Ints

if TYPE_CHECKING:
    from onoma.recipes.recipe import Recipe

_NONE = np.empty(0, np.int32)
NOTHING = EntityArrays(_NONE, _NONE, _NONE, _NONE, np.empty(0, np.float32))


class Chunking:
    def __init__(self, chunkers: Sequence[Chunker], labels: Sequence[str]) -> None:
        self._chunkers = [(chunker, chunker.numbered(labels)) for chunker in chunkers]

    def joined(self, found: EntityArrays, batch: Batch, sentences: Ints) -> EntityArrays:
        """A rule knows no doubt, so an entity that only a chunker finds has confidence 1."""
        chunks = [
            spans
            for chunker, numbers in self._chunkers
            for spans in chunker.chunks(batch, numbers, sentences)
        ]
        if not chunks:
            return found
        spans, depths, places = union(Spans(*found[:3]), chunks, len(batch))
        confidences = np.append(found.confidences, np.float32(1)).take(places, mode="clip")
        return EntityArrays(*spans, depths, confidences)


def overridden(
    found: EntityArrays, overrides: Sequence[Override], batch: Batch, sentences: Ints
) -> EntityArrays:
    for override in overrides:
        spans, depths, sure = override.apply(Spans(*found[:3]), found.confidences, batch, sentences)
        found = EntityArrays(*spans, depths, sure)
    return found


def check_chunkers(recipe: "Recipe", sources: Collection[str], labels: Collection[str]) -> None:
    """Require that each chunker's lists and rules exist, and that the corpus has its labels."""
    taken = [CRF]
    for number, chunker in enumerate(recipe.settings.chunker):
        if chunker.name in taken:
            problem = f'The name "{chunker.name}" is taken. Give the chunker another.'
            raise recipe.mistake(("chunker", number, "name"), problem)
        taken.append(chunker.name)
        for source in chunker.sources:
            if source not in sources:
                problem = f'There is no list or public rule "{source}". {choices(source, sources)}'
                key = "labels" if source in chunker.labels else "unambiguous_among"
                raise recipe.mistake(("chunker", number, key, source), problem)
        for source, label in chunker.labels.items():
            if isinstance(label, str) and label not in labels:
                problem = f'The corpus has no label "{label}". {choices(label, sorted(labels))}'
                raise recipe.mistake(("chunker", number, "labels", source), problem)
        if not chunker.numbered(list(labels)):
            message = f"The {chunker.name} chunker stays idle: the corpus has none of its labels."
            warnings.warn(message, OnomaWarning, stacklevel=4)
