"""`onoma distil`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.options import Column, Encoding, LanguageCode, NewModel, Threads
from onoma.cli.outputs import model_stream, show
from onoma.cli.terminal import progress_bar, progress_lines, say
from onoma.cli.texts import as_input


def distil(
    inputs: Annotated[list[str], Argument(metavar="TEXT", help="Files and folders of raw text.")],
    teacher: Annotated[
        list[str],
        Option(metavar="NAME|FOLDER", help="A Hugging Face or Onoma model. Several are averaged."),
    ],
    output: NewModel,
    gold: Annotated[
        list[Path] | None,
        Option(metavar="CORPUS", help="Labelled data, for the student and a teacher with no head."),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="A held-out corpus, to calibrate and score on.")
    ] = None,
    language: LanguageCode = None,
    work: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the work here, and resume from it.")
    ] = None,
    tokens: Annotated[
        int | None, Option(metavar="N", help="The most that the teacher labels; else 2 million.")
    ] = None,
    epochs: Annotated[
        int | None, Option(metavar="N", help="The student's passes; else 8, or more if short.")
    ] = None,
    lines: Annotated[bool, Option("--lines", help="Take each line as a text.")] = False,
    column: Column = None,
    encoding: Encoding = None,
    threads: Threads = None,
) -> None:
    """Make a small, fast model from a transformer and raw text."""
    from onoma.formats.corpora import mark_partial
    from onoma.formats.documents import DocumentReader
    from onoma.formats.kinds import LINES
    from onoma.formats.reading import ReadOptions

    # A file that cannot be read stops the command, as the work that follows is long.
    options = ReadOptions(LINES if lines else None, encoding=encoding)
    texts = DocumentReader(map(as_input, inputs), options, column=column)
    sources = [*texts.files, *teacher, *(gold or ()), dev]
    with model_stream(output, sources) as stream, progress_bar() as progress:
        corpora = [mark_partial(onoma.read(path, encoding=encoding)) for path in gold or ()]
        model = onoma.distil(
            texts,
            teacher=teacher,
            gold=list(chain.from_iterable(corpora)) if gold else None,
            dev=onoma.read(dev, encoding=encoding) if dev else None,
            language=language,
            work=work,
            tokens=tokens,
            epochs=epochs,
            threads=threads,
            progress=progress or progress_lines(),
        )
        model.dump(stream)
    from onoma.distillation.comparison import side_by_side

    say(f"Wrote {output}. Entity types: {', '.join(model.labels)}.")
    show(side_by_side(model.card))
