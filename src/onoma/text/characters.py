"""Text as an array of code points, and each character's Unicode properties as tables for kernels.

Filling the tables for all of Unicode would take longer than tagging a book, so a character's
entries are made when `code_points` first meets it.
"""

import sys
import unicodedata

import numpy as np

from onoma.runtime.arrays import Bytes, Codes
from onoma.runtime.kernel import kernel
from onoma.text.traits import Traits, traits_of

_UNSEEN = 0
UPPER, LOWER, UNCASED, DIGIT, MARK, INVISIBLE, PUNCTUATION, SYMBOL, SPACE, LINE_BREAK = range(1, 11)

KINDS: Bytes = np.zeros(sys.maxunicode + 1, np.uint8)
LOWER_CASE: Codes = np.zeros(sys.maxunicode + 1, np.uint32)
UPPER_CASE: Codes = np.zeros(sys.maxunicode + 1, np.uint32)
SHAPES: Codes = np.zeros(sys.maxunicode + 1, np.uint32)
"""X, x, a (a letter without case) or d; any other character stands for itself."""
UNSTABLE: Bytes = np.zeros(sys.maxunicode + 1, np.uint8)
"""1 where a word with this character may change when it is composed and cleaned."""
TRAITS: Traits = np.zeros(sys.maxunicode + 1, np.int64)

_CATEGORIES = {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Cf": INVISIBLE}
_MAJOR_CATEGORIES = {"L": UNCASED, "N": DIGIT, "M": MARK, "P": PUNCTUATION}
_SHAPE_LETTERS = {UPPER: "X", LOWER: "x", UNCASED: "a", MARK: "a", DIGIT: "d"}
_HANGUL_JAMO = range(0x1100, 0x1200)


def code_points(text: str) -> Codes:
    """Return one element per character, so that positions in the array are offsets in the text."""
    codes = np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)
    position = _next_unseen(codes, KINDS, 0)
    while position < len(codes):
        _register(text[position])
        position = _next_unseen(codes, KINDS, position)
    return codes


def text_of(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


def kind_of(character: str) -> int:
    if character.isspace():
        return LINE_BREAK if character in "\n\r\v\f\x85\u2028\u2029" else SPACE
    category = unicodedata.category(character)
    return _CATEGORIES.get(category) or _MAJOR_CATEGORIES.get(category[0], SYMBOL)


def _register(character: str) -> None:
    """Fill the tables for a character, and for all that changing its case can lead to."""
    related = [character]
    for known in related:
        related += {chr(code) for code in _fill_tables(known)}.difference(related)
    # KINDS is written last, because other threads take it to mean that all the tables are filled.
    for known in reversed(related):
        KINDS[ord(known)] = kind_of(known)


def _fill_tables(character: str) -> tuple[int, int]:
    code, kind = ord(character), kind_of(character)
    lower = character.lower()[0]
    upper = character.upper() if len(character.upper()) == 1 else character
    LOWER_CASE[code], UPPER_CASE[code] = ord(lower), ord(upper)
    SHAPES[code] = ord(_SHAPE_LETTERS.get(kind, character))
    UNSTABLE[code] = (
        kind in (MARK, INVISIBLE)
        or code in _HANGUL_JAMO
        or not unicodedata.is_normalized("NFC", character)
    )
    TRAITS[code] = traits_of(character)
    return ord(lower), ord(upper)


@kernel
def _next_unseen(codes: Codes, kinds: Bytes, position: int) -> int:
    while position < len(codes) and kinds[codes[position]] != _UNSEEN:
        position += 1
    return position
