"""The tokeniser's first pass: text into atoms, which only the pass for clitics divides further.

An atom is a run of letters and digits, a run of one repeating punctuation mark, an emoji sequence
or any other character, with its combining marks. Invisible characters count for nothing, and are
in an atom only if they are between two of its characters.
"""

import numpy as np

from onoma.runtime.arrays import Codes, Ints, Keys
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.keys import ABSENT, SEED, extend_key
from onoma.text import traits as t
from onoma.text.tables import WORD_START
from onoma.text.traits import Traits

LOOKAHEAD = 4
"""How many entries `traits` needs besides one for each character."""

_LINE_FEED, _RETURN, _ETHIOPIC_WORDSPACE, _ZERO_WIDTH_JOINER = map(ord, "\n\r፡\u200d")
_WORD_START = np.uint32(ord(WORD_START))
_KEPT_BY_RUNS = t.STOP | t.FULL_STOP | t.CLOSER | t.BULLET | t.IN_URL
_PRECEDES_LISTED_WORD = t.DOT | t.STOP | t.CLOSER | t.GENDER_MARK | t.NEW_LINE


@kernel
def find_atoms(
    codes: Codes,
    unicode_traits: Traits,
    language_traits: Traits,
    gap: int,
    starts: Ints,
    ends: Ints,
    traits: Traits,
) -> int:
    """Fill `starts`, `ends` and `traits`, and return the number of atoms.

    `gap` is the traits of the white space before the text.
    """
    size = len(codes)
    count = position = last = 0
    while position < size:
        code = codes[np.uint32(position)]
        first = unicode_traits[code]
        start = position
        end = position = position + 1
        length = 1
        if first & t.WORD:
            last = first
            while position < size:
                following = unicode_traits[codes[np.uint32(position)]]
                if following & t.WORD:
                    last = following
                    length += 1
                    end = position + 1
                elif following & t.MARK:
                    end = position + 1
                elif not following & t.IGNORED:
                    break
                position += 1
            first |= t.ENDS_UPPER * (last & t.UPPER > 0) | t.ENDS_DIGIT * (last & t.DIGIT > 0)
            first |= t.ONE_CHARACTER * (length == 1) | t.UP_TO_TWO * (length <= 2)
            first |= t.UP_TO_THREE * (length <= 3)
        elif first & (t.SPACED | t.IGNORED):
            if first & gap & t.NEW_LINE and (code != _LINE_FEED or codes[start - 1] != _RETURN):
                gap |= t.NEW_PARAGRAPH
            gap |= first & t.GAP
            continue
        else:
            first |= language_traits[min(code, len(language_traits) - 1)]
            partners = first & (t.COLON | t.REGIONAL_INDICATOR)
            following = 0
            while position < size:
                other = codes[position]
                following = unicode_traits[other]
                position += 1
                if following & partners or (other == code and first & t.REPEATS):
                    length += not following & t.EMOJI
                    partners &= t.COLON
                elif not following & t.MARK:
                    if other == _ZERO_WIDTH_JOINER and first & t.EMOJI:
                        partners = t.EMOJI
                    if following & t.IGNORED:
                        continue
                    position -= 1
                    break
                end = position
            between_digits = last & following & t.DIGIT and not gap
            if length > 1:
                first = t.STOP | t.FULL_STOP if first & t.COLON else first & _KEPT_BY_RUNS
            elif code == _ETHIOPIC_WORDSPACE and end == start + 1 and not between_digits:
                gap |= t.SPACED
                continue
            last = 0
        starts[count], ends[count], traits[count] = start, end, first | gap
        count += 1
        gap = 0
    for beyond in range(count, count + LOOKAHEAD):
        traits[beyond] = t.GAP
    return count


@kernel
def look_up_words(
    codes: Codes,
    unicode_traits: Traits,
    lower_case: Codes,
    keys: Keys,
    trie_traits: Traits,
    starts: Ints,
    ends: Ints,
    traits: Traits,
    count: int,
) -> None:
    """Add the traits from the language's word lists, only where a later rule may read them."""
    before = 0
    for i in range(count):
        atom, after = traits[i], traits[i + 1]
        needed = before & _PRECEDES_LISTED_WORD | atom & t.NEW_LINE | after & (t.DOT | t.NEW_LINE)
        before = atom
        if needed and atom & t.LETTER:
            found = match_suffixes(
                codes, unicode_traits, lower_case, keys, trie_traits, starts[i], ends[i]
            )[0]
            if atom & t.ONE_CHARACTER and after & t.DOT and not after & t.SPACED:
                found &= ~t.OPENER  # an initial
            traits[i] = atom | found


@helper
def match_suffixes(
    codes: Codes,
    unicode_traits: Traits,
    lower_case: Codes,
    keys: Keys,
    trie_traits: Traits,
    start: int,
    end: int,
) -> tuple[int, int]:
    """Match a word against a SuffixTrie, from its end.

    Returns the traits of all the entries that match, and the position where the clitic starts.
    """
    key, found, clitic, mask = SEED, 0, 0, len(keys) - 1
    for position in range(end - 1, start - 2, -1):
        code = _WORD_START
        if position >= start:
            if unicode_traits[codes[position]] & t.IGNORED:
                continue
            code = lower_case[codes[position]]
        key = extend_key(key, code)
        node = np.int64(key) & mask
        while keys[node] != key and keys[node] != ABSENT:
            node = (node + 1) & mask
        if keys[node] == ABSENT:
            break
        if trie_traits[node] & t.CLITIC and not found & t.CLITIC_HOST:
            clitic = position
        found |= trie_traits[node]
    return found, clitic
