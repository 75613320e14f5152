"""The documents to tag in any files, folders and streams: texts, tables, JSON and corpora."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import cast

from onoma.document import Document
from onoma.errors import OnomaError
from onoma.formats import csv_records, kinds, parquet
from onoma.formats.detection import detect_format
from onoma.formats.folders import ErrorHandler, list_texts, raise_error
from onoma.formats.input_file import Input, InputFile, open_input
from onoma.formats.json import jsonl, records
from onoma.formats.json.records import NumberedRecords
from onoma.formats.json.texts import TEXT_COLUMN, records_to_documents
from onoma.formats.kinds import CSV, JSONL, LINES, PARQUET, TEXT
from onoma.formats.reading import ReadOptions, parse_corpus
from onoma.formats.source import Source
from onoma.runtime.decoding import find_codec, normalise_line_ends, split_lines

Batches = Iterable[Iterable[Document]]
"""A file's documents. Between two batches, the reader may have to wait for more of the file."""

_JSON_WITH_RAW_TEXT = (JSONL, "doccano", "labelstudio", "prodigy")
_DETECTED_FORMATS = frozenset({CSV, PARQUET, *kinds.READERS})


def read_documents(
    inputs: Input | Iterable[Input],
    *,
    format: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Document]:
    """Yield the documents in whatever `onoma tag` reads, without holding them all.

    `inputs` is a file, a folder or a binary stream, or several. The options are those of `tag`.
    A file that cannot be read raises an error, unless `on_error` takes it, and reading goes on.
    """
    options = ReadOptions(format, encoding=encoding)
    return iter(DocumentReader(inputs, options, column=column, on_error=on_error))


class DocumentReader:
    """An iterable of documents, which knows its files before it reads any."""

    def __init__(
        self,
        inputs: Input | Iterable[Input],
        options: ReadOptions,
        *,
        column: str | None = None,
        keep_entities: bool = False,
        on_error: ErrorHandler = raise_error,
        exclude: Callable[[Path], bool] | None = None,
    ) -> None:
        """`column` holds the text in a table or in JSON, and `exclude` skips files in folders.

        With `keep_entities`, JSON is read as a corpus. Without it, only its texts are read.
        """
        format = options.format and kinds.parse_name(options.format, kinds.TAGGABLE, "input")
        self._options = options._replace(format=TEXT if format == kinds.BRAT else format)
        self._column, self._keep_entities, self._on_error = column, keep_entities, on_error
        find_codec(options.encoding)
        if column is not None:
            kinds.require_columns(format, _JSON_WITH_RAW_TEXT)
        given = _as_inputs(inputs)
        self.files: list[Input] = []
        self._sets_ids = len(given) > 1
        """Whether documents get their file's name as id. As in grep, one file needs no name."""
        for item in given:
            if isinstance(item, str | os.PathLike) and Path(item).is_dir():
                self.files += list_texts(item, on_error, exclude)
                self._sets_ids = True
            else:
                self.files.append(item)
        self.files_read = 0

    def __iter__(self) -> Iterator[Document]:
        return (document for document in self.with_pauses() if document is not None)

    def with_pauses(self) -> Iterator[Document | None]:
        """Yield the documents, and None whenever the next may be long in coming."""
        for given in self.files:
            try:
                with open_input(given, self._options.encoding) as file:
                    for batch in self._read(file):
                        yield from batch
                        if file.may_block():
                            yield None
            except (OnomaError, OSError) as error:
                self._on_error(error)
            else:
                self.files_read += 1

    def apply(
        self, pipe: Callable[[Iterable[Document]], Iterable[Document]], flush: Callable[[], None]
    ) -> Iterator[Document]:
        """Pass the documents through `pipe`. Whenever the input pauses, drain it and `flush`."""
        for kind, documents in groupby(self.with_pauses(), type):
            if kind is Document:
                yield from pipe(cast(Iterator[Document], documents))
            else:
                flush()

    def _read(self, file: InputFile) -> Batches:
        format = self._options.format
        if format is None or file.is_binary:
            has_column = self._column and not file.is_binary
            candidates, default = ([JSONL], CSV) if has_column else (_DETECTED_FORMATS, TEXT)
            format = detect_format(file.start, candidates, default)
        return _DOCUMENT_READERS.get(format, DocumentReader._read_whole)(self, file, format)

    def _read_lines(self, file: InputFile, format: str) -> Batches:
        for first, text in file.blocks():
            yield [
                Document(line, [], None, None, origin if self._sets_ids else None, origin)
                for number, line in enumerate(split_lines(text), first)
                for origin in [f"{file.name}:{number}"]
            ]

    def _read_csv(self, file: InputFile, format: str) -> Batches:
        rows = csv_records.read(file.lines(), file.name, self._column or TEXT_COLUMN)
        return [self._to_documents(rows, file)]

    def _read_parquet(self, file: InputFile, format: str) -> Batches:
        table = parquet.open_table(stream := file.seekable_stream(), file.name)
        columns = table.schema_arrow.names
        if self._column or TEXT_COLUMN in columns or "tokens" not in columns:
            return [self._to_documents(parquet.read_records(table, file.name), file)]
        stream.seek(0)
        return self._read_binary_corpus(file, "huggingface")

    def _read_binary_corpus(self, file: InputFile, format: str) -> Batches:
        return [parse_corpus(self._options.make_source(file.name, "", file.read_bytes()), format)]

    def _read_json(self, file: InputFile, format: str) -> Batches:
        if not self._keep_entities:
            return (self._texts_in_json(batch, file) for batch in file.json_batches())
        if format == JSONL and records.is_json_lines(file.start):
            return map(jsonl.read, file.sources())
        return self._read_whole(file, format)

    def _texts_in_json(self, batch: NumberedRecords, file: InputFile) -> Iterator[Document]:
        try:
            yield from self._to_documents(batch, file)
        except OnomaError as error:
            hint = "" if self._options.format else " To tag the file as it is, add --from text."
            raise OnomaError(f"{error}{hint}") from None

    def _read_whole(self, file: InputFile, format: str) -> Batches:
        """Read a text or a corpus."""
        text = file.read_text()
        if self._options.format is None and format not in _JSON_WITH_RAW_TEXT and text != file.head:
            # The first block may have been too short to tell a text from a corpus.
            format = detect_format(Source("", normalise_line_ends(text)), kinds.READERS, TEXT)
        if format == TEXT:
            name = file.name if self._sets_ids else None
            return [[Document(text, id=name, origin=f"{file.name}:1")]]
        source = self._options.make_source(file.name, normalise_line_ends(text))
        return [parse_corpus(source, self._options.format)]

    def _to_documents(self, rows: NumberedRecords, file: InputFile) -> Iterator[Document]:
        return records_to_documents(rows, file.name, self._column, self._sets_ids)


_DOCUMENT_READERS: dict[str, Callable[[DocumentReader, InputFile, str], Batches]] = {
    LINES: DocumentReader._read_lines,
    CSV: DocumentReader._read_csv,
    PARQUET: DocumentReader._read_parquet,
    "spacy": DocumentReader._read_binary_corpus,
    **dict.fromkeys(_JSON_WITH_RAW_TEXT, DocumentReader._read_json),
}
"""A new kind of document, such as a word processor's, gets its reader here.

Its signature or suffix goes in `kinds`. Texts and corpora without an entry are read whole.
"""


def _as_inputs(inputs: Input | Iterable[Input]) -> Sequence[Input]:
    is_one = isinstance(inputs, str | os.PathLike) or hasattr(inputs, "read")
    return [cast(Input, inputs)] if is_one else list(cast(Iterable[Input], inputs))
