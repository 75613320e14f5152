"""`onoma amend`"""

from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import NewModel
from onoma.cli.outputs import model_stream
from onoma.cli.terminal import say


@expand_options
def amend(model: ModelOptions, output: NewModel) -> None:
    """Add lists and grammars to a model, with no retraining."""
    with model_stream(output, model.files) as stream:
        amended = model.load()
        amended.dump(stream)
    say(f"Wrote {output}. Entity types: {', '.join(amended.labels)}.")
