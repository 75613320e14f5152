"""Which labels stand for one kind of name, and which kinds are known by each of their words."""

import re
from functools import lru_cache

from onoma.mentions.coarse import coarse_label

_SUBTYPE = re.compile(r"(?<=[A-Z]{3})(?:deriv|part)$|(?<=persName)[-_].*|(?<=nam_liv_person)_.*")
_KNOWN_ONLY_WHOLE = {"loc", "org", "oth", "misc", "date", "time", "ttl", "money", "percent"}


@lru_cache(maxsize=1024)
def kind_of(label: str) -> str:
    """PER for PERpart and for persName-surname. A label that is no subtype is its own kind."""
    main = _SUBTYPE.sub("", label)
    return coarse_label(main) or ("PER" if main in ("forename", "surname") else main)


def is_person_like(kind: str) -> bool:
    """Roth gives Eva Roth away, but Bank no bank. A user's own label may well be for people."""
    return kind.lower() not in _KNOWN_ONLY_WHOLE
