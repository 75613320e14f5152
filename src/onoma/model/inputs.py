"""What can be tagged, and how a stream of it is cut into groups of a good size."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple, cast

import numpy as np

from onoma.document import Document, Entity, Tokens
from onoma.text.language import Language
from onoma.text.layout import Layout
from onoma.text.tokeniser import tokenise

Item = str | Sequence[str] | Document
"""A text, one sentence as a list of tokens, or a document with or without its tokens."""

GROUP_CHARACTERS = 250_000
"""The size of a group. Words are numbered within a group, so memory does not grow with a stream."""
_FIRST_GROUP_CHARACTERS = 1_000
_MAX_TAGS_AT_FULL_SIZE = 48
"""For a model with more tags, groups shrink in proportion."""
_ITEM_OVERHEAD_CHARACTERS = 20
_TEXT, _SENTENCE, _UNDIVIDED, _DIVIDED = range(4)
_SNAPSHOTS: tuple[Callable[[Any], Item], ...] = str, tuple, copy, copy


class Group(NamedTuple):
    """Consecutive items of one kind."""

    kind: int
    items: list[Item]
    texts: list[str]

    @classmethod
    def of(cls, item: Item) -> "Group":
        kind, text = _kind_and_text(item)
        return cls(kind, [item], [text])

    @property
    def is_one_long_text(self) -> bool:
        return len(self.texts[0]) > 2 * GROUP_CHARACTERS and self.kind != _SENTENCE

    @property
    def documents(self) -> list[Document]:
        """The items, if they are documents."""
        return cast(list[Document], self.items) if self.kind >= _UNDIVIDED else []

    def layout(self, language: Language) -> Layout:
        if self.kind == _SENTENCE:
            return Layout.of_sentences(cast(list[Sequence[str]], self.items), self.texts)
        if self.kind == _DIVIDED:
            return Layout.of(self.documents)
        return tokenise(self.texts, language)

    def tagged(self, layout: Layout, entities: list[list[Entity]]) -> list[Document]:
        """Return new documents with these entities, and the given ones' columns and fields."""
        tagged = list(map(Document, self.texts, entities, layout.tokens_by_text()))
        for old, new in zip(self.documents, tagged, strict=False):
            new.columns, new.id, new.origin = old.columns, old.id, old.origin
            new.fields = old.fields
        return tagged


def groups(items: Iterable[Item], tags: int = 0) -> Iterator[Group]:
    """Group the items. A stream's first groups are small, so that results come at once.

    Each distinct word gets a score for each of the `tags`, so many tags make all groups smaller.
    """
    largest = GROUP_CHARACTERS * _MAX_TAGS_AT_FULL_SIZE // max(tags, _MAX_TAGS_AT_FULL_SIZE)
    limit = largest if isinstance(items, list) else _FIRST_GROUP_CHARACTERS
    group, size = Group(_TEXT, [], []), 0
    for item in items:
        kind, text = _kind_and_text(item)
        if kind != group.kind or len(text) > GROUP_CHARACTERS:
            if size:
                yield group
            group, size = Group(kind, [], []), 0
        # A generator may change an item, and yield it again, before the group is tagged.
        group.items.append(_SNAPSHOTS[kind](item))
        group.texts.append(text)
        size += len(text) + _ITEM_OVERHEAD_CHARACTERS
        if size >= limit:
            yield group
            group, size, limit = Group(kind, [], []), 0, min(limit * 8, largest)
    if size:
        yield group


def excerpts(document: Document, tokens: Tokens) -> Iterator[tuple[int, Document]]:
    """Cut a long document into runs of whole sentences, each with its offset in the text."""
    starts, ends, sentence_ends = tokens.starts, tokens.ends, tokens.sentence_ends
    first, sentence = 0, 0
    while first < len(tokens):
        offset = starts[first]
        reached = bisect_left(starts, offset + GROUP_CHARACTERS, first)
        stop = bisect_left(sentence_ends, reached, sentence) + 1
        last = sentence_ends[stop - 1]
        own = Tokens(
            shift_down(starts[first:last], offset),
            shift_down(ends[first:last], offset),
            shift_down(sentence_ends[sentence:stop], first),
        )
        columns = {name: values[first:last] for name, values in (document.columns or {}).items()}
        yield offset, Document(document.text[offset : ends[last - 1]], [], own, columns)
        first, sentence = last, stop


def shift_down(values: "array[int]", amount: int) -> "array[int]":
    return array("i", (np.frombuffer(values, np.int32) - np.int32(amount)).tobytes())


def _kind_and_text(item: Item) -> tuple[int, str]:
    if isinstance(item, str):
        return _TEXT, item
    if isinstance(item, Document):
        return _UNDIVIDED if item.tokens is None else _DIVIDED, item.text
    try:
        if type(item) is list or (len(item) >= 0 and not hasattr(item, "keys")):
            return _SENTENCE, " ".join(item)
    except TypeError:
        pass
    raise TypeError(
        f"Expected a str, a list of str tokens or a Document, but got {repr(item)[:60]}."
    )
