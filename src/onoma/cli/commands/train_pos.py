"""`onoma train-pos`"""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.corpora import corpus_files, read_tagged_corpora
from onoma.cli.options import Encoding, LanguageCode, TagColumn, Threads
from onoma.cli.outputs import model_stream
from onoma.cli.terminal import progress_bar, say


def train_pos(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Corpora with parts of speech.")],
    output: Annotated[str, Option("--output", "-o", metavar="TAGGER", help="The file to write.")],
    method: Annotated[
        str,
        Option(metavar="crf|hmm|morfeusz", help="morfeusz chooses among a Polish word's readings."),
    ] = "crf",
    column: TagColumn = None,
    language: LanguageCode = None,
    threads: Threads = None,
    encoding: Encoding = None,
) -> None:
    """Train a part-of-speech tagger."""
    began = time.perf_counter()
    with model_stream(output, corpus_files(files)) as stream, progress_bar() as progress:
        tagger = onoma.train_pos(
            read_tagged_corpora(files, encoding),
            method=method,
            column=column,
            language=language,
            threads=threads,
            progress=progress,
        )
        tagger.dump(stream)
    seconds = time.perf_counter() - began
    say(f"Wrote {output} in {seconds:.1f} s, from {tagger.card['tokens']:,} tokens.")
