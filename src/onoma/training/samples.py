"""The training sample for the tagger of one depth, taken from a corpus's gold."""

from collections.abc import Sequence

import numpy as np

from onoma.crf.lattice import ILLEGAL
from onoma.crf.objective import PartialLabels
from onoma.features.batch import Spans
from onoma.model.nesting import Parents
from onoma.runtime.arrays import Bytes, Ints, positions
from onoma.runtime.simd import pad_to_lanes
from onoma.scoring.schemes import TagSet
from onoma.tagger.training import Sample
from onoma.training.gold import Gold, PartialAnnotation

_MAX_LEAF_PARENT_SHARE = 0.02
"""One-token spans of a label are not searched if a smaller share of them hold another span."""


def labels_at(gold: Gold, depth: int) -> set[str]:
    return {gold.labels[number] for number in np.unique(gold.levels[depth].labels)}


def parent_labels_at(gold: Gold, depth: int) -> set[str]:
    """The labels of the spans at this depth that hold another span."""
    if depth + 1 >= len(gold.levels):
        return set()
    outer, inner = gold.levels[depth : depth + 2]
    return {gold.labels[n] for n in np.unique(outer.labels[outer.ends.searchsorted(inner.ends)])}


def single_token_leaf_labels(outer: Spans, inner: Spans, label_count: int) -> np.ndarray:
    """Flag the labels whose one-token spans are frequent, and hardly ever hold another span."""
    is_single = outer.ends - outer.starts == 1
    is_parent = np.zeros(len(outer.ends), np.bool_)
    is_parent[outer.ends.searchsorted(inner.ends)] = True
    total = np.bincount(outer.labels, is_single, label_count)
    parents = np.bincount(outer.labels, is_single & is_parent, label_count)
    flags: np.ndarray = parents + 1 < total * _MAX_LEAF_PARENT_SHARE
    return flags


def min_parent_lengths(levels: Sequence[Spans], depth: int, label_count: int) -> Bytes:
    """Return a level's `min_parent_length`, which lets most sentences skip the next level."""
    (outer, inner), lengths = levels[depth : depth + 2], np.zeros(label_count, np.uint8)
    lengths[outer.labels[outer.ends.searchsorted(inner.ends)]] = 1
    lengths[single_token_leaf_labels(outer, inner, label_count)] *= 2
    return lengths


def numbers_of(names: Sequence[str], labels: Sequence[str]) -> Ints:
    """Each name's place among the labels, or -1."""
    places = {label: number for number, label in enumerate(labels)}
    return np.array([places.get(name, -1) for name in names], np.int32)


def sample_of(gold: Gold, depth: int, tags: TagSet, parent_labels: set[str]) -> Sample:
    """Return a level's spans in the tagger's label numbers, inside parents with these labels."""
    batch, sequences, spans = gold.batch, gold.sentences, gold.levels[depth]
    if depth:
        flags = np.array([label in parent_labels for label in gold.labels], np.uint8)
        batch, sequences = Parents(gold.labels).enter(gold.batch, gold.levels[depth - 1], flags)
    partial = _partial_labels(gold.partial, tags, spans) if gold.partial else None
    own = numbers_of(gold.labels, tags.labels)[spans.labels]
    return Sample(batch, sequences, spans._replace(labels=own), partial)


def _partial_labels(partial: PartialAnnotation, tags: TagSet, spans: Spans) -> PartialLabels:
    """Outside the spans, a token may have any label that was not annotated at that token."""
    ruled_out = np.array(
        [[*(name in label_set for name in tags.labels), 0] for label_set in partial.label_sets]
    )
    penalties = np.full((len(ruled_out), pad_to_lanes(len(tags))), ILLEGAL, np.float32)
    penalties[:, : len(tags)] *= ruled_out[:, tags.labels_of(np.arange(len(tags), dtype=np.int32))]
    sets = partial.label_set_ids.copy()
    sets[positions(spans.starts, spans.ends)] = -1
    return PartialLabels(sets, penalties)
