"""The way in for every file: from a path or a stream to bytes, to text, to lines and JSON records.

`detection` tells a file's format, and `documents` and `reading` make documents of it.
"""

import os
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from io import BufferedReader, BytesIO, UnsupportedOperation
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, cast

from onoma.errors import OnomaError
from onoma.formats import kinds
from onoma.formats.folders import broken_link_error
from onoma.formats.json import records
from onoma.formats.json.records import NumberedRecords
from onoma.formats.source import Source
from onoma.runtime.compression import decompress, require_within_limit
from onoma.runtime.decoding import (
    ENCODING_REMEDY,
    UTF8_REMEDY,
    decode,
    decode_chunks,
    normalise_line_ends,
    split_lines,
)
from onoma.runtime.paths import PathLike
from onoma.runtime.unicode import compose

Input = PathLike | BinaryIO
"""A path, or an open binary stream."""
Block = tuple[int, str]
"""The number of a line, and a run of whole lines that starts there, with their line ends."""
Check = Callable[[str, int, str], None]
"""It is given the file's name and each block before any reader is, and may raise an error."""

_CHUNK_SIZE = 1 << 18
_UNSUPPORTED = {
    b"PK\x03\x04": "a ZIP archive or an office document. Unpack it, or save it as text or CSV",
    b"%PDF-": "a PDF file. Extract its text, as pdftotext does",
}
"""How the files start that have no reader. With a reader, they belong in `kinds.SIGNATURES`."""


class InputFile:
    """An open file, decompressed. Its start can be looked at freely, and the whole read once."""

    def __init__(
        self, raw: BufferedReader, name: str, encoding: str | None, remedy: str, check: Check | None
    ) -> None:
        self.name, self._raw, self._remedy, self._check = name, raw, remedy, check
        self._stream = decompress(raw, name)
        self.first_bytes = self._stream.peek(16)
        """As many as have arrived, which for a file on disk is some thousands."""
        for signature, description in _UNSUPPORTED.items():
            if self.first_bytes.startswith(signature):
                raise OnomaError(f"{name} is {description}.")
        self.is_binary = kinds.binary_format(self.first_bytes) is not None
        self.encoding = encoding or kinds.required_encoding(self.first_bytes)

    def read_bytes(self) -> bytes:
        try:
            require_within_limit(expected := os.fstat(self._raw.fileno()).st_size, self.name)
        except UnsupportedOperation:  # A stream in memory has no descriptor.
            expected = 0
        chunks = [self._stream.read(expected)]  # This is all of an uncompressed file.
        size = len(chunks[0])
        while chunk := self._stream.read1():
            require_within_limit(size := size + len(chunk), self.name)
            chunks.append(chunk)
        return b"".join(chunks)

    def read_start(self, size: int) -> bytes:
        return self._stream.read(size)

    def seekable_stream(self) -> BinaryIO:
        if not self._stream.seekable():
            self._stream = BufferedReader(cast(Any, BytesIO(self.read_bytes())))
        return self._stream

    @cached_property
    def head(self) -> str:
        """The first block of text."""
        return next(self._later_blocks, (1, ""))[1]

    @cached_property
    def start(self) -> Source:
        """The beginning of the file, by which to tell its format."""
        if self.is_binary:
            return Source(self.name, "", data=self.first_bytes)
        return Source(self.name, normalise_line_ends(self.head))

    def blocks(self) -> Iterator[Block]:
        """Yield the text as it arrives."""
        return chain([(1, self.head)], self._later_blocks)

    def lines(self) -> Iterator[str]:
        """Yield the lines, with their ends."""
        return chain.from_iterable(split_lines(text, keep_ends=True) for _, text in self.blocks())

    def sources(self) -> Iterator[Source]:
        """Yield each block for the reader of a format whose lines are independent."""
        for line, text in self.blocks():
            yield Source(self.name, normalise_line_ends(text), first_line=line)

    def read_text(self) -> str:
        """Return the whole text, with its line ends as they are."""
        texts, size = [], 0
        for _, text in self.blocks():
            require_within_limit(size := size + len(text), self.name)
            texts.append(text)
        return "".join(texts)

    def json_batches(self) -> Iterable[NumberedRecords]:
        """Return the objects of JSON Lines block by block, and those of other JSON in one batch."""
        if records.is_json_lines(self.start):
            return map(records.read_json_lines, self.sources())
        return [records.read_records(Source(self.name, normalise_line_ends(self.read_text())))]

    def may_block(self) -> bool:
        """Return whether the next read may have to wait. On Windows, a pipe always may."""
        if self._raw.seekable() and not self._raw.isatty():
            return False
        with suppress(UnsupportedOperation):
            return os.name == "nt" or not select.select([self._raw], [], [], 0)[0]
        return True

    @cached_property
    def _later_blocks(self) -> Iterator[Block]:
        chunks = iter(partial(self._stream.read1, _CHUNK_SIZE), b"")
        pieces = decode_chunks(chunks, self.name, self.encoding, self._remedy)
        for line, text in _whole_lines(pieces, self.name):
            if self._check:
                self._check(self.name, line, text)
            yield line, text


@contextmanager
def open_input(
    given: Input,
    encoding: str | None = None,
    *,
    remedy: str = ENCODING_REMEDY,
    check: Check | None = None,
) -> Iterator[InputFile]:
    """Open a file. A stream is read from where it stands, and is left open.

    `remedy` is the advice for text that is not in the encoding.
    """
    name = input_name(given)
    if isinstance(given, str | os.PathLike):
        with _open_file(given) as raw:
            yield InputFile(raw, name, encoding, remedy, check)
    elif isinstance(given, BufferedReader):
        yield InputFile(given, name, encoding, remedy, check)
    else:
        raw = BufferedReader(cast(Any, given))
        try:
            yield InputFile(raw, name, encoding, remedy, check)
        finally:
            raw.detach()


def _open_file(path: PathLike) -> BufferedReader:
    try:
        return open(path, "rb")  # noqa: PTH123, as pathlib is slow over many small files
    except FileNotFoundError as error:
        raise broken_link_error(Path(path)) or error from None


def input_name(given: Input) -> str:
    """Return the name for messages and ids. It is valid text even if the file's name is not."""
    if given is getattr(sys.stdin, "buffer", None):
        return "<stdin>"
    path = given if isinstance(given, str | os.PathLike) else getattr(given, "name", None)
    name = os.fspath(path) if isinstance(path, str | os.PathLike) else "<stream>"
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def read_bytes(path: PathLike) -> bytes:
    """Read a whole file, decompressed."""
    with open_input(path) as file:
        return file.read_bytes()


def read_lines(path: Path, encoding: str | None = None, remedy: str = UTF8_REMEDY) -> list[str]:
    """Read the lines of a word list or a dictionary, in Unicode's composed form."""
    try:
        data = read_bytes(path)
    except OSError as error:
        raise OnomaError(f"Cannot read {path}: {error.strerror}.") from None
    text = decode(data, str(path), encoding, remedy)
    _refuse_nul_bytes(text, f"{path}:1", remedy)
    return split_lines(compose(text))


def _refuse_nul_bytes(text: str, place: str, remedy: str) -> None:
    if "\0" in text and text.count("\0") > max(len(text) // 5, 1):
        raise OnomaError(
            f"{place}: full of NUL bytes. It is a binary file, or UTF-16 without a byte order "
            f"mark; {remedy}."
        )


def _whole_lines(pieces: Iterable[tuple[int, str]], name: str) -> Iterator[Block]:
    """Regroup numbered pieces of text, so that each but the last ends in a line feed."""
    unfinished: list[str] = []
    line, size, last_block = 1, 0, ""
    for line, piece in pieces:
        _refuse_nul_bytes(piece, f"{name}:{line}", "give --encoding utf-16-le")
        finished, line_feed, rest = piece.rpartition("\n")
        last_block = "".join([*unfinished, finished, line_feed]) if line_feed else ""
        if last_block:
            unfinished, size = [], 0
            yield line, last_block
        unfinished.append(rest)
        require_within_limit(size := size + len(rest), f"{name}:{line}: the line")
    if rest := "".join(unfinished):
        unfinished.clear()  # The line may be as large as the file, so hold it only once.
        yield line + last_block.count("\n"), rest
