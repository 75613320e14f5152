"""`onoma transliterate`"""

from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import onoma
from onoma.cli.options import Encoding, Output
from onoma.cli.outputs import STANDARD, text_stream
from onoma.cli.texts import TextInput, TextOptions

if TYPE_CHECKING:
    from onoma.text.sera import Script


def transliterate(
    to: Annotated[str, Option(metavar="fidel|sera", help="The script to write.")],
    source: Annotated[
        str, Argument(metavar="FILE|-", help="A text, or a corpus, whose labels are kept.")
    ] = STANDARD,
    output: Output = STANDARD,
    encoding: Encoding = None,
) -> None:
    """Convert Amharic between fidel and SERA."""
    from onoma.formats import dump, format_for
    from onoma.formats.columns import pos_columns

    script = cast("Script", to)
    onoma.transliterate("", script)  # This refuses a wrong name before any input is awaited.
    inputs = TextInput(TextOptions([source], encoding=encoding), keep_entities=True)
    with text_stream(output, inputs.files) as stream:
        documents = [onoma.transliterate(document, script) for document in inputs.documents]
        inputs.failures.exit_if_any()
        if any(document.entities for document in documents):
            default = "conll" if documents[0].tokens else "jsonl"
            named = output != STANDARD and not output.endswith(".txt")
            dump(documents, stream, format_for(output) if named else default)
        elif documents and documents[0].columns:
            stream.writelines(pos_columns.write(documents))
        else:
            stream.write("\n".join(document.text for document in documents).encode())
