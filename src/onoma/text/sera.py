"""Transliteration between fidel and SERA, the System for Ethiopic Representation in ASCII."""

from array import array
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Literal, overload

from msgspec.structs import replace

from onoma.document import Document, Tokens
from onoma.errors import OnomaError, choices
from onoma.text.rewriting import Rewriter
from onoma.text.strings import Strings

Script = Literal["fidel", "sera"]

# Unicode gives each consonant a row of eight letters. Here is each row's first, with its consonant.
_ROWS = (
    "ሀh ለl ሐH መm ሠ`s ረr ሰs ሸx ቀq ቐQ በb ቨv ተt ቸc ኀ`h ነn ኘN ከk ኸK ወw ዘz ዠZ የy ደd ዸD ጀj ገg ጘG "
    "ጠT ጨC ጰP ጸS ፀ`S ፈf ፐp"
)
_VOWELS = ("e", "u", "i", "a", "E", "", "o")
_ENDING_IN_OA = "ሀቀኀከወየገፀ"
_WITHOUT_EIGHTH = "ቐኸ"
_ROUNDED_ROWS = "ቈq ቘQ ኈ`h ኰk ዀK ጐg"
_ROUNDED_VOWELS = {0: "We", 2: "Wi", 3: "Wa", 4: "WE", 5: "Wu"}
_LONE_VOWELS = "አa ኡu ኢi ኣA ኤE እI ኦo ኧea ዐ`e ዑ`u ዒ`i ዓ`a ዔ`E ዕ`I ዖ`o"
_OTHERS = "ፘrYa ፙmYa ፚfYa ፠:+ ፡: ።:: ፣, ፤; ፥-: ፦:- ፧`? ፨:|:"
_NUMERALS = (*range(1, 10), *range(10, 101, 10), 10_000)
_DIGITS = "0123456789"
_SEPARATOR = "'"


def _pairs(table: str) -> dict[str, str]:
    return {entry[0]: entry[1:] for entry in table.split()}


@cache
def spellings() -> dict[str, str]:
    """Map each Ethiopic character to its spelling in SERA."""
    table = _pairs(_LONE_VOWELS) | _pairs(_OTHERS)
    for first, consonant in _pairs(_ROWS).items():
        eighth = [] if first in _WITHOUT_EIGHTH else ["oa" if first in _ENDING_IN_OA else "Wa"]
        for order, vowel in enumerate([*_VOWELS, *eighth]):
            table[chr(ord(first) + order)] = consonant + vowel
    for first, consonant in _pairs(_ROUNDED_ROWS).items():
        for order, vowel in _ROUNDED_VOWELS.items():
            table[chr(ord(first) + order)] = consonant + vowel
    return table | {chr(ord("፩") + n): f"`{value}" for n, value in enumerate(_NUMERALS)}


@cache
def to_sera() -> Rewriter:
    """An apostrophe keeps a lone vowel from being read as part of the letter before it."""
    table = spellings()
    taken = set(table.values())
    vowels = _pairs(_LONE_VOWELS)
    apart = {
        letter + vowel: spelling + _SEPARATOR + sound
        for letter, spelling in table.items()
        for vowel, sound in vowels.items()
        if spelling + sound[0] in taken
    }
    return Rewriter(table | apart)


@cache
def to_fidel() -> Rewriter:
    rules = {spelling: letter for letter, spelling in spellings().items()}
    rules |= {"e": "አ", "U": "ኡ", "O": "ኦ"}
    # ሀ has no rounded letters, so those of ኀ need no backtick.
    rules |= {old[1:]: new for old, new in rules.items() if old.startswith("`hW")}
    # A consonant followed by a bare W means its rounded letter of the sixth order, or else its only
    # rounded letter.
    for ending in ("Wa", "Wu"):
        rules |= {old[:-1]: new for old, new in rules.items() if old.endswith(ending)}
    # A capital that SERA does not use for another sound means the same as the small letter.
    rules |= {old[0].upper() + old[1:]: new for old, new in rules.items() if old[0] in "bfjlmrvwxy"}
    for vowel in [*_pairs(_LONE_VOWELS).values(), "e"]:
        rules[_SEPARATOR + vowel] = rules[vowel]
    # 3,500 and 10:30 keep their marks.
    rules |= {mark + digit: mark + digit for mark in ",:" for digit in _DIGITS}
    return Rewriter(rules)


_REWRITERS: dict[str, Callable[[], Rewriter]] = {"fidel": to_fidel, "sera": to_sera}


@overload
def transliterate(item: str, to: Script) -> str: ...
@overload
def transliterate(item: Document, to: Script) -> Document: ...
def transliterate(item: str | Document, to: Script) -> str | Document:
    """Amharic text in the other script. A document's tokens and entities move with their text."""
    if to not in _REWRITERS:
        raise OnomaError(f'There is no script "{to}". {choices(to, _REWRITERS)}')
    rewrite = _REWRITERS[to]()
    if isinstance(item, str):
        return rewrite(Strings.of([item])).texts()[0]
    tokens = item.tokens
    edges = [edge for entity in item.entities for edge in (entity.start, entity.end)]
    cuts = sorted({0, len(item.text), *edges, *(tokens.starts + tokens.ends if tokens else ())})
    pieces = rewrite(Strings.of([item.text[start:end] for start, end in pairwise(cuts)]))
    text, moved = "".join(pieces.texts()), dict(zip(cuts, pieces.bounds.tolist(), strict=True))
    entities = [
        replace(entity, start=start, end=end, text=text[start:end])
        for entity in item.entities
        for start, end in [(moved[entity.start], moved[entity.end])]
    ]
    if tokens:
        starts, ends = (array("i", map(moved.__getitem__, e)) for e in (tokens.starts, tokens.ends))
        tokens = Tokens(starts, ends, tokens.sentence_ends)
    return replace(item, text=text, entities=entities, tokens=tokens)
