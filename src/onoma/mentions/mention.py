"""The stretches of a text to replace, put in order and apart."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from onoma.mentions.name_forms import MOST_WORDS, Form

_WITHIN_A_NAME = re.compile(r"[ \xa0-]?")


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    words: tuple[Form, ...]
    """Those that say whose name it is."""
    is_echo: bool = False


def merged(text: str, mentions: Iterable[Mention]) -> list[Mention]:
    """Those that overlap become one, and so do the words of a name that was found in pieces."""
    result: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        last = result[-1] if result else None
        if last and mention.start < last.end:
            result[-1] = last._replace(end=max(last.end, mention.end))
        elif last and _continues(text, last, mention):
            result[-1] = Mention(last.start, mention.end, last.kind, last.words + mention.words)
        else:
            result.append(mention)
    return result


def widened(text: str, firm: list[Mention], guesses: list[Mention]) -> list[Mention]:
    """The firm mentions, stretched over the guesses that touch them, and the other guesses.

    Who is meant is still read from the firm words, so that a guess does not change a pseudonym.
    """
    result: list[Mention] = []
    waiting = deque(firm)
    for guess in guesses:
        while waiting and waiting[0].start <= guess.start:
            result.append(waiting.popleft())
        if not result or result[-1].end <= guess.start:
            inside = waiting and waiting[0].start < guess.end
            result.append(waiting.popleft()._replace(start=guess.start) if inside else guess)
        while waiting and waiting[0].start < guess.end:
            between = text[result[-1].end : waiting[0].start]
            if any(map(str.isalnum, between)):
                result[-1] = result[-1]._replace(end=result[-1].end + len(between.rstrip()))
            result.append(waiting.popleft())
        result[-1] = result[-1]._replace(end=max(result[-1].end, guess.end))
    return [*result, *waiting]


def _continues(text: str, last: Mention, mention: Mention) -> bool:
    return (
        last.kind == mention.kind
        and (last.is_echo or mention.is_echo)
        and len(last.words) < MOST_WORDS
        and _WITHIN_A_NAME.fullmatch(text, last.end, mention.start) is not None
    )
