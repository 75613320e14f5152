"""Finding likely annotation errors: the places where a model confidently contradicts the gold."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from onoma.document import Document, Entity
from onoma.errors import OnomaError
from onoma.formats.rows import tokens_of
from onoma.formats.source import Finding, place_of, printable, quote
from onoma.scoring.measures import span_and_type
from onoma.scoring.partial import known_entities, scorable_predictions

if TYPE_CHECKING:
    from onoma.model.recogniser import Model

_MIN_PROBABILITY = 0.5
_CONTEXT_CHARACTERS = 25

_Suspect = tuple[float, Document, Entity, str]
"""A suspected error: its probability, its document, its span and its description."""


def find_label_errors(model: "Model", documents: Sequence[Document]) -> Iterator[Finding]:
    """Report suspected errors, the likeliest first. The documents must have tokens.

    Only the types that both the model and the corpus have are compared.
    """
    used = {entity.label for document in documents for entity in known_entities(document.entities)}
    labels = used.intersection(model.labels)
    if not labels:
        raise OnomaError(
            f"The corpus has none of the model's types ({', '.join(model.labels)}). "
            "Give a model that was trained on its types."
        )
    deepest = max(entity.depth for document in documents for entity in document.entities)
    suspects: list[_Suspect] = []
    missed: list[tuple[Document, Entity]] = []
    for document, tagged in zip(documents, model.pipe(documents), strict=True):
        predicted = [
            e for e in scorable_predictions(document, tagged.entities) if e.depth <= deepest
        ]
        gold, predictions = _SpanIndex(known_entities(document.entities)), _SpanIndex(predicted)
        for prediction in predicted:
            if prediction.label in labels and not gold.has(prediction):
                conflicts = [
                    entity for entity in gold.overlapping(prediction) if not predictions.has(entity)
                ]
                if labels.issuperset(conflict.label for conflict in conflicts):
                    suspects.append(
                        (
                            prediction.confidence,
                            document,
                            prediction,
                            _describe_disagreement(prediction, conflicts),
                        )
                    )
        missed += [
            (document, e)
            for e in gold.entities
            if e.label in labels and not predictions.overlapping(e)
        ]
    suspects += _rank_missed_entities(missed, documents)
    for probability, document, entity, cause in sorted(suspects, key=lambda suspect: -suspect[0]):
        if probability >= _MIN_PROBABILITY:
            message = f"{probability:.3f} {cause}: {_in_context(document.text, entity)}"
            yield Finding("doubts", place_of(document, entity.start), message)


class _SpanIndex:
    """Looks up entities, which are ordered by start, by exact match or by overlap."""

    def __init__(self, entities: list[Entity]) -> None:
        self.entities = entities
        self._keys = set(map(span_and_type, entities))
        self._starts = [entity.start for entity in entities]
        self._furthest_ends = list(accumulate((entity.end for entity in entities), max))

    def has(self, entity: Entity) -> bool:
        return span_and_type(entity) in self._keys

    def overlapping(self, entity: Entity) -> list[Entity]:
        first, last = (
            bisect_left(self._furthest_ends, entity.start + 1),
            bisect_left(self._starts, entity.end),
        )
        return [other for other in self.entities[first:last] if other.end > entity.start]


def _describe_disagreement(prediction: Entity, conflicts: list[Entity]) -> str:
    label = printable(prediction.label)
    if not conflicts:
        return f"{label}, but not labelled"
    if same := [
        conflict
        for conflict in conflicts
        if (conflict.start, conflict.end) == (prediction.start, prediction.end)
    ]:
        return f"{label}, but labelled {printable(same[0].label)}"
    return (
        f"{label}, but the label {printable(conflicts[0].label)} is on {quote(conflicts[0].text)}"
    )


def _rank_missed_entities(
    missed: list[tuple[Document, Entity]], documents: Sequence[Document]
) -> Iterator[_Suspect]:
    """Rate each gold entity that the model missed by how often its word is unlabelled elsewhere.

    The miss alone says little, because a model misses many true names.
    """
    wanted = {entity.text for _, entity in missed}
    uses: defaultdict[bool, Counter[str]] = defaultdict(Counter)
    for document in documents:
        tokens, gold = tokens_of(document), _SpanIndex(document.entities)
        for start, end in zip(tokens.starts, tokens.ends, strict=True):
            if (word := document.text[start:end]) in wanted:
                uses[bool(gold.overlapping(Entity(start, end, word, "")))][word] += 1
    for document, entity in missed:
        unlabelled, labelled = uses[False][entity.text], uses[True][entity.text]
        cause = f"no name, as in {unlabelled} other places, but labelled {printable(entity.label)}"
        yield unlabelled / (unlabelled + labelled + 1), document, entity, cause


def _in_context(text: str, entity: Entity) -> str:
    before = text[max(entity.start - _CONTEXT_CHARACTERS, 0) : entity.start]
    after = text[entity.end : entity.end + _CONTEXT_CHARACTERS]
    return "".join(
        printable(part.replace("\n", " ")) for part in (before, "[", entity.text, "]", after)
    )
