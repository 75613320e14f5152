"""Labelled documents as they might have been written, with their entities moved along."""

import random
import re
from array import array
from itertools import accumulate

from msgspec.structs import replace

from onoma.document import Tokens, outermost

_LOOSE_SPACE = re.compile(r" (?=[.,;:!?)\]።፣፤](?: |$))|(?<=[(\[]) ")
_QUOTED = re.compile(r'[„"«]( )[^„"«“»]*?( )["“»]')


def respelled(document, pieces):
    """With one piece of text in place of each character."""
    moved, text = [0, *accumulate(map(len, pieces))], "".join(pieces)
    spans = ((moved[e.start], moved[e.end], e) for e in document.entities)
    entities = [replace(e, start=start, end=end, text=text[start:end]) for start, end, e in spans]
    if tokens := document.tokens:
        starts, ends = (
            array("i", (moved[n] for n in side)) for side in (tokens.starts, tokens.ends)
        )
        tokens = Tokens(starts, ends, tokens.sentence_ends)
    return replace(document, text=text, entities=entities, tokens=tokens)


def upper(document):
    return respelled(document, list(map(str.upper, document.text)))


def lower(document):
    return respelled(document, list(map(str.lower, document.text)))


def raw(document):
    """Without its tokens, and without the spaces that a corpus puts around punctuation."""
    loose = {match.start() for match in _LOOSE_SPACE.finditer(document.text)}
    loose.update(m.start(side) for m in _QUOTED.finditer(document.text) for side in (1, 2))
    pieces = ["" if place in loose else letter for place, letter in enumerate(document.text)]
    return replace(respelled(document, pieces), tokens=None, columns=None)


def relabelled(document, name_of):
    """Only the outermost entities to which `name_of` gives a name."""
    outer = (e for e in outermost(document.entities) if name_of(e.label))
    return replace(document, entities=[replace(e, label=name_of(e.label)) for e in outer])


def with_lower_case(documents, share):
    """Recasing makes capitals and lower case alike to a model, so this teaches it both."""
    chosen = random.Random(0).sample(documents, int(share * len(documents)))
    return [*documents, *map(lower, chosen)]
