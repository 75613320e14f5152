"""The tokeniser: divides texts into tokens and sentences, as offsets into the original text."""

from array import array
from collections.abc import Sequence

import numpy as np

from onoma.document import Tokens
from onoma.errors import OnomaError
from onoma.runtime.arrays import Codes, Ints
from onoma.text.atoms import LOOKAHEAD, find_atoms, look_up_words
from onoma.text.characters import LOWER_CASE, TRAITS, code_points
from onoma.text.clitics import split_clitics
from onoma.text.joining import REACH, join_atoms
from onoma.text.language import Language
from onoma.text.layout import Layout, join_texts
from onoma.text.sentences import sentence_bounds
from onoma.text.traits import GAP, TokenTraits

WINDOW = 1 << 17
"""How many characters `divide` works on at a time."""
LONGEST_TEXT = 2**31 - 1
_PARAGRAPH_SEPARATOR = "\u2029"  # no rule looks across one


def tokenise(texts: Sequence[str], language: Language) -> Layout:
    """Divide many texts at once. Each is divided as it would be alone."""
    codes, first_characters = join_texts(texts, _PARAGRAPH_SEPARATOR)
    starts, ends, traits = _apply_clitics(codes, language, *_find_tokens(codes, language, GAP))
    first_tokens = starts.searchsorted(first_characters).astype(np.int32)
    return Layout(codes, starts, ends, sentence_bounds(traits), first_characters, first_tokens)


def divide(text: str, language: Language) -> Tokens:
    """Divide one text as `tokenise` would, a window at a time.

    A window grows only until it holds some dozens of tokens, so working memory stays small.
    """
    if len(text) > LONGEST_TEXT:
        raise OnomaError(f"A text may have {LONGEST_TEXT:,} characters. Divide it into parts.")
    all_starts, all_ends, all_traits = array("i"), array("i"), array("H")
    offset, first_new_offset, gap, width = 0, 0, GAP, WINDOW
    while True:
        codes = code_points(text[offset : offset + width])
        starts, ends, traits, count = _find_tokens(codes, language, gap)
        step = None
        if offset + width < len(text):
            # The last REACH tokens may change with the text that follows. The next window begins
            # one token before them, because a token's traits depend on its predecessor.
            count -= REACH
            if count < REACH:
                width *= 2
                continue
            step, gap = int(starts[count - 1]), int(traits[count - 1]) & GAP
            next_first_new = int(starts[count]) - step
        starts, ends, traits = _apply_clitics(codes, language, starts, ends, traits, count)
        fresh = slice(starts.searchsorted(np.int32(first_new_offset)), None)
        all_starts.frombytes((starts[fresh] + offset).tobytes())
        all_ends.frombytes((ends[fresh] + offset).tobytes())
        all_traits.frombytes(traits[fresh].tobytes())
        if step is None:
            bounds = sentence_bounds(np.frombuffer(all_traits, np.uint16))
            return Tokens(all_starts, all_ends, array("i", bounds[1:].tobytes()))
        offset, first_new_offset, width = offset + step, next_first_new, WINDOW


def _find_tokens(codes: Codes, language: Language, gap: int) -> tuple[Ints, Ints, TokenTraits, int]:
    """Run the first two passes. Return starts, ends and traits, and how many of them are tokens.

    The arrays have one entry per character, which leaves room for splitting off clitics.
    """
    size, tokeniser_tables = len(codes), language.tokeniser_tables
    starts, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    atoms, traits = np.empty(size + LOOKAHEAD, np.int64), np.empty(size, np.uint16)
    count = find_atoms(codes, TRAITS, tokeniser_tables.characters, gap, starts, ends, atoms)
    look_up_words(codes, TRAITS, LOWER_CASE, *tokeniser_tables.words, starts, ends, atoms, count)
    return starts, ends, traits, join_atoms(atoms, count, starts, ends, traits)


def _apply_clitics(
    codes: Codes, language: Language, starts: Ints, ends: Ints, traits: TokenTraits, count: int
) -> tuple[Ints, Ints, TokenTraits]:
    if not language.clitics:
        return starts[:count], ends[:count], traits[:count]
    clitics = language.tokeniser_tables.clitics
    first = split_clitics(codes, TRAITS, LOWER_CASE, *clitics, starts, ends, traits, count)
    return starts[first:], ends[first:], traits[first:]
