"""The options that overrule a model with lists and grammars."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from onoma.errors import OnomaError

Always = Annotated[
    list[str] | None,
    Option(metavar="LABEL=FILE[:COLUMN]", help="Always tag the names in a list or a spreadsheet."),
]
Never = Annotated[
    list[str] | None,
    Option(metavar="[LABEL=]FILE[:COLUMN]", help="Never tag these names, or never with LABEL."),
]
Grammars = Annotated[
    list[str] | None,
    Option(
        "--grammar",
        metavar="[LABEL=]GRAMMAR",
        help="Tag what a grammar matches: dates, times, money, percentages, or a file.",
    ),
]
Lists = Annotated[
    list[str] | None,
    Option("--list", metavar="NAME=FILE[:COLUMN]", help="A list that a grammar calls @NAME."),
]
IgnoreCase = Annotated[
    bool, Option("--ignore-case", help="Match the lists in upper and lower case alike.")
]


def list_option_files(*options: list[str] | None) -> list[str]:
    """List the files that these options name, both with and without a possible :COLUMN."""
    files = [_split_label(given)[1] for option in options for given in option or ()]
    return [*files, *(file.rpartition(":")[0] for file in files if ":" in file)]


def read_lists_by_label(
    given: list[str] | None, example: str | None, encoding: str | None
) -> dict[str, Iterable[str]]:
    """Gather each label's entries from arguments of the form LABEL=FILE.

    With an `example` for the error message, the label is required. Otherwise it may be left out.
    """
    from onoma.annotators.lists.entries import entries_of
    from onoma.model.rules import EVERY_LABEL

    names: dict[str, Iterable[str]] = {}
    for label, file in map(_split_label, given or ()):
        if example and not label:
            raise OnomaError(f"Say what the names in {file} are, as in {example}={file}.")
        label = label or EVERY_LABEL
        names[label] = chain(names.get(label, ()), entries_of(file, label, encoding))
    return names


def _split_label(given: str) -> tuple[str, str]:
    label, equals, file = given.partition("=")
    return (label, file) if equals and not Path(given).exists() else ("", given)
