"""`onoma compare`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from onoma.cli.models import ModelOptions
from onoma.cli.studies import StudyOptions, experiment
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.experiments import Comparison


@experiment
def compare(
    setup: StudyOptions,
    recipe: Annotated[
        list[str] | None, Option(metavar="NAME|FILE.toml", help="A recipe to train. Repeat it.")
    ] = None,
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="A model to score on FILE. Repeat it."),
    ] = None,
) -> "Comparison":
    """Compare recipes, or models, with the first of them."""
    from onoma import experiments

    if bool(recipe) == bool(model) or len(set(recipe or model or ())) < 2:
        raise OnomaError("Give two or more different recipes with --recipe, or models with -m.")
    if recipe:
        with setup.study(*recipe) as study:
            return experiments.compare(study, recipe)
    for option in ("folds", "test", "dev", "language", "resources", "journal"):
        if getattr(setup, option):
            raise OnomaError(f"--{option} is for recipes. Models are scored on FILE as they are.")
    return experiments.compare_models(
        {name: ModelOptions(name, threads=setup.threads).load() for name in model or ()},
        setup.corpus(setup.files),
        mapping=setup.mapping,
        metric=setup.metric,
        by=setup.by,
        seed=setup.seed,
    )
