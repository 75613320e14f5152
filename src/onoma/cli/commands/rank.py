"""`onoma rank`"""

from typing import Annotated

from typer import Option

import onoma
from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import Output
from onoma.cli.outputs import STANDARD
from onoma.cli.texts import TextInput, TextOptions


@expand_options
def rank(
    model: ModelOptions,
    texts: TextOptions,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="Sentences to choose.")] = 100,
    output: Output = STANDARD,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="labelstudio, prodigy, doccano, brat, or as for `tag`."),
    ] = None,
) -> None:
    """Choose the sentences most worth annotating next."""
    from onoma.cli.results import document_writer, output_format

    format, source = output_format(to, output), TextInput(texts)
    inputs = [*source.files, *model.files]
    with source.writing_to(document_writer(output, format, inputs, predicted=True)) as out:
        out.write(onoma.rank(model.load(), source.documents, n, threads=model.threads))
