"""Loading the model that `-m` names. Each field here is an option of every command that tags."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

import onoma
from onoma.cli.options import ListEncoding, ModelName, Threads
from onoma.cli.rules import (
    Always,
    Grammars,
    IgnoreCase,
    Lists,
    Never,
    list_option_files,
    read_lists_by_label,
)
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.model.recogniser import Model


@dataclass
class ModelOptions:
    """A command takes these as one parameter, and has the decorator `expand_options`."""

    model: ModelName
    labels: Annotated[
        str | None,
        Option(metavar="all|coarse", help="coarse: only PER, LOC and ORG, and no nesting."),
    ] = None
    min_confidence: Annotated[
        float | None, Option(metavar="P", help="Leave out entities less sure than this, 0 to 1.")
    ] = None
    threads: Threads = None
    always: Always = None
    never: Never = None
    grammars: Grammars = None
    lists: Lists = None
    ignore_case: IgnoreCase = False
    list_encoding: ListEncoding = None

    @property
    def files(self) -> list[str]:
        """The files that `load` reads, which no output may replace."""
        return [self.model, *list_option_files(self.always, self.never, self.grammars, self.lists)]

    def load(self) -> "Model":
        if self.lists and not self.grammars:
            raise OnomaError("--list is for a --grammar. To tag a list's names, use --always.")
        model = onoma.load(
            self.model, labels=self.labels, min_confidence=self.min_confidence, threads=self.threads
        )
        if not (self.always or self.never or self.grammars):
            return model
        return model.with_rules(
            always=read_lists_by_label(self.always, "--always PRODUCT", self.list_encoding),
            never=read_lists_by_label(self.never, None, self.list_encoding),
            grammars=self.grammars or (),
            lists=read_lists_by_label(self.lists, "--list cities", self.list_encoding),
            ignore_case=self.ignore_case,
        )
