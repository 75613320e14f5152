"""The errors and warnings that Onoma raises for a user's input."""

import difflib
from collections.abc import Iterable


class OnomaError(ValueError):
    """Bad input. The message is one line that gives the place, the cause and a remedy."""


class CaretError(OnomaError):
    """An error whose message is followed by the user's faulty line, and a caret under the fault."""


class OnomaWarning(UserWarning):
    """Input that was usable only after a change, which the message describes."""


class SpanWarning(OnomaWarning):
    """Spans were moved or left out in one place. A corpus may cause very many of these."""


def choices(wrong: str, valid: Iterable[str]) -> str:
    """Return the end of a message about a mistyped name: the nearest valid name, then all."""
    names = list(valid)
    nearest = difflib.get_close_matches(wrong, names, n=1)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    return f"{guess}Choose from: {', '.join(names)}."
