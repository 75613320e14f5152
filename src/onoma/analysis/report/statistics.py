"""The statistics of an error analysis: confusions, thresholds, unseen names and intervals."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import astuple

from onoma.analysis.report.outcomes import CORRECT, Outcome, pair_entities
from onoma.document import Document, Entity
from onoma.runtime.unicode import compose
from onoma.scoring.bootstrap import FEWEST_DOCUMENTS, interval, resampled_f1
from onoma.scoring.metrics import METRICS, score
from onoma.scoring.report import Counts, Report

NOTHING, OTHER_SPAN = "(nothing)", "(other span)"
_THRESHOLDS = [step / 20 for step in range(20)] + [0.98, 0.99]

Interval = tuple[float, float]


class Intervals(NamedTuple):
    """The 95% bootstrap intervals of the scores, from resampling `units` of the kind `unit`."""

    units: int
    unit: str
    precision: Interval
    recall: Interval
    f1: Interval
    types: dict[str, Interval]
    """The interval of each type's F1."""


@dataclass(repr=False)
class Statistics:
    """Gold documents, a model's predictions for them, and the figures that follow from both."""

    gold: Sequence[Document]
    predicted: Sequence[Document]
    report: Report
    known: frozenset[str] | None
    """The names in the training corpus, if it was given."""
    title: str

    @classmethod
    def of(
        cls,
        gold: Sequence[Document],
        predicted: Sequence[Document],
        train: Iterable[Document] | None = None,
        metric: str | None = None,
        title: str = "Evaluation",
    ) -> Self:
        known = (
            None if train is None else frozenset(_spelling(e) for d in train for e in d.entities)
        )
        return cls(gold, predicted, score(gold, predicted, metric), known, title)

    def entities_of(self, document: int) -> tuple[list[Entity], list[Entity]]:
        """Return a document's gold and predicted entities, as the metric sees them."""
        view = METRICS[self.report.metric].view
        return view(self.gold[document].entities), view(self.predicted[document].entities)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        key = METRICS[self.report.metric].key
        return [
            o for n in range(len(self.gold)) for o in pair_entities(*self.entities_of(n), key, n)
        ]

    @property
    def errors(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.kind != CORRECT]

    @cached_property
    def confusion(self) -> Counter[tuple[str, str]]:
        """Counts by gold and predicted label.

        Rows add up to the gold, and columns to the predictions.
        """
        cells: Counter[tuple[str, str]] = Counter()
        for kind, gold, predicted, _ in self.outcomes:
            if gold and predicted and kind not in (CORRECT, "type"):
                cells.update([(gold.label, OTHER_SPAN), (OTHER_SPAN, predicted.label)])
            else:
                cells[
                    gold.label if gold else NOTHING, predicted.label if predicted else NOTHING
                ] += 1
        return cells

    @cached_property
    def familiarity(self) -> dict[str, Counts]:
        """Counts for the "seen" and the "unseen" names. Empty without the training corpus."""
        if (known := self.known) is None:
            return {}
        counts = Counter(
            (_spelling(e) in known, cell) for o in self.outcomes for e, cell in _counts_of(o)
        )
        return {
            name: Counts(*(counts[seen, cell] for cell in range(3)))
            for name, seen in (("seen", True), ("unseen", False))
        }

    @cached_property
    def thresholds(self) -> dict[float, Counts]:
        """For each confidence threshold, the counts after dropping the predictions below it."""
        rows = [(o.predicted.confidence, o.kind == CORRECT) for o in self.outcomes if o.predicted]
        confidences, is_correct = np.array(rows).reshape(-1, 2).T
        gold_count, counts = sum(outcome.gold is not None for outcome in self.outcomes), {}
        for threshold in _THRESHOLDS:
            kept = confidences >= threshold
            hits = int(is_correct[kept].sum())
            counts[threshold] = Counts(hits, int(kept.sum()) - hits, gold_count - hits)
        return counts

    @cached_property
    def intervals(self) -> Intervals:
        by_sentence = len(self.gold) < FEWEST_DOCUMENTS
        units = list(self._resampling_units(by_sentence))
        measures, weights, key, _ = METRICS[self.report.metric]
        totals = np.array(
            [[astuple(measures[name](*unit)) for name in weights] for unit in units], np.int32
        )
        # F1 is precision where the misses are set equal to the false alarms, and recall conversely.
        figures = [totals[..., [0, 1, 1]], totals[..., [0, 2, 2]], totals]
        precision, recall, f1 = map(interval, resampled_f1(figures, list(weights.values()), 0))
        numbers = {label: number for number, label in enumerate(self.report.types)}
        counts = np.zeros((len(numbers), len(units), 1, 3), np.int32)
        for number, unit in enumerate(units):
            for entity, cell in (
                c for o in pair_entities(*unit, key, number) for c in _counts_of(o)
            ):
                counts[numbers[entity.label], number, 0, cell] += 1
        resampled = resampled_f1(list(counts), [1], 0) if numbers else ()
        types = dict(zip(numbers, map(interval, resampled), strict=True))
        is_one_sentence_each = all(
            not d.tokens or len(d.tokens.sentence_ends) < 2 for d in self.predicted
        )
        unit_name = "sentence" if by_sentence or is_one_sentence_each else "document"
        return Intervals(len(units), unit_name, precision, recall, f1, types)

    def _resampling_units(self, by_sentence: bool) -> Iterator[tuple[list[Entity], list[Entity]]]:
        for number, document in enumerate(self.predicted):
            tokens = document.tokens if by_sentence else None
            cuts = [tokens.starts[end] for end in tokens.sentence_ends[:-1]] if tokens else []
            units: list[tuple[list[Entity], list[Entity]]] = [
                ([], []) for _ in range(len(cuts) + 1)
            ]
            for side, entities in enumerate(self.entities_of(number)):
                for entity in entities:
                    units[bisect_right(cuts, entity.start)][side].append(entity)
            yield from units


def _counts_of(outcome: Outcome) -> list[tuple[Entity, int]]:
    """Return the outcome's entities, each with the index of what it counts as: TP, FP or FN."""
    kind, gold, predicted, _ = outcome
    cells = [(gold, 0)] if kind == CORRECT else [(predicted, 1), (gold, 2)]
    return [(entity, cell) for entity, cell in cells if entity]


def _spelling(entity: Entity) -> str:
    """Drop the spaces, since a corpus puts them between all tokens and raw text does not."""
    return compose("".join(entity.text.split()))
