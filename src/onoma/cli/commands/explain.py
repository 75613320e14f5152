"""`onoma explain`"""

import re
from typing import Annotated

from msgspec import json
from typer import Argument, Option

from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import AsJson
from onoma.cli.outputs import show
from onoma.errors import OnomaError


@expand_options
def explain(
    model: ModelOptions,
    text: Annotated[str, Argument(metavar="TEXT", help="A sentence or a longer text.")],
    span: Annotated[
        str | None,
        Argument(metavar="[WORDS|START:END]", help="What to explain. By default each entity."),
    ] = None,
    label: Annotated[
        str | None, Option("--label", metavar="LABEL", help="Why did it get this label, or not?")
    ] = None,
    every: Annotated[bool, Option("--all", help="List every contribution.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show why a span got its label, or none."""
    from onoma.analysis.explain.explanation import SHOWN, explain
    from onoma.analysis.explain.spans import find_spans

    if re.search("[\ud800-\udfff]", text):
        raise OnomaError("The text is not valid in the terminal's encoding. Give it as UTF-8.")
    recogniser = model.load()
    asked = [(start, end, label) for start, end in find_spans(text, span)] if span else []
    if not span:
        asked = [(e.start, e.end, label or e.label) for e in recogniser(text).entities]
    if not asked:
        raise OnomaError("The model finds no entity. Give the words to explain after the text.")
    found = [explain(recogniser, text, start, end, label=label) for start, end, label in asked]
    if as_json:
        show(json.Encoder().encode_lines(found).decode().removesuffix("\n"))
    else:
        show("\n\n".join(explanation.to_text(None if every else SHOWN) for explanation in found))
