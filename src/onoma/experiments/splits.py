"""Splitting a corpus into folds for cross-validation, and into units for the bootstrap."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.formats.alignment import aligned
from onoma.formats.nesting import sort_entities
from onoma.model.sentences import sentence_of
from onoma.runtime.arrays import Ints
from onoma.scoring.bootstrap import FEWEST_DOCUMENTS
from onoma.text.language import Language

UNITS = ("document", "sentence")


class Split(NamedTuple):
    units: list[Document]
    """What the bootstrap resamples."""
    unit: str
    """Whether each of `units` is a "document" or a "sentence"."""
    folds: Ints
    """The fold in which each unit is held out."""
    by: str
    """Whether the folds were split by "document" or by "sentence". It may differ from `unit`."""

    @classmethod
    def single_fold(
        cls, documents: Sequence[Document], language: Language, by: str | None
    ) -> "Split":
        """Put everything in one fold. Documents too few to resample are split into sentences."""
        return cls._into_units(documents, np.zeros(len(documents), np.int32), language, by)

    @classmethod
    def k_fold(
        cls,
        documents: Sequence[Document],
        language: Language,
        by: str | None,
        count: int,
        seed: int,
    ) -> "Split":
        """Split a corpus into `count` folds.

        Documents are assigned at random. Sentences are cut into consecutive runs, because
        neighbours tend to come from one article and to share its names.
        """
        if count < 2:
            raise OnomaError(f"Cross-validation needs at least 2 folds, not {count}.")
        if by is None:
            by = _unit_of(documents) if len(documents) > 1 else "sentence"
        if by == "sentence":
            documents = cls.single_fold(documents, language, by).units
        # Copies of a text stay together, or a model would be scored on what it has seen.
        numbers = {text: n for n, text in enumerate(dict.fromkeys(d.text for d in documents))}
        if len(numbers) < count:
            other = ", or split by sentence" if by == "document" else ""
            raise OnomaError(
                f"{count} folds need {count} different {by}s, and the corpus has {len(numbers)}. "
                f"Ask for fewer folds{other}."
            )
        folds = (np.arange(len(numbers)) * count // len(numbers)).astype(np.int32)
        if by == "document":
            np.random.RandomState(seed).shuffle(folds)
        folds = folds[[numbers[document.text] for document in documents]]
        if by == "sentence":
            return cls(list(documents), by, folds, by)
        return cls._into_units(documents, folds, language, by)

    @classmethod
    def _into_units(
        cls, documents: Sequence[Document], folds: Ints, language: Language, by: str | None
    ) -> "Split":
        if by is not None and by not in UNITS:
            raise OnomaError(f'Cannot split by "{by}". {choices(by, UNITS)}')
        if by != "sentence" and len(documents) >= FEWEST_DOCUMENTS:
            return cls(list(documents), _unit_of(documents), folds, by or _unit_of(documents))
        parts = [list(_split_into_sentences(document, language)) for document in documents]
        units = [sentence for sentences in parts for sentence in sentences]
        return cls(units, "sentence", folds.repeat(list(map(len, parts))), by or "sentence")


def _unit_of(documents: Sequence[Document]) -> str:
    """A corpus without document marks is read as one document a sentence."""
    single = all(d.tokens is not None and len(d.tokens.sentence_ends) <= 1 for d in documents)
    return "sentence" if single else "document"


def _split_into_sentences(given: Document, language: Language) -> Iterator[Document]:
    """Raw text stays untokenised, so that its tokens cannot reveal the edges of its entities."""
    document = aligned(given, language)
    tokens = document.tokens
    assert tokens is not None
    if len(tokens.sentence_ends) == 1:
        yield given
        return
    waiting = sort_entities(document.entities)[::-1]
    for bounds in tokens.sentences():
        start, own = sentence_of(document, *bounds)
        sentence = replace(document, text=own.text, entities=[], tokens=None)
        if given.tokens is not None:
            sentence.tokens, sentence.columns = own.tokens, own.columns
        while waiting and waiting[-1].start < start + len(own.text):
            entity = waiting.pop()
            moved = replace(entity, start=entity.start - start, end=entity.end - start)
            sentence.entities.append(moved)
        yield sentence
