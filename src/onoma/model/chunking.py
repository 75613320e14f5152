"""Adding the entities that a recipe's chunkers match to those that the taggers find."""

from collections.abc import Sequence

import numpy as np

from onoma.annotators.chunkers import Chunker, merge_chunks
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
