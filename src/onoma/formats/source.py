"""What a corpus reader is given, and the helpers for its messages."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning, choices

DEEPEST = 100
"""How deeply JSON, XML and entities may nest."""
_QUOTED_LENGTH = 60
_HEADINGS_SHOWN = 30
_CHARACTERS_AT_ONCE = 1 << 13

IsMarker = Callable[[str], bool]
"""It tells whether a line is a comment or a document marker. All start with `#` or `-D`."""


class Finding(NamedTuple):
    """Something amiss in a corpus."""

    kind: str
    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class Source(NamedTuple):
    """A file, with line feeds for line ends, and the user's options for reading it."""

    name: str
    text: str
    strict: bool = False
    ignore: re.Pattern[str] | None = None
    sentence_end: re.Pattern[str] | None = None
    tags: Sequence[str] | None = None
    """The names of the tags that a file gives as numbers."""
    findings: list[Finding] | None = None
    """If given, it collects the faults that a reader can read past."""
    data: bytes = b""
    """The file's bytes if it is binary and has no text, or if they are just the text in UTF-8."""
    first_line: int = 1

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are neither blank nor ignored, with their numbers."""
        text, ignore, number, start = self.text, self.ignore, self.first_line, 0
        while start < len(text):  # It splits in pieces, since most callers stop early.
            end = text.find("\n", start + _CHARACTERS_AT_ONCE)
            end = len(text) if end < 0 else end
            for line in text[start:end].split("\n"):
                if line.strip() and not (ignore and ignore.match(line)):
                    yield number, line
                number += 1
            start = end + 1

    def error(self, line: int, message: str) -> OnomaError:
        return OnomaError(f"{self.name}:{line}: {message}")

    def fault(self, line: int, kind: str, message: str) -> None:
        """Raise an error, or record a finding if findings are being collected."""
        if self.findings is None:
            raise self.error(line, message)
        self.findings.append(Finding(kind, f"{self.name}:{line}", message))

    def warn(self, message: str, category: type[OnomaWarning] = OnomaWarning) -> None:
        warnings.warn(f"{self.name}: {message}", category, stacklevel=2)


def printable(text: str) -> str:
    """Shorten the user's text for a message, and escape what cannot be printed."""
    short = text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "…"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in short)


def quote(text: str) -> str:
    return f'"{printable(text)}"'


def column_choices(wrong: str, names: Iterable[str]) -> str:
    """Like `choices`, for a user's own headings, which may be many, long or unprintable."""
    return choices(wrong, map(printable, islice(names, _HEADINGS_SHOWN)))


def format_count(count: int, thing: str, things: str | None = None) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {things or thing + 's'}"


def place_of(document: Document, offset: int = -1) -> str:
    """Return the file and line of what starts at the offset, or else of the document."""
    if not document.origin:
        return document.id or quote(document.text)
    if document.lines and offset in document.lines:
        return f"{document.origin.rpartition(':')[0]}:{document.lines[offset]}"
    # Label Studio's export is one line, so that only the id leads to a document.
    on_first_line = document.id and document.tokens is None and document.origin.endswith(":1")
    return f"{document.origin} (id {document.id})" if on_first_line else document.origin
