"""Paths as arguments."""

import os
from collections.abc import Iterable
from typing import TypeVar

PathLike = str | os.PathLike[str]
Item = TypeVar("Item")


def several(given: PathLike | Iterable[Item]) -> list[PathLike | Item]:
    """An argument that is one path, or any number of things."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
