"""The record of a fit, under the names that sklearn-crfsuite's `training_log_` has."""

import time
from collections import Counter
from fractions import Fraction
from itertools import compress
from operator import eq
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from onoma.crf.iteration import Iteration
from onoma.crf.lbfgs import dot
from onoma.runtime.arrays import Ints, bounds_of


class LabelScore(NamedTuple):
    """A label's scores on dev data: true positives (`match`), predicted (`model`), gold (`ref`)."""

    match: int
    model: int
    ref: int
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, match: int, model: int, ref: int) -> "LabelScore":
        if not ref:
            return cls(match, model, ref, None, None, None)
        return cls(match, model, ref, match / max(model, 1), match / ref, 2 * match / (model + ref))


class TrainingLog:
    def __init__(self, verbose: bool) -> None:
        self.iterations: list[dict[str, Any]] = []
        self.featgen_num_features = 0
        self.featgen_seconds = self.training_seconds = 0.0
        self._verbose, self._mark = verbose, time.perf_counter()

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        return self.iterations[-1] if self.iterations else None

    def begin(self, weight_count: int) -> None:
        self.featgen_num_features, self.featgen_seconds = weight_count, self._lap()
        self._print(f"Number of features: {weight_count}")

    def add(self, iteration: Iteration) -> None:
        loss, parameters = iteration
        self.training_seconds += (seconds := self._lap())
        self.iterations.append(
            {
                "num": len(self.iterations) + 1,
                "time": seconds,
                "loss": float(loss),
                "feature_norm": dot(parameters, parameters) ** 0.5,
                "active_features": int(np.count_nonzero(parameters != 0)),
                "scores": {},
            }
        )

    def evaluate(self, true: list[str], found: list[str], bounds: Ints, labels: list[str]) -> None:
        """Add the scores on dev data to the last iteration."""
        right = list(map(eq, true, found))
        matches, predicted_counts, gold_counts = (
            Counter(compress(true, right)),
            Counter(found),
            Counter(true),
        )
        scores = {
            label: LabelScore.of(matches[label], predicted_counts[label], gold_counts[label])
            for label in dict.fromkeys([*labels, *gold_counts])
        }
        right_sequences = np.diff(bounds_of(np.array(right))[bounds]) == np.diff(bounds)
        entry = self.iterations[-1]
        entry["scores"] = scores
        for name in ("precision", "recall", "f1"):
            entry[f"avg_{name}"] = fmean(getattr(score, name) or 0 for score in scores.values())
        for name, hits, of in (
            ("item", sum(right), right),
            ("instance", int(right_sequences.sum()), right_sequences),
        ):
            entry[f"{name}_accuracy"] = Fraction(hits, len(of))
            entry[f"{name}_accuracy_float"] = hits / len(of)

    def show(self) -> None:
        entry = self.iterations[-1]
        line = "Iter {num:<3} time={time:<5.2f} loss={loss:<8.2f} active={active_features:<5} "
        if entry["scores"]:
            line += "precision={avg_precision:.3f}  recall={avg_recall:.3f}  F1={avg_f1:.3f}  "
            line += "Acc(item/seq)={item_accuracy_float:.3f} {instance_accuracy_float:.3f}  "
        self._print(f"{line}feature_norm={{feature_norm:.2f}}".format(**entry))

    def end(self) -> None:
        if scores := (self.last_iteration or {}).get("scores"):
            width = max(map(len, [*scores, "Label"]))
            self._print(f"{'Label':<{width}}  Precision     Recall         F1    Support")
            for label, score in sorted(scores.items()):
                shares = "".join(f"{share or 0:11.3f}" for share in score[3:])
                self._print(f"{label:<{width}}{shares}{score.ref:11}")
        self._print(f"Total seconds required for training: {self.training_seconds:.3f}")

    def _lap(self) -> float:
        began, self._mark = self._mark, time.perf_counter()
        return self._mark - began

    def _print(self, line: str) -> None:
        if self._verbose:
            print(line)
