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
from onoma.runtime.output_file import name_write_errors, open_output
from onoma.runtime.paths import PathLike


@contextmanager
def atomic_file(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of `path` once it is complete.

    Entering fails at once if the path cannot be written, so enter before any long work.
    """
    given = Path(path)
    if given.is_dir():
        raise OnomaError(f"Cannot write {given}: it is a folder. Name a file.")
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        with open_output(given) as stream:
            yield stream
        return
    target = given.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise OnomaError(f"Cannot write {given}: it is read-only.")
    partial = _temporary_name(target)
    try:
        try:
            partial.touch(exist_ok=False)
        except OSError as error:
            raise OnomaError(f"Cannot write {given}: {error.strerror}.") from None
        with open_output(partial, name=given) as stream:
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            with name_write_errors(given):
                os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):  # It has been renamed, or was never made.
            partial.unlink()


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Yield a folder that is renamed to `path` once complete. It replaces only an empty one."""
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise OnomaError(f"Cannot write {path}: it exists. Name a new or an empty folder.")
    partial = _temporary_name(target)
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
    except OSError as error:
        # The user does not know the temporary name, so give the one that the file would have had.
        if isinstance(error.filename, str) and error.filename.startswith(str(partial)):
            error.filename = os.fspath(Path(path, Path(error.filename).relative_to(partial)))
        raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def output_folder(path: Path) -> Iterator[None]:
    """Make a folder and its parents. After a failure, those that are new and empty are removed."""
    new = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        path.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for folder in new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _temporary_name(target: Path) -> Path:
    return target.with_name(f".onoma-{secrets.token_hex(6)}.part")
