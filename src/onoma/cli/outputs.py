"""Where a command's results go."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from onoma.errors import OnomaError
from onoma.runtime.atomic import atomic_file
from onoma.runtime.compression import compress_by_name
from onoma.runtime.paths import PathLike, file_identity
from onoma.runtime.terminal import EscapingStream

STANDARD = "-"
"""The name of standard input or output."""
Inputs = Iterable[PathLike | BinaryIO | None]
"""What a command reads, which its output must not replace."""
_MODEL_SUFFIXES = ("", ".onoma", ".model", ".bin", ".vectors")


@contextmanager
def output_stream(path: str, inputs: Inputs) -> Iterator[BinaryIO]:
    """Yield a stream to a file that is replaced only on success, or to standard output.

    Enter before any long work: it fails at once if the file is an input or cannot be written.
    """
    refuse_overwriting(path, inputs)
    if path != STANDARD:
        with atomic_file(path) as stream:
            yield stream
    elif sys.stdout.isatty():
        yield cast(BinaryIO, EscapingStream(sys.stdout.buffer))
    else:
        yield sys.stdout.buffer


@contextmanager
def text_stream(path: str, inputs: Inputs) -> Iterator[BinaryIO]:
    """An `output_stream` that compresses its text if the name ends in .gz."""
    with output_stream(path, inputs) as file, compress_by_name(path, file) as stream:
        yield stream


@contextmanager
def model_stream(path: str, inputs: Inputs) -> Iterator[BinaryIO]:
    """An `output_stream` for a model, a tagger or a table of vectors.

    It replaces only a file of those kinds. A damaged model is recognised by its suffix.
    """
    from onoma.runtime.container import is_stored

    if path == STANDARD:
        raise OnomaError("The result is binary, and is written to a file. Give -o its name.")
    with output_stream(path, inputs) as stream:
        if Path(path).is_file() and Path(path).suffix not in _MODEL_SUFFIXES:
            with Path(path).open("rb") as old:
                if (head := old.read(16)) and not is_stored(head):
                    raise OnomaError(f"{path} exists, and is no model or table. Name another file.")
        yield stream


def refuse_overwriting(path: str, inputs: Inputs) -> None:
    """Refuse an output that is one of the inputs, under any name."""
    if (target := file_identity(sys.stdout if path == STANDARD else path)) is not None:
        for source in filter(None, inputs):
            given = sys.stdin.buffer if source == STANDARD else source
            if file_identity(given) == target:
                name = source if isinstance(source, str | os.PathLike) else STANDARD
                raise OnomaError(f"The output is also the input {name}. Name another file.")


def is_standard_output(path: Path) -> bool:
    """Return whether the shell has redirected standard output to this file."""
    return (target := file_identity(sys.stdout)) is not None and file_identity(path) == target


def show(result: object) -> None:
    """Write a result to standard output, with a line feed after it."""
    with output_stream(STANDARD, ()) as stream:
        stream.write(f"{result}\n".encode(errors="backslashreplace"))
