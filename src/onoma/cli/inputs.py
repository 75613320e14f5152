"""The documents in the files, folders and standard input that a command is given."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from io import BufferedReader
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TypeVar, cast

from typer import Exit

from onoma.cli.outputs import STANDARD, file_identity
from onoma.cli.sniffing import corpus_format
from onoma.cli.streams import Blocks, opened, seekable, would_wait
from onoma.cli.terminal import complain
from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats import kinds, parquet, tabular
from onoma.formats.folders import files_in, is_annotation
from onoma.formats.json import jsonl, records
from onoma.formats.json.texts import TEXT_COLUMN, documents_in
from onoma.formats.opening import Reading, is_binary
from onoma.formats.reading import read_data
from onoma.formats.source import Source
from onoma.runtime.compression import rest_of, unpacked
from onoma.runtime.decoding import codec

TEXT, LINES, CSV, PARQUET, JSON = "text", "lines", "csv", "parquet", "jsonl"
_WITH_RAW_TEXT = (JSON, "doccano", "labelstudio", "prodigy")
TABLE_NAME = re.compile(r"\.[ct]sv(?:\.(?:gz|xz|bz2))?$", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")

Run = Iterable[Document | None]
Output = TypeVar("Output")


class Inputs:
    """Iterating gives documents, and None whenever the next may be long in coming.

    A file that cannot be read is named on standard error, and counted in `failures`.
    """

    def __init__(
        self,
        names: Sequence[str],
        format: str | None,
        *,
        column: str | None = None,
        labelled: bool = False,
        known: bool = False,
        **reading: Any,
    ) -> None:
        """`format` is TEXT, LINES, CSV, PARQUET or a corpus format. `reading` is for `onoma.read`.

        `column` holds the text in a table or in JSON. With `labelled`, JSON is read as a corpus,
        with its entities, and not streamed. `known` is the same, but streams Onoma's JSON Lines.
        """
        valid = [TEXT, LINES, CSV, PARQUET, *kinds.READABLE]
        format = format and kinds.named(format, valid, "input")
        self.format = TEXT if format == kinds.BRAT else format
        self.column, self.reading = column, Reading(**reading)
        self.known, self.labelled = known, labelled or known
        if known and column is not None:
            raise OnomaError('With --known, the text is the field "text". Leave out --column.')
        codec(self.reading.encoding)
        if column is not None and self.format not in (None, CSV, PARQUET, *_WITH_RAW_TEXT):
            raise OnomaError(f"--column is for tables and JSON, but the input is read as {format}.")
        self.failures = self.successes = 0
        self.paths = [path for name in names for path in self._files(name)]
        self.named = len(names) > 1 or self.paths != list(names)
        """Whether documents get their file's name as id, as grep names files."""

    def __iter__(self) -> Iterator[Document | None]:
        for path in self.paths:
            try:
                with opened(path) as (file, name):
                    yield from self._documents(file, name)
            except (OnomaError, OSError) as error:
                self._fail(error)
            else:
                self.successes += 1

    def through(
        self, pipe: Callable[[Iterable[Document]], Iterable[Document]], flush: Callable[[], None]
    ) -> Iterator[Document]:
        """`pipe` in large batches, but holding nothing back while the input keeps us waiting."""
        for kind, run in groupby(self, type):
            if kind is Document:
                yield from pipe(cast(Iterator[Document], run))
            else:
                flush()

    @contextmanager
    def into(self, output: AbstractContextManager[Output]) -> Iterator[Output]:
        """The output. Afterwards, the status is 1 if any file failed."""
        with output as entered:
            yield entered
            if self.failures and not self.successes:
                raise Exit(1)  # from in here, so that an existing output stays
        if self.failures:
            raise Exit(1)

    def _fail(self, error: Exception) -> None:
        complain(error)
        self.failures += 1

    def _files(self, name: str) -> list[str]:
        """A folder's files, but for brat's annotations and the file that takes our output."""
        if name == STANDARD or not Path(name).is_dir():
            return [name]
        ours = file_identity(STANDARD, sys.stdout)
        files = [file for file in files_in(name, self._fail) if not is_annotation(file)]
        found = [f"./{file}" if str(file) == STANDARD else str(file) for file in files]
        found = [path for path in found if file_identity(path, sys.stdin) != ours]
        if not found:
            self._fail(OnomaError(f"{name}: the folder has no files."))
        return found

    def _documents(self, file: BufferedReader, name: str) -> Run:
        stream = unpacked(file, name)
        if self.format == PARQUET or is_binary(stream.peek(8)):
            return self._binary(stream, name)
        blocks = Blocks(stream, name, self.reading.encoding)
        format = self.format or self._streamed_format(blocks.head, name)
        if format == CSV:
            return self._rows(tabular.rows(blocks.lines(), name, self.column or TEXT_COLUMN), name)
        if format == LINES:
            return _paced((self._lines(text, name, first) for first, text in blocks.numbered), file)
        is_own = self.known and (self.format or corpus_format(blocks.head)) == JSON
        if is_own and records.are_lines(blocks.start()):
            return _paced(map(jsonl.read, blocks.sources()), file)
        if format in _WITH_RAW_TEXT and not self.labelled:
            return _paced((self._json(rows, name) for rows in blocks.record_runs()), file)
        text = blocks.whole()
        if (format or corpus_format(text) or TEXT) == TEXT:
            return [Document(text, id=name if self.named else None, origin=f"{name}:1")]
        return read_data(
            text.encode(), name, self.reading._replace(format=self.format, encoding=None)
        )

    def _streamed_format(self, head: str, name: str) -> str | None:
        format = corpus_format(head)
        if format in _WITH_RAW_TEXT or (self.column and records.is_json(Source(name, head))):
            return JSON
        return CSV if self.column or (format is None and TABLE_NAME.search(name)) else None

    def _binary(self, stream: BufferedReader, name: str) -> Run:
        file = seekable(stream, name)
        if self.format == PARQUET or parquet.is_parquet(file.read(8)):
            table = parquet.opened(file, name)
            columns = table.schema_arrow.names
            if self.column or TEXT_COLUMN in columns or "tokens" not in columns:
                return self._rows(parquet.rows(table, name), name)
        file.seek(0)
        return read_data(rest_of(file, name), name, self.reading)

    def _lines(self, block: str, name: str, first: int) -> list[Document]:
        lines = _LINE_END.split(block) if "\r" in block else block.split("\n")
        return [
            Document(line, [], None, None, origin if self.named else None, origin)
            for number, line in enumerate(lines if lines[-1] else lines[:-1], first)
            for origin in [f"{name}:{number}"]
        ]

    def _rows(self, rows: Iterable[tuple[int, records.Record]], name: str) -> Iterator[Document]:
        return documents_in(rows, name, self.column, self.named)

    def _json(self, rows: Iterable[tuple[int, records.Record]], name: str) -> Iterator[Document]:
        try:
            yield from self._rows(rows, name)
        except OnomaError as error:
            hint = "" if self.format else " To tag the file as it is, add --from text."
            raise OnomaError(f"{error}{hint}") from None


def _paced(runs: Iterable[Run], file: BufferedReader) -> Run:
    return chain.from_iterable(chain(run, _pause(file)) for run in runs)


def _pause(file: BufferedReader) -> Iterator[None]:
    if would_wait(file):
        yield None
