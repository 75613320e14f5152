"""`onoma evaluate`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.cli.corpora import CorpusOptions, corpus_files
from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import (
    AsJson,
    LabelRules,
    MetricName,
)
from onoma.cli.outputs import STANDARD, output_stream, show
from onoma.cli.terminal import say
from onoma.errors import OnomaError


@expand_options
def evaluate(
    gold: Annotated[list[Path], Argument(metavar="GOLD", help="Labelled corpora.")],
    model: ModelOptions,
    reading: CorpusOptions,
    metric: MetricName = None,
    mapping: LabelRules = None,
    partial: Annotated[
        bool, Option("--partial", help="Score only the labels that occur in the gold.")
    ] = False,
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Use only this chunker, or crf. May be repeated."),
    ] = None,
    page: Annotated[
        str | None,
        Option(
            "--report", metavar="FILE.html", help="Also write a page with intervals and errors."
        ),
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The training corpus, for the page's seen and unseen names."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tag labelled corpora with a model, and score the result."""
    from onoma.analysis.report.analysis import Analysis
    from onoma.formats.corpora import labels_in, mark_partial
    from onoma.scoring.metrics import metric_named

    if metric is not None:
        metric_named(metric)
    if page == STANDARD or (train and not page):
        raise OnomaError("Name the page's file, as in --report report.html.")
    inputs = [*corpus_files(gold, train), *model.files, mapping]
    with output_stream(page, inputs) if page else nullcontext() as stream:
        recogniser = model.load()
        recogniser = recogniser.only(*only) if only else recogniser
        corpus, training = reading.read(gold), reading.read(train)
        predicted = list(recogniser.pipe(corpus))
        if mapping is not None:
            from onoma.experiments.mapping import LabelMapping

            names = LabelMapping.of(mapping, labels_in(corpus), recogniser.labels)
            corpus, predicted = names.apply(corpus), names.apply(predicted)
        if partial:
            corpus[:] = mark_partial(corpus)
        title = f"{Path(model.model).name} on {', '.join(path.name for path in gold)}"
        analysis = Analysis.of(corpus, predicted, training if train else None, metric, title)
        if stream:
            stream.write(analysis.html().encode())
    show(analysis.report.to_json() if as_json else analysis.report)
    types = analysis.report.types
    if lacked := [label for label, counts in types.items() if not counts.tp + counts.fn]:
        say(
            f"The gold has no {', '.join(lacked)}, so all that the model finds of them are errors. "
            "If they were not annotated, add --partial."
        )
