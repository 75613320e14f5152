"""Word normalisation: a text's distinct words, in the spelling that features and lists see."""

import re
import unicodedata

import numpy as np

from onoma.runtime.arrays import Bytes, Codes, Ints, Keys, bounds_of
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import SEED, extend_key, find
from onoma.runtime.unicode import compose
from onoma.text.characters import LOWER_CASE, UNSTABLE, text_of
from onoma.text.language import Language
from onoma.text.strings import Strings, intern
from onoma.text.tables import NormalisationTables

_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def distinct_words(
    codes: Codes, starts: Ints, ends: Ints, language: Language
) -> tuple[Ints, Strings]:
    """Each token's word number, and the words. Two numbers may share one normal spelling."""
    numbers, words = intern(codes, starts, ends)
    return numbers, normalise(words, language)


def normalise(words: Strings, language: Language) -> Strings:
    """Compose to NFC, drop invisible characters, and apply the language's folds and equivalents.

    A word that has only invisible characters keeps them, so that no word becomes empty.
    """
    tables = language.spelling
    folded, rare = np.empty(len(words.codes), np.uint32), np.empty(words.size, np.int32)
    index = tables.replaced
    count = _fold(*words, tables.table, UNSTABLE, index.keys, index.directory, folded, rare)
    if not count:
        return Strings(folded, words.bounds)
    return _normalise_rare(Strings(folded, words.bounds), rare[:count], tables)


def lower_case(words: Strings, language: Language) -> Strings:
    return words.mapped(LOWER_CASE) if language.cased else words


def _normalise_rare(words: Strings, numbers: Ints, tables: NormalisationTables) -> Strings:
    """Fully normalise the words with these numbers, in Python, and keep the others."""
    codes, starts, ends = words.codes, words.bounds[numbers], words.bounds[numbers + 1]
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    new = Strings.of([_normal_form(text_of(codes[start:end]), tables) for start, end in spans])
    kept = map(slice, [0, *ends.tolist()], starts.tolist())
    replacements = map(slice, new.bounds[:-1].tolist(), new.bounds[1:].tolist())
    pieces = []
    for before, replacement in zip(kept, replacements, strict=True):
        pieces += [codes[before], new.codes[replacement]]
    lengths = words.bounds[1:] - words.bounds[:-1]
    lengths[numbers] = new.bounds[1:] - new.bounds[:-1]
    return Strings(np.concatenate([*pieces, codes[ends[-1] :]]), bounds_of(lengths))


def _normal_form(word: str, tables: NormalisationTables) -> str:
    # No format character is printable, so most words need no closer look.
    visible = word if word.isprintable() else "".join(filter(_is_visible, word))
    visible = _VARIATION_SELECTOR.sub("", visible)
    folded = compose(visible or word).translate(tables.folds)
    return tables.equivalents.get(folded, folded)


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
            key = extend_key(key, code)
        if changes or find(keys, directory, key) >= 0:
            rare[count] = number
            count += 1
    return count
