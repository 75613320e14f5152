"""The files that a folder stands for."""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from onoma.errors import OnomaError, OnomaWarning
from onoma.runtime.paths import PathLike

ErrorHandler = Callable[[Exception], None]
"""It is given the error of each file that cannot be read. If it returns, the file is skipped."""

_HIDDEN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)
"""Dot files, Office's lock files, what Windows hides, and what a Mac adds to a ZIP archive."""
_BRAT_SETTINGS = ("annotation.conf", "kb_shortcuts.conf", "tools.conf", "visual.conf")


def raise_error(error: Exception) -> None:
    raise error


def list_files(folder: PathLike, on_error: ErrorHandler = raise_error) -> list[Path]:
    """List the regular files at any depth, except hidden ones, in order of folder and name.

    Links are followed, but each folder is listed only once, under its own name if it has one
    here. A broken link and a folder that cannot be listed go to `on_error`.
    """
    found: list[Path] = []
    listed: set[str] = set()
    root = Path(folder).resolve()
    tops = [Path(folder)]
    for top in tops:  # Each linked folder is appended, and so is walked after the real ones.
        target = top.resolve()
        if str(target) in listed or target in root.parents:
            message = f"{top} is skipped: the link leads back to files that are read already."
            warnings.warn(message, OnomaWarning, stacklevel=1)
            continue
        for parent, folders, files in os.walk(top, onerror=on_error):
            if (real := os.path.realpath(parent)) in listed:
                folders.clear()
                continue
            listed.add(real)
            folders[:] = _visible(folders)
            tops += filter(Path.is_symlink, (Path(parent, name) for name in folders))
            for path in (Path(parent, name) for name in _visible(files)):
                if os.path.isfile(path):  # noqa: PTH113, as Path.is_file may raise
                    found.append(path)
                elif error := _why_missing(path):
                    on_error(error)
    return sorted(found, key=lambda path: path.parts[:-1]) if len(tops) > 1 else found


def list_texts(
    folder: PathLike,
    on_error: ErrorHandler = raise_error,
    exclude: Callable[[Path], bool] | None = None,
) -> list[Path]:
    """List the files to tag or redact. Those that brat keeps beside its texts are left out."""
    texts = [
        path
        for path in list_files(folder, on_error)
        if not (path.suffix == ".ann" or path.name in _BRAT_SETTINGS or (exclude and exclude(path)))
    ]
    if not texts:
        on_error(empty_folder_error(folder))
    return texts


def empty_folder_error(folder: PathLike) -> OnomaError:
    return OnomaError(f"{folder}: the folder has no files.")


def broken_link_error(path: Path) -> OnomaError | None:
    """Explain why a path cannot be found, if it is a link."""
    if not path.is_symlink():
        return None
    return OnomaError(f"{path}: the link to {path.readlink()} is broken. Mend or remove it.")


def _visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not _HIDDEN.match(name))


def _why_missing(path: Path) -> Exception | None:
    """Return None for what exists but is no regular file, such as a socket."""
    try:
        path.stat()
    except PermissionError as error:
        return error
    except OSError as error:
        return broken_link_error(path) or error
    return None
