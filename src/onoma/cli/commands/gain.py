"""`onoma gain`"""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from onoma.cli.studies import RecipeName, StudyOptions, experiment
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.experiments import Gains


@experiment
def gain(
    setup: StudyOptions,
    recipe: RecipeName = "default",
    threshold: Annotated[
        list[float] | None,
        Option(min=0, metavar="BITS", help="Also score the recipe without templates below this."),
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE.toml", help="Write the best-scoring pruned recipe."),
    ] = None,
) -> "Gains":
    """Rank templates by information gain, and prune them."""
    from onoma.experiments import as_toml, information_gain

    if output and not threshold:
        raise OnomaError("-o writes a pruned recipe. Give a --threshold to prune at.")
    with setup.output(output, recipe) if output else nullcontext() as stream:
        with setup.study(recipe) as study:
            gains = information_gain(study, recipe, threshold or ())
        if output and stream:
            stream.write(as_toml(gains.pruned(gains.threshold), Path(output).parent).encode())
    return gains
