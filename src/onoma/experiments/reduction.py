"""Greedy window reduction: narrow or delete one feature at a time, while that helps."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from onoma.experiments.comparison import Comparison
from onoma.experiments.results import Result
from onoma.experiments.study import Study
from onoma.experiments.variants import drop_templates, expand_templates
from onoma.features.templates import Template
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOG = logging.getLogger("onoma")


@dataclass
class Reduction(Result):
    recipes: list[Recipe]
    """The recipe at the start, and after each step."""
    comparison: Comparison
    """Has a row for each of those recipes."""

    @property
    def recipe(self) -> Recipe:
        return self.recipes[-1]

    def as_dict(self) -> dict[str, Any]:
        return {**self.comparison.as_dict(), "features": self.recipe.settings.features}

    def figure(self) -> "Figure":
        return self.comparison.figure()

    def __str__(self) -> str:
        caveat = "These scores chose the steps, which flatters them. Confirm on other data."
        return f"{self.comparison}\n{caveat if self.recipes[1:] else 'No reduction helps.'}"


def reduce_windows(
    study: Study, recipe: PathLike | Recipe = "default", *, steps: int | None = None
) -> Reduction:
    """Each step tries every narrower window of every feature, and takes the one with the best F1.

    The search ends when none improves on the last step, or after `steps`.
    """
    recipes = [study.recipe(recipe)]
    latest = study.score(recipes[0])
    history = {"0. start": latest}
    _LOG.info("Start: F1 %.2f", latest.f1)
    for step in count(1) if steps is None else range(1, steps + 1):
        candidates = _narrower_recipes(recipes[-1])
        scored = study.score_each(candidates, f"Step {step}, {len(candidates)} candidates")
        name, best = max(scored, key=lambda pair: pair[1].f1, default=("", latest))
        if best.f1 <= latest.f1:
            break
        recipes.append(candidates[name])
        history[f"{step}. {name}"] = latest = best
        _LOG.info("Step %d: %s, F1 %.2f", step, name, best.f1)
    return Reduction(recipes, Comparison(history))


def _narrower_recipes(recipe: Recipe) -> dict[str, Recipe]:
    """Return each recipe that deletes or narrows one feature, the largest reduction first.

    A feature is all the templates over the same attributes.
    """
    all_templates = expand_templates(recipe)
    features = defaultdict(list)
    for template in all_templates:
        features["/".join(template.attributes)].append(template)
    candidates = {}
    for name, templates in features.items():
        if len(templates) < len(all_templates):
            candidates[f"delete {name}"] = drop_templates(recipe, templates)
        for radius in sorted(set(map(_radius, templates)))[:-1]:
            window = f"{-radius}..{radius}" if radius else "0"
            beyond = [template for template in templates if _radius(template) > radius]
            candidates[f"{name} to {window}"] = drop_templates(recipe, beyond)
    return candidates


def _radius(template: Template) -> int:
    return max(map(abs, template.offsets))
