"""Reading text, and writing a file so that a failure costs nothing."""

import codecs
import os
from pathlib import Path

import webencodings

from onoma.errors import OnomaError
from onoma.runtime.paths import PathLike

CODE_PAGES = "cp1252 for German and western Europe, or cp1250 for Polish and central Europe"
"""A wrong one of these decodes without an error, and garbles names."""
NAME_IT = f"save it as UTF-8, or give --encoding {CODE_PAGES}"
_LARGEST_SETTINGS = 10**7


def decode(data: bytes, name: str, encoding: str | None = None, remedy: str = NAME_IT) -> str:
    """In the encoding that a byte order mark shows, else this one, else UTF-8."""
    try:
        text: str = webencodings.decode(data, codec(encoding), errors="strict")[0]
    except UnicodeError as error:
        raise undecodable(error, name, 1, encoding, remedy) from None
    return text


def codec(encoding: str | None) -> webencodings.Encoding:
    """An encoding by any of Python's names for it."""
    try:
        "".encode(name := encoding or "utf-8")  # refuses those that are not for text, such as hex
    except (LookupError, ValueError):
        raise OnomaError(
            f'There is no encoding "{encoding}". Usual ones are cp1252 and latin-1 in western '
            "Europe, cp1250 and iso-8859-2 in central Europe, and utf-16-le."
        ) from None
    return webencodings.Encoding(name, codecs.lookup(name))


def undecodable(
    error: UnicodeError, name: str, line: int, encoding: str | None, remedy: str = NAME_IT
) -> OnomaError:
    """`line` is that of the first byte that the decoder was given."""
    if isinstance(error, UnicodeDecodeError):
        line += error.object.count(b"\n", 0, error.start)
        encoding = encoding or error.encoding
    cause = f"not {str(encoding).upper()} text. It is a binary file or in another encoding"
    return OnomaError(f"{name}:{line}: {cause}; {remedy}.")


def read_text(path: PathLike) -> str:
    """A file of settings or rules."""
    with Path(path).open("rb") as stream:
        data = stream.read(_LARGEST_SETTINGS + 1)
    if len(data) > _LARGEST_SETTINGS:
        raise OnomaError(f"{path} is over 10 MB, too large for settings or rules. Is it data?")
    return decode(data, os.fspath(path), remedy="save it as UTF-8")
