"""`onoma train`"""

import time
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.corpora import CorpusOptions, corpus_files, report_repairs
from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import LanguageCode, NewModel, Resources, Threads
from onoma.cli.outputs import model_stream, show
from onoma.cli.terminal import progress_bar, say
from onoma.errors import OnomaError


@expand_options
def train(
    output: NewModel,
    reading: CorpusOptions,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Labelled corpora.")] = None,
    dev: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A held-out corpus, to stop early on, calibrate and score."),
    ] = None,
    partial: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A corpus in which only the labels that occur were annotated."),
    ] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Continue this model, such as de, on the corpora."),
    ] = None,
    keep_labels: Annotated[
        bool | None,
        Option(
            "--keep-labels/--drop-labels",
            help="The labels that only the --from model has. By default they are kept, unless "
            "the corpus has its own names for persons, places and organisations.",
        ),
    ] = None,
    recipe: Annotated[
        str | None,
        Option(metavar="NAME|FILE.toml", help="A built-in recipe, or yours; else `default`."),
    ] = None,
    language: LanguageCode = None,
    vectors: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Word vectors to add: a table, or a word2vec text file."),
    ] = None,
    resources: Resources = None,
    threads: Threads = None,
) -> None:
    """Train a model on labelled corpora, or continue one."""
    from onoma.formats.corpora import mark_partial

    if not (files or partial):
        raise OnomaError("There is nothing to train on. Name a labelled corpus.")
    began = time.perf_counter()
    inputs = [*corpus_files(files, dev, partial, vectors, [resources]), recipe, start]
    with model_stream(output, inputs) as stream, progress_bar() as progress:
        earlier = ModelOptions(start, threads=threads).load() if start else None
        corpus, held_out = reading.read(files), reading.read(dev)
        parts = [reading.read([path]) for path in partial or ()]
        report_repairs(corpus, held_out, *parts)
        documents = [*corpus, *chain.from_iterable(map(mark_partial, parts))]
        model = onoma.train(
            documents,
            dev=held_out if dev else None,
            recipe=recipe,
            language=language,
            vectors=vectors or (),
            start=earlier,
            keep_labels=keep_labels,
            resources=resources,
            threads=threads,
            progress=progress,
        )
        model.dump(stream)
    seconds = time.perf_counter() - began
    gold = mark_partial(held_out) if earlier or partial else held_out
    outcome = f" F1 on dev: {onoma.evaluate(model, gold).f1:.2f}." if dev else ""
    say(f"Wrote {output} in {seconds:.1f} s. Entity types: {len(model.labels)}.{outcome}")
    if earlier:
        if dropped := [label for label in earlier.labels if label not in model.labels]:
            say(f"Dropped labels: {', '.join(dropped)}. --keep-labels keeps them.")
        note = "On dev." if dev else "On the training text, which flatters. Give --dev."
        show(f"{onoma.changes(earlier, model, held_out or documents)}\n\n{note}")
