"""Where a command's documents go, and in which format."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from onoma.cli.outputs import STANDARD, Inputs, output_stream, refuse_overwriting
from onoma.errors import OnomaError
from onoma.formats import kinds
from onoma.formats.writing import MARKED, DocumentWriter, open_writer, stream_writer


def output_format(asked: str | None, output: str) -> str:
    """Choose by `--to`, else by the file's name, else by whether the output is a terminal."""
    if asked is not None:
        return kinds.parse_name(asked, [MARKED, *kinds.WRITABLE], "output")
    if output != STANDARD:
        return kinds.format_for(output)
    return MARKED if sys.stdout.isatty() else "jsonl"


@contextmanager
def document_writer(
    output: str, format: str, inputs: Inputs, **options: Any
) -> Iterator[DocumentWriter]:
    """Like `output_stream`, it is entered before any long work. `options` are for `dump`."""
    if output != STANDARD:
        refuse_overwriting(output, inputs)
        with open_writer(output, format, **options) as writer:
            yield writer
        return
    if format == kinds.BRAT or (format == "spacy" and sys.stdout.isatty()):
        what = "folder" if format == kinds.BRAT else "binary file"
        raise OnomaError(f"{format} is written to a {what}. Give -o its name.")
    with output_stream(output, inputs) as stream:
        yield stream_writer(stream, format, **options)
