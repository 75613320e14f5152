"""Changes of casing and spelling. Each returns as many words as it was given."""

import unicodedata
from functools import lru_cache
from random import Random

from onoma.distillation.sentences import Name

_WITHOUT_DECOMPOSITION = str.maketrans("łŁøØđĐı", "lLoOdDi") | str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
_TRANSCRIPTIONS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
    | {"Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "Å": "Aa", "Ø": "Oe"}
)
_OCR_ERRORS = (
    "m>rn rn>m l>1 l>I I>l i>l i>1 O>0 o>0 e>c c>e h>b n>u u>n d>cl S>5 B>8 t>f w>vv "
    "ü>ii ö>6 ß>B ł>t fi>ﬁ fl>ﬂ ff>ﬀ"
)
_OCR_CONFUSIONS = [pair.split(">") for pair in _OCR_ERRORS.split()]
_MIN_MISSPELT_LETTERS = 4
_MAX_MINOR_WORD_LETTERS = 3
_WORDS_PER_SLIP = 6


def capitalise(word: str) -> str:
    """Raise the first letter and, unlike `str.capitalize`, leave the others as they are."""
    return word[:1].title() + word[1:]


def lower_case(words: list[str]) -> list[str]:
    return list(map(str.lower, words))


def upper_case(words: list[str]) -> list[str]:
    return list(map(str.upper, words))


def sentence_case(words: list[str]) -> list[str]:
    return [capitalise(words[0]), *words[1:]]


def title_case(words: list[str]) -> list[str]:
    """Capitalise the first word, and all others but the short ones."""
    return sentence_case([capitalise(w) if len(w) > _MAX_MINOR_WORD_LETTERS else w for w in words])


def start_case(words: list[str]) -> list[str]:
    return list(map(capitalise, words))


def recase(words: list[str], names: list[Name], random: Random) -> list[str]:
    """Return the words in one of the casings that chats, forms and headlines have."""
    draw = random.random()
    if draw < 0.3:
        return lower_case(words)
    if draw < 0.5:
        return upper_case(words)
    if draw < 0.7:  # as a phone's keyboard writes
        return sentence_case(lower_case(words))
    if draw < 0.85:  # a writer who capitalises only now and then
        return [word if random.random() < 0.3 else word.lower() for word in words]
    change = lower_case if draw < 0.92 else upper_case
    changed = words.copy()
    for start, end, _ in names:
        first = random.choice((start, start, end - 1))  # sometimes the surname alone
        changed[first:end] = change(words[first:end])
    # Other words change too, or else capitals would mark a name.
    for i in random.choices(range(len(words)), k=len(names) + 1):
        changed[i : i + 1] = change(words[i : i + 1])
    return changed


def strip_diacritics(words: list[str], random: Random) -> list[str]:
    """Write Latin letters in ASCII, with ä as either ae or a throughout."""
    transcribe = random.random() < 0.6
    return [word if word.isascii() else _to_ascii(word, transcribe) for word in words]


def misspell(words: list[str], random: Random) -> list[str]:
    """Put OCR errors or typing errors into a few of the longer words."""
    slip = _misread if random.random() < 0.5 else _mistype
    changed = words.copy()
    for i in random.choices(range(len(words)), k=1 + len(words) // _WORDS_PER_SLIP):
        if len(words[i]) >= _MIN_MISSPELT_LETTERS and words[i].isalpha():
            changed[i] = slip(words[i], random)
    return changed


@lru_cache(maxsize=1 << 16)
def _to_ascii(word: str, transcribe: bool) -> str:
    spelt = word.translate(_TRANSCRIPTIONS) if transcribe else word
    letters = (unicodedata.normalize("NFD", c) for c in spelt.translate(_WITHOUT_DECOMPOSITION))
    # Marks on other scripts stay, because there they may be vowels.
    return "".join(c[0] if c[0].isascii() else unicodedata.normalize("NFC", c) for c in letters)


def _misread(word: str, random: Random) -> str:
    confusions = [pair for pair in _OCR_CONFUSIONS if pair[0] in word]
    if not confusions:
        return word
    printed, read = random.choice(confusions)
    return word.replace(printed, read, 1)


def _mistype(word: str, random: Random) -> str:
    """Drop, double or transpose a letter, but never the first."""
    i = random.randrange(1, len(word) - 1)
    left, right = word[i], word[i + 1]
    return word[:i] + random.choice((right, left + left + right, right + left)) + word[i + 2 :]
