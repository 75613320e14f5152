"""Combining mentions from several sources into ordered spans that do not overlap."""

import re
from collections import deque
from collections.abc import Iterable

from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import MAX_NAME_WORDS
from onoma.redaction.mention_propagation import PropagatedMention

_GAP_WITHIN_A_NAME = re.compile(r"[ \xa0-]?")


def merge_mentions(text: str, mentions: Iterable[Mention]) -> list[Mention]:
    """Merge mentions that overlap, and the adjacent pieces of a name that was found in pieces."""
    result: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        last = result[-1] if result else None
        if last and mention.start < last.end:
            result[-1] = last._replace(end=max(last.end, mention.end))
        elif last and _are_one_name(text, last, mention):
            result[-1] = Mention(last.start, mention.end, last.kind, last.words + mention.words)
        else:
            result.append(mention)
    return result


def widen_mentions(text: str, confident: list[Mention], guesses: list[Mention]) -> list[Mention]:
    """Extend the confident mentions over the guesses that overlap them, and add the other guesses.

    An extended mention keeps its own words, so that a guess does not change a pseudonym.
    """
    result: list[Mention] = []
    remaining = deque(confident)
    for guess in guesses:
        while remaining and remaining[0].start <= guess.start:
            result.append(remaining.popleft())
        if not result or result[-1].end <= guess.start:
            inside = remaining and remaining[0].start < guess.end
            result.append(remaining.popleft()._replace(start=guess.start) if inside else guess)
        while remaining and remaining[0].start < guess.end:
            between = text[result[-1].end : remaining[0].start]
            if any(map(str.isalnum, between)):
                result[-1] = result[-1]._replace(end=result[-1].end + len(between.rstrip()))
            result.append(remaining.popleft())
        result[-1] = result[-1]._replace(end=max(result[-1].end, guess.end))
    return [*result, *remaining]


def _are_one_name(text: str, last: Mention, mention: Mention) -> bool:
    """Propagation finds a name word by word, whereas two adjacent entities are two names."""
    return (
        last.kind == mention.kind
        and (isinstance(last, PropagatedMention) or isinstance(mention, PropagatedMention))
        and len(last.words) < MAX_NAME_WORDS
        and _GAP_WITHIN_A_NAME.fullmatch(text, last.end, mention.start) is not None
    )
