"""Where a command's results go."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from onoma.cli.terminal import Terminal
from onoma.errors import OnomaError
from onoma.runtime.atomic import replacing
from onoma.runtime.compression import packed_as
from onoma.runtime.paths import PathLike

STANDARD = "-"
"""The name of standard input or output."""
_MODEL_SUFFIXES = ("", ".onoma", ".model", ".bin", ".vectors")


@contextmanager
def output_stream(path: str, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """A stream to a file that is replaced only on success, or to standard output.

    Enter before any long work: it fails at once if the file is an input or cannot be written.
    """
    if (target := file_identity(path, sys.stdout)) is not None:
        for source in filter(None, inputs):
            if file_identity(source, sys.stdin) == target:
                raise OnomaError(f"The output is also the input {source}. Name another file.")
    if path != STANDARD:
        with replacing(path) as stream:
            yield stream
    elif sys.stdout.isatty():
        yield cast(BinaryIO, Terminal(sys.stdout.buffer))
    else:
        yield sys.stdout.buffer


@contextmanager
def text_stream(path: str, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """An `output_stream` that packs its text if the name ends in .gz."""
    with output_stream(path, inputs) as file, packed_as(path, file) as stream:
        yield stream


@contextmanager
def model_stream(path: str, inputs: Iterable[PathLike | None]) -> Iterator[BinaryIO]:
    """An `output_stream` for a model, a tagger or a table of vectors.

    It replaces only a file that is such, or has a name fit for one, as a damaged model may.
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


def file_identity(path: PathLike, standard: TextIO) -> tuple[int, int] | None:
    """What a regular file has in common with its other names. "-" means the `standard` stream."""
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD else Path(path).stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def show(result: object) -> None:
    """Write a result to standard output, with a line feed after it."""
    with output_stream(STANDARD, ()) as stream:
        stream.write(f"{result}\n".encode(errors="backslashreplace"))
