"""Data augmentation: copies of sentences, with names swapped for others of the same label."""

from collections.abc import Container

import numpy as np

from onoma.features.batch import Spans, whole_sentences
from onoma.runtime.arrays import Ints, bounds_of, positions
from onoma.training.gold import Gold

_UNSWAPPED_SHARE = 0.3
"""The share of names that stay, so that some names are still seen in their own context."""


def augment_with_swapped_names(gold: Gold, attributes: Container[str]) -> Gold:
    """Add one copy of each sentence that has an entity. Copied tokens keep these attributes."""
    batch, names = gold.batch, gold.levels[0]
    replacements = _draw_replacements(names, batch.values("word"))
    owners = batch.sentences.searchsorted(names.starts, "right") - 1
    is_first, is_last = np.diff(owners, prepend=-1) != 0, np.diff(owners, append=-1) != 0
    # Each name gives three ranges of tokens: the text before it, its replacement, and the rest of
    # the sentence if it is the last name there.
    before = np.where(is_first, batch.sentences[owners], np.roll(names.ends, 1))
    after = np.where(is_last, batch.sentences[owners + 1], names.ends)
    starts = np.stack([before, names.starts[replacements], names.ends], axis=1).ravel()
    ends = np.stack([names.starts, names.ends[replacements], after], axis=1).ravel()
    tokens = np.concatenate([np.arange(len(batch), dtype=np.int32), positions(starts, ends)])
    new_ends = bounds_of(ends - starts)[3::3][is_last] + np.int32(len(batch))
    larger = batch.rearranged(tokens, np.concatenate([batch.sentences, new_ends]), attributes)
    added = whole_sentences(larger)[len(batch.sentences) - 1 :]
    return gold._replace(
        batch=larger,
        sentences=np.concatenate([gold.sentences, added]),
        levels=[_copy_spans(spans, tokens, len(batch)) for spans in gold.levels],
        partial=gold.partial
        and gold.partial._replace(label_set_ids=gold.partial.label_set_ids[tokens]),
    )


def _draw_replacements(names: Spans, words: np.ndarray) -> np.ndarray:
    """Draw a replacement for each name, uniformly from the distinct names of its label."""
    totals = np.append(np.uint64(0), words.cumsum())
    spellings = totals[names.ends] - totals[names.starts] + names.labels.astype(np.uint64)
    pool = np.unique(spellings, return_index=True)[1]
    pool = pool[names.labels[pool].argsort(kind="stable")]
    first, end = (names.labels[pool].searchsorted(names.labels, side) for side in ("left", "right"))
    random = np.random.RandomState(0)
    drawn = pool[random.randint(first, end)]
    return np.where(
        random.random_sample(len(drawn)) < _UNSWAPPED_SHARE, np.arange(len(drawn)), drawn
    )


def _copy_spans(spans: Spans, tokens: Ints, old_length: int) -> Spans:
    numbers = np.full(old_length, -1, np.int32)
    numbers[spans.starts] = np.arange(len(spans.starts))
    starts = np.flatnonzero(numbers[tokens] >= 0).astype(np.int32)
    sources = numbers[tokens[starts]]
    return Spans(starts, starts + (spans.ends - spans.starts)[sources], spans.labels[sources])
