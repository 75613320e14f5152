"""`onoma score`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import onoma
from onoma.cli.corpora import CorpusOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import AsJson, MetricName
from onoma.cli.outputs import show


@expand_options
def score(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The labelled corpus.")],
    reading: CorpusOptions,
    predicted: Annotated[
        Path | None,
        Argument(
            metavar="PREDICTED",
            help="The same text with predictions. Without it, GOLD's last columns hold them.",
        ),
    ] = None,
    metric: MetricName = None,
    as_json: AsJson = False,
) -> None:
    """Score predictions against a labelled corpus."""
    from onoma.formats.reading import read_gold_and_predictions

    if predicted:
        report = onoma.score(reading.read([gold]), reading.read([predicted]), metric)
    else:
        report = onoma.score(*read_gold_and_predictions(gold, reading.read_options()), metric)
    show(report.to_json() if as_json else report)
