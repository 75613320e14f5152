"""Each label's strongest features, spelled out from a text in which they occur.

Models are shared, so training stores only *common* values, which cannot reveal a name in its
corpus. A value is common if it occurs often outside entities, or in names with many different
prefixes. An ending or a shape passes that test, and the inflected forms of one name do not.
"""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.document import Document
from onoma.features.batch import Batch
from onoma.features.templates import Template
from onoma.model.attribute_values import AttributeValues
from onoma.model.nesting import Parents
from onoma.model.pipeline import Highlight, Pipeline
from onoma.runtime.arrays import Ints, positions
from onoma.tagger.feature_weights import feature_columns, weights_around
from onoma.tagger.tagger import Tagger
from onoma.training.gold import Gold

_FEATURES_PER_LABEL = 10
_MIN_COMMON_COUNT = 5
"""A value is common with this many uses outside entities, or this many prefixes inside them."""
_PREFIX_ATTRIBUTE = "lower_prefix4"
_FEATURES_PER_RUN = 1024
_MIN_WEIGHT = 0.01


class _Candidate(NamedTuple):
    weight: float
    tag: int
    template: Template
    token: int
    distance: int
    """The offset from `token`, which has the feature, to the token whose tag it favours."""


def add_highlights(
    pipeline: Pipeline[Annotator], gold: Gold, documents: Sequence[Document], *, common: bool = True
) -> Pipeline[Annotator]:
    """A label's features are those of the depth at which it is most frequent in the gold."""
    batch, found = gold.batch, []
    levels = gold.levels[: len(pipeline.levels)]
    counts = np.array([np.bincount(s.labels, minlength=len(gold.labels)) for s in levels])
    usual_depths = dict(zip(gold.labels, counts.argmax(axis=0).tolist(), strict=True))
    privacy_filter = _PrivacyFilter(gold) if common else None
    for depth, level in enumerate(pipeline.levels[: len(levels)]):
        tagger, sequences = level.tagger, gold.sentences
        labels = [
            n for n, name in enumerate(tagger.tags.labels) if usual_depths.get(name, 0) == depth
        ]
        if depth:
            min_lengths = np.ones(len(gold.labels), np.uint8)
            batch, sequences = Parents(gold.labels).enter(
                gold.batch, levels[depth - 1], min_lengths
            )
        values = AttributeValues(pipeline, batch, documents)
        candidates = (
            list(_candidates(tagger, labels, batch, sequences, privacy_filter)) if labels else []
        )
        candidates.sort(key=attrgetter("weight"), reverse=True)
        remaining, names = (
            dict.fromkeys(tagger.tags.labels, _FEATURES_PER_LABEL),
            tagger.tags.names(),
        )
        for candidate in candidates:
            position, _, label = names[candidate.tag].partition("-")
            if remaining[label] and (name := _name(candidate, values)):
                remaining[label] -= 1
                found.append(Highlight(label, depth, position, name, round(candidate.weight, 2)))
    return replace(pipeline, highlights=sorted(found, key=attrgetter("label")))


class _PrivacyFilter:
    def __init__(self, gold: Gold) -> None:
        batch, entities = gold.batch, gold.levels[0]
        # Where the annotation is partial, any word may be a name.
        self._in_name = (
            gold.partial.label_set_ids >= 0 if gold.partial else np.zeros(len(batch), np.bool_)
        )
        self._in_name[positions(entities.starts, entities.ends)] = True
        self._prefixes = batch.values(_PREFIX_ATTRIBUTE).astype(np.uint32)

    def common(self, template: Template, tokens: Ints, features: Ints) -> np.ndarray:
        """Return a flag for each feature number: whether all of the feature's values are common."""
        size = int(features.max(initial=0)) + 1
        flags = np.ones(size, np.bool_)
        for offset in set(template.offsets):
            read = (tokens + (offset - template.anchor)).clip(0, len(self._in_name) - 1)
            in_name = self._in_name[read]
            pairs = features[in_name].astype(np.int64) << 32 | self._prefixes[read[in_name]]
            pairs.sort()
            names = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=size)
            flags &= (
                np.maximum(names, np.bincount(features[~in_name], minlength=size))
                >= _MIN_COMMON_COUNT
            )
        return flags


def _candidates(
    tagger: Tagger,
    labels: list[int],
    batch: Batch,
    sequences: Ints,
    privacy_filter: _PrivacyFilter | None,
) -> Iterator[_Candidate]:
    """Yield each template's strongest features. A feature's strength is its largest weight."""
    tags = np.arange(1, len(tagger.tags)).reshape(len(tagger.tags.labels), -1)[labels]
    examples = np.empty(len(tagger.features), np.int32)
    for template, tokens, numbers in feature_columns(tagger, batch, sequences):
        examples[numbers] = tokens
        flags = (
            privacy_filter.common(template, tokens, numbers)
            if privacy_filter
            else np.bincount(numbers)
        )
        if not len(features := np.flatnonzero(flags).astype(np.int32)):
            continue
        runs = np.array_split(features, -(-len(features) // _FEATURES_PER_RUN))
        by_tag = np.vstack([weights_around(tagger, run).max(axis=1) for run in runs]).T
        for own in tags:
            strengths = by_tag[own].max(axis=0)
            strong = np.flatnonzero(strengths > _MIN_WEIGHT)
            best = features[
                strong[(-strengths[strong]).argsort(kind="stable")[:_FEATURES_PER_LABEL]]
            ]
            for feature, weights in zip(best, weights_around(tagger, best)[..., own], strict=True):
                place, position = divmod(int(weights.argmax()), len(own))
                distance, token = place - tagger.sparsity.reach, int(examples[feature])
                yield _Candidate(float(weights.max()), own[position], template, token, distance)


def _name(candidate: _Candidate, values: AttributeValues) -> str | None:
    template, terms = candidate.template, []
    for attribute, offset in zip(template.attributes, template.offsets, strict=True):
        if not (value := values.near(attribute, candidate.token, offset - template.anchor)):
            return None
        terms.append(f"{attribute}[{offset - template.anchor - candidate.distance}] = {value}")
    return ", ".join(terms)
