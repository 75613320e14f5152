"""`onoma redact`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import onoma
from onoma.cli.models import ModelOptions
from onoma.cli.option_groups import expand_options
from onoma.cli.options import Encoding
from onoma.cli.outputs import STANDARD, is_standard_output, text_stream
from onoma.cli.rules import list_option_files, read_lists_by_label
from onoma.cli.terminal import FailureLog
from onoma.cli.texts import as_input
from onoma.errors import OnomaError


@expand_options
def redact(
    model: ModelOptions,
    source: Annotated[
        str, Argument(metavar="FILE|FOLDER|-", help="By default -, which is standard input.")
    ] = STANDARD,
    output: Annotated[
        str,
        Option("--output", "-o", metavar="OUT", help="A file or a new folder.", show_default=False),
    ] = STANDARD,
    types: Annotated[
        str | None, Option(metavar="PER,LOC,...", help="The types to replace. By default all.")
    ] = None,
    pseudonyms: Annotated[
        bool, Option("--pseudonyms", help="Number the names, as in [PER-1], consistently.")
    ] = False,
    names: Annotated[
        list[str] | None,
        Option(metavar="LABEL=FILE[:COLUMN]", help="Known names, to replace in all their forms."),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="Lower misses fewer names, and removes more other words."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="NAME", help="A column or field to redact. By default all."),
    ] = None,
    source_format: Annotated[
        str | None,
        Option("--from", metavar="FORMAT", help="text, lines, csv, jsonl or parquet."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Replace names by labels or pseudonyms."""
    from onoma.redaction.files import FileRedactor

    def load_redactor() -> FileRedactor:
        redactor = onoma.Redactor(
            model.load(),
            types=None if types is None else map(str.strip, types.split(",")),
            pseudonyms=pseudonyms,
            names=read_lists_by_label(names, "--names PER", model.list_encoding),
            threshold=threshold,
        )
        return FileRedactor(
            redactor, format=source_format, columns=columns or (), encoding=encoding
        )

    if source == STANDARD or not Path(source).is_dir():
        name = None if output == STANDARD else Path(output).name
        with text_stream(output, [source, *model.files, *list_option_files(names)]) as stream:
            load_redactor().redact_file(as_input(source), stream, name)
    elif output == STANDARD:
        raise OnomaError("A folder's files are written to a new folder. Give -o its name.")
    else:
        failures = FailureLog()
        load_redactor().redact_folder(source, output, failures, exclude=is_standard_output)
        failures.exit_if_any()
