"""Compressed files: reading gzip, xz and bzip2 within limits on size, and writing gzip."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, cast

from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike

MAX_FILE_SIZE = 10**9
"""The most bytes to hold at once. Offsets are 32-bit, and a table may hold its file twice."""
MAX_COMPRESSION_RATIO = 200
"""Real data stays far below this: text has a ratio of 3, and columns of tags one of 20."""
COMPRESSED_SUFFIXES = (".gz", ".xz", ".bz2")
_ALWAYS_ALLOWED_SIZE = 32 << 20

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"\xfd7zXZ"): lzma.open,
    re.compile(rb"BZh[1-9]1AY&SY"): bz2.open,
}


def decompress(stream: BufferedReader, name: str) -> BufferedReader:
    """Return a stream of the content if this one is compressed, and otherwise this one."""
    head = stream.peek(16)
    for signature, decompressor in _DECOMPRESSORS.items():
        if signature.match(head):
            return BufferedReader(_DecompressingReader(stream, decompressor, name))
    return stream


def content_suffix(path: PathLike) -> str:
    """Return the suffix that names the content, in lower case: `.csv` for `Names.CSV.gz`."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())  # noqa: PTH122, as pathlib is slow
    return Path(stem).suffix if suffix in COMPRESSED_SUFFIXES else suffix


def require_within_limit(size: int, name: str) -> None:
    if size > MAX_FILE_SIZE:
        raise OnomaError(f"{name} is larger than 1 GB, the most to read at once. Split it.")


def max_decompressed_size(compressed_size: int) -> int:
    return max(_ALWAYS_ALLOWED_SIZE, MAX_COMPRESSION_RATIO * compressed_size)


def ratio_error(name: str, remedy: str) -> OnomaError:
    cause = f"unpacks to over {MAX_COMPRESSION_RATIO} times its size, the limit."
    return OnomaError(f"{name} {cause} {remedy}")


@contextmanager
def compress_by_name(path: PathLike, stream: BinaryIO) -> Iterator[BinaryIO]:
    """Yield a stream that compresses into `stream` if the name ends in .gz, or else `stream`."""
    if Path(path).suffix.lower() != ".gz":
        yield stream
        return
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as compressing:
        yield cast(BinaryIO, compressing)


class _CountingReader:
    def __init__(self, stream: BufferedReader) -> None:
        self.stream, self.size = stream, 0

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(size)
        self.size += len(data)
        return data


class _DecompressingReader(RawIOBase):
    def __init__(
        self, stream: BufferedReader, decompressor: Callable[[Any], Any], name: str
    ) -> None:
        self._compressed, self._size, self._name = _CountingReader(stream), 0, name
        self._content = decompressor(self._compressed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._content.readinto(buffer)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise OnomaError(f"Cannot read {self._name}: it is damaged ({error}).") from None
        self._size += size
        if self._size > max_decompressed_size(self._compressed.size):
            raise ratio_error(self._name, "If you trust it, unpack it first.")
        return size
