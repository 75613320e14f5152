"""The coarse labels PER, LOC and ORG, and the labels of known corpora that map to them."""

HIDDEN = ""
"""The new name of a label whose entities are left out of a model's results."""
COARSE_LABELS = {
    "PER": ("per", "person", "pers", "persname", "nam_liv_person"),
    "LOC": (
        *("loc", "location", "gpe", "place", "geogname", "placename", "road"),
        *(f"placename-{kind}" for kind in ("bloc", "country", "district", "region", "settlement")),
    ),
    "ORG": ("org", "organisation", "organization", "orgname", "corporation"),
}
"""The lower-cased labels of proper names of each kind. Derived words' labels are not here."""
_COARSE_PREFIXES = {"nam_loc": "LOC", "nam_org": "ORG", "location-": "LOC", "organization-": "ORG"}


def coarse_label(label: str) -> str:
    """Return PER, LOC or ORG, or else `HIDDEN`."""
    name = label.lower()
    by_name = (coarse for coarse, names in COARSE_LABELS.items() if name in names)
    by_prefix = (coarse for prefix, coarse in _COARSE_PREFIXES.items() if name.startswith(prefix))
    return next(by_name, next(by_prefix, HIDDEN))
