"""The tokeniser's second pass: atoms that touch are joined into tokens.

No rule looks back past the start of its token, or further than REACH atoms past its end.
"""

from onoma.runtime.arrays import Ints
from onoma.runtime.kernel import helper, kernel
from onoma.text import traits as t
from onoma.text.traits import TokenTraits, Traits

_MAX_MAILBOX_ATOMS = 24
_MAX_MARKS_IN_A_ROW = 4
REACH = _MAX_MAILBOX_ATOMS + _MAX_MARKS_IN_A_ROW + 4

_CASED_OR_LETTERLIKE = t.CASED | t.LETTERLIKE


@kernel
def join_atoms(atoms: Traits, count: int, starts: Ints, ends: Ints, tokens: TokenTraits) -> int:
    """Turn the atoms' offsets into the tokens', in place. Return the number of tokens."""
    token_count, last = 0, -1
    for first in range(count):
        if first <= last:
            continue
        last, traits = first, atoms[first]
        if not atoms[first + 1] & t.SPACED:
            last = _address_end(atoms, first)
            if last == first:
                last = _word_end(atoms, first)
                dot = atoms[last + 1]
                if dot & t.DOT and not dot & t.SPACED:
                    dot_traits = _classify_dot(atoms, first, last)
                    atoms[last + 1] |= dot_traits & t.ABBREVIATION
                    if dot_traits & t.TAKES_DOT:
                        traits |= t.ABBREVIATION | dot & t.STOP
                        last += 1
        if last > first:
            traits &= ~(t.BULLET | t.CLOSER | t.OPENER * (traits & t.ONE_CHARACTER > 0))
        starts[token_count], ends[token_count], tokens[token_count] = (
            starts[first],
            ends[last],
            traits,
        )
        token_count += 1
    return token_count


@helper
def _address_end(atoms: Traits, first: int) -> int:
    """The last atom of the URL or mail address that begins here, or else `first`."""
    if not atoms[first] & t.WORD:
        return first
    second, third, fourth = atoms[first + 1], atoms[first + 2], atoms[first + 3]
    scheme = second & t.COLON and third & fourth & t.SLASH
    domain = second & t.DOT and third & t.LOWER and fourth & t.SLASH
    certain = (atoms[first] & t.WWW or scheme or domain) > 0 and not (third | fourth) & t.SPACED
    allowed = t.IN_URL if certain else t.IN_MAIL
    last, i = first, first + 1
    while atoms[i] & (t.WORD | allowed) and not atoms[i] & t.SPACED:
        if atoms[i] & (t.WORD | t.SLASH):
            last = i
            certain = certain or atoms[i - 1] & t.AT > 0
        if i - last > _MAX_MARKS_IN_A_ROW or (not certain and i - first > _MAX_MAILBOX_ATOMS):
            break
        i += 1
    return last if certain else first


@helper
def _word_end(atoms: Traits, first: int) -> int:
    """The last atom of the token that begins here, not counting a final dot."""
    last = first
    while not atoms[last + 1] & t.SPACED:
        left, mark, right = atoms[last], atoms[last + 1], atoms[last + 2]
        inside = right & t.WORD and not right & t.SPACED
        if (
            (left | mark) & t.LETTERLIKE
            and left & _CASED_OR_LETTERLIKE
            and mark & _CASED_OR_LETTERLIKE
        ):
            last += 1
        elif not left & t.WORD:
            # A hyphen is a bullet at the start of a line, and a dash between a space and a capital.
            dash = left & t.NEW_LINE or (left & t.SPACED and mark & t.UPPER)
            if not (mark & t.LETTER and (left & t.SIGIL or (left & t.HANGING_HYPHEN and not dash))):
                break
            last += 1
        elif inside and _is_joiner(left, mark, right):
            last += 2
        elif (
            mark & t.DOT
            and right & t.HYPHEN
            and right & t.JOINER
            and atoms[last + 3] & t.WORD
            and not (right | atoms[last + 3]) & t.SPACED
        ):
            last += 3  # St.-Martin
        else:
            return last + (mark & t.HANGING_HYPHEN > 0 and not inside)
    return last


@helper
def _is_joiner(left: int, mark: int, right: int) -> bool:
    """Return whether a punctuation mark between two runs of letters or digits joins them."""
    if mark & t.JOINER or (mark & t.NUMBER_JOINER and left & t.ENDS_DIGIT and right & t.DIGIT):
        return True
    if mark & t.HYPHEN:  # where hyphens divide: PiS-u, 33-letni, e-mail, F-16
        if right & t.DIGIT:
            return left & t.ENDS_UPPER > 0
        return right & t.LOWER > 0 and left & (t.ENDS_UPPER | t.ENDS_DIGIT | t.ONE_CHARACTER) > 0
    if mark & t.DOT and left & t.LETTER:
        if left & right & t.ENDS_UPPER and right & t.UP_TO_THREE:  # E.ON, ASP.NET
            return True
        if left & (t.ONE_CHARACTER | t.ABBREVIATION):  # z.B and m.in, but not J.Nowak or Nr.5
            short = t.ONE_CHARACTER if right & t.UPPER else t.UP_TO_TWO
            return right & t.LETTER > 0 and right & short > 0
        if right & t.DIGIT:  # Sat.1, but not a footnote's number
            return left & t.UP_TO_THREE > 0
        return not right & t.UPPER  # example.org
    return mark & t.GENDER_MARK > 0 and right & t.GENDER_ENDING > 0


@helper
def _classify_dot(atoms: Traits, first: int, last: int) -> int:
    """ABBREVIATION if the dot after a word marks one, and TAKES_DOT if it is part of the token."""
    head, word, dot, after = atoms[first], atoms[last], atoms[last + 1], atoms[last + 2]
    alone = first == last
    dotted = not alone and atoms[first + 1] & t.DOT > 0 and word & t.UP_TO_TWO > 0
    if head & t.DIGIT:
        ordinal = word & t.ENDS_DIGIT and (dotted or (alone and word & t.UP_TO_THREE))
        final = after & (t.NEW_PARAGRAPH | t.CLOSER) or after & t.SENTENCE_START == t.SENTENCE_START
        return t.TAKES_DOT if ordinal and dot & t.JOINS_ORDINAL and not final else 0
    if head & t.ONE_CHARACTER and (dotted or (alone and head & t.CASED)):
        return t.ABBREVIATION | (t.TAKES_DOT if dot & t.JOINS_INITIAL else 0)
    return int(word & (t.ABBREVIATION | t.TAKES_DOT))
