"""Sentences without labels, and the pool of them from which a teacher's input is chosen."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from random import Random
from sys import intern
from typing import NamedTuple, TypeVar

import numpy as np
import xxhash

from onoma.distillation.sentences import Sentence, as_document
from onoma.document import Document
from onoma.model.inputs import Item, groups
from onoma.runtime.arrays import Ints, bounds_of
from onoma.text.language import Language
from onoma.text.tokeniser import divide

Element = TypeVar("Element")

MAX_POOL_SENTENCES = 1_500_000
"""Of more text, a random sample of this many sentences is kept. They take about 1 GB."""


class Words(NamedTuple):
    """A sentence's words, and the white space before each."""

    words: tuple[str, ...]
    spaces: tuple[str, ...]

    def key(self) -> int:
        return xxhash.xxh3_64_intdigest("\n".join(self.words).encode(errors="surrogatepass"))

    def with_rows(self, first: int) -> Sentence:
        rows = range(first, first + len(self.words))
        return Sentence(list(self.words), list(self.spaces), list(rows))


def sentences_in(document: Document) -> Iterator[Words]:
    """The document must have tokens."""
    assert document.tokens is not None
    text, tokens = document.text, document.tokens
    for first, last in tokens.sentences():
        starts, ends = tokens.starts[first:last], tokens.ends[first:last]
        words = map(text.__getitem__, map(slice, starts, ends))
        spaces = map(text.__getitem__, map(slice, ends, starts[1:]))
        yield Words(tuple(map(intern, words)), (" ", *map(intern, spaces)))


def to_document(sentences: Iterable[Words]) -> Document:
    return as_document([sentence.with_rows(0) for sentence in sentences])


def token_bounds(sentences: Sequence[Words]) -> Ints:
    return bounds_of(np.array([len(sentence.words) for sentence in sentences], np.int32))


def in_chunks(elements: Sequence[Element], lengths: Ints, tokens: int) -> list[Sequence[Element]]:
    """Cut sentences of these lengths into consecutive chunks of about this many tokens."""
    cuts = np.flatnonzero(np.diff((lengths.cumsum() - 1) // tokens)) + 1
    return [elements[a:b] for a, b in pairwise([0, *cuts.tolist(), len(elements)]) if a < b]


def chunks_of(sentences: Sequence[Words], tokens: int) -> list[Sequence[Words]]:
    return in_chunks(sentences, np.diff(token_bounds(sentences)), tokens)


def read_pool(texts: Iterable[Item], language: Language, exclude: set[int]) -> list[Words]:
    """Return the distinct sentences whose keys are not excluded, in a fixed random order."""
    pool: list[Words] = []
    random, seen, count = Random(0), set(exclude), 0
    for sentence in chain.from_iterable(map(sentences_in, _tokenise(texts, language))):
        if (key := sentence.key()) in seen:
            continue
        count += 1
        if len(pool) < MAX_POOL_SENTENCES:
            pool.append(sentence)
            seen.add(key)
        elif (place := random.randrange(count)) < len(pool):  # reservoir sampling
            seen.remove(pool[place].key())
            seen.add(key)
            pool[place] = sentence
    random.shuffle(pool)
    return pool


def _tokenise(texts: Iterable[Item], language: Language) -> Iterator[Document]:
    for group in groups(texts):
        if group.is_one_long_text:
            text, given = group.texts[0], group.documents
            yield Document(text, tokens=(given and given[0].tokens) or divide(text, language))
        else:
            yield from group.tagged(group.layout(language), [[] for _ in group.texts])
