"""The options of the commands that read texts to tag, and their exit status."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Option

from onoma.cli.corpora import CorpusOptions
from onoma.cli.options import Column, TextFormat, Texts
from onoma.cli.outputs import STANDARD, is_standard_output
from onoma.cli.terminal import FailureLog
from onoma.errors import OnomaError

if TYPE_CHECKING:
    from onoma.formats.input_file import Input

Output = TypeVar("Output")


@dataclass
class TextOptions(CorpusOptions):
    inputs: Texts = None
    source_format: TextFormat = None
    lines: Annotated[
        bool, Option("--lines", help="Take each line as a document; short for --from lines.")
    ] = False
    column: Column = None


class TextInput:
    """The documents that a command is given. Unreadable files are named, and the rest are read."""

    def __init__(self, options: TextOptions, keep_entities: bool = False) -> None:
        from onoma.formats.documents import DocumentReader
        from onoma.formats.kinds import LINES

        if options.lines and options.source_format not in (None, LINES):
            cause = f"--lines contradicts --from {options.source_format}."
            raise OnomaError(f"{cause} Give one of them.")
        self.failures = FailureLog()
        self.documents = DocumentReader(
            map(as_input, options.inputs or [STANDARD]),
            options.read_options(LINES if options.lines else options.source_format),
            column=options.column,
            keep_entities=keep_entities,
            on_error=self.failures,
            exclude=is_standard_output,
        )
        self.files: Sequence[Input] = self.documents.files

    @contextmanager
    def writing_to(self, output: AbstractContextManager[Output]) -> Iterator[Output]:
        """Enter the output. On leaving it, exit with status 1 if any file failed."""
        with output as entered:
            yield entered
            if not self.documents.files_read:
                self.failures.exit_if_any()  # Exiting in here keeps an existing output as it was.
        self.failures.exit_if_any()


def as_input(name: str) -> "Input":
    return sys.stdin.buffer if name == STANDARD else name
