"""The stages after the CRF: adding the chunkers' entities, and applying the user's rules."""

from collections.abc import Sequence

import numpy as np

from onoma.annotators.chunkers import Chunker, merge_chunks
from onoma.annotators.overrides import Override
from onoma.features.batch import Batch, Spans
from onoma.model.nesting import EntityArrays
from onoma.runtime.arrays import Ints


class Chunking:
    def __init__(self, chunkers: Sequence[Chunker], labels: Sequence[str]) -> None:
        self._chunkers = [(chunker, chunker.label_numbers(labels)) for chunker in chunkers]

    def add_chunks(self, found: EntityArrays, batch: Batch, sentences: Ints) -> EntityArrays:
        """An entity that only a chunker finds has confidence 1, as rules give no probabilities."""
        chunks = [
            spans
            for chunker, numbers in self._chunkers
            for spans in chunker.chunks(batch, numbers, sentences)
        ]
        if not chunks:
            return found
        spans, depths, places = merge_chunks(Spans(*found[:3]), chunks, len(batch))
        confidences = np.append(found.confidences, np.float32(1)).take(places, mode="clip")
        return EntityArrays(*spans, depths, confidences)


def apply_overrides(
    found: EntityArrays, overrides: Sequence[Override], batch: Batch, sentences: Ints
) -> EntityArrays:
    for override in overrides:
        spans, depths, sure = override.apply(Spans(*found[:3]), found.confidences, batch, sentences)
        found = EntityArrays(*spans, depths, sure)
    return found
