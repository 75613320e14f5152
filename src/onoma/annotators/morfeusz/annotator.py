"""The Polish lemmatiser and morphological tagger, as an annotator."""

from functools import cached_property

import numpy as np

from onoma.annotators.base import Annotator
from onoma.annotators.morfeusz.analyser import Readings, analyser
from onoma.annotators.morfeusz.disambiguator import WEIGHT_COUNT, MorphologyGraph
from onoma.annotators.morfeusz.tags import COLUMNS
from onoma.features.batch import Batch
from onoma.runtime.arrays import Floats, Ints, require, require_array


class Morphology(Annotator, tag="morfeusz"):
    """A category that a tag lacks has no value. An unknown word is its own lemma, of class ign."""

    weights: np.ndarray

    def __post_init__(self) -> None:
        require_array(self.weights, np.float16, (WEIGHT_COUNT,), "disambiguator")
        require((abs(self._weights) < 1e3).all(), "disambiguator")

    def attributes(self) -> list[str]:
        return ["base", *COLUMNS]

    def annotate(self, batch: Batch) -> None:
        readings, numbers, tags = self._choose(batch)
        batch.token_columns["base"] = readings.lemmas.take(numbers)
        values = analyser().tags.keys.take(tags, axis=1)
        batch.token_columns.update(zip(COLUMNS, values, strict=True))

    def texts(self, batch: Batch) -> dict[str, list[str]]:
        """Return the columns as strings, in place of hash keys."""
        readings, numbers, tags = self._choose(batch)
        lemmas, chosen = readings.lemma_texts(), tags.tolist()
        columns = {"base": [lemmas[number] for number in numbers.tolist()]}
        for name, texts in zip(COLUMNS, analyser().tags.texts, strict=True):
            columns[name] = [texts[tag] for tag in chosen]
        return columns

    @cached_property
    def _weights(self) -> Floats:
        return self.weights.astype(np.float32)

    def _choose(self, batch: Batch) -> tuple[Readings, Ints, Ints]:
        """The words' readings, and each token's reading and tag."""
        readings = analyser().readings(batch.words)
        graph = MorphologyGraph.of(batch, readings, analyser().tags)
        chosen = graph.best(self._weights, batch.sentences)
        return readings, graph.readings.take(chosen), graph.tags.take(chosen)
