"""Deciding which mentions mean the same person or thing, and numbering those."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from onoma.mentions.labels import is_person_like
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import Form, Forms

_MOST_NAMESAKES = 50
"""How many longer names a short one is compared with, so that time stays linear."""


@dataclass(eq=False, slots=True)
class Name:
    words: tuple[Form, ...]
    kind: str
    number: int = 0


class Names:
    """Whole names, each found again in any of its forms."""

    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._names: dict[tuple[str, ...], list[Name]] = {}

    def enter(self, words: tuple[Form, ...], kind: str) -> tuple[Name, bool]:
        """The name, and whether it is new."""
        keys = list(self._keys(words))
        for name in (name for key in keys for name in self._names.get(key, ())):
            if is_person_like(name.kind) and self._forms.are_two_people(words, name.words):
                continue
            if all(_agree(*pair, name.kind) for pair in zip(words, name.words, strict=True)):
                if _gender(name.words) is None and _gender(words) is not None:
                    name.words = words
                return name, False
        name = Name(words, kind)
        for key in keys:
            self._names.setdefault(key, []).append(name)
        return name, True

    @staticmethod
    def _keys(words: tuple[Form, ...]) -> Iterator[tuple[str, ...]]:
        """The longest stems come first, so that Hans is sooner Hans than Han."""
        ends = (
            sorted(sorted(word.stems), key=len, reverse=True) for word in words[:1] + words[1:][-1:]
        )
        return ((str(len(words)), *stems) for stems in product(*ends))


def identified(mentions: Sequence[Mention], forms: Forms) -> list[Name]:
    """For each mention of one document, in its order, the fullest name of what it means.

    A short form that fits several names means the one of them that was mentioned last.
    Where both Herr Roth and Frau Roth occur, each means only a name of a known gender.
    """
    names, own = Names(forms), {}
    by_stem: dict[str, list[Name]] = {}
    kinds = Counter((mention.words, mention.kind) for mention in mentions)
    genders: dict[frozenset[str], set[int | None]] = {}
    for words, _ in kinds:
        genders.setdefault(_spellings(words), set()).add(_gender(words))
    for words, kind in sorted(kinds, key=lambda pair: (-len(pair[0]), -kinds[pair])):
        name, is_new = names.enter(words, kind)
        longer = _longer(Name(words, name.kind), by_stem, forms)
        if _gender(words) is not None and len(genders[_spellings(words)] - {None}) > 1:
            longer = [other for other in longer if _gender(other.words) == _gender(words)]
        own[words] = longer or [name]
        if is_new and is_person_like(kind) and len(words) > 1 and not longer:
            for stem in {stem for word in words for stem in word.stems}:
                by_stem.setdefault(stem, []).append(name)
    meant, last_seen = [], dict[Name, int]()
    for place, mention in enumerate(mentions):
        meant.append(max(own[mention.words], key=lambda name: last_seen.get(name, -1)))
        last_seen[meant[-1]] = place
    return meant


def _longer(name: Name, by_stem: dict[str, list[Name]], forms: Forms) -> list[Name]:
    """The names of which it may be the short form."""
    if not name.words or (len(name.words) > 1 and not is_person_like(name.kind)):
        return []
    stems = sorted(max(name.words, key=lambda word: len(word.spelling)).stems)
    others = dict.fromkeys(n for stem in stems for n in by_stem.get(stem, [])[:_MOST_NAMESAKES])
    fitting = [
        other
        for other in others
        if all(_has(other, word) for word in name.words)
        and not forms.are_two_people(name.words, other.words)
    ]
    # Andreas is sooner Andreas Roth than the genitive of Andrea Roth.
    return [n for n in fitting if n.words[0].spelling == name.words[0].spelling] or fitting


def _gender(words: tuple[Form, ...]) -> int | None:
    return words[-1].gender if words else None


def _spellings(words: tuple[Form, ...]) -> frozenset[str]:
    return frozenset(word.spelling for word in words)


def _has(name: Name, word: Form) -> bool:
    if len(word.spelling) == 1:
        return any(own.spelling.startswith(word.spelling) for own in name.words)
    return any(_agree(word, own, name.kind) for own in name.words)


def _agree(one: Form, other: Form, kind: str) -> bool:
    """Kowalski and Kowalska are two people, but Polski and Polska one country."""
    genders = {one.gender, other.gender} - {None}
    return one.is_like(other) and (len(genders) < 2 or not is_person_like(kind))
