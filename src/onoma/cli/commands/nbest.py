"""`onoma nbest`"""

import re
from typing import TYPE_CHECKING, Annotated, BinaryIO

from msgspec.structs import asdict, replace
from typer import Option

from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import AsJson, Output
from onoma.cli.outputs import STANDARD, text_stream
from onoma.cli.texts import TextInput, TextOptions
from onoma.document import Document

if TYPE_CHECKING:
    from onoma.analysis.nbest import Alternatives


@expand_options
def nbest(
    model: ModelOptions,
    texts: TextOptions,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="Analyses for each sentence.")] = 5,
    output: Output = STANDARD,
    as_json: AsJson = False,
) -> None:
    """List each sentence's likeliest analyses."""
    from onoma.analysis.nbest import alternatives
    from onoma.formats.json.records import add_document_fields, encode_line

    source = TextInput(texts)
    with source.writing_to(text_stream(output, [*source.files, *model.files])) as stream:
        recogniser = model.load()
        for document in source.documents.with_pauses():
            if document is None:
                stream.flush()
                continue
            for sentence in alternatives(recogniser, document, n):
                if as_json or not stream.isatty():
                    stream.write(encode_line(add_document_fields(asdict(sentence), document)))
                else:
                    _write_analyses(sentence, stream)


def _write_analyses(sentence: "Alternatives", stream: BinaryIO) -> None:
    from onoma.formats import marked

    for analysis in sentence.analyses:
        figure = f"{analysis.probability:.4f}  "
        shift = len(figure) - sentence.start
        entities = [replace(e, start=e.start + shift, end=e.end + shift) for e in analysis.entities]
        marked.write([Document(figure + re.sub(r"\s", " ", sentence.text), entities)], stream)
    stream.write(b"\n")
