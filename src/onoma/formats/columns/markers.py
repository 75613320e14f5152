"""The lines that start a document or name a sentence, in the CoNLL family of formats."""

import re

from onoma.formats.columns.table import Marker
from onoma.scoring.tags import is_tag

DOCSTART = "-DOCSTART-"
_DOCSTART = re.compile(r"-DOCSTART-(?:[ \t;,]|$)")
# An id stands between hyphens, where CoNLL-2003 has -X- and CoNLL-2002 a second -DOCSTART-.
_DOCSTART_ID = re.compile(r"-DOCSTART-\s+-(?!(?:X|DOCSTART)-(?:\s|$))(.+)-(?:\s+O)*\s*$")
_NEWDOC = re.compile(r"#\s*newdoc(?:\s+id\s*=(.*)|\s*$)")


def is_docstart(line: str) -> bool:
    return _DOCSTART.match(line) is not None


def is_comment_or_docstart(line: str) -> bool:
    """This suits formats that number their tokens, where no token's line starts with `#`."""
    if line.startswith("#"):  # A spreadsheet may have put `#REF!` in place of the number.
        return line.startswith(("# ", "#\t")) or not is_tag(line.split()[-1])
    return is_docstart(line)


def document_starts(markers: list[Marker]) -> list[Marker]:
    """Return the line and the id, or "", of each document's marker."""
    found = []
    for line, text in [
        marker for marker in markers if marker[1][0] == "-" or "newdoc" in marker[1]
    ]:
        match = _DOCSTART_ID.match(text) or _NEWDOC.match(text)
        if match or is_docstart(text):
            found.append((line, ((match and match[1]) or "").strip()))
    return found


def comment_values(markers: list[Marker], key: str) -> list[Marker]:
    """Return the line and the value of each comment `# key = value`."""
    return [
        (line, parts[2].strip())
        for line, text in markers
        if key in text and (parts := text.partition("="))[0][1:].strip() == key
    ]
