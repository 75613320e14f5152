"""Where a command's documents go, and in which format."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from onoma.cli.outputs import STANDARD, text_stream
from onoma.cli.view import draw
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats import brat, dump, kinds, tabular
from onoma.runtime.atomic import new_folder
from onoma.runtime.paths import PathLike

VIEW = "marked"


class Results(NamedTuple):
    write: Callable[[Iterable[Document]], None]
    """To be called once, with all the documents."""
    flush: Callable[[], None]


def output_format(asked: str | None, output: str) -> str:
    """What `--to` says; else what the file's name says; else what suits a terminal or a pipe."""
    if asked is not None:
        return kinds.named(asked, [VIEW, *kinds.WRITABLE], "output")
    if output != STANDARD:
        return kinds.format_for(output)
    return VIEW if sys.stdout.isatty() else "jsonl"


@contextmanager
def results(
    output: str, format: str, inputs: Iterable[PathLike | None], **options: Any
) -> Iterator[Results]:
    """Like `output_stream`, it is entered before any long work. `options` are for `dump`."""
    if output == STANDARD and (format == kinds.BRAT or (format == "spacy" and sys.stdout.isatty())):
        what = "folder" if format == kinds.BRAT else "binary file"
        raise OnomaError(f"{format} is written to a {what}. Give -o its name.")
    if format == kinds.BRAT:
        with new_folder(output) as folder:
            yield Results(lambda documents: brat.write(documents, folder), lambda: None)
        return
    with text_stream(output, inputs) as stream:
        if format == "csv" and output != STANDARD:
            stream.write(tabular.SIGNATURE)
        if format == VIEW:
            yield Results(lambda documents: draw(documents, stream), stream.flush)
        else:
            yield Results(
                lambda documents: dump(documents, stream, format, **options), stream.flush
            )
