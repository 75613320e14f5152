"""`onoma match`"""

from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.models import ModelOptions
from onoma.cli.options import Encoding, LanguageCode, ListEncoding, Resources, Texts
from onoma.cli.outputs import STANDARD, output_stream
from onoma.cli.rules import Lists, read_lists_by_label
from onoma.cli.texts import TextInput, TextOptions
from onoma.errors import OnomaError
from onoma.runtime.terminal import escape_controls


def match(
    grammar: Annotated[str, Argument(metavar="GRAMMAR", help="A grammar's file.")],
    inputs: Texts = None,
    lists: Lists = None,
    language: LanguageCode = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE.toml", help="Use this recipe's lists and attributes.")
    ] = None,
    resources: Resources = None,
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Use this model's lists and attributes."),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Write a JSON line for each document, as tag does.")
    ] = False,
    encoding: Encoding = None,
    list_encoding: ListEncoding = None,
) -> None:
    """Show what a grammar matches, each match in its context."""
    from onoma.formats import dump
    from onoma.formats.concordance import concordance_lines

    if model and recipe:
        raise OnomaError("--model and --recipe both supply lists. Give one of them.")
    matcher = onoma.load_grammar(
        grammar,
        language=language,
        lists=read_lists_by_label(lists, "--list cities", list_encoding),
        recipe=ModelOptions(model).load() if model else recipe,
        resources=resources,
    )
    source = TextInput(TextOptions(inputs, encoding=encoding))
    with source.writing_to(output_stream(STANDARD, [*source.files, grammar])) as stream:
        matched = matcher.pipe(source.documents)
        if as_json:
            dump(matched, stream, "jsonl")
        else:
            width = max(map(len, matcher.labels))
            lines = (line for document in matched for line in concordance_lines(document, width))
            stream.writelines(
                f"{escape_controls(line)}\n".encode(errors="replace") for line in lines
            )
