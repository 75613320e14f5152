"""The positional tags of the National Corpus of Polish (NKJP), such as subst:sg:gen:f."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Ints, Keys, bounds_of
from onoma.runtime.keys import ABSENT
from onoma.text.strings import Strings

_VALUES = {
    "class": "ign adj adja adjc adjp adv aglt bedzie brev burk comp conj depr fin ger imps impt "
    "inf interj interp num numcol pact pant pcon ppas ppron12 ppron3 praet pred prep qub siebie "
    "subst winien",
    "case": "nom gen dat acc inst loc voc",
    "number": "sg pl",
    "gender": "m1 m2 m3 f n",
    "rest": "pri sec ter pos com sup perf imperf aff neg akc nakc praep npraep congr rec agl nagl "
    "wok nwok pun npun",
}
CATEGORIES = {category: values.split() for category, values in _VALUES.items()}
VALUES = {value: number for number, value in enumerate(" ".join(_VALUES.values()).split())}
"""A disambiguator's weights are stored in this order."""
COLUMNS = ["ctag", "class", "case", "number", "gender"]
MAX_VALUES = 7

_CLASSES = {"part": "qub", "frag": "burk", "pacta": "adja", "numcomp": "adja"}
_WITHOUT_VALUES = ("adjp", "adja")


def expand_tag(packed: str) -> list[str]:
    """The NKJP tags that one of morfeusz2's stands for: subst:sg:dat.loc:f is two."""
    name, *fields = packed.split(":")
    name = _CLASSES.get(name, name)
    if name in ("dig", "romandig"):
        return ["num", "adj"]
    if name not in CATEGORIES["class"]:
        return ["ign"]
    options = [[value for value in field.split(".") if value in VALUES] for field in fields]
    options = [] if name in _WITHOUT_VALUES else list(filter(None, options))
    return list(map(":".join, product([name], *options)))


def value_of(tag: str, category: str) -> str:
    """A tag's class, case, number or gender, or "" if it has none."""
    return next((part for part in tag.split(":") if part in CATEGORIES[category]), "")


class TagTable(NamedTuple):
    """Packed tag p stands for the tags `bounds[p]:bounds[p + 1]`."""

    bounds: Ints
    texts: list[list[str]]
    """For each of COLUMNS, each tag's value."""
    keys: Keys
    """The same values, as hash keys."""
    values: Ints
    """(tags, MAX_VALUES): numbers in VALUES, and then -1."""
    agreement: Ints
    """(tags, 4): class, case, number and gender, each counted from 1, and 0 for none."""

    @classmethod
    def of(cls, packed: Sequence[str]) -> "TagTable":
        groups = list(map(expand_tag, packed))
        tags = [tag for group in groups for tag in group]
        parts = [tag.split(":")[:MAX_VALUES] for tag in tags]
        values = np.array([[*map(VALUES.get, p), *[-1] * (MAX_VALUES - len(p))] for p in parts])
        texts, keys, agreement = [tags], [Strings.of(tags).keys()], []
        for category in COLUMNS[1:]:
            names = CATEGORIES[category]
            own = values - VALUES[names[0]] + 1
            numbers = np.where((own > 0) & (own <= len(names)), own, 0).max(axis=1)
            texts.append(np.array(["", *names], object)[numbers].tolist())
            keys.append(np.insert(Strings.of(names).keys(), 0, ABSENT)[numbers])
            agreement.append(numbers)
        return cls(
            bounds_of(np.array(list(map(len, groups)))),
            texts,
            np.array(keys),
            values.astype(np.int32),
            np.column_stack(agreement).astype(np.int32),
        )
