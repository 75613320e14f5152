"""Sentences laid end to end, with their attribute columns: what taggers and annotators work on."""

import copy
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from onoma.document import Document
from onoma.features import attributes
from onoma.runtime.arrays import Bytes, Codes, Floats, Ints, Keys
from onoma.text.language import Language
from onoma.text.layout import Layout
from onoma.text.strings import Strings
from onoma.text.words import distinct_words, lower_case


class Spans(NamedTuple):
    """Labelled ranges of a batch's tokens, in order. Labels index a list kept elsewhere."""

    starts: Ints
    ends: Ints
    labels: Ints


_NO_SPANS = Spans(*np.empty((3, 0), np.int32))
_ONLY_SENTENCE = np.array([[0, 1, 0, 1]])


class WordVectors(Protocol):
    """Makes vectors on demand, since those of a whole batch would not fit in the cache."""

    @property
    def size(self) -> int: ...

    def fill(self, words: Ints, vectors: Floats, column: int) -> None:
        """Write each word's numbers into its row, from this column on."""


class EncoderStates(Protocol):
    """A contextual encoder's dense state for each token."""

    @property
    def codes(self) -> Bytes:
        """Quantised, with a row for each token."""

    def occlusions(self, batch: "Batch", tokens: range) -> Iterator[tuple[int, int, Bytes]]:
        """Hide in turn each word that bears on these tokens, for explanations.

        Yield the hidden token, the first token whose state changes, and the changed states.
        """


class Batch:
    """Attribute values are 64-bit keys, kept per distinct word if they depend on it alone.

    An annotator adds to `forms`, `word_columns`, `token_columns` or `states`, and reads with
    `values`.
    """

    def __init__(
        self,
        codes: Codes,
        starts: Ints,
        ends: Ints,
        sentences: Ints,
        language: Language,
        documents: Ints | None = None,
    ) -> None:
        self.language = language
        self.source = codes, starts, ends
        """The untouched text, and the tokens' offsets in it. Only annotators read it."""
        self.sentences = sentences
        """Sentence i is tokens `sentences[i]:sentences[i + 1]`."""
        self.documents = sentences if documents is None else documents
        """Document i is tokens `documents[i]:documents[i + 1]`. By default each sentence is one.

        A document here may be less than the user's. Explanations and n-best see only one sentence,
        and a long text arrives as excerpts, each in a batch of its own.
        """
        self.word_numbers, self.words = distinct_words(codes, starts, ends, language)
        self.forms = {"word": self.words, "lower": lower_case(self.words, language)}
        self.word_columns: dict[str, Keys] = {}
        self.token_columns: dict[str, Keys] = {}
        self.vectors: dict[str, WordVectors] = {}
        self.states: dict[str, EncoderStates] = {}
        """By the name of the encoder that wrote them. All depths share these."""
        self.spans: dict[str, Spans] = {}
        """What a list or a grammar matched, by its name."""
        self.gazetteers: dict[str, object] = {}
        """The annotator that holds each list, for grammars that look inside words."""

    @classmethod
    def of(cls, documents: Sequence[Document], language: Language) -> "Batch":
        """The documents must have tokens."""
        return cls.of_layout(Layout.of(documents), language)

    @classmethod
    def of_layout(cls, layout: Layout, language: Language) -> "Batch":
        tokens = layout.codes, layout.starts, layout.ends
        return cls(*tokens, layout.sentences, language, layout.first_tokens)

    def __len__(self) -> int:
        return len(self.word_numbers)

    def respell(self, tokens: np.ndarray, numbers: np.ndarray, words: Strings) -> None:
        """Replace these tokens' words. Call it before anything is computed from the words."""
        old = self.words
        self.word_numbers[tokens] = old.size + numbers
        bounds = np.concatenate([old.bounds, words.bounds[1:] + old.bounds[-1]])
        self.words = Strings(np.concatenate([old.codes, words.codes]), bounds)
        self.forms = {"word": self.words, "lower": lower_case(self.words, self.language)}

    def rearranged(self, tokens: Ints, sentences: Ints, names: Container[str]) -> "Batch":
        """Return a batch of these tokens, which keep their values of the named attributes.

        Each new sentence is a document. States depend on the context, so they are not kept.
        """
        other = copy.copy(self)
        other.word_numbers, other.sentences, other.spans = self.word_numbers[tokens], sentences, {}
        other.documents, other.states = sentences, {}
        other.token_columns = {
            name: column[tokens]
            for name, column in self.token_columns.items()
            if name in names and name not in attributes.POSITIONS
        }
        return other

    def with_columns(self, columns: Iterable[tuple[str, Keys]]) -> "Batch":
        """Return a batch that also has these token columns, and shares all else with this one."""
        other = object.__new__(Batch)  # copy.copy is slow enough to show in a one-sentence call
        other.__dict__.update(self.__dict__, token_columns={**self.token_columns, **dict(columns)})
        return other

    def add_column(self, name: str, texts: Sequence[str]) -> None:
        """Add an attribute from one string a token."""
        self.token_columns[name] = Strings.of(texts).keys()

    def add_spans(self, names: Sequence[str], spans: Ints, counts: Ints) -> None:
        """Each name has the starts and ends in its `spans[i, :, :counts[i]]`."""
        self.spans.update(dict.fromkeys(names, _NO_SPANS))
        for i, count in enumerate(counts.tolist()):
            if count:
                labels = np.zeros(count, np.int32)
                self.spans[names[i]] = Spans(spans[i, 0, :count], spans[i, 1, :count], labels)

    def values(self, name: str) -> Keys:
        """An attribute's value for each token."""
        if name not in self.token_columns and name not in self.word_columns:
            self.compute([name])
        if name in self.token_columns:
            return self.token_columns[name]
        return self.word_columns[name].take(self.word_numbers)

    def compute(self, names: Iterable[str]) -> None:
        """Put the built-in attributes among these into the columns."""
        of_words, of_tokens = self.word_columns, self.token_columns
        missing = [name for name in names if name not in of_words and name not in of_tokens]
        if not missing:
            return
        plan = attributes.plan_for(tuple(missing))
        if plan.traits:
            traits = attributes.trait_values(self.words)
            of_words.update(zip(attributes.TRAITS, traits, strict=True))
        for name in plan.positions:
            marks = of_tokens[name] = np.zeros(len(self), np.uint64)
            at_start = name == "sentence_start"
            marks[self.sentences[:-1] if at_start else self.sentences[1:] - 1] = attributes.YES
        for form, named, views in plan.views:
            values = attributes.view_values(self.forms[form], views)
            of_words.update(zip(named, values, strict=True))


def whole_sentences(batch: Batch) -> Ints:
    """Return the sentences as sequences: rows of start, end, context start and context end."""
    if len(batch.sentences) == 2:
        return batch.sentences.take(_ONLY_SENTENCE)
    sequences = np.empty((len(batch.sentences) - 1, 4), np.int32)
    sequences[:, ::2], sequences[:, 1::2] = batch.sentences[:-1, None], batch.sentences[1:, None]
    return sequences
