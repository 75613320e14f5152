"""Text that cannot send commands to a terminal."""

import re
from collections.abc import Iterable
from typing import BinaryIO

# These are the control characters other than tab and line feed, and the characters that reverse
# the direction of writing.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    r"""Spell control characters out, as \u001b, which inside a JSON string means the same."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


class EscapingStream:
    """A stream for pieces of UTF-8 text, which escapes their control characters."""

    def __init__(self, raw: BinaryIO) -> None:
        self.raw, self.flush, self.isatty = raw, raw.flush, raw.isatty

    def write(self, data: bytes) -> None:
        self.raw.write(escape_controls(data.decode(errors="replace")).encode())

    def writelines(self, pieces: Iterable[bytes]) -> None:
        for piece in pieces:
            self.write(piece)
