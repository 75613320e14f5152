"""Ablation: what each group of features is worth."""

from collections.abc import Iterable, Sequence

from onoma.errors import OnomaError, choices
from onoma.experiments.comparison import Comparison, compare
from onoma.experiments.study import Study
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike

_COMPONENTS = ("transitions", "network")


def ablate(
    study: Study,
    recipe: PathLike | Recipe = "default",
    groups: Iterable[str | Sequence[str]] | None = None,
) -> Comparison:
    """Compare the whole recipe with the recipe without each group.

    A group is a key of `features`, "transitions" or "network". By default each is left out in turn.
    Groups in an inner list are left out together.
    """
    recipe = study.recipe(recipe)
    settings = recipe.settings
    feature_groups = [name for name, templates in settings.features.items() if templates]
    valid = [*feature_groups, *(part for part in _COMPONENTS if getattr(settings, part))]
    variants = {"all features": recipe}
    for group in valid if groups is None else groups:
        names = [group] if isinstance(group, str) else list(group)
        for name in names:
            if name not in valid:
                raise OnomaError(f'{recipe.name} has no group "{name}". {choices(name, valid)}')
        if set(feature_groups) <= set(names):
            raise OnomaError(
                f"Without {', '.join(names)}, {recipe.name} has no features left. "
                "Leave out less, or divide its templates into more groups."
            )
        variants[f"without {', '.join(names)}"] = recipe.changed(
            features={name: [] for name in names if name in feature_groups},
            **{part: None for part in _COMPONENTS if part in names},
        )
    return compare(study, variants)
