"""Comparing several systems on the same data, each with the first."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onoma.errors import OnomaError
from onoma.experiments import charts
from onoma.experiments.mapping import LabelMapping, MappingRules
from onoma.experiments.results import Result
from onoma.experiments.scores import Fold, Method, Scores, format_figures
from onoma.experiments.splits import Split
from onoma.experiments.study import Study, read_labelled
from onoma.formats.corpora import Labelled, labels_in
from onoma.model.recogniser import Model
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike
from onoma.runtime.tabulation import format_table
from onoma.scoring.bootstrap import Difference, resampled_f1
from onoma.scoring.metrics import score

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Comparison(Result):
    scores: dict[str, Scores]
    """Each system's scores by its name, all from one study. The first is the baseline."""

    def __post_init__(self) -> None:
        golds = {
            (s.method, s.report.metric, (s.counts[..., 0] + s.counts[..., 2]).tobytes())
            for s in self.scores.values()
        }
        if len(golds) != 1:
            raise OnomaError("A comparison needs scores on the same gold, folds and metric.")

    @property
    def baseline(self) -> Scores:
        return next(iter(self.scores.values()))

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """Each later system's F1 minus the baseline's."""
        base = self.baseline
        counts = [scores.counts for scores in self.scores.values()]
        first, *others = resampled_f1(counts, list(base.report.weights.values()), base.method.seed)
        return {
            name: Difference.of(self.scores[name].f1 - base.f1, resampled - first)
            for name, resampled in zip(list(self.scores)[1:], others, strict=True)
        }

    def as_dict(self) -> dict[str, Any]:
        differences = {name: difference._asdict() for name, difference in self.differences.items()}
        systems = [
            {"name": name, **scores.report.as_dict(), "difference": differences.get(name)}
            for name, scores in self.scores.items()
        ]
        return {"method": self.baseline.method._asdict(), "systems": systems}

    def figure(self) -> "Figure":
        first, *_ = labels = [f"{name}  ({s.f1:.2f})" for name, s in self.scores.items()]
        rows = dict(zip(labels[1:], (d[:3] for d in self.differences.values()), strict=True))
        return charts.plot_differences(first, rows, self.baseline.method.title)

    def __str__(self) -> str:
        rows = [["", "precision", "recall", "F1", "difference", "interval", "p"]]
        for name, scores in self.scores.items():
            cells = ["", "", ""]
            if d := self.differences.get(name):
                cells = [f"{d.value:+.2f}", f"{d.low:+.2f} to {d.high:+.2f}", f"{d.p:.3f}"]
            rows.append([name, *format_figures(scores.report), *cells])
        metric = self.baseline.report.metric
        return f"{format_table(rows)}\n\nMetric: {metric}. {self.baseline.method}"


def compare(
    study: Study, recipes: Mapping[str, PathLike | Recipe] | Iterable[PathLike]
) -> Comparison:
    """Compare recipes. They are named by their paths, or by the keys of a dict."""
    named = recipes if isinstance(recipes, Mapping) else {os.fspath(r): r for r in recipes}
    return Comparison(dict(study.score_each(named)))


def compare_models(
    models: Mapping[str, Model],
    gold: Labelled,
    *,
    mapping: MappingRules | None = None,
    metric: str | None = None,
    by: str | None = None,
    seed: int = 0,
) -> Comparison:
    """Compare trained models, given by name, on a corpus that none was trained on."""
    if not models:
        raise OnomaError("There are no models to compare.")
    split = Split.single_fold(read_labelled(gold, "gold"), next(iter(models.values())).language, by)
    method = Method(1, split.by, len(split.units), split.unit, seed)
    label_mapping = None
    if mapping is not None:
        label_mapping = LabelMapping.of(
            mapping, labels_in(split.units), *(m.labels for m in models.values())
        )
    map_labels = label_mapping.apply if label_mapping else list
    expected = map_labels(split.units)
    reports = (
        score(expected, map_labels(model.pipe(split.units)), metric) for model in models.values()
    )
    scores = (Scores([Fold.of(report)], method) for report in reports)
    return Comparison(dict(zip(models, scores, strict=True)))
