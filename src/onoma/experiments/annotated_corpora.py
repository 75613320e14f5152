"""A study's corpora, annotated once for all the recipes that have the same annotators."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from onoma.annotators.base import Annotator, run_annotators
from onoma.document import Document, Entity
from onoma.experiments.journal import fingerprint
from onoma.features.batch import Batch, whole_sentences
from onoma.formats.alignment import aligned
from onoma.model.batching import batch_of
from onoma.model.entities import entities_of
from onoma.model.pipeline import Pipeline
from onoma.recipes.recipe import Recipe
from onoma.runtime.arrays import Ints
from onoma.text.layout import Layout
from onoma.training.gold import Gold
from onoma.training.trainer import Trainer

_TAGGER_KEYS = {
    "description",
    "scheme",
    "features",
    "inner_features",
    "transitions",
    "trainer",
    "inner_trainer",
    "prune",
    "chunker",
}
"""The keys of a recipe that affect only the tagger, and none of the annotators."""


class Corpora(NamedTuple):
    training: Sequence[Document]
    dev: Sequence[Document] | None
    scored: Sequence[Document]
    """In cross-validation, this is `training` itself."""


class AnnotatedCorpora:
    """Annotates lazily, so that folds which the journal already has cost nothing."""

    def __init__(self, trainer: Trainer, corpora: Corpora) -> None:
        self.trainer, self._corpora = trainer, corpora
        self.fingerprint = _fingerprint(trainer)

    def can_serve(self, recipe: Recipe) -> bool:
        """Whether the recipe has the same annotators, and reads only attributes known to exist."""
        own, annotators = self.trainer.recipe, self.trainer.annotators
        produced = {name for annotator in annotators for name in annotator.attributes()}
        return (
            _resource_settings(recipe) == _resource_settings(own)
            and recipe.attributes() <= own.attributes() | produced
            and all(chunker in own.settings.chunker for chunker in recipe.settings.chunker)
        )

    def try_adopt(self, trainer: Trainer) -> bool:
        """Switch to another trainer if it annotates in the same way, and return whether it does."""
        columns = self.trainer.columns
        if _fingerprint(trainer) != self.fingerprint or set(trainer.columns) - set(columns):
            return False
        self.trainer = trainer._replace(columns=columns)
        return True

    @cached_property
    def gold(self) -> Gold:
        return self.trainer.gold(self._corpora.training)

    @cached_property
    def dev(self) -> Gold | None:
        return self.trainer.gold(self._corpora.dev) if self._corpora.dev else None

    def gold_without(self, held_out: np.ndarray) -> Gold:
        """Return the training data without the documents that a boolean array flags."""
        documents = _document_numbers(self.gold.first_tokens, self.gold.sentences)
        return self.gold.only(~held_out[documents])

    def predict(self, pipeline: Pipeline[Annotator], held_out: np.ndarray) -> list[list[Entity]]:
        """Return the entities that a model finds in each flagged document of `scored`."""
        layout, batch = self._scored
        sentences = whole_sentences(batch)
        documents = _document_numbers(layout.first_tokens, sentences)
        found = pipeline.find(batch, sentences[held_out[documents]])
        texts = [document.text for document in self._corpora.scored]
        entities = entities_of(found, pipeline.labels, layout, texts)
        return [entities[number] for number in np.flatnonzero(held_out)]

    @cached_property
    def _scored(self) -> tuple[Layout, Batch]:
        """The scored documents, tokenised without regard to their gold entities.

        The training batch has tokens split at the edges of entities, which would reveal those
        edges. It is reused only if that split nothing.
        """
        language = self.trainer.language
        scored = self._corpora.scored
        documents = [aligned(Document(d.text, [], d.tokens, d.columns), language) for d in scored]
        layout = Layout.of(documents)
        if scored is self._corpora.training:
            batch = self.gold.batch
            if np.array_equal(layout.sentences, batch.sentences):
                return layout, batch
        batch = batch_of(layout, documents, language, self.trainer.columns)
        run_annotators(self.trainer.annotators, batch)
        return layout, batch


def _fingerprint(trainer: Trainer) -> str:
    return fingerprint([trainer.language, trainer.annotators])


def _document_numbers(first_tokens: Ints, sentences: Ints) -> np.ndarray:
    return first_tokens.searchsorted(sentences[:, 0], "right") - 1


def _resource_settings(recipe: Recipe) -> tuple[dict[str, Any], list[object]]:
    table = {key: value for key, value in recipe.table.items() if key not in _TAGGER_KEYS}
    return table, [source.path.parent for source in recipe.sources]
