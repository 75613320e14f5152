"""Compressed files, read as they are unpacked, and refused if they grow beyond reason."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, cast

from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike

LARGEST_FILE = 10**9
"""Bytes that are held at once. Offsets are 32-bit, and a table may hold its file twice."""
GREATEST_GROWTH = 200
"""Text packs to a third of its size, and columns of tags to a twentieth."""
_UNCHECKED = 32 << 20
_CHUNK = 1 << 16

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
}
_NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or an office document. Unpack it, or save it as text or CSV",
    b"%PDF-": "a PDF file. Extract its text, as pdftotext does",
}


def unpacked(stream: BufferedReader, name: str) -> BufferedReader:
    """The stream, or its content if it is in gzip, xz or bzip2."""
    head = stream.peek(16)
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise OnomaError(f"{name} is {what}.")
    for magic, unpacker in _UNPACKERS.items():
        if re.match(magic, head):
            return BufferedReader(_Unpacking(stream, unpacker, name))
    return stream


def content(path: PathLike) -> bytes:
    """A whole file, unpacked."""
    with open(path, "rb") as stream:  # noqa: PTH123, as pathlib is slow over many small files
        require_holdable(size := os.fstat(stream.fileno()).st_size, name := str(path))
        plain = unpacked(stream, name)
        return plain.read(size) + rest_of(plain, name)  # a plain file is read in one piece


def rest_of(stream: BufferedIOBase, name: str) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        require_holdable(size := size + len(chunk), name)
        chunks.append(chunk)
    return b"".join(chunks)


def require_holdable(size: int, name: str) -> None:
    if size > LARGEST_FILE:
        raise OnomaError(f"{name} is larger than 1 GB, the most to read at once. Split it.")


def greatest_size(packed_size: int) -> int:
    return max(_UNCHECKED, GREATEST_GROWTH * packed_size)


def overgrown(name: str) -> str:
    return f"{name} unpacks to over {GREATEST_GROWTH} times its size, the limit."


@contextmanager
def packed_as(path: PathLike, stream: BinaryIO) -> Iterator[BinaryIO]:
    """A stream that packs what it is given, if the name ends in .gz."""
    if Path(path).suffix.lower() != ".gz":
        yield stream
        return
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packing:
        yield cast(BinaryIO, packing)


class _Counted:
    def __init__(self, stream: BufferedReader) -> None:
        self.stream, self.size = stream, 0

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(size)
        self.size += len(data)
        return data


class _Unpacking(RawIOBase):
    def __init__(self, stream: BufferedReader, unpacker: Callable[[Any], Any], name: str) -> None:
        self._packed, self._size, self._name = _Counted(stream), 0, name
        self._content = unpacker(self._packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._content.readinto(buffer)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise OnomaError(f"Cannot read {self._name}: it is damaged ({error}).") from None
        self._size += size
        if self._size > greatest_size(self._packed.size):
            raise OnomaError(f"{overgrown(self._name)} If you trust it, unpack it first.")
        return size
