"""A concordance: each entity on a line of its own, with the text on either side."""

import re
from collections.abc import Iterator

from onoma.document import Document

_CONTEXT = 30
_SPACES = re.compile(r"\s+")


def concordance_lines(document: Document, label_width: int) -> Iterator[str]:
    """Each line starts with a place: in a text the entity's line, in a corpus its document's."""
    text, (file, _, first) = document.text, (document.origin or "").rpartition(":")
    line, counted = 1, 0
    for entity in document.entities:
        line += text.count("\n", counted, entity.start)
        counted = entity.start
        place = f"{file}:{line}" if first == "1" else document.origin or ""
        before = _SPACES.sub(" ", text[max(entity.start - _CONTEXT, 0) : entity.start])
        rest = _SPACES.sub(" ", f"[{entity.text}]{text[entity.end : entity.end + _CONTEXT]}")
        yield f"{place}  {entity.label:{label_width}}  {before:>{_CONTEXT}}{rest.rstrip()}"
