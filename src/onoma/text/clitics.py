"""The tokeniser's third pass, which splits off clitics: `chciałbym` into `chciał`, `by`, `m`."""

import numpy as np

from onoma.runtime.arrays import Codes, Ints, Keys
from onoma.runtime.kernel import kernel
from onoma.text import traits as t
from onoma.text.atoms import match_suffixes
from onoma.text.traits import TokenTraits, Traits

_MAX_CLITICS = 3
_INSIDE_SENTENCE = t.WORD | t.PAUSE | t.ABBREVIATION


@kernel
def split_clitics(
    codes: Codes,
    unicode_traits: Traits,
    lower_case: Codes,
    keys: Keys,
    trie_traits: Traits,
    starts: Ints,
    ends: Ints,
    traits: TokenTraits,
    count: int,
) -> int:
    """Write the split tokens at the ends of the arrays, and return the index of the first.

    The arrays have one entry per character, so working backwards overwrites no unread token.
    """
    free = len(starts)
    for i in range(count - 1, -1, -1):
        start, end, token = starts[i], ends[i], traits[i]
        # A capital inside a sentence marks a name, such as Michałem.
        is_name = (
            token & t.UPPER and not token & t.NEW_PARAGRAPH and traits[i - 1] & _INSIDE_SENTENCE
        )
        for _ in range(_MAX_CLITICS):
            found, cut = match_suffixes(
                codes, unicode_traits, lower_case, keys, trie_traits, start, end
            )
            if not found & t.CLITIC_HOST or found & t.NO_CLITIC or cut <= start:
                break
            if is_name and unicode_traits[codes[cut]] & t.LETTER:
                break
            free -= 1
            starts[free], ends[free], traits[free] = cut, end, t.LOWER
            while unicode_traits[codes[cut - 1]] & t.IGNORED:
                cut -= 1
            end = np.int32(cut)  # one type for `end`, so that the helper is compiled once
        free -= 1
        starts[free], ends[free], traits[free] = start, end, token
    return free
