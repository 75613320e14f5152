"""A study's corpora, annotated once for all the recipes that have the same annotators."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from onoma.annotators.base import Annotator
from onoma.document import Document, Entity
from onoma.experiments.journal import fingerprint
from onoma.features.batch import Batch
from onoma.formats.alignment import aligned
from onoma.model.entities import entities_of
from onoma.model.pipeline import Pipeline
from onoma.model.sentences import batch_of
from onoma.recipes.recipe import Recipe
from onoma.runtime.arrays import Ints
from onoma.tagger.tagger import whole_sentences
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
"""The keys of a recipe on which no resource depends."""


class Corpora(NamedTuple):
    training: Sequence[Document]
    dev: Sequence[Document] | None
    scored: Sequence[Document]
    """In cross-validation, `training` itself."""


class Bench:
    """Annotates nothing until it is needed, which it is not for a fold that a journal has."""

    def __init__(self, trainer: Trainer, corpora: Corpora) -> None:
        self.trainer, self._corpora = trainer, corpora
        self.fingerprint = _fingerprint(trainer)

    def suits(self, recipe: Recipe) -> bool:
        """Whether the recipe would build the same resources, and needs nothing unchecked."""
        own, annotators = self.trainer.recipe, self.trainer.annotators
        written = {name for annotator in annotators for name in annotator.attributes()}
        return (
            _resources(recipe) == _resources(own)
            and recipe.attributes() <= own.attributes() | written
            and all(chunker in own.settings.chunker for chunker in recipe.settings.chunker)
        )

    def adopts(self, trainer: Trainer) -> bool:
        """Take over another recipe's groundwork, if it would annotate in just the same way."""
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

    def without(self, chosen: np.ndarray) -> Gold:
        """The training data but for the documents that a boolean array flags."""
        return self.gold.only(~chosen[_owners(self.gold.first_tokens, self.gold.sentences)])

    def predict(self, parts: Pipeline[Annotator], chosen: np.ndarray) -> list[list[Entity]]:
        """The entities that a model finds in each of the flagged documents of `scored`."""
        layout, batch = self._scored
        sentences = whole_sentences(batch)
        found = parts.find(batch, sentences[chosen[_owners(layout.first_tokens, sentences)]])
        texts = [document.text for document in self._corpora.scored]
        entities = entities_of(found, parts.labels, layout, texts)
        return [entities[number] for number in np.flatnonzero(chosen)]

    @cached_property
    def _scored(self) -> tuple[Layout, Batch]:
        """Training splits tokens at the edges of entities, which would give those edges away."""
        language = self.trainer.language
        scored = self._corpora.scored
        documents = [aligned(Document(d.text, [], d.tokens, d.columns), language) for d in scored]
        layout = Layout.of(documents)
        if scored is self._corpora.training:
            batch = self.gold.batch
            if np.array_equal(layout.sentences, batch.sentences):
                return layout, batch
        batch = batch_of(layout, documents, language, self.trainer.columns)
        for annotator in self.trainer.annotators:
            annotator.annotate(batch)
        return layout, batch


def _fingerprint(trainer: Trainer) -> str:
    return fingerprint([trainer.language, trainer.annotators])


def _owners(first_tokens: Ints, sentences: Ints) -> np.ndarray:
    return first_tokens.searchsorted(sentences[:, 0], "right") - 1


def _resources(recipe: Recipe) -> tuple[dict[str, Any], list[object]]:
    table = {key: value for key, value in recipe.table.items() if key not in _TAGGER_KEYS}
    return table, [source.path.parent for source in recipe.sources]
