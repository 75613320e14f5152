"""`onoma redact`"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import onoma
from onoma.cli.bundles import bundled
from onoma.cli.models import ModelOptions
from onoma.cli.options import Encoding
from onoma.cli.outputs import STANDARD, text_stream
from onoma.cli.rules import by_label, files_in
from onoma.cli.terminal import complain
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.cli.redacting import Job


@bundled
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
    from onoma.cli.inputs import LINES, TEXT, Inputs
    from onoma.cli.redacting import FORMATS, Job
    from onoma.formats.kinds import named
    from onoma.runtime.atomic import new_folder

    format = source_format and named(source_format, list(FORMATS), "input")
    if columns and format in (TEXT, LINES):
        raise OnomaError(f"--column is for tables and JSON, but the input is read as {format}.")

    def job() -> Job:
        redactor = onoma.Redactor(
            model.load(),
            types=None if types is None else map(str.strip, types.split(",")),
            pseudonyms=pseudonyms,
            names=by_label(names, "--names PER", model.list_encoding),
            threshold=threshold,
        )
        return Job(redactor, format, columns or (), encoding)

    files = Inputs([source], None, encoding=encoding)
    if source == STANDARD or not Path(source).is_dir():
        inputs = [source, *model.files, *files_in(names)]
        with text_stream(output, inputs) as stream:
            job().run(source, output if output == STANDARD else Path(output).name, stream)
        return
    if output == STANDARD:
        raise OnomaError("A folder's files are written to a new folder. Give -o its name.")
    with new_folder(output) as folder:
        done = _each_file(job(), files.paths, Path(source), folder)
        if not done:
            raise Exit(1)  # from in here, so that no empty folder is left
    if files.failures or done < len(files.paths):
        raise Exit(1)


def _each_file(job: "Job", paths: list[str], source: Path, folder: Path) -> int:
    """How many were done. One that cannot be read is named, and left out."""
    from onoma.runtime.compression import packed_as

    own = (Path(path).relative_to(source) for path in paths)
    names = [str(name.with_suffix("") if name.suffix in (".xz", ".bz2") else name) for name in own]
    done = 0
    for name, write in zip(names, job.writers(dict(zip(paths, names, strict=True))), strict=True):
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            # The folder appears only when it is complete, so its files need no such care.
            with (folder / name).open("xb") as file, packed_as(name, file) as stream:
                write(stream)
            done += 1
        except FileExistsError as error:  # as a.txt.xz beside a.txt
            complain(error)
        except (OnomaError, OSError) as error:
            complain(error)
            with suppress(OSError):
                (folder / name).unlink()
    return done
