"""Numbered pseudonyms, such as PER-1, that stay the same over documents."""

from collections import Counter

from onoma.mentions.grouping import Name, NameIndex
from onoma.mentions.name_forms import NameForms


class Pseudonyms:
    """Numbers the names of each kind in the order of their first mention."""

    def __init__(self, forms: NameForms) -> None:
        self._index, self._counts = NameIndex(forms), Counter[str]()
        self._pseudonyms: dict[Name, str] = {}

    def assign(self, name: Name) -> str:
        """Return the pseudonym that any form of the name has had before, or else a new one."""
        known, is_new = self._index.find_or_add(name.words, name.kind)
        if is_new:
            self._counts[known.kind] += 1
            self._pseudonyms[known] = f"{known.kind}-{self._counts[known.kind]}"
        return self._pseudonyms[known]
