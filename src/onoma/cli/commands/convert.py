"""`onoma convert`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.cli.corpora import CorpusOptions, corpus_files, report_repairs
from onoma.cli.option_groups import expand_options
from onoma.cli.options import CorpusFormat, LanguageCode
from onoma.cli.outputs import STANDARD
from onoma.cli.terminal import say


@expand_options
def convert(
    files: Annotated[list[Path], Argument(metavar="FILE|FOLDER", help="Labelled corpora.")],
    reading: CorpusOptions,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="brat, ccl, conll, conllu, csv, doccano, germeval, html, huggingface, jsonl, "
            "labelstudio, liner2, marked, prodigy or spacy. By default what OUT's name says.",
        ),
    ] = None,
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A file to write, or for brat a folder.",
            show_default=False,
        ),
    ] = STANDARD,
    source_format: CorpusFormat = None,
    scheme: Annotated[
        str, Option(metavar="iob1|iob2|bioes|bilou", help="For conll, germeval and huggingface.")
    ] = "iob2",
    language: LanguageCode = None,
) -> None:
    """Write corpora in another format, and say what is lost."""
    from onoma.cli.results import document_writer, output_format
    from onoma.formats import losses
    from onoma.formats.writing import MARKED

    format = output_format(to, output)
    with document_writer(
        output, format, corpus_files(files), scheme=scheme, language=language
    ) as out:
        corpus = reading.read(files, source_format)
        report_repairs(corpus)
        out.write(corpus)
    for loss in losses.describe_losses(corpus, format) if format != MARKED else ():
        say(f"Warning: {loss}")
