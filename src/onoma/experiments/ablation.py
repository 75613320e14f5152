"""What each group of features is worth."""

from collections.abc import Iterable, Sequence

from onoma.errors import OnomaError, choices
from onoma.experiments.comparison import Comparison, compare
from onoma.experiments.study import Study
from onoma.recipes.recipe import Recipe
from onoma.runtime.paths import PathLike

_PARTS = ("transitions", "network")


def ablate(
    study: Study,
    recipe: PathLike | Recipe = "default",
    groups: Iterable[str | Sequence[str]] | None = None,
) -> Comparison:
    """The whole recipe, and then without each group. Groups in a list are left out together.

    A group is a key of `features`, "transitions" or "network". By default each goes in turn.
    """
    recipe = study.recipe(recipe)
    settings = recipe.settings
    filled = [name for name, templates in settings.features.items() if templates]
    known = [*filled, *(part for part in _PARTS if getattr(settings, part))]
    variants = {"all features": recipe}
    for group in known if groups is None else groups:
        names = [group] if isinstance(group, str) else list(group)
        for name in names:
            if name not in known:
                raise OnomaError(f'{recipe.name} has no group "{name}". {choices(name, known)}')
        if set(filled) <= set(names):
            raise OnomaError(
                f"Without {', '.join(names)}, {recipe.name} has no features left. "
                "Leave out less, or divide its templates into more groups."
            )
        variants[f"without {', '.join(names)}"] = recipe.changed(
            features={name: [] for name in names if name in filled},
            **{part: None for part in _PARTS if part in names},
        )
    return compare(study, variants)
