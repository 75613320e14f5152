"""Gold corpora as sentences and targets."""

from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from onoma.distillation.corpus import Words, sentences_in
from onoma.distillation.targets import Targets, allowed_tags
from onoma.distillation.teachers import bio_tags
from onoma.document import Document
from onoma.formats.alignment import aligned
from onoma.runtime.arrays import positions
from onoma.scoring.schemes import TagSet
from onoma.text.language import Language
from onoma.training.gold import Gold
from onoma.training.samples import labels_at

_MIN_SPANS = 10
"""An inner level with fewer entities than this is too rare to learn, and is left out."""


class GoldData(NamedTuple):
    arrays: Gold
    sentences: list[Words]
    tag_sets: list[TagSet]

    @classmethod
    def of(cls, documents: Sequence[Document], language: Language) -> "GoldData":
        documents = [aligned(document, language) for document in documents]
        gold = Gold.of(documents, language)
        depths = 1 + sum(len(spans.starts) >= _MIN_SPANS for spans in gold.levels[1:])
        gold = gold._replace(levels=gold.levels[:depths])
        sentences = list(chain.from_iterable(map(sentences_in, documents)))
        return cls(gold, sentences, [bio_tags(labels_at(gold, depth)) for depth in range(depths)])

    def targets(
        self, tag_sets: Sequence[TagSet], label: Callable[[list[Words]], Targets]
    ) -> Targets:
        """Where the gold allows several tags, as partial annotation does, the teachers choose."""
        allowed, bounds = allowed_tags(self.arrays, tag_sets), self.arrays.batch.sentences
        is_open = np.any([flags.sum(axis=1) > 1 for flags in allowed], axis=0)
        asked = np.logical_or.reduceat(is_open, bounds[:-1])
        tokens = positions(bounds[:-1][asked], bounds[1:][asked])
        predicted = label(list(compress(self.sentences, asked))) if len(tokens) else None
        levels = []
        for depth, flags in enumerate(allowed):
            weights = flags.astype(np.float32)
            if predicted:  # O, or the gold tag, wins if the teachers favour no allowed tag
                weights[tokens] *= predicted.dense(depth, flags.shape[1])
                weights[tokens, flags[tokens].argmax(axis=1)] += 1e-3
            levels.append(Targets.of([weights / weights.sum(axis=1, keepdims=True)]))
        return Targets(*map(np.concatenate, zip(*levels, strict=True)))
