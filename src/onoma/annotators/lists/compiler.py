"""Compiling lists of names into a Gazetteer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from onoma.annotators.base import Annotator, BuildContext, run_annotators
from onoma.annotators.lists.gazetteer import CONTINUES, MAX_LISTS, Gazetteer, sequence_keys
from onoma.errors import OnomaError
from onoma.features.attributes import FORMS, POSITIONS, TRAITS, form_and_view
from onoma.features.batch import Batch
from onoma.runtime.arrays import Keys, bounds_of
from onoma.runtime.keys import KeyIndex, unique_keys
from onoma.text.language import Language
from onoma.text.layout import Layout
from onoma.text.tokeniser import tokenise

_ENTRIES_PER_BATCH = 50_000


def compile_lists(
    lists: Mapping[str, Iterable[str]],
    context: BuildContext,
    *,
    match: str = "word",
    nested: bool = False,
    ambiguity: str | None = None,
) -> Gazetteer:
    """Tokenise and normalise each entry as a text would be, and index it."""
    if not 0 < len(lists) <= MAX_LISTS:
        raise OnomaError(
            f"An annotator holds 1 to {MAX_LISTS} lists, not {len(lists)}. "
            "For more, add another [[annotator]] table."
        )
    for name in [*lists, *filter(None, [ambiguity])]:
        _require_unused_name(name, context)
    annotators = context.needed_for(match)
    empty = np.empty(0, np.uint64)
    marked, prefix_keys = [], [empty]
    for bit, entries in enumerate(lists.values()):
        entry_keys = [empty]
        for batch in _batches(entries, context.language):
            for keys in _entry_keys(batch, match, annotators):
                lasts = batch.sentences[1:] - 1
                entry_keys.append(keys[lasts])
                prefix_keys.append(unique_keys(np.delete(keys, lasts)))
        marked.append((unique_keys(np.concatenate(entry_keys)), np.uint32(1 << bit)))
    marked.append((unique_keys(np.concatenate(prefix_keys)), CONTINUES))
    index = KeyIndex(unique_keys(np.concatenate([keys for keys, _ in marked])))
    masks = np.zeros(len(index), np.uint32)
    for keys, mask in marked:
        masks[index.find(keys)] |= mask
    return Gazetteer(list(lists), match, index, masks, nested, ambiguity)


def _require_unused_name(name: str, context: BuildContext) -> None:
    taken = [*FORMS, *TRAITS, *POSITIONS]
    taken += (column for annotator in context.built for column in annotator.attributes())
    if not name.isidentifier() or name in taken or form_and_view(name)[0] != name:
        raise OnomaError(
            f'A list cannot be named "{name}". Use letters, digits and _, and a name that no '
            "attribute has."
        )


def _batches(entries: Iterable[str], language: Language) -> Iterator[Batch]:
    """Yield batches in which each entry is one sentence.

    A corpus may keep as one token what the tokeniser splits, so such an entry is added a second
    time, split at its spaces only.
    """
    remaining = iter(entries)
    while texts := list(islice(remaining, _ENTRIES_PER_BATCH)):
        layout = tokenise(texts, language)
        yield _batch(layout, language)
        touching = layout.ends[:-1][layout.ends[:-1] == layout.starts[1:]]
        owners = np.unique(layout.first_characters.searchsorted(touching, "right") - 1)
        if split := [texts[owner].split() for owner in owners.tolist()]:
            yield _batch(Layout.of_sentences(split, list(map(" ".join, split))), language)


def _batch(layout: Layout, language: Language) -> Batch:
    counts = np.diff(layout.first_tokens)
    return Batch(layout.codes, layout.starts, layout.ends, bounds_of(counts[counts > 0]), language)


def _entry_keys(batch: Batch, match: str, annotators: Sequence[Annotator]) -> Iterator[Keys]:
    run_annotators(annotators, batch)
    yield sequence_keys(batch.values(match), batch.sentences)
    # An entry may already be a lemma, which the lemmatiser can misread without context. So the
    # entry is also indexed as it is written.
    if annotators:
        yield sequence_keys(batch.values("word"), batch.sentences)
