"""`onoma ablate`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from onoma.cli.studies import RecipeName, StudyOptions, experiment

if TYPE_CHECKING:
    from onoma.experiments import Comparison


@experiment
def ablate(
    setup: StudyOptions,
    recipe: RecipeName = "default",
    without: Annotated[
        list[str] | None,
        Option(metavar="GROUP,...", help="Leave these out together. By default, each in turn."),
    ] = None,
) -> "Comparison":
    """Score a recipe without each of its groups of features."""
    from onoma import experiments

    groups = [list(map(str.strip, names.split(","))) for names in without or ()]
    with setup.study(recipe) as study:
        return experiments.ablate(study, recipe, groups or None)
