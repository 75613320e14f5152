"""Traits: the bit flags that describe a character, an atom or a token to the tokeniser.

An atom has the traits of its first character, and a token those of its first atom.
"""

import string
import unicodedata

import numpy as np
from numpy.typing import NDArray

Traits = NDArray[np.int64]
TokenTraits = NDArray[np.uint16]

# The first sixteen are all that sentences depend on, and all that a token keeps.
UPPER, LOWER, UNCASED, DIGIT = (1 << bit for bit in range(4))
STOP = 1 << 4  # may end a sentence
FULL_STOP = 1 << 5  # ends one whatever the case of the next word
DOT = 1 << 6
CLOSER = 1 << 7  # a quotation mark or closing bracket
PAUSE = 1 << 8  # a comma, semicolon or colon
BULLET = 1 << 9
SPACED, NEW_LINE, NEW_PARAGRAPH = (1 << bit for bit in range(10, 13))  # the white space before it
ABBREVIATION = 1 << 13  # also the dot after one
OPENER = 1 << 14  # a word that is capitalised only at the start of a sentence
GREETING = 1 << 15

MARK = 1 << 16  # belongs to the character before it
IGNORED = 1 << 17  # an invisible format character
EMOJI, REGIONAL_INDICATOR, HYPHEN, COLON, SLASH, AT, GENDER_MARK = (
    1 << bit for bit in range(18, 25)
)
IN_URL, IN_MAIL = 1 << 25, 1 << 26

ONE_CHARACTER, UP_TO_TWO, UP_TO_THREE = (1 << bit for bit in range(27, 30))  # an atom's length
ENDS_UPPER, ENDS_DIGIT = 1 << 30, 1 << 31

# Set by a Language on characters.
JOINER, NUMBER_JOINER, REPEATS, SIGIL, LETTERLIKE, HANGING_HYPHEN = (
    1 << bit for bit in range(32, 38)
)
JOINS_INITIAL, JOINS_ORDINAL = 1 << 38, 1 << 39
# Set by a Language on words and suffixes. A CLITIC_HOST is a clitic with the letters before it.
TAKES_DOT, GENDER_ENDING, WWW, CLITIC, CLITIC_HOST, NO_CLITIC = (1 << bit for bit in range(40, 46))

CASED = UPPER | LOWER
LETTER = CASED | UNCASED
WORD = LETTER | DIGIT
SENTENCE_START = UPPER | OPENER  # requires both bits
CAPTION_END = PAUSE | OPENER  # requires both bits
GAP = SPACED | NEW_LINE | NEW_PARAGRAPH

_PUNCTUATION = {
    DOT: ".",
    STOP: "!?…‼⁇⁈⁉",
    STOP | FULL_STOP: "።፧፨。！？｡؟۔।॥։။។",
    CLOSER: "\"'`„‚",
    PAUSE: ",;:፣፤፥፦،؛，、；：",
    CAPTION_END: ":፦：",
    BULLET: "-–—*•‣◦▪●■·>",
    HYPHEN: "-‐‑",
    COLON: ":፡",
    NUMBER_JOINER: "፡",
    SLASH: "/",
    AT: "@",
    GENDER_MARK: ":*_",
    IN_URL: "".join(set(string.punctuation) - set("<>\"'`[]{}|")),
    IN_MAIL: ".-_+@",
}
_CATEGORIES = {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Cf": IGNORED, "So": EMOJI, "Cn": EMOJI}
_CATEGORIES |= dict.fromkeys(("Pe", "Pi", "Pf"), CLOSER)
_MAJOR_CATEGORIES = {"L": UNCASED, "N": DIGIT, "M": MARK}
_SCRIPTS_WITHOUT_SPACES = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA"),
    *("THAI", "LAO", "KHMER", "MYANMAR"),
)
_HANGUL_VOWELS_AND_FINALS = range(0x1160, 0x1200)
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_EMOJI_TAGS = range(0xE0020, 0xE0080)
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)


def traits_of(character: str) -> int:
    """A character's traits in every language.

    They are those of its base, so that composed and decomposed text are divided alike.
    """
    base = unicodedata.normalize("NFD", character)[0]
    code, category = ord(base), unicodedata.category(base)
    if base.isspace():
        return GAP if base == "\u2029" else SPACED | NEW_LINE * (base in "\n\r\v\f\x85\u2028")
    if code in _HANGUL_VOWELS_AND_FINALS or code in _SKIN_TONES or code in _EMOJI_TAGS:
        return MARK
    if code in _REGIONAL_INDICATORS:
        return REGIONAL_INDICATOR
    traits = _CATEGORIES.get(category) or _MAJOR_CATEGORIES.get(category[0], 0)
    if traits == UNCASED and unicodedata.name(base, "").startswith(_SCRIPTS_WITHOUT_SPACES):
        return 0
    if not traits & WORD:
        for trait, characters in _PUNCTUATION.items():
            if base in characters:
                traits |= trait
    return traits
