"""Numbering the features of a training corpus, and choosing which of them get weights."""

import warnings

import numpy as np

from onoma.crf.features import Features
from onoma.crf.sparsity import SparsityPlan
from onoma.crf.weights import MAX_SLOTS, SparsityPattern
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Batch
from onoma.features.templates import Extractor, Template, TokenKeys
from onoma.runtime.arrays import Ints
from onoma.runtime.keys import KeyIndex, unique_keys
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import number_features
from onoma.tagger.limits import (
    MAX_PLANNING_BYTES,
    MAX_TAGS,
    MAX_TRANSITION_MATRICES,
    MAX_TRANSITIONS,
    MAX_WEIGHTS,
    check_limit,
)
from onoma.tagger.transitions import TransitionFeature
from onoma.tagger.warm_start import TaggerWarmStart


def index_features(
    tags: TagSet,
    extractor: Extractor,
    batch: Batch,
    sequences: Ints,
    gold: Ints,
    start: TaggerWarmStart | None,
) -> tuple[KeyIndex, Features, SparsityPattern]:
    """Number the features and choose their weights, unless there would be too many."""
    keys = extractor.extract(batch, sequences)
    templates, width = keys.templates, pad_to_lanes(len(tags))
    distances = np.array([template.distances for template in templates], np.int32)
    window = (2 * int(abs(distances).max()) + 1) * width
    if len(tags) > MAX_TAGS or window > MAX_SLOTS:
        raise OnomaError(
            f"{len(tags.labels)} labels make {len(tags)} tags. The limit is {MAX_TAGS}, and "
            f"{MAX_SLOTS} for tags times window size. Is the label column the right one?"
        )
    inherited_keys = [start.tagger.features.keys] if start else []
    all_keys = [*map(unique_keys, (*keys.of_words.T, *keys.of_tokens.T)), *inherited_keys]
    index = KeyIndex(unique_keys(np.concatenate(all_keys)))
    features = number_features(keys, index)
    columns = [*features.of_words.T, *features.of_tokens.reshape(keys.of_tokens.shape).T]
    del keys, all_keys
    # An absent feature has the number -1, so it writes to the spare last element.
    template_ids = np.zeros(len(index) + 1, np.int32)
    for number, column in enumerate(columns):
        template_ids[column] = number
    template_ids = template_ids[:-1]
    check_limit(np.bincount(template_ids), MAX_PLANNING_BYTES * 8 // window, "features", templates)
    plan = SparsityPlan(features, distances[template_ids], sequences, gold, width)
    check_limit(np.bincount(template_ids, plan.sizes), MAX_WEIGHTS, "weights", templates)
    return index, features, plan.sparsity()


def build_transition_feature(template: Template, batch: Batch, width: int) -> TransitionFeature:
    keys = TokenKeys(template).extract(batch)
    seen, counts = np.unique(keys[keys != 0], return_counts=True)
    values = KeyIndex(np.sort(seen[(-counts).argsort(kind="stable")[:MAX_TRANSITION_MATRICES]]))
    if len(seen) > len(values):
        message = (
            f"{template} has {len(seen):,} values. The {len(values)} most frequent get "
            "transitions of their own, and the others share one set."
        )
        warnings.warn(message, OnomaWarning, stacklevel=2)
    check_limit(np.array([len(values) * width**2]), MAX_TRANSITIONS, "transitions", [template])
    return TransitionFeature(template, values)
