"""Writing a file or a folder atomically, so that a failure leaves the old one as it was."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` once it is complete.

    Entering fails at once if the path cannot be written, so enter before any long work.
    """
    given = Path(path)
    if given.is_dir():
        raise OnomaError(f"Cannot write {given}: it is a folder. Name a file.")
    if given.exists() and not given.is_file():  # a pipe or a device cannot be replaced
        with given.open("wb") as stream:
            yield stream
        return
    target = given.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise OnomaError(f"Cannot write {given}: it is read-only.")
    partial = _beside(target)
    try:
        try:
            partial.touch(exist_ok=False)
        except OSError as error:
            raise OnomaError(f"Cannot write {given}: {error.strerror}.") from None
        with partial.open("wb") as stream:
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):  # it was renamed, or never made
            partial.unlink()


@contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """A folder that gets the name `path` once it is complete. It replaces only an empty one."""
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise OnomaError(f"Cannot write {path}: it exists. Name a new or an empty folder.")
    partial = _beside(target)
    try:
        try:
            partial.mkdir()
        except OSError as error:
            raise OnomaError(f"Cannot write {path}: {error.strerror}.") from None
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
            target.rmdir()
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _beside(target: Path) -> Path:
    return target.with_name(f".onoma-{secrets.token_hex(6)}.part")
