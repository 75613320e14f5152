"""`onoma reduce`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from onoma.cli.outputs import STANDARD
from onoma.cli.studies import RecipeName, StudyOptions, experiment
from onoma.cli.terminal import say
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.experiments import Reduction


@experiment
def reduce(
    setup: StudyOptions,
    output: Annotated[
        str, Option("--output", "-o", metavar="FILE.toml", help="Where to write the new recipe.")
    ],
    recipe: RecipeName = "default",
    steps: Annotated[
        int | None, Option(min=1, metavar="N", help="Stop after this many reductions.")
    ] = None,
) -> "Reduction":
    """Narrow a recipe's windows one at a time, while that helps.

    After an interruption, the same command goes on where it was.
    """
    from onoma.experiments import as_toml, reduce_windows

    if output == STANDARD:
        raise OnomaError("The recipe is written to a file. Give -o its name.")
    own_journal = setup.journal is None
    journal = setup.journal = setup.journal or Path(f"{output}.journal")
    if journal.is_file():
        say(f"Resuming from {journal}.")
    with setup.output(output, recipe) as stream, setup.study(recipe, folds=4) as study:
        reduction = reduce_windows(study, recipe, steps=steps)
        stream.write(as_toml(reduction.recipe, Path(output).parent).encode())
    if own_journal:
        journal.unlink(missing_ok=True)
    return reduction
