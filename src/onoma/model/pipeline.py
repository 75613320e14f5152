"""The stages from an annotated batch to its entities, which are also what a model file holds."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, BinaryIO, Generic

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from onoma.annotators.base import Annotator, require_inputs, require_order
from onoma.annotators.chunkers import CRF, Chunker
from onoma.annotators.kinds import Kind, read_with_annotators
from onoma.annotators.overrides import Override
from onoma.errors import OnomaError, choices
from onoma.features.attributes import PARENT_ATTRIBUTES
from onoma.features.batch import Batch, Spans
from onoma.features.variants import by_variant
from onoma.model.batching import annotate_group
from onoma.model.calibration import Curve, calibrate
from onoma.model.chunking import Chunking
from onoma.model.inputs import Group
from onoma.model.nesting import NO_ENTITIES, EntityArrays, Level, Parents, decode_nested
from onoma.model.selection import Selection
from onoma.runtime.arrays import Ints, require
from onoma.tagger.decoding import Decoder, viterbi_decoder
from onoma.text.language import Language
from onoma.text.layout import Layout


class Highlight(Struct, frozen=True):
    """One of a label's strongest features, in readable form."""

    label: str
    depth: int
    position: str
    """B, I, L or U: the tag that it favours most."""
    name: str
    weight: float


class Pipeline(Struct, Generic[Kind], dict=True, forbid_unknown_fields=True):
    labels: list[str]
    language: Language
    columns: list[str]
    """The extra columns that the input must have."""
    annotators: list[Kind]
    levels: list[Level]
    recipe: dict[str, Any]
    card: dict[str, Any]
    chunkers: list[Chunker] = []
    overrides: list[Override] = []
    curves: list[Curve] = []
    """The calibration curve for each depth."""
    selection: Selection = Selection()
    highlights: list[Highlight] = []

    def __post_init__(self) -> None:
        require(self.levels or self.chunkers, "levels")
        require(all(self.labels), "labels")
        matched = {name for annotator in self.annotators for name in annotator.spans()}
        require(all(matched.issuperset(chunker.sources) for chunker in self.chunkers), "chunkers")
        limits = self.annotators, len(self.labels)
        require(all(rules.fits(*limits) for rules in self.overrides), "rules")
        require(np.isfinite(self.curves).all() and len(self._shown_numbers), "confidences")
        require_order(self.annotators, self.columns)
        sizes = {name: size for a in self.annotators for name, size in a.vectors().items()}
        states = {name: size for a in self.annotators for name, size in a.states().items()}
        for depth, level in enumerate(self.levels):
            require(all(e.can_read(sizes, states) for e in level.tagger.encoders), "vectors")
            require(len(level.min_parent_length) == len(self.labels), "labels")
            require(0 <= level.labels.min() <= level.labels.max() < len(self.labels), "labels")
            columns = [*self.columns, *(PARENT_ATTRIBUTES if depth else ())]
            require_inputs(level.tagger.attributes(), self.annotators, columns)

    @cached_property
    def parents(self) -> Parents:
        return Parents(self.labels)

    @cached_property
    def _chunking(self) -> Chunking:
        return Chunking(self.chunkers, self.labels)

    @cached_property
    def _shown_numbers(self) -> Ints:
        return self.selection.numbers(self.labels)

    @cached_property
    def _read_by_variant(self) -> list[str]:
        """The attributes for `by_variant`, or none if an encoder needs the original words."""
        if any(level.tagger.encoders for level in self.levels):
            return []
        names = {name for level in self.levels for name in level.tagger.attributes()}
        return sorted(names.difference(PARENT_ATTRIBUTES))

    def shown_labels(self) -> list[str]:
        return [self.labels[n] for n in dict.fromkeys(self._shown_numbers.tolist()) if n >= 0]

    def prepare(self, group: Group) -> tuple[Layout, Batch]:
        """Tokenise and annotate a group of texts."""
        return annotate_group(group, self.language, self.annotators, self.columns)

    def find(
        self, batch: Batch, sentences: Ints, decoder: Decoder = viterbi_decoder
    ) -> EntityArrays:
        """Return the entities in these sentences of an annotated batch.

        Every caller tags through here, so a new stage reaches explanations and n-best too.
        """
        if not len(sentences):
            return NO_ENTITIES
        names = self._read_by_variant
        read = by_variant(batch, names) if names else batch
        found = decode_nested(self.levels, self.parents, read, sentences, decoder)
        found = calibrate(found, self.curves) if self.curves and len(found.starts) else found
        found = self._chunking.add_chunks(found, batch, sentences) if self.chunkers else found
        found = self.selection.apply(found, self._shown_numbers)
        return self._apply_overrides(found, batch, sentences)

    def _apply_overrides(self, found: EntityArrays, batch: Batch, sentences: Ints) -> EntityArrays:
        for override in self.overrides:
            spans, depths, confidences = override.apply(
                Spans(*found[:3]), found.confidences, batch, sentences
            )
            found = EntityArrays(*spans, depths, confidences)
        return found

    def with_labels(self, labels: list[str]) -> "Pipeline[Kind]":
        """Return the pipeline with these labels, which begin with its own."""
        levels = [level.with_label_count(len(labels)) for level in self.levels]
        return replace(self, labels=labels, levels=levels)

    def taggers_only(self) -> "Pipeline[Kind]":
        """Return the pipeline without chunkers, rules and the selection of labels."""
        return replace(self, chunkers=[], overrides=[], selection=Selection())

    def only(self, names: Collection[str]) -> "Pipeline[Kind]":
        """Return the pipeline with only these parts: "crf", or chunkers by their names."""
        known = [*([CRF] if self.levels else []), *(chunker.name for chunker in self.chunkers)]
        for name in names or [""]:
            if name not in known:
                raise OnomaError(f'The model has no part "{name}". {choices(name, known)}')
        chunkers = [chunker for chunker in self.chunkers if chunker.name in names]
        return replace(self, levels=self.levels if CRF in names else [], chunkers=chunkers)


def read_pipeline(stream: BinaryIO, name: str) -> Pipeline[Annotator]:
    pipeline: Pipeline[Annotator] = read_with_annotators(stream, name, Pipeline)
    return pipeline
