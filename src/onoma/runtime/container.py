"""The binary format of model files: a header with a checksum, then MessagePack with arrays."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, TypeVar

import msgspec
import numpy as np
import xxhash

from onoma.errors import OnomaError

Content = TypeVar("Content")

VERSION = 1
_MAGIC = b"\x89ONOMA\r\n"
_HEADER = struct.Struct("<8sIQQ")
"""Magic, format version, and the content's length and XXH3 checksum."""
_MIN_MAPPED_BYTES = 1 << 26
_ARRAY_EXTENSION = 1
_ARRAY_HEADER = struct.Struct("<3sB4Q")
"""Type, rank and shape."""
_DTYPES = {
    b"|u1",
    b"|i1",
    b"|b1",
    b"<u2",
    b"<i2",
    b"<u4",
    b"<i4",
    b"<u8",
    b"<i8",
    b"<f2",
    b"<f4",
    b"<f8",
}


def write(content: object, stream: BinaryIO) -> None:
    data = msgspec.msgpack.encode(content, enc_hook=_encode_array)
    stream.write(_HEADER.pack(_MAGIC, VERSION, len(data), xxhash.xxh3_64_intdigest(data)))
    stream.write(data)


def is_stored(head: bytes) -> bool:
    """Return whether a file that starts with these bytes is in this format."""
    return head.startswith(_MAGIC)


def read(stream: BinaryIO, name: str) -> bytes | memoryview:
    """Return the content, after checking its version, length and checksum."""
    header = stream.read(_HEADER.size)
    if not header:
        raise OnomaError(f"{name} is empty, so it is not a model.")
    if not _MAGIC.startswith(header[: len(_MAGIC)]):
        raise OnomaError(f"{name} is not an Onoma model. `onoma train` makes one.")
    if len(header) < _HEADER.size:
        raise OnomaError(f"{name} is cut short, within its header. Copy it again.")
    _, version, length, checksum = _HEADER.unpack(header)
    if version > VERSION:
        raise OnomaError(
            f"{name} is from a newer Onoma: it has format {version}, and this release reads up "
            f"to {VERSION}. Upgrade Onoma."
        )
    data = _read_content(stream, length)
    if len(data) < length:
        raise OnomaError(
            f"{name} is cut short, at {len(data):,} of {length:,} bytes. Copy it again."
        )
    if not version or len(data) > length or xxhash.xxh3_64_intdigest(data) != checksum:
        raise OnomaError(f"{name} is damaged: it was altered after it was saved. Copy it again.")
    return data


def decode(data: bytes | memoryview, kind: type[Content]) -> Content:
    """Decode the content. Each struct validates its own arrays in `__post_init__`."""
    return msgspec.msgpack.decode(
        data, type=kind, ext_hook=_decode_array, dec_hook=lambda _, it: it
    )


@contextmanager
def validating(name: str) -> Iterator[None]:
    """Raise an OnomaError for content that has a good checksum but is invalid."""
    try:
        yield
    except OnomaError:
        raise
    except (msgspec.DecodeError, ValueError, struct.error, RecursionError) as error:
        raise OnomaError(f"{name} is not a valid model: {error}.") from None


def _read_content(stream: BinaryIO, length: int) -> bytes | memoryview:
    """Memory-map a large file, since decoding copies its arrays and allocation is the main cost."""
    if length > _MIN_MAPPED_BYTES:
        with suppress(OSError):  # a pipe, or bytes in memory
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            return memoryview(mapped)[stream.tell() :]
    return stream.read()


def _encode_array(array: Any) -> msgspec.msgpack.Ext:
    if not isinstance(array, np.ndarray) or array.dtype.str.encode() not in _DTYPES:
        raise TypeError(f"{array!r} cannot be stored in a model")
    shape = (*array.shape, 0, 0, 0, 0)[:4]
    header = _ARRAY_HEADER.pack(array.dtype.str.encode(), array.ndim, *shape)
    return msgspec.msgpack.Ext(_ARRAY_EXTENSION, header + array.tobytes())


def _decode_array(code: int, data: memoryview) -> np.ndarray:
    dtype, rank, *shape = _ARRAY_HEADER.unpack_from(data)
    if code != _ARRAY_EXTENSION or dtype not in _DTYPES:
        raise ValueError("unknown type of array")
    # The copy is aligned and writable, like the arrays that the kernels were compiled for.
    return np.frombuffer(data[_ARRAY_HEADER.size :], dtype.decode()).reshape(shape[:rank]).copy()
