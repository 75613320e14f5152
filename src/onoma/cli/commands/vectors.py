"""`onoma vectors`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.options import Column, Encoding, LanguageCode
from onoma.cli.outputs import STANDARD, model_stream
from onoma.cli.terminal import progress_bar, say
from onoma.cli.texts import TextInput, TextOptions
from onoma.errors import OnomaError


def vectors(
    inputs: Annotated[
        list[str],
        Argument(metavar="FILE|FOLDER|-", help="Raw texts, or one word2vec or fastText text file."),
    ],
    output: Annotated[str, Option("--output", "-o", metavar="TABLE", help="The file to write.")],
    language: LanguageCode = None,
    epochs: Annotated[int, Option(min=1, metavar="N", help="Passes over the text.")] = 10,
    lines: Annotated[
        bool, Option("--lines", help="Stream the files, and take each line as a text.")
    ] = False,
    column: Column = None,
    encoding: Encoding = None,
) -> None:
    """Learn word vectors from text, or compile a file of them."""
    from onoma.annotators.vectors.text_files import holds_vectors

    source = TextInput(TextOptions(inputs, lines=lines, column=column, encoding=encoding))
    named = [Path(name) for name in inputs if name != STANDARD]
    vector_files = [path for path in named if path.is_file() and holds_vectors(path)]
    if vector_files and len(inputs) > 1:
        raise OnomaError(
            f"{vector_files[0]} holds vectors already. Give it alone, or give only text."
        )
    with model_stream(output, source.files) as stream, progress_bar() as progress:
        if vector_files:
            table = onoma.read_vectors(vector_files[0], language=language)
        else:
            texts = (document.text for document in source.documents)
            table = onoma.learn_vectors(texts, language=language, epochs=epochs, progress=progress)
        table.dump(stream)
    say(f"Wrote {output}: {len(table.index):,} words in {table.dimensions} dimensions.")
    source.failures.exit_if_any()
