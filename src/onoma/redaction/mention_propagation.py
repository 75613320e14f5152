"""Finding known names again: inflected, in part, or inside a compound or an address."""

import re
from collections.abc import Iterator
from functools import reduce

from onoma.mentions.labels import is_person_like
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import MOST_WORDS, WORD, Form, Forms

_ADDRESS = re.compile(r"(?<![\w.+@/-])(?:[\w.+-]*+@|https?://|www\.)[^\s<>\"]{0,2000}\w")
_LOCAL = r"[\w\u0300-\u036f.+%'-]"
_MAIL = re.compile(rf"(?<!{_LOCAL})[.+%'-]*+({_LOCAL}++@(?:[\w-]++\.)+[^\W\d_]{{2,}})")
_WRAPPED = re.compile(r"(?<!\w)(\w++)[-\xad][ \t]*\r?\n[ \t]*(\w+)")
_WRAP = re.compile(r"[-\xad][ \t]*\r?\n")
_WIDEST_GAP = 12
"""Characters between the words of one name, which a line break and its indentation may take."""
_SHORTEST_IN_COMPOUND = 4
_SHORTEST_ALONE = 3


def mail_addresses(text: str) -> Iterator[Mention]:
    """Each names its owner, whether or not a name can be read in it."""
    for match in _MAIL.finditer(text) if "@" in text else ():
        spelling = match[1].casefold()
        yield Mention(*match.span(1), "EMAIL", (Form(spelling, frozenset([spelling]), None),))


class _Phrase:
    """The words with which some names begin: a node of a trie whose edges are stems."""

    __slots__ = ("kind", "longer", "words")

    def __init__(self, words: tuple[Form, ...] = ()) -> None:
        self.words = words
        self.kind: str | None = None
        """That of the name which ends here."""
        self.longer: dict[str, dict[Form, _Phrase]] = {}

    def extended(self, word: Form) -> "_Phrase":
        if not (phrase := self.longer.get(word.spelling, {}).get(word)):
            phrase = _Phrase((*self.words, word))
            for stem in word.stems:
                self.longer.setdefault(stem, {})[word] = phrase
        return phrase

    def followed_by(self, word: Form) -> list["_Phrase"]:
        stems = sorted(filter(self.longer.__contains__, word.stems))
        return list(dict.fromkeys(new for stem in stems for new in self.longer[stem].values()))


class KnownNames:
    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._kinds: dict[str, str] = {}
        """By each stem of the words that stand for a name alone."""
        self._telling: dict[str, str] = {}
        """By the spelling of each word that gives a name away even in small letters."""
        self._openings: set[str] = set()
        """Their first letters, by which most words are seen to be no compound of one."""
        self._phrases = _Phrase()
        """The names of several words."""
        self._small: set[str] = set()
        """The spellings that opened a name in small letters."""

    def add(self, name: str, kind: str) -> None:
        forms, texts = self._forms, WORD.findall(name)
        words = tuple(map(forms.of, texts))
        if not words:
            return
        if forms.is_small(texts[0]):
            self._small.add(words[0].spelling)
        if 1 < len(words) <= MOST_WORDS:
            phrase = reduce(_Phrase.extended, words, self._phrases)
            phrase.kind = phrase.kind or kind
        # The small words of a name with capitals are particles, such as von.
        capitals = [
            word for text, word in zip(texts, words, strict=True) if not forms.is_small(text)
        ]
        for word in (capitals or words) if is_person_like(kind) or len(words) == 1 else ():
            if word.spelling.isdigit():
                is_telling = len(words) == 1 and len(word.spelling) >= _SHORTEST_ALONE
            else:
                is_telling = len(word.spelling) > 1 and word.spelling not in forms.function_words
            if is_telling:
                self._kinds.update({stem: self._kinds.get(stem, kind) for stem in word.stems})
                if is_person_like(kind) and len(word.spelling) >= _SHORTEST_ALONE:
                    self._telling.setdefault(word.spelling, kind)
                    self._openings.add(word.spelling[:_SHORTEST_IN_COMPOUND])

    def echoes(self, text: str) -> Iterator[Mention]:
        if not self._kinds and not self._phrases.longer:
            return
        innocent: set[str] = set()
        for match in WORD.finditer(text):
            if (written := match[0]) in innocent:
                continue
            word = self._forms.of(written)
            small = self._forms.is_small(written) and word.spelling not in self._small
            if found := self._alone(word, small):
                yield Mention(*match.span(), *found, True)
            if not small and not self._phrases.longer.keys().isdisjoint(word.stems):
                yield from self._phrases_from(match, text)
            elif not found:
                innocent.add(written)
        for match in _WRAPPED.finditer(text) if _WRAP.search(text) else ():
            if found := self._alone(self._forms.of(match[1] + match[2]), small=False):
                yield Mention(*match.span(), *found, True)
        for match in _ADDRESS.finditer(text) if any(s in text for s in ("@", "//", "www.")) else ():
            words = map(self._forms.of, WORD.findall(match[0]))
            if found := next(filter(None, map(self._inside, words)), None):
                yield Mention(*match.span(), *found, True)

    def _alone(self, word: Form, small: bool) -> tuple[str, tuple[Form, ...]] | None:
        if small:
            kind = self._telling.get(word.spelling)
            return (kind, (word,)) if kind else None
        if not self._kinds.keys().isdisjoint(word.stems):
            if word.spelling in self._forms.function_words:
                return None
            return self._kinds[max(sorted(word.stems & self._kinds.keys()), key=len)], (word,)
        if self._forms.compounds and word.spelling[:_SHORTEST_IN_COMPOUND] in self._openings:
            sizes = range(len(word.spelling) - _SHORTEST_IN_COMPOUND, _SHORTEST_IN_COMPOUND - 1, -1)
            return self._first_telling(word.spelling[:size] for size in sizes)
        return None

    def _inside(self, word: Form) -> tuple[str, tuple[Form, ...]] | None:
        """An address runs words together, as in eroth and evaroth."""
        whole, sizes = word.spelling, range(len(word.spelling), _SHORTEST_IN_COMPOUND - 1, -1)
        ends = (part for size in sizes for part in (whole[:size], whole[-size:]))
        return self._first_telling(iter([whole, *ends]))

    def _first_telling(self, spellings: Iterator[str]) -> tuple[str, tuple[Form, ...]] | None:
        found = next(filter(self._telling.__contains__, spellings), None)
        return None if found is None else (self._telling[found], (self._forms.of(found),))

    def _phrases_from(self, first: re.Match[str], text: str) -> Iterator[Mention]:
        phrases, end = self._phrases.followed_by(self._forms.of(first[0])), first.end()
        while phrases and (match := WORD.search(text, end)) and match.start() <= end + _WIDEST_GAP:
            word, end = self._forms.of(match[0]), match.end()
            phrases = [new for old in phrases for new in old.followed_by(word)]
            for phrase in phrases:
                if phrase.kind:
                    yield Mention(first.start(), end, phrase.kind, phrase.words, True)
