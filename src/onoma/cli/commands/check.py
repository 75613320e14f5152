"""`onoma check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from onoma.cli.corpora import corpus_files
from onoma.cli.models import ModelOptions
from onoma.cli.options import (
    AsJson,
    CorpusFormat,
    Encoding,
    Ignore,
    LanguageCode,
    SentenceEnd,
    TagNames,
    Threads,
)
from onoma.cli.outputs import STANDARD, output_stream


def check(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE|FOLDER", help="Labelled corpora, such as train and then test."),
    ],
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="List where this model doubts the labels."),
    ] = None,
    language: LanguageCode = None,
    every: Annotated[
        bool, Option("--all", help="List every finding, and not only the first of each kind.")
    ] = False,
    as_json: AsJson = False,
    source_format: CorpusFormat = None,
    tags: TagNames = None,
    encoding: Encoding = None,
    ignore: Ignore = None,
    sentence_end: SentenceEnd = None,
    threads: Threads = None,
) -> None:
    """Count what corpora hold, and list what is amiss. The status is 1 if there are faults."""
    from onoma.analysis.check.corpora import check

    with output_stream(STANDARD, corpus_files(files)) as stream:
        checkup = check(
            *files,
            model=ModelOptions(model, threads=threads).load() if model else None,
            language=language,
            format=source_format,
            tags=tags and tags.split(","),
            encoding=encoding,
            ignore=ignore,
            sentence_end=sentence_end,
        )
        text = checkup.to_json() if as_json else checkup.to_text() if every else str(checkup)
        stream.write(f"{text}\n".encode(errors="backslashreplace"))
    if checkup.faults:
        raise Exit(1)
