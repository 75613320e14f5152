"""The places where a model is surest that the annotation is wrong."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from onoma.document import Document, Entity
from onoma.errors import OnomaError
from onoma.formats.rows import tokens_of
from onoma.formats.source import Finding, place_of, quoted, shown
from onoma.scoring.partial import judged, known

if TYPE_CHECKING:
    from onoma.model.recogniser import Model

_LEAST_PROBABILITY = 0.5
_CONTEXT = 25

Doubt = tuple[float, Document, Entity, str]
"""How likely the error is, where it is, and what it is."""


def doubts(model: "Model", documents: Sequence[Document]) -> Iterator[Finding]:
    """Of the types that both know, with the likeliest first. The documents have tokens."""
    used = {entity.label for document in documents for entity in known(document.entities)}
    labels = used.intersection(model.labels)
    if not labels:
        raise OnomaError(
            f"The corpus has none of the model's types ({', '.join(model.labels)}). "
            "Give a model that was trained on its types."
        )
    deepest = max(entity.depth for document in documents for entity in document.entities)
    found: list[Doubt] = []
    missed: list[tuple[Document, Entity]] = []
    for document, tagged in zip(documents, model.pipe(documents), strict=True):
        predicted = [e for e in judged(document, tagged.entities) if e.depth <= deepest]
        gold, guesses = _Spans(known(document.entities)), _Spans(predicted)
        for guess in predicted:
            if guess.label in labels and not gold.has(guess):
                rivals = [entity for entity in gold.over(guess) if not guesses.has(entity)]
                if labels.issuperset(rival.label for rival in rivals):
                    found.append((guess.confidence, document, guess, _disagreement(guess, rivals)))
        missed += [
            (document, e) for e in gold.entities if e.label in labels and not guesses.over(e)
        ]
    found += _seldom_labelled(missed, documents)
    for probability, document, entity, cause in sorted(found, key=lambda doubt: -doubt[0]):
        if probability >= _LEAST_PROBABILITY:
            message = f"{probability:.3f} {cause}: {_in_context(document.text, entity)}"
            yield Finding("doubts", place_of(document, entity.start), message)


class _Spans:
    def __init__(self, entities: list[Entity]) -> None:
        self.entities = entities
        self._keys = {(entity.start, entity.end, entity.label) for entity in entities}
        self._starts = [entity.start for entity in entities]
        self._reach = list(accumulate((entity.end for entity in entities), max))

    def has(self, entity: Entity) -> bool:
        return (entity.start, entity.end, entity.label) in self._keys

    def over(self, entity: Entity) -> list[Entity]:
        first, last = (
            bisect_left(self._reach, entity.start + 1),
            bisect_left(self._starts, entity.end),
        )
        return [other for other in self.entities[first:last] if other.end > entity.start]


def _disagreement(guess: Entity, rivals: list[Entity]) -> str:
    label = shown(guess.label)
    if not rivals:
        return f"{label}, but not labelled"
    if same := [rival for rival in rivals if (rival.start, rival.end) == (guess.start, guess.end)]:
        return f"{label}, but labelled {shown(same[0].label)}"
    return f"{label}, but the label {shown(rivals[0].label)} is on {quoted(rivals[0].text)}"


def _seldom_labelled(
    missed: list[tuple[Document, Entity]], documents: Sequence[Document]
) -> Iterator[Doubt]:
    """A model misses many true names. So what counts is how often the word is no name elsewhere."""
    wanted = {entity.text for _, entity in missed}
    uses: defaultdict[bool, Counter[str]] = defaultdict(Counter)
    for document in documents:
        tokens, gold = tokens_of(document), _Spans(document.entities)
        for start, end in zip(tokens.starts, tokens.ends, strict=True):
            if (word := document.text[start:end]) in wanted:
                uses[bool(gold.over(Entity(start, end, word, "")))][word] += 1
    for document, entity in missed:
        bare, labelled = uses[False][entity.text], uses[True][entity.text]
        cause = f"no name, as in {bare} other places, but labelled {shown(entity.label)}"
        yield bare / (bare + labelled + 1), document, entity, cause


def _in_context(text: str, entity: Entity) -> str:
    before = text[max(entity.start - _CONTEXT, 0) : entity.start]
    after = text[entity.end : entity.end + _CONTEXT]
    return "".join(
        shown(part.replace("\n", " ")) for part in (before, "[", entity.text, "]", after)
    )
