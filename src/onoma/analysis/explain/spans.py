"""Finding the spans that a user asks to have explained."""

import re

from onoma.errors import OnomaError


def find_spans(text: str, span: str) -> list[tuple[int, int]]:
    """Find `span` as whole words, else as the offsets START:END, else as a part of a word."""
    words = r"\s+".join(map(re.escape, span.split()))
    for pattern in (rf"(?<!\w){words}(?!\w)", words) if words else ():
        if spans := [match.span() for match in re.finditer(pattern, text)]:
            return spans
        if offsets := re.fullmatch(r"(\d{1,12}):(\d{1,12})", span):
            return [(int(offsets[1]), int(offsets[2]))]
    raise OnomaError(f'"{span}" is not in the text. Give some of its words, or START:END.')
