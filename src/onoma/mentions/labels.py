"""The kind of name that a label stands for, whichever corpus the label comes from."""

import re
from functools import lru_cache

from onoma.mentions.coarse import coarse_label

_SUBTYPE = re.compile(r"(?<=[A-Z]{3})(?:deriv|part)$|(?<=persName)[-_].*|(?<=nam_liv_person)_.*")
_NON_PERSON_KINDS = {"loc", "org", "oth", "misc", "date", "time", "ttl", "money", "percent"}


@lru_cache(maxsize=1024)
def kind_of(label: str) -> str:
    """Return the label's kind, such as PER for PERpart and for persName-surname.

    The kind is the coarse label where there is one, and otherwise the label without its subtype.
    """
    main_type = _SUBTYPE.sub("", label)
    return coarse_label(main_type) or ("PER" if main_type in ("forename", "surname") else main_type)


def is_person_like(kind: str) -> bool:
    """Whether a single word of such a name can refer to its bearer.

    "Roth" refers to Eva Roth, but "Bank" does not refer to Deutsche Bank. An unknown kind counts as
    person-like, because a user's own label, such as PATIENT, may well be for people.
    """
    return kind.lower() not in _NON_PERSON_KINDS
