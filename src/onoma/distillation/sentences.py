"""The sentences that a student learns from. Each word points to its row of target tags."""

from array import array
from itertools import accumulate, chain
from typing import NamedTuple

from onoma.document import Document, Tokens

OUTSIDE = 0
"""The row of a word that is certainly part of no entity."""


class Sentence(NamedTuple):
    words: list[str]
    spaces: list[str]
    """The white space before each word, which may be empty."""
    rows: list[int]

    def part(self, start: int, end: int) -> "Sentence":
        return Sentence(self.words[start:end], self.spaces[start:end], self.rows[start:end])


class Name(NamedTuple):
    """An outermost entity, as a range of a sentence's words."""

    start: int
    end: int
    label: str


def as_document(sentences: list[Sentence]) -> Document:
    """Return one document with these tokens and sentences, none of which may be empty."""
    words = chain.from_iterable(sentence.words for sentence in sentences)
    spaces = chain.from_iterable(sentence.spaces for sentence in sentences)
    pieces = list(chain.from_iterable(zip(spaces, words, strict=True)))
    edges = array("i", accumulate(map(len, pieces)))
    sentence_ends = array("i", accumulate(len(sentence.words) for sentence in sentences))
    return Document("".join(pieces), tokens=Tokens(edges[::2], edges[1::2], sentence_ends))
