"""`onoma tag`"""

import os
import sys
from typing import Annotated

from typer import Option

from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import Output
from onoma.cli.outputs import STANDARD
from onoma.cli.terminal import say
from onoma.cli.texts import TextInput, TextOptions
from onoma.errors import OnomaError


@expand_options
def tag(
    model: ModelOptions,
    texts: TextOptions,
    output: Output = STANDARD,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="marked, jsonl, csv, html, conll, brat or another format. By default marked on "
            "a terminal, jsonl in a pipe, and for a file what its name says.",
        ),
    ] = None,
    known: Annotated[
        bool,
        Option("--known", help="Keep the input's entities, and find none where the label is O."),
    ] = False,
) -> None:
    """Find the entities in texts, tables or corpora."""
    from onoma.cli.results import document_writer, output_format

    if known and texts.column is not None:
        raise OnomaError('With --known, the text is the field "text". Leave out --column.')
    format, source = output_format(to, output), TextInput(texts, keep_entities=known)
    inputs = [*source.files, *model.files]
    with source.writing_to(document_writer(output, format, inputs, predicted=True)) as out:
        recogniser = model.load()
        if not texts.inputs and sys.stdin.isatty():
            say(f"Type the text, and then Ctrl-{'Z' if os.name == 'nt' else 'D'} on a new line.")
        pipe = recogniser.complete if known else recogniser.pipe
        out.write(source.documents.apply(pipe, out.flush))
