"""Numbered pseudonyms, such as PER-1, that stay the same over documents."""

from collections import Counter

from onoma.mentions.grouping import Name, Names
from onoma.mentions.name_forms import Forms


class Pseudonyms:
    """Numbers within each kind, in the order of first mention. They last over documents."""

    def __init__(self, forms: Forms) -> None:
        self._names, self._counts = Names(forms), Counter[str]()

    def of(self, own: Name) -> str:
        name, is_new = self._names.enter(own.words, own.kind)
        if is_new:
            self._counts[name.kind] += 1
            name.number = self._counts[name.kind]
        return f"{name.kind}-{name.number}"
