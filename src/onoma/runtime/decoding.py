"""From bytes to text, and from text to lines."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path

import webencodings

from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike

USUAL_ENCODINGS = (
    "cp1252 for German and western Europe, cp1250 for Polish and central Europe, "
    "or utf-16-le for UTF-16 without a byte order mark"
)
"""Messages name both code pages, because the wrong one garbles names without an error."""
ENCODING_REMEDY = f"save it as UTF-8, or give --encoding {USUAL_ENCODINGS}"
UTF8_REMEDY = "save it as UTF-8"
"""The advice for files whose encoding no option can name."""
_LARGEST_SETTINGS_FILE = 10**7
# A line ends in LF, CR LF or CR. CR CR LF is a Windows line end that was converted twice.
_LINE_END = r"\r{0,2}\n|\r"
_LINE = re.compile(rf"[^\r\n]*+(?:{_LINE_END})|[^\r\n]+")


def decode_chunks(
    chunks: Iterable[bytes],
    name: str,
    encoding: str | None = None,
    remedy: str = ENCODING_REMEDY,
    errors: str = "strict",
) -> Iterator[tuple[int, str]]:
    """Yield the text in pieces, each with the number of the line on which it starts.

    A byte order mark decides the encoding. Without one it is `encoding`, or else UTF-8.
    """
    line, previous = 1, ""
    try:
        for piece in webencodings.iter_decode(chunks, find_codec(encoding), errors)[0]:
            line, previous = line + previous.count("\n"), piece
            yield line, piece
    except UnicodeError as error:
        line += previous.count("\n")
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
            encoding = encoding or error.encoding
        cause = f"not {str(encoding).upper()} text. It is a binary file or in another encoding"
        raise OnomaError(f"{name}:{line}: {cause}; {remedy}.") from None


def decode(
    data: bytes,
    name: str,
    encoding: str | None = None,
    remedy: str = ENCODING_REMEDY,
    errors: str = "strict",
) -> str:
    return "".join([piece for _, piece in decode_chunks([data], name, encoding, remedy, errors)])


def find_codec(encoding: str | None) -> webencodings.Encoding:
    """Look an encoding up by any of Python's names for it."""
    try:
        "".encode(
            name := encoding or "utf-8"
        )  # This refuses codecs such as hex, which are no text.
    except (LookupError, ValueError):
        raise OnomaError(
            f'There is no encoding "{encoding}". Usual ones are cp1252 and latin-1 in western '
            "Europe, cp1250 and iso-8859-2 in central Europe, and utf-16-le."
        ) from None
    return webencodings.Encoding(name, codecs.lookup(name))


def normalise_line_ends(text: str) -> str:
    """Replace each line end by a line feed."""
    # This equals a substitution of _LINE_END, and is several times as fast.
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def split_lines(text: str, keep_ends: bool = False) -> list[str]:
    """Like `str.splitlines`, but form feeds and Unicode's separators do not end a line."""
    if keep_ends:
        return _LINE.findall(text) if "\r\r\n" in text else StringIO(text, newline="").readlines()
    lines = normalise_line_ends(text).split("\n")
    return lines if lines[-1] else lines[:-1]


def read_text(path: PathLike) -> str:
    """Read a small file of settings or rules."""
    with Path(path).open("rb") as stream:
        data = stream.read(_LARGEST_SETTINGS_FILE + 1)
    if len(data) > _LARGEST_SETTINGS_FILE:
        raise OnomaError(f"{path} is over 10 MB, too large for settings or rules. Is it data?")
    return decode(data, os.fspath(path), remedy=UTF8_REMEDY)
