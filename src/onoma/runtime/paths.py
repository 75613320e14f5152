"""Paths as arguments, and telling whether two of them are one file."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, TypeVar

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")


def as_list(given: PathLike | Iterable[Item]) -> list[PathLike | Item]:
    """Return a list for an argument that is either one path or any number of items."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def file_identity(file: PathLike | IO[Any]) -> tuple[int, int] | None:
    """Return what all names and streams of one regular file share, or None for anything else."""
    try:
        if isinstance(file, str | os.PathLike):
            status = Path(file).stat()
        else:
            status = os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
