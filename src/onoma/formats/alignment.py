"""Making a document's tokens and sentences agree with its entities."""

import warnings
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec.structs import replace

from onoma.document import UNKNOWN, Document, Entity, Tokens
from onoma.errors import SpanWarning
from onoma.formats.nesting import sort_entities
from onoma.formats.source import Finding, place_of, printable, quote

if TYPE_CHECKING:
    from onoma.text.language import Language


def aligned(
    document: Document, language: "Language", report: Callable[[Finding], None] | None = None
) -> Document:
    """Return the document with tokens, so that each entity is whole tokens of one sentence.

    A token is split at an entity's edge, and its parts share its values in the extra columns.
    White space is trimmed off entities, and the sentences that one straddles are joined.
    Each split, trim and loss goes to `report`, or is a warning. A document that needs none of
    this is returned as it is.
    """
    tokens = document.tokens
    if tokens is None:
        from onoma.text.tokeniser import divide  # It loads numba, so import it late.

        tokens = divide(document.text, language)
        document = replace(document, tokens=tokens)
    if all(_is_aligned(entity, tokens) for entity in document.entities):
        return document

    text = document.text
    extents = [_trim(text, entity.start, entity.end) for entity in document.entities]
    edges = {edge for start, end in extents if start < end for edge in (start, end)}
    starts, ends, parents = _split_tokens(text, tokens, edges)
    sentence_ends = {bisect_left(parents, end) for end in tokens.sentence_ends}
    ranges = [(bisect_left(starts, start), bisect_right(ends, end)) for start, end in extents]
    for entity, extent, (first, last) in zip(document.entities, extents, ranges, strict=True):
        if entity.label != UNKNOWN:
            sentence_ends.difference_update(range(first + 1, last))
            if change := _describe_change(text, tokens, entity, extent if first < last else None):
                (report or _warn)(Finding("alignment", place_of(document, entity.start), change))
    breaks = sorted(sentence_ends)
    entities = []
    for entity, (first, last) in zip(document.entities, ranges, strict=True):
        # Only a span of unknown tags can still straddle sentences, and it is divided.
        inside = breaks[bisect_right(breaks, first) : bisect_left(breaks, last)]
        for a, b in pairwise([first, *inside, last]) if first < last else ():
            start, end = starts[a], ends[b - 1]
            entities.append(replace(entity, start=start, end=end, text=text[start:end]))
    columns = document.columns and {
        name: [values[parent] for parent in parents] for name, values in document.columns.items()
    }
    tokens = Tokens(starts, ends, array("i", breaks))
    return replace(document, entities=sort_entities(entities), tokens=tokens, columns=columns)


def describe_entity(entity: Entity) -> str:
    return f"{printable(entity.label)} {quote(entity.text)} at {entity.start}-{entity.end}"


def _warn(finding: Finding) -> None:
    warnings.warn(str(finding), SpanWarning, stacklevel=3)


def _describe_change(
    text: str, tokens: Tokens, entity: Entity, extent: tuple[int, int] | None
) -> str:
    if extent is None:
        return f"{describe_entity(entity)} covers no token, and is left out. Check its offsets."
    changes = ["is trimmed of white space"] if extent != (entity.start, entity.end) else []
    for token in sorted({_token_around(tokens, edge) for edge in extent} - {-1}):
        changes.append(f"splits the token {quote(text[tokens.starts[token] : tokens.ends[token]])}")
    return f"{describe_entity(entity)} {' and '.join(changes)}." if changes else ""


def _token_around(tokens: Tokens, edge: int) -> int:
    """Return the token that this offset is strictly inside, or -1."""
    token = bisect_left(tokens.starts, edge) - 1
    return token if token >= 0 and edge < tokens.ends[token] else -1


def _is_aligned(entity: Entity, tokens: Tokens) -> bool:
    first, last = bisect_left(tokens.starts, entity.start), bisect_left(tokens.ends, entity.end)
    return (
        first <= last < len(tokens.starts)
        and tokens.starts[first] == entity.start
        and tokens.ends[last] == entity.end
        and last < tokens.sentence_ends[bisect_right(tokens.sentence_ends, first)]
    )


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    rest = text[start:end].lstrip()
    start = end - len(rest)
    return start, start + len(rest.rstrip())


def _split_tokens(
    text: str, tokens: Tokens, edges: set[int]
) -> "tuple[array[int], array[int], array[int]]":
    """Cut the tokens at these offsets. Return the starts, the ends and each part's token."""
    cuts = defaultdict(list)
    for edge in sorted(edges):
        if (token := _token_around(tokens, edge)) >= 0:
            cuts[token].append(edge)
    starts, ends, parents = array("i"), array("i"), array("i")
    done = 0
    for token in [*cuts, len(tokens)]:
        starts += tokens.starts[done:token]
        ends += tokens.ends[done:token]
        parents.extend(range(done, token))
        done = token + 1
        if token in cuts:
            for part in pairwise([tokens.starts[token], *cuts[token], tokens.ends[token]]):
                start, end = _trim(text, *part)
                if start < end:
                    starts.append(start)
                    ends.append(end)
                    parents.append(token)
    return starts, ends, parents
