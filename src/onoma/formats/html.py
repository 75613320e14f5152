"""Nested entities in HTML, as a fragment for any page or as a self-contained page."""

import re
import zlib
from collections.abc import Iterable, Iterator
from html import escape

from onoma.document import Document, Entity
from onoma.formats.nesting import boundaries
from onoma.formats.rows import WriteOptions

STYLE = """\
.onoma-text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 2.3;
  unicode-bidi: plaintext; }
.onoma-entity { color: inherit; background: hsl(var(--hue) 85% 55% / .2);
  border: 1px solid hsl(var(--hue) 60% 45%); border-radius: .3em; padding: .1em .25em;
  unicode-bidi: isolate; }
.onoma-entity:has(.onoma-entity) { padding-block: .28em; }
.onoma-entity:has(.onoma-entity .onoma-entity) { padding-block: .46em; }
.onoma-entity[data-label]::after { content: attr(data-label); margin-inline-start: .5em;
  font: 700 .68em system-ui, sans-serif; white-space: nowrap; vertical-align: .15em; }
.onoma-c0 { --hue: 200; } .onoma-c1 { --hue: 135; } .onoma-c2 { --hue: 40; }
.onoma-c3 { --hue: 305; } .onoma-c4 { --hue: 250; } .onoma-c5 { --hue: 0; }
"""
"""The CSS for `markup`, on a light or a dark page. Put the markup in an `onoma-text` element."""

_HEAD = f"""\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Entities</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 1rem system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }}
article {{ border-top: 1px solid #8884; padding: .7rem 0; }}
h2 {{ font-size: .85rem; opacity: .7; margin: 0 0 .3rem; overflow-wrap: anywhere; }}
{STYLE}</style>
</head>
<body>
"""
_COLOURS = 6
_USUAL_COLOURS = {"per": 0, "loc": 1, "pla": 1, "org": 2, "oth": 3, "mis": 3}
# HTML has no place for control characters or lone surrogates, and overrides reverse what follows.
_UNSHOWABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202d\u202e]")


def escape_html(text: str) -> str:
    """Escape text for use between tags or inside a quoted attribute."""
    return _UNSHOWABLE.sub("\ufffd", escape(text))


def colour_of(label: str) -> int:
    """Return one of six colours, the same in every run and for labels such as LOC and LOCderiv."""
    family = label[:3].lower()
    return _USUAL_COLOURS.get(family, zlib.crc32(family.encode(errors="replace")) % _COLOURS)


def markup(text: str, entities: Iterable[Entity], start: int = 0, end: int | None = None) -> str:
    """Render `text[start:end]`, with a `mark` element around each entity that overlaps it.

    Labels are attributes, so that the text can be searched and copied. Elements cannot cross: an
    entity that outlasts the one around it goes on in a second element.
    """
    end = len(text) if end is None else min(end, len(text))
    pieces: list[str] = []
    position = max(start, 0)
    for offset, entity, opens in boundaries(entities, position, end):
        pieces += escape_html(text[position:offset]), _start_tag(entity) if opens else "</mark>"
        position = offset
    return "".join(pieces) + escape_html(text[position:end])


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    yield _HEAD.encode()
    for document in documents:
        heading = "" if document.id is None else f"<h2>{escape_html(document.id)}</h2>"
        drawn = markup(document.text, document.entities, 0, len(document.text.rstrip()))
        yield f'<article>{heading}<div class="onoma-text">{drawn}</div></article>\n'.encode()
    yield b"</body>\n</html>\n"


def _start_tag(entity: Entity) -> str:
    label = escape_html(entity.label)
    title = label if entity.confidence == 1 else f"{label}, {entity.confidence:.0%}"
    kind = f"onoma-entity onoma-c{colour_of(entity.label)}"
    return f'<mark class="{kind}" data-label="{label}" title="{title}">'
