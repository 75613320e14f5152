"""`onoma explain`"""

import re
from typing import Annotated

from msgspec import json
from typer import Argument, Option

from onoma.cli.bundles import bundled
from onoma.cli.models import ModelOptions
from onoma.cli.options import AsJson
from onoma.cli.outputs import show
from onoma.errors import OnomaError


@bundled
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

    if re.search("[\ud800-\udfff]", text):
        raise OnomaError("The text is not valid in the terminal's encoding. Give it as UTF-8.")
    recogniser = model.load()
    asked = [(start, end, label) for start, end in _places(text, span)] if span else []
    if not span:
        asked = [(e.start, e.end, label or e.label) for e in recogniser(text).entities]
    if not asked:
        raise OnomaError("The model finds no entity. Give the words to explain after the text.")
    found = [explain(recogniser, text, start, end, label=label) for start, end, label in asked]
    if as_json:
        show(json.Encoder().encode_lines(found).decode().removesuffix("\n"))
    else:
        show("\n\n".join(explanation.to_text(None if every else SHOWN) for explanation in found))


def _places(text: str, span: str) -> list[tuple[int, int]]:
    """Each occurrence as whole words, or failing that as a part of one."""
    words = r"\s+".join(map(re.escape, span.split()))
    for pattern in (rf"(?<!\w){words}(?!\w)", words) if words else ():
        if places := [match.span() for match in re.finditer(pattern, text)]:
            return places
        if offsets := re.fullmatch(r"(\d{1,12}):(\d{1,12})", span):
            return [(int(offsets[1]), int(offsets[2]))]
    raise OnomaError(f'"{span}" is not in the text. Give some of its words, or START:END.')
