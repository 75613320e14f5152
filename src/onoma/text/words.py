"""The distinct words of a text, in the spelling that features and lists see."""

import re
import unicodedata

import numpy as np

from onoma.runtime.arrays import Bytes, Codes, Ints, Keys, bounds_of
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import SEED, extend, find
from onoma.runtime.unicode import composed
from onoma.text.characters import LOWER_CASE, UNSTABLE, text_of
from onoma.text.language import Language
from onoma.text.strings import Strings, intern
from onoma.text.tables import Spelling

_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def distinct_words(
    codes: Codes, starts: Ints, ends: Ints, language: Language
) -> tuple[Ints, Strings]:
    """Each token's word number, and the words. Two numbers may share one normal spelling."""
    numbers, words = intern(codes, starts, ends)
    return numbers, normalised(words, language)


def normalised(words: Strings, language: Language) -> Strings:
    """Composed, without invisible characters, and with the language's folds and equivalents.

    A word of invisible characters alone keeps them, so none becomes empty.
    """
    spelling = language.spelling
    folded, rare = np.empty(len(words.codes), np.uint32), np.empty(words.size, np.int32)
    index = spelling.replaced
    count = _fold(*words, spelling.table, UNSTABLE, index.keys, index.directory, folded, rare)
    if not count:
        return Strings(folded, words.bounds)
    return _respelled(Strings(folded, words.bounds), rare[:count], spelling)


def lowered(words: Strings, language: Language) -> Strings:
    return words.mapped(LOWER_CASE) if language.cased else words


def _respelled(words: Strings, numbers: Ints, spelling: Spelling) -> Strings:
    """The words, with those of these numbers in normal form."""
    codes, starts, ends = words.codes, words.bounds[numbers], words.bounds[numbers + 1]
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    new = Strings.of([_normal_form(text_of(codes[start:end]), spelling) for start, end in spans])
    kept = map(slice, [0, *ends.tolist()], starts.tolist())
    replacements = map(slice, new.bounds[:-1].tolist(), new.bounds[1:].tolist())
    pieces = []
    for before, replacement in zip(kept, replacements, strict=True):
        pieces += [codes[before], new.codes[replacement]]
    lengths = words.bounds[1:] - words.bounds[:-1]
    lengths[numbers] = new.bounds[1:] - new.bounds[:-1]
    return Strings(np.concatenate([*pieces, codes[ends[-1] :]]), bounds_of(lengths))


def _normal_form(word: str, spelling: Spelling) -> str:
    # No format character is printable, so most words need no closer look.
    visible = word if word.isprintable() else "".join(filter(_is_visible, word))
    visible = _VARIATION_SELECTOR.sub("", visible)
    folded = composed(visible or word).translate(spelling.folds)
    return spelling.equivalents.get(folded, folded)


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) != "Cf"


@kernel
def _fold(
    codes: Codes,
    bounds: Ints,
    table: Codes,
    unstable: Bytes,
    keys: Keys,
    directory: Ints,
    folded: Codes,
    rare: Ints,
) -> int:
    """Fold characters, and list in `rare` the words that need more. Return how many do."""
    count = 0
    for number in range(len(bounds) - 1):
        key, changes = SEED, 0
        for position in range(bounds[number], bounds[number + 1]):
            code = codes[np.uint32(position)]
            changes |= unstable[code]
            if code < len(table):
                code = table[code]
            folded[np.uint32(position)] = code
            key = extend(key, code)
        if changes or find(keys, directory, key) >= 0:
            rare[count] = number
            count += 1
    return count
