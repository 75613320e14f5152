"""`onoma derive`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.cli.options import ListEncoding, Output
from onoma.cli.outputs import STANDARD, text_stream
from onoma.errors import OnomaError


def derive(
    file: Annotated[Path, Argument(metavar="LIST", help="A list of names.")],
    rules: Annotated[
        str, Option(metavar="FILE", help="Endings and their replacements.")
    ] = "de/inhabitants.rules",
    output: Output = STANDARD,
    list_encoding: ListEncoding = None,
) -> None:
    """Derive words from names, such as Bremer from Bremen."""
    from onoma.annotators.base import BuildContext
    from onoma.annotators.lists.derivation import derive_words
    from onoma.annotators.lists.sources import ListSource
    from onoma.text.language import Language

    if (path := BuildContext(Language(), [Path()]).find(rules)) is None:
        raise OnomaError(f"There is no file {rules}. Check its path.")
    with text_stream(output, [file, path]) as stream:
        words = dict.fromkeys(derive_words(ListSource(encoding=list_encoding).read(file), path))
        stream.writelines(f"{word}\n".encode() for word in words)
