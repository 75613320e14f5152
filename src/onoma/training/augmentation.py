"""Data augmentation: copies of sentences, with names swapped for others of the same label."""

from collections.abc import Container

import numpy as np

from onoma.features.batch import Spans, whole_sentences
from onoma.runtime.arrays import Ints, bounds_of, positions
from onoma.training.gold import Gold

_KEPT = 0.3
"""The share of names that stay, so that some names are still seen in their own context."""


def augment_with_swapped_names(gold: Gold, attributes: Container[str]) -> Gold:
    """Adds one copy of each sentence that has an entity. Tokens keep these attributes."""
    batch, names = gold.batch, gold.levels[0]
    donors = _donors(names, batch.values("word"))
    owners = batch.sentences.searchsorted(names.starts, "right") - 1
    opens, closes = np.diff(owners, prepend=-1) != 0, np.diff(owners, append=-1) != 0
    # For each name: the gap before it, its donor, and what follows the last name of a sentence.
    before = np.where(opens, batch.sentences[owners], np.roll(names.ends, 1))
    after = np.where(closes, batch.sentences[owners + 1], names.ends)
    starts = np.stack([before, names.starts[donors], names.ends], axis=1).ravel()
    ends = np.stack([names.starts, names.ends[donors], after], axis=1).ravel()
    tokens = np.concatenate([np.arange(len(batch), dtype=np.int32), positions(starts, ends)])
    new_ends = bounds_of(ends - starts)[3::3][closes] + np.int32(len(batch))
    larger = batch.rearranged(tokens, np.concatenate([batch.sentences, new_ends]), attributes)
    added = whole_sentences(larger)[len(batch.sentences) - 1 :]
    return gold._replace(
        batch=larger,
        sentences=np.concatenate([gold.sentences, added]),
        levels=[_copied(spans, tokens, len(batch)) for spans in gold.levels],
        partial=gold.partial
        and gold.partial._replace(label_set_ids=gold.partial.label_set_ids[tokens]),
    )


def _donors(names: Spans, words: np.ndarray) -> np.ndarray:
    """Draw a replacement for each name, uniformly from the distinct names of its label."""
    totals = np.append(np.uint64(0), words.cumsum())
    spellings = totals[names.ends] - totals[names.starts] + names.labels.astype(np.uint64)
    pool = np.unique(spellings, return_index=True)[1]
    pool = pool[names.labels[pool].argsort(kind="stable")]
    first, end = (names.labels[pool].searchsorted(names.labels, side) for side in ("left", "right"))
    random = np.random.RandomState(0)
    drawn = pool[random.randint(first, end)]
    return np.where(random.random_sample(len(drawn)) < _KEPT, np.arange(len(drawn)), drawn)


def _copied(spans: Spans, tokens: Ints, old_length: int) -> Spans:
    numbers = np.full(old_length, -1, np.int32)
    numbers[spans.starts] = np.arange(len(spans.starts))
    starts = np.flatnonzero(numbers[tokens] >= 0).astype(np.int32)
    sources = numbers[tokens[starts]]
    return Spans(starts, starts + (spans.ends - spans.starts)[sources], spans.labels[sources])
