"""Streams that write all that they are given, or raise an error that names their file."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter, FileIO
from typing import Any

from onoma.runtime.paths import PathLike

_BUFFER_SIZE = 1 << 16


class WriteError(OSError):
    """An output failed. Unlike an input that cannot be read, this ends the whole job."""


@contextmanager
def name_write_errors(name: PathLike) -> Iterator[None]:
    """Add the name to errors such as a full disk, which the system reports without one."""
    try:
        yield
    except OSError as error:
        if error.filename or not error.errno or isinstance(error, BrokenPipeError):
            raise
        raise WriteError(error.errno, error.strerror, os.fspath(name)) from None


class OutputFile(FileIO):
    """An unbuffered file, which is called `shown_name` in errors."""

    def __init__(self, file: PathLike | int, mode: str, shown_name: PathLike) -> None:
        self._shown_name = shown_name
        try:
            super().__init__(file, mode, closefd=not isinstance(file, int))
        except OSError as error:
            raise WriteError(error.errno, error.strerror, os.fspath(shown_name)) from None

    def write(self, data: Any) -> int:
        """A disk that fills up takes part of the data without an error, so write the rest too."""
        rest = memoryview(data).cast("B")
        size = len(rest)
        with name_write_errors(self._shown_name):
            while rest:
                written: int | None = super().write(rest)
                if written is None:  # The file is a full pipe in non-blocking mode.
                    raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))
                rest = rest[written:]
        return size

    def close(self) -> None:
        with name_write_errors(self._shown_name):
            super().close()


def open_output(path: PathLike, mode: str = "wb", name: PathLike | None = None) -> BufferedWriter:
    """Open a file to write. Errors give `name`, which is by default the path."""
    return BufferedWriter(OutputFile(path, mode, name or path), _BUFFER_SIZE)
