"""Tagged text for a terminal: `[Universität [Leipzig LOC] ORG]`, in a colour for each type."""

import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from onoma.document import Document, Entity
from onoma.formats.html import colour_of
from onoma.formats.nesting import boundaries
from onoma.formats.rows import encode_utf8
from onoma.runtime.terminal import EscapingStream, escape_controls

# ANSI's codes for cyan, green, yellow, magenta, blue and red, in the order of `colour_of`.
_COLOURS = (36, 32, 33, 35, 34, 31)
_RESET, _BOLD, _DIM, _NORMAL = 0, 1, 2, 22


def write(documents: Iterable[Document], stream: BinaryIO) -> None:
    """Write each document under its id, in colour if the stream is a terminal."""
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    # The text is escaped here, and the codes for colours must not be.
    target = stream.raw if isinstance(stream, EscapingStream) else stream
    for document in documents:
        target.write(encode_utf8("".join(_render(document, coloured))))


def _render(document: Document, coloured: bool) -> Iterator[str]:
    if document.id is not None:
        heading = f"# {escape_controls(document.id)}"
        yield f"{_style(heading, _DIM) if coloured else heading}\n"
    for text, entity, is_markup in _segments(document):
        if coloured and entity and text:
            colour = _COLOURS[colour_of(entity.label)]
            yield _style(escape_controls(text), colour, _NORMAL if is_markup else _BOLD)
        else:
            yield escape_controls(text)
    if not document.text.endswith("\n"):
        yield "\n"


def _style(text: str, *codes: int) -> str:
    return "".join(f"\x1b[{code}m" for code in codes) + f"{text}\x1b[{_RESET}m"


def _segments(document: Document) -> Iterator[tuple[str, Entity | None, bool]]:
    """Yield each stretch of output, the innermost entity over it, and whether it is markup."""
    text, position = document.text, 0
    open_entities: list[Entity | None] = [None]
    for offset, entity, opens in boundaries(document.entities, 0, len(text)):
        yield text[position:offset], open_entities[-1], False
        yield "[" if opens else f" {entity.label}]", entity, True
        open_entities, position = [*open_entities, entity] if opens else open_entities[:-1], offset
    yield text[position:], None, False
