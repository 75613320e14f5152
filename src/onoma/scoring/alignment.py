"""Pairing predictions with the gold documents that they belong to."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, takewhile
from operator import eq

from msgspec.structs import replace

from onoma.document import Document, Entity
from onoma.errors import OnomaError

_EXCERPT_CHARACTERS = 20


def align_predictions(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> list[list[Entity]]:
    """The predicted entities in each gold document, at that document's offsets.

    Both sides must hold the same text. They may divide it into documents and lines differently,
    as when only one file has document marks.
    """
    if [document.text for document in gold] == [document.text for document in predicted]:
        return [document.entities for document in predicted]
    if not predicted:
        raise OnomaError("There are no predicted documents to score.")
    gold_text, gold_starts = _concatenate(gold)
    predicted_text, predicted_starts = _concatenate(predicted)
    if gold_text != predicted_text:
        position = sum(takewhile(bool, map(eq, gold_text, predicted_text)))
        raise OnomaError(
            f"The predictions do not line up with the gold: "
            f"{_describe_position('gold', gold, gold_starts, position)}, but "
            f"{_describe_position('predicted', predicted, predicted_starts, position)}. "
            "Both need the same text, in the same order."
        )
    entities: list[list[Entity]] = [[] for _ in gold]
    for document, start in zip(predicted, predicted_starts, strict=False):
        for entity in document.entities:
            gold_number = bisect_right(gold_starts, start + entity.start) - 1
            shift = start - gold_starts[gold_number]
            entities[gold_number].append(
                replace(entity, start=entity.start + shift, end=entity.end + shift)
            )
    return entities


def _concatenate(documents: Sequence[Document]) -> tuple[str, list[int]]:
    """Return all the text on one line, and each document's start followed by the total length."""
    text = "".join(f"{document.text} " for document in documents).replace("\n", " ")
    return text, [0, *accumulate(len(document.text) + 1 for document in documents)]


def _describe_position(
    side: str, documents: Sequence[Document], starts: list[int], position: int
) -> str:
    number = bisect_right(starts, position) - 1
    if number == len(documents):
        return f"the {side} side ends with document {number}"
    document, offset = documents[number], position - starts[number]
    origin = f" ({document.origin})" if document.origin else ""
    excerpt = document.text[max(offset - _EXCERPT_CHARACTERS, 0) : offset + _EXCERPT_CHARACTERS]
    return f"{side} document {number + 1}{origin} has {excerpt!r}"
