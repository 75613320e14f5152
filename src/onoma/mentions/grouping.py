"""Grouping the mentions that refer to the same person or thing: coreference between names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from onoma.mentions.labels import is_person_like
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import NameForms, WordForm

_MAX_NAMESAKES = 50
"""How many full names a short one is compared with, so that the time stays linear."""


@dataclass(eq=False, slots=True)
class Name:
    """A person or thing that is mentioned. The mentions of one group share one such object."""

    words: tuple[WordForm, ...]
    kind: str


class NameIndex:
    """A set of whole names, in which a name is found by any of its inflected forms."""

    def __init__(self, forms: NameForms) -> None:
        self._forms = forms
        self._names: dict[tuple[str, ...], list[Name]] = {}

    def find_or_add(self, words: tuple[WordForm, ...], kind: str) -> tuple[Name, bool]:
        """Return the name that these words are a form of, and whether it had to be added."""
        keys = list(self._lookup_keys(words))
        for name in (name for key in keys for name in self._names.get(key, ())):
            if is_person_like(name.kind) and self._forms.are_two_people(words, name.words):
                continue
            if all(_words_match(*pair, name.kind) for pair in zip(words, name.words, strict=True)):
                if _gender(name.words) is None and _gender(words) is not None:
                    name.words = words
                return name, False
        name = Name(words, kind)
        for key in keys:
            self._names.setdefault(key, []).append(name)
        return name, True

    @staticmethod
    def _lookup_keys(words: tuple[WordForm, ...]) -> Iterator[tuple[str, ...]]:
        """Yield the number of words with each choice of stems for the first and the last word.

        The longest stems come first, so that Hans matches Hans before it matches Han.
        """
        ends = (
            sorted(sorted(word.stems), key=len, reverse=True) for word in words[:1] + words[1:][-1:]
        )
        return ((str(len(words)), *stems) for stems in product(*ends))


def group_mentions(mentions: Sequence[Mention], forms: NameForms) -> list[Name]:
    """Return the name that each mention of one document refers to, in the mentions' order.

    A short form, such as a surname, refers to the full name that it fits. If it fits several, it
    refers to the one that was mentioned last. Where both Herr Roth and Frau Roth occur, each can
    refer only to a full name that is known to have its gender.
    """
    index, candidates = NameIndex(forms), {}
    by_stem: dict[str, list[Name]] = {}
    counts = Counter((mention.words, mention.kind) for mention in mentions)
    genders: dict[frozenset[str], set[int | None]] = {}
    for words, _ in counts:
        genders.setdefault(_spellings(words), set()).add(_gender(words))
    for words, kind in sorted(counts, key=lambda pair: (-len(pair[0]), -counts[pair])):
        name, is_new = index.find_or_add(words, kind)
        full_names = _full_names_for(Name(words, name.kind), by_stem, forms)
        if _gender(words) is not None and len(genders[_spellings(words)] - {None}) > 1:
            full_names = [other for other in full_names if _gender(other.words) == _gender(words)]
        candidates[words] = full_names or [name]
        if is_new and is_person_like(kind) and len(words) > 1 and not full_names:
            for stem in {stem for word in words for stem in word.stems}:
                by_stem.setdefault(stem, []).append(name)
    referents, last_seen = [], dict[Name, int]()
    for position, mention in enumerate(mentions):
        referents.append(max(candidates[mention.words], key=lambda name: last_seen.get(name, -1)))
        last_seen[referents[-1]] = position
    return referents


def _full_names_for(name: Name, by_stem: dict[str, list[Name]], forms: NameForms) -> list[Name]:
    """Return the full names of which this name may be a short form."""
    if not name.words or (len(name.words) > 1 and not is_person_like(name.kind)):
        return []
    stems = sorted(max(name.words, key=lambda word: len(word.spelling)).stems)
    others = dict.fromkeys(n for stem in stems for n in by_stem.get(stem, [])[:_MAX_NAMESAKES])
    fitting = [
        other
        for other in others
        if all(_contains_word(other, word) for word in name.words)
        and not forms.are_two_people(name.words, other.words)
    ]
    # An equal spelling wins: Andreas means Andreas Roth, and is not Andrea Roth's genitive.
    return [n for n in fitting if n.words[0].spelling == name.words[0].spelling] or fitting


def _gender(words: tuple[WordForm, ...]) -> int | None:
    return words[-1].gender if words else None


def _spellings(words: tuple[WordForm, ...]) -> frozenset[str]:
    return frozenset(word.spelling for word in words)


def _contains_word(name: Name, word: WordForm) -> bool:
    """Whether the name has a form of this word. A single letter counts as an initial."""
    if len(word.spelling) == 1:
        return any(own.spelling.startswith(word.spelling) for own in name.words)
    return any(_words_match(word, own, name.kind) for own in name.words)


def _words_match(one: WordForm, other: WordForm, kind: str) -> bool:
    """Whether two words share a stem and, in a person's name, do not differ in gender.

    Kowalski and Kowalska are two people, but Polski and Polska are one country.
    """
    genders = {one.gender, other.gender} - {None}
    return one.shares_stem(other) and (len(genders) < 2 or not is_person_like(kind))
