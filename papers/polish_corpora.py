"""The corpora that stand in for the Polish paper's, in its five types."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from onoma.document import Document, Entity, outermost
from onoma.formats.nesting import assign_depths

FROM_NKJP = {
    "persName-forename": "forename",
    "persName-surname": "surname",
    "placeName-country": "country",
    "placeName-settlement": "city",
}
FROM_KPWR = {"nam_loc_gpe_city": "city", "nam_loc_gpe_country": "country", "nam_fac_road": "road"}
_ENDINGS = ("", "a", "ę", "ą", "e", "om", "ami", "ach")
STREET_WORDS = frozenset(
    ["ul", "ulicy", "al", "alei", *(stem + end for stem in ("ulic", "alej") for end in _ENDINGS)]
)
# NKJP's tags are a machine's, which often takes these for adjectives where they name the country.
_POLAND = ("Polska", "Polski", "Polską")


def five_types(document: Document) -> Document:
    """One of NKJP's documents, with first names, surnames, countries, cities and roads."""
    found = filter(None, (_mapped(entity, document) for entity in document.entities))
    return replace(document, entities=outermost(assign_depths(found)))


def _mapped(entity: Entity, document: Document) -> Entity | None:
    starts = document.tokens.starts
    first, end = bisect_left(starts, entity.start), bisect_right(document.tokens.ends, entity.end)
    if entity.label == "geogName":
        words = entity.text.split()
        skipped = 2 if words[1:2] == ["."] else 1
        if words[0].lower() not in STREET_WORDS or first + skipped >= end:
            return None
        start = starts[first + skipped]
        return Entity(start, entity.end, document.text[start : entity.end], "road")
    if entity.label not in FROM_NKJP:
        return None
    if entity.label.startswith("placeName") and end - first == 1:
        tagged_adjective = document.columns["ctag"][first].startswith("adj:")
        is_poland = entity.text in _POLAND and entity.depth == 0
        if entity.text[0].islower() or (tagged_adjective and not is_poland):
            return None
    return replace(entity, label=FROM_NKJP[entity.label])


def portions(documents: Sequence[Document], *sizes: int) -> list[list[Document]]:
    """Disjoint random samples of whole documents with about so many tokens, and then the rest."""
    remaining = random.Random(0).sample(documents, len(documents))
    samples = []
    for size in sizes:
        samples.append([])
        while size > 0 and remaining:
            samples[-1].append(remaining.pop())
            size -= len(samples[-1][-1].tokens)
    return [*samples, remaining]
