"""`onoma crossval`"""

from typing import TYPE_CHECKING

from onoma.cli.studies import RecipeName, StudyOptions, experiment

if TYPE_CHECKING:
    from onoma.experiments import Scores


@experiment
def crossval(setup: StudyOptions, recipe: RecipeName = "default") -> "Scores":
    """Score a recipe by cross-validation, or on another corpus."""
    with setup.study(recipe) as study:
        return study.score(recipe)
