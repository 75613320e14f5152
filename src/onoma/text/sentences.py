"""Sentence splitting (sentence boundary detection), from the tokens' traits alone."""

from typing import cast

import numpy as np

from onoma.runtime.arrays import Ints
from onoma.runtime.kernel import helper, kernel
from onoma.text import traits as t
from onoma.text.traits import TokenTraits

LONGEST_SENTENCE = 256
_SHORT_LINE_TOKENS = 7
_MAX_CAPTION_TOKENS = 4
_NO_STOP = cast(int, np.int64(0))  # for a literal 0, numba would compile a helper a second time


def sentence_bounds(tokens: TokenTraits) -> Ints:
    """Sentence i is tokens `bounds[i]:bounds[i + 1]`."""
    bounds = np.empty(len(tokens) + 1, np.int32)
    return bounds[: _find_bounds(tokens, bounds)]


@kernel
def _find_bounds(tokens: TokenTraits, bounds: Ints) -> int:
    count = start = line_start = greeting = 0
    entries = entry = 0  # how many lines in a row were list entries, and the length of the last
    is_field = False
    stop = _NO_STOP  # the traits of a stop that only closing marks have followed so far
    for i in range(len(tokens)):
        token = int(np.int64(tokens[i]))
        ends = token & t.NEW_PARAGRAPH > 0
        if token & t.NEW_LINE:
            if ends:
                entries, entry, stop = 0, 0, _NO_STOP
            length = _entry_length(tokens, i)
            # If either of two entries is a single word, they may be one name that was wrapped. A
            # third entry shows that they are a list.
            if entry and length:
                after = i + length
                third = after < len(tokens) and not tokens[after] & t.NEW_PARAGRAPH
                ends = min(entry, length) > 1 or (third and _entry_length(tokens, after) > 0)
            ends |= entries > 1 and (length > 0 or token & (t.LOWER | t.ABBREVIATION) != t.LOWER)
            was_field, is_field = is_field, _is_field(tokens, i)
            ends |= was_field and is_field
            ends |= greeting > 0 and i - line_start <= _SHORT_LINE_TOKENS
            ends |= token & t.BULLET > 0 or token & t.SENTENCE_START == t.SENTENCE_START
            entries = entries + 1 if length else 0
            entry, line_start, greeting = length, i, 0
        greeting |= token & t.GREETING
        if stop and not (token & (t.CLOSER | t.STOP) and not token & (t.SPACED | t.WORD)):
            following = token
            if token & t.BULLET and i + 1 < len(tokens) and not tokens[i + 1] & t.NEW_LINE:
                following |= tokens[i + 1] & t.LOWER  # Really? – she asked.
            ends |= _ends_at_stop(stop, following)
            stop = _NO_STOP
        if ends or i - start == LONGEST_SENTENCE:
            bounds[count] = start = i if ends else _safest_cut(tokens, i)
            count += 1
        # The dot of a number that opens a sentence belongs to a numbered list.
        if token & t.STOP and not (token & t.DOT and i == start + 1 and tokens[start] & t.DIGIT):
            stop = token
        else:
            stop &= ~t.DOT
    bounds[count] = len(tokens)
    return count + 1


@helper
def _ends_at_stop(stop: int, following: int) -> bool:
    if following & t.SENTENCE_START == t.SENTENCE_START:
        return True
    if stop & t.ABBREVIATION or following & t.PAUSE:
        return False
    if stop & t.FULL_STOP:
        return following & t.SPACED > 0 or not following & t.LOWER
    if following & t.LOWER:  # text without capitals, or else an unlisted abbreviation
        return stop & t.DOT > 0 and following & t.OPENER > 0
    return following & t.SPACED > 0


@helper
def _entry_length(tokens: TokenTraits, first: int) -> int:
    """The length of a line if it is an entry of a list or an address, or else 0.

    An entry is short, has no word in lower case, and ends in a capitalised word or a number.
    """
    end = first
    while end < len(tokens) and (end == first or not tokens[end] & t.NEW_LINE):
        prose = tokens[end] & (t.LOWER | t.UNCASED) and not tokens[end] & t.ABBREVIATION
        if prose or end - first == _SHORT_LINE_TOKENS:
            return 0
        end += 1
    return end - first if tokens[end - 1] & (t.UPPER | t.DIGIT) else 0


@helper
def _is_field(tokens: TokenTraits, first: int) -> bool:
    """Whether a line starts with a caption and a colon, as in a form or a mail's header."""
    for i in range(first + 1, min(first + _MAX_CAPTION_TOKENS + 1, len(tokens))):
        if tokens[i] & t.NEW_LINE:
            break
        if tokens[i] & t.PAUSE:
            return bool(tokens[i] & t.CAPTION_END == t.CAPTION_END and not tokens[first] & t.LOWER)
    return False


@helper
def _safest_cut(tokens: TokenTraits, limit: int) -> int:
    """Find where in the second half of an overlong sentence a cut is least likely to hit a name."""
    best, best_score = limit, -1
    for i in range(limit - LONGEST_SENTENCE // 2, limit + 1):
        left, right = tokens[i - 1], tokens[i]
        score = (left & t.LOWER > 0) * 2 + (right & t.LOWER > 0) * 2 + (right & t.NEW_LINE > 0)
        if left & t.PAUSE:
            score = 5
        score += (right & t.SPACED > 0) * 3
        if score >= best_score:
            best, best_score = i, score
    return best
