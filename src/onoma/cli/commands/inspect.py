"""`onoma inspect`"""

from typing import Annotated

from msgspec import json
from typer import Argument, Option

import onoma
from onoma.cli.models import ModelOptions
from onoma.cli.options import AsJson, Encoding
from onoma.cli.outputs import show
from onoma.cli.texts import TextInput, TextOptions


def inspect(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A model file, or a ready model such as de.")
    ],
    texts: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Show the strongest features that occur in a text or corpus."),
    ] = None,
    as_json: AsJson = False,
    encoding: Encoding = None,
) -> None:
    """Show a model's card, labels, recipe and strongest features."""
    source = TextInput(TextOptions(texts, encoding=encoding))
    found = onoma.inspect(ModelOptions(model).load(), source.documents if texts else None)
    source.failures.exit_if_any()
    show(json.encode(found).decode() if as_json else found)
