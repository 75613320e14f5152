"""One system's scores: in each fold, pooled, and by unit for resampling."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import stdev
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from onoma.experiments import charts
from onoma.experiments.results import Result
from onoma.runtime.arrays import Ints
from onoma.runtime.tabulation import format_table
from onoma.scoring.bootstrap import interval, resampled_f1
from onoma.scoring.report import Counts, Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Name = TypeVar("Name", str, int)


class Fold(Struct):
    """One fold's report. Its counts per unit are a compact array, since a search keeps many."""

    report: Report
    counts: np.ndarray
    """In the shape (units, the headline's measures, 3), for TP, FP and FN."""

    @classmethod
    def of(cls, report: Report) -> "Fold":
        counts = [list(map(astuple, report.documents[name])) for name in report.weights]
        return cls(replace(report, documents={}), np.array(counts, np.int32).swapaxes(0, 1))


class Method(NamedTuple):
    """How scores were obtained."""

    folds: int
    """1 for held-out data."""
    by: str
    units: int
    unit: str
    seed: int

    @property
    def title(self) -> str:
        if self.folds == 1:
            return "Held-out data"
        return f"{self.folds}-fold cross-validation by {self.by}"

    def __str__(self) -> str:
        return f"{self.title}. Intervals are 95%, from resampling {self.units:,} {self.unit}s."


@dataclass(repr=False)
class Scores(Result):
    folds: list[Fold]
    method: Method

    @cached_property
    def report(self) -> Report:
        """The report of all the folds' counts, pooled."""
        reports = [fold.report for fold in self.folds]
        if len(reports) == 1:
            return reports[0]
        measures = _pool_counts(report.measures for report in reports)
        headline = {
            figure: sum(w * getattr(measures[n], figure) for n, w in reports[0].weights.items())
            for figure in ("precision", "recall", "f1")
        }
        return replace(
            reports[0],
            **headline,
            measures=measures,
            types=dict(sorted(_pool_counts(report.types for report in reports).items())),
            levels=dict(sorted(_pool_counts(report.levels for report in reports).items())),
            unscored=sum(report.unscored for report in reports),
            calibration_error=None,
        )

    @property
    def f1(self) -> float:
        return self.report.f1

    @property
    def counts(self) -> Ints:
        return np.concatenate([fold.counts for fold in self.folds])

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% bootstrap interval of F1."""
        weights = list(self.report.weights.values())
        return interval(resampled_f1([self.counts], weights, self.method.seed)[0])

    def as_dict(self) -> dict[str, Any]:
        return {
            **self.report.as_dict(),
            "interval": self.interval,
            "method": self.method._asdict(),
            "folds": [fold.report.as_dict() for fold in self.folds],
        }

    def figure(self) -> "Figure":
        reports = [fold.report for fold in self.folds]
        rows = {"all types": (self.f1, [report.f1 for report in reports])}
        for label, counts in self.report.types.items():
            rows[label] = counts.f1, [r.types[label].f1 for r in reports if label in r.types]
        return charts.plot_folds(rows, self.method.title)

    def __repr__(self) -> str:
        return f"<Scores {self.report.metric}: F1 {self.f1:.2f}>"

    def __str__(self) -> str:
        text = "{}\nInterval of F1: {:.2f} to {:.2f}".format(self.report, *self.interval)
        if len(self.folds) == 1:
            return f"{text}\n{self.method}"
        rows = [["fold", "precision", "recall", "F1"]]
        rows += ([str(n), *format_figures(fold.report)] for n, fold in enumerate(self.folds, 1))
        deviation = stdev(fold.report.f1 for fold in self.folds)
        spread = f"Standard deviation of the folds' F1: {deviation:.2f}"
        return f"{format_table(rows)}\n\n{text}\n{spread}\n{self.method}"


def format_figures(report: Report) -> Sequence[str]:
    return [f"{figure:.2f}" for figure in (report.precision, report.recall, report.f1)]


def _pool_counts(parts: Iterable[Mapping[Name, Counts]]) -> dict[Name, Counts]:
    gathered = defaultdict(list)
    for part in parts:
        for name, counts in part.items():
            gathered[name].append(counts)
    return {name: Counts.total(counts) for name, counts in gathered.items()}
