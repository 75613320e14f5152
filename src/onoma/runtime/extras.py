"""Importing a library that only an extra installs."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from onoma.errors import OnomaError


class MissingExtraError(OnomaError, ImportError):
    """A library is missing or too old. The message ends in the command that installs it."""


@contextmanager
def require_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the import of an optional library. `purpose` starts the error: "Drawing a chart"."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the extra onoma[{extra}] ({error}). Run: {install_command(extra)}"
        ) from None


def install_command(extra: str) -> str:
    """Return the command that installs an extra for the running interpreter.

    It names the extra's libraries, because Onoma itself is not on PyPI.
    """
    from importlib.metadata import requires

    entries = (entry.partition(";") for entry in requires("onoma") or ())
    libraries = [name.strip() for name, _, marker in entries if re.search(rf"\b{extra}\b", marker)]
    # An environment made by uv has no pip.
    pip, uv = (
        [sys.executable, "-m", "pip", "install"],
        ["uv", "pip", "install", "-p", sys.executable],
    )
    words = [*(pip if find_spec("pip") else uv), *libraries]
    # Double quotes mean the same to sh, cmd and PowerShell.
    return " ".join(word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"' for word in words)
