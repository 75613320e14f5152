"""`onoma split`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.cli.corpora import CorpusOptions, corpus_files, report_repairs
from onoma.cli.option_groups import expand_options
from onoma.cli.options import LanguageCode
from onoma.cli.outputs import STANDARD
from onoma.cli.terminal import say
from onoma.errors import OnomaError


@expand_options
def split(
    files: Annotated[list[Path], Argument(metavar="FILE|FOLDER", help="Labelled corpora.")],
    reading: CorpusOptions,
    train: Annotated[str, Option(metavar="OUT", help="The file to train on.")],
    test: Annotated[str, Option(metavar="OUT", help="The file to evaluate on.")],
    dev: Annotated[
        str | None, Option(metavar="OUT", help="A further held-out file, for `train --dev`.")
    ] = None,
    count: Annotated[
        int, Option("--one-in", min=2, metavar="N", help="The share of each held-out file.")
    ] = 5,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For the draw.")] = 0,
    language: LanguageCode = None,
) -> None:
    """Hold out a part of a corpus to evaluate on."""
    from onoma.cli.results import document_writer, output_format
    from onoma.experiments.holdout import hold_out
    from onoma.formats import losses
    from onoma.formats.corpora import labels_in
    from onoma.formats.source import format_count

    names = [train, *filter(None, [dev]), test]
    if STANDARD in names or len({Path(name).resolve() for name in names}) < len(names):
        raise OnomaError("Give --train, --test and --dev each a file of its own.")
    if count < len(names):
        raise OnomaError("With --dev, --one-in 2 leaves nothing to train on. Give 3 or more.")
    formats, inputs = [output_format(None, name) for name in names], list(corpus_files(files))
    with ExitStack() as stack:
        outputs = [
            stack.enter_context(document_writer(name, format, inputs, language=language))
            for name, format in zip(names, formats, strict=True)
        ]
        corpus = reading.read(files)
        report_repairs(corpus)
        parts, unit = hold_out(corpus, len(names) - 1, count, language, seed)
        for output, part in zip(outputs, parts, strict=True):
            output.write(part)
            output.flush()  # A full disk must show before any of the files is replaced.
    for name, format, part in zip(names, formats, parts, strict=True):
        entities = format_count(
            sum(len(document.entities) for document in part), "entity", "entities"
        )
        say(f"Wrote {name}: {format_count(len(part), unit)}, {entities}.")
        for loss in losses.describe_losses(part, format):
            say(f"Warning: {loss}")
        if missing := sorted(labels_in(corpus) - labels_in(part)):
            say(f"Warning: {name} has no {', '.join(missing)}. Annotate more of them.")
