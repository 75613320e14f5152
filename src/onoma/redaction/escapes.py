"""Decoding the character escapes of HTML and logged JSON, as in W&oacute;jcik and W\\u00f3jcik."""

import html
import re
from bisect import bisect_right
from typing import NamedTuple

_ESCAPE = re.compile(r"&#?\w{1,32};|\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")


class Unescaped(NamedTuple):
    """A text with its escapes decoded, whose offsets can be mapped back to the original."""

    original: str
    text: str
    ends: list[tuple[int, int]]
    """(0, 0), and then the end of each escape as (offset in `text`, offset in `original`)."""

    def original_offset(self, offset: int) -> int:
        in_text, original = self.ends[bisect_right(self.ends, offset, key=lambda end: end[0]) - 1]
        return original + offset - in_text


def unescape(original: str) -> Unescaped:
    ends = [(0, 0)]

    def decode(match: re.Match[str]) -> str:
        new = chr(int(match[1], 16)) if match[1] else html.unescape(match[0])
        if len(new) != 1:
            return match[0]
        ends.append((ends[-1][0] + match.start() - ends[-1][1] + 1, match.end()))
        return new

    return Unescaped(original, _ESCAPE.sub(decode, original), ends)
