"""The files that a folder stands for."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from onoma.runtime.paths import PathLike

_HIDDEN = re.compile(r"\.|~\$|(?:thumbs\.db|desktop\.ini|__macosx)$", re.IGNORECASE)
"""Also what Windows hides, Office's lock files, and what a Mac adds to a ZIP archive."""


def files_in(folder: PathLike, fail: Callable[[OSError], None] | None = None) -> list[Path]:
    """Its regular files at any depth, by name, but for hidden ones.

    A subfolder that cannot be listed is an error, or goes to `fail`.
    """
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=fail or _raise):
        folders[:] = _visible(folders)
        found += filter(Path.is_file, (Path(parent, file) for file in _visible(files)))
    return found


def is_annotation(path: Path) -> bool:
    """Whether it is one of the files that brat keeps beside the texts."""
    return path.suffix == ".ann" or path.name in (
        "annotation.conf",
        "kb_shortcuts.conf",
        "tools.conf",
        "visual.conf",
    )


def _visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not _HIDDEN.match(name))


def _raise(error: OSError) -> None:
    raise error
