"""The metrics, and `score`, which applies one to a corpus."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from onoma.document import Corpus, Document, Entity, outermost
from onoma.errors import OnomaError, choices
from onoma.scoring.alignment import align_predictions
from onoma.scoring.calibration import calibration_error
from onoma.scoring.measures import (
    Key,
    Measure,
    exact_match,
    overlap_match,
    span_and_type,
    span_main_type_and_depth,
    span_type_and_depth,
)
from onoma.scoring.partial import known_entities, scorable_predictions
from onoma.scoring.report import Counts, Report

__all__ = ["METRICS", "Report", "metric_named", "score"]

_NKJP_SUBTYPE = re.compile(r"(persName|placeName)([-_])(\w+)")


class Metric(NamedTuple):
    measures: dict[str, Measure]
    weights: dict[str, float]
    """Each measure's weight in the headline precision, recall and F1."""
    key: Key
    """What must match in the counts per type and per depth, and in the calibration error."""
    view: Callable[[list[Entity]], list[Entity]] = list
    """Selects and relabels a document's entities before they are compared."""


def _inner(entities: Sequence[Entity]) -> list[Entity]:
    return [entity for entity in entities if entity.depth]


def _as_in_poleval(entities: list[Entity]) -> list[Entity]:
    """Drop derivation marks and roads, and respell `persName-addName` as `persName_addname`."""
    kept = []
    for entity in entities:
        match = _NKJP_SUBTYPE.fullmatch(entity.label)
        if match and match[2] == "-":
            entity = replace(entity, label=f"{match[1]}_{match[3].lower()}")
        if "derivType" not in entity.label and entity.label != "road":
            kept.append(entity)
    return kept


METRICS = {
    "flat": Metric(
        {"exact": exact_match(span_and_type)}, {"exact": 1}, span_type_and_depth, outermost
    ),
    "germeval": Metric(
        {
            "strict": exact_match(span_type_and_depth),
            "loose": exact_match(span_main_type_and_depth),
            "outer": exact_match(span_type_and_depth, outermost),
            "inner": exact_match(span_type_and_depth, _inner),
        },
        {"strict": 1},
        span_type_and_depth,
    ),
    "poleval": Metric(
        {"overlap": overlap_match, "exact": exact_match(span_and_type)},
        {"overlap": 0.8, "exact": 0.2},
        span_and_type,
        _as_in_poleval,
    ),
    "spans": Metric({"exact": exact_match(span_and_type)}, {"exact": 1}, span_and_type),
}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise OnomaError(f'There is no metric "{name}". {choices(name, METRICS)}')
    return METRICS[name]


def score(
    gold: Iterable[Document], predicted: Iterable[Document], metric: str | None = None
) -> Report:
    """Score predictions against gold documents of the same text.

    Without a metric the gold decides: "poleval" for raw text with NKJP's labels, "germeval"
    where entities nest, and otherwise "flat".
    """
    documents = list(gold)
    if not documents:
        raise OnomaError("There are no gold documents to score against.")
    name = default_metric(documents) if metric is None else metric
    measures, weights, key, view = metric_named(name)
    predictions = align_predictions(documents, list(predicted))
    wanted = [view(known_entities(document.entities)) for document in documents]
    found = [view(scorable_predictions(*pair)) for pair in zip(documents, predictions, strict=True)]

    counts = {name: list(map(measure, wanted, found)) for name, measure in measures.items()}
    totals = {name: Counts.total(parts) for name, parts in counts.items()}
    precision, recall, f1 = (
        sum(weight * getattr(totals[name], figure) for name, weight in weights.items())
        for figure in ("precision", "recall", "f1")
    )
    correct, spurious, _ = outcomes = _match_entities(wanted, found, key)
    return Report(
        metric=name,
        precision=precision,
        recall=recall,
        f1=f1,
        weights=weights,
        measures=totals,
        types=_count_by(outcomes, "label"),
        levels=_count_by(outcomes, "depth") if key is span_type_and_depth else {},
        documents=counts,
        repairs={"gold": _repair_count(gold), "predicted": _repair_count(predicted)},
        unscored=sum(map(len, predictions)) - sum(map(len, found)),
        calibration_error=calibration_error(
            [(entity.confidence, True) for entity in correct]
            + [(entity.confidence, False) for entity in spurious]
        ),
    )


def default_metric(gold: Sequence[Document]) -> str:
    entities = list(chain.from_iterable(known_entities(document.entities) for document in gold))
    raw = all(document.tokens is None for document in gold)
    if raw and any(_NKJP_SUBTYPE.fullmatch(entity.label) for entity in entities):
        return "poleval"
    # Flat gold says nothing about what lies inside a name, so it cannot judge inner predictions.
    return "germeval" if any(entity.depth for entity in entities) else "flat"


def _match_entities(
    gold: Iterable[list[Entity]], predicted: Iterable[list[Entity]], key: Key
) -> tuple[list[Entity], list[Entity], list[Entity]]:
    """The correct predictions, the spurious ones, and the gold entities that were missed."""
    correct: list[Entity] = []
    spurious: list[Entity] = []
    missed: list[Entity] = []
    for gold_entities, predicted_entities in zip(gold, predicted, strict=True):
        wanted = {key(entity): entity for entity in gold_entities}
        for match, entity in {key(entity): entity for entity in predicted_entities}.items():
            (correct if wanted.pop(match, None) else spurious).append(entity)
        missed += wanted.values()
    return correct, spurious, missed


def _count_by(outcomes: Iterable[list[Entity]], field: str) -> dict[Any, Counts]:
    tp, fp, fn = (Counter(map(attrgetter(field), entities)) for entities in outcomes)
    return {value: Counts(tp[value], fp[value], fn[value]) for value in sorted(tp + fp + fn)}


def _repair_count(documents: Iterable[Document]) -> int:
    return documents.repairs if isinstance(documents, Corpus) else 0
