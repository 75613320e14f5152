"""Several documents' tokens laid end to end in one set of arrays."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from onoma.document import Document, Tokens
from onoma.errors import OnomaError
from onoma.runtime.arrays import Codes, Ints, bounds_of
from onoma.text.characters import code_points


class Layout(NamedTuple):
    """Texts joined by single line breaks. All positions count from the start of the joined text."""

    codes: Codes
    starts: Ints
    ends: Ints
    sentences: Ints
    """Sentence i is tokens `sentences[i]:sentences[i + 1]`. None is empty."""
    first_characters: Ints
    """Text i is characters `first_characters[i]:first_characters[i + 1] - 1`."""
    first_tokens: Ints
    """Text i has tokens `first_tokens[i]:first_tokens[i + 1]`."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Layout":
        """Lay out documents that have tokens."""
        codes, first_characters = join_texts([document.text for document in documents])
        divisions = cast(list[Tokens], [document.tokens for document in documents])
        starts, counts = _concatenate([tokens.starts for tokens in divisions])
        ends, end_counts = _concatenate([tokens.ends for tokens in divisions])
        sentence_ends, sentence_counts = _concatenate([t.sentence_ends for t in divisions])
        first_tokens = bounds_of(counts)
        _require((counts == end_counts).all() and len(starts) == len(ends) == first_tokens[-1])
        _require(len(sentence_ends) == sentence_counts.sum())
        shifts = first_characters[:-1].repeat(counts)
        sizes = (first_characters[1:] - 1).repeat(counts) - shifts
        _require(((starts >= 0) & (starts <= ends) & (ends <= sizes)).all())
        starts, ends = starts + shifts, ends + shifts
        sentences = np.zeros(len(sentence_ends) + 1, np.int32)
        sentences[1:] = sentence_ends + first_tokens[:-1].repeat(sentence_counts)
        _require((ends[:-1] <= starts[1:]).all() and (sentences[:-1] < sentences[1:]).all())
        _require((sentences[bounds_of(sentence_counts)] == first_tokens).all())
        return cls(codes, starts, ends, sentences, first_characters, first_tokens)

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]], texts: Sequence[str]) -> "Layout":
        """Lay out lists of tokens, given each list joined by single spaces as well."""
        codes, first_characters = join_texts(texts)
        counts = lengths_of(sentences)
        first_tokens = bounds_of(counts)
        lengths = np.fromiter(map(len, chain.from_iterable(sentences)), np.int32, first_tokens[-1])
        starts = bounds_of(lengths + 1)
        # An empty list has no token to count its line break with.
        starts = starts[:-1] + (first_characters - starts[first_tokens])[:-1].repeat(counts)
        bounds = bounds_of(counts[counts > 0])
        return cls(codes, starts, starts + lengths, bounds, first_characters, first_tokens)

    def tokens_by_text(self) -> list[Tokens]:
        """Return each text's tokens and sentences, with offsets into that text."""
        if len(self.first_tokens) == 2:  # one text, so nothing is shifted
            own = self.starts, self.ends, self.sentences[1:]
            return [Tokens(*(array("i", values.tobytes()) for values in own))]
        shifts = self.first_characters[:-1].repeat(self.first_tokens[1:] - self.first_tokens[:-1])
        first_sentences = self.sentences.searchsorted(self.first_tokens)
        owners = self.first_tokens[:-1].repeat(first_sentences[1:] - first_sentences[:-1])
        return list(
            map(
                Tokens,
                _split(self.starts - shifts, self.first_tokens.tolist()),
                _split(self.ends - shifts, self.first_tokens.tolist()),
                _split(self.sentences[1:] - owners, first_sentences.tolist()),
            )
        )


def join_texts(texts: Sequence[str], line_break: str = "\n") -> tuple[Codes, Ints]:
    """Concatenate texts, and return a layout's `codes` and `first_characters`."""
    return code_points(line_break.join(texts)), bounds_of(lengths_of(texts) + 1)


def lengths_of(items: Sequence[Sequence[object]]) -> Ints:
    return np.fromiter(map(len, items), np.int32, len(items))


def _require(condition: object) -> None:
    """Refuse invalid tokens. A caller may have changed a document, and kernels check no bounds."""
    if not condition:
        raise OnomaError(
            "A document's tokens do not fit its text: they must lie in it, in order, in whole "
            "sentences. After changing a text, set its tokens to None."
        )


def _concatenate(parts: "list[array[int]]") -> tuple[Ints, Ints]:
    return np.frombuffer(b"".join(parts), np.int32), lengths_of(parts)


def _split(values: Ints, bounds: list[int]) -> "Iterable[array[int]]":
    whole = array("i", values.tobytes())
    return map(whole.__getitem__, map(slice, bounds, bounds[1:]))
