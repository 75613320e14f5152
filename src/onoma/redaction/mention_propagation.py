"""Finding known names again: inflected, in part, or inside a compound or an address."""

import re
from collections.abc import Iterator
from functools import reduce

from onoma.mentions.labels import is_person_like
from onoma.mentions.mention import Mention
from onoma.mentions.name_forms import MAX_NAME_WORDS, WORD, NameForms, WordForm

_MAIL_OR_WEB_ADDRESS = re.compile(
    r"(?<![\w.+@/-])(?:[\w.+-]*+@|https?://|www\.)[^\s<>\"]{0,2000}\w"
)
_HYPHENATED_WORD = re.compile(r"(?<!\w)(\w++)[-\xad][ \t]*\r?\n[ \t]*(\w+)")
_LINE_END_HYPHEN = re.compile(r"[-\xad][ \t]*\r?\n")
_MAX_GAP = 12
"""The most characters between two words of one name. It allows for an indented new line."""
_MIN_LENGTH_IN_COMPOUND = 4
_MIN_LENGTH_ALONE = 3

_Match = tuple[str, tuple[WordForm, ...]]
"""The kind and the words of a mention."""


class PropagatedMention(Mention):
    """A mention that was found by its likeness to a known name, and not by the model."""

    __slots__ = ()


class _TrieNode:
    """A node in the trie of multi-word names. Its edges are stems, and `words` is its path."""

    __slots__ = ("children", "kind", "words")

    def __init__(self, words: tuple[WordForm, ...] = ()) -> None:
        self.words = words
        self.kind: str | None = None
        """The kind of the name that ends here, if one does."""
        self.children: dict[str, dict[WordForm, _TrieNode]] = {}

    def add_child(self, word: WordForm) -> "_TrieNode":
        if not (node := self.children.get(word.spelling, {}).get(word)):
            node = _TrieNode((*self.words, word))
            for stem in word.stems:
                self.children.setdefault(stem, {})[word] = node
        return node

    def matching_children(self, word: WordForm) -> list["_TrieNode"]:
        stems = sorted(filter(self.children.__contains__, word.stems))
        return list(dict.fromkeys(new for stem in stems for new in self.children[stem].values()))


class KnownNames:
    """A set of names, whose further mentions it finds in a text."""

    def __init__(self, forms: NameForms) -> None:
        self._forms = forms
        self._kind_by_stem: dict[str, str] = {}
        """For the words that identify a name on their own."""
        self._kind_by_spelling: dict[str, str] = {}
        """For the words that identify a person even in lower case or inside another word."""
        self._prefixes: set[str] = set()
        """The first letters of those words, which quickly rule out most words as compounds."""
        self._trie = _TrieNode()
        """The names of several words."""
        self._lower_case_starts: set[str] = set()
        """The first words of the names that were added in lower case."""

    def add(self, name: str, kind: str) -> None:
        forms, texts = self._forms, WORD.findall(name)
        words = tuple(map(forms.analyse, texts))
        if not words:
            return
        if forms.is_lower_case(texts[0]):
            self._lower_case_starts.add(words[0].spelling)
        if 1 < len(words) <= MAX_NAME_WORDS:
            node = reduce(_TrieNode.add_child, words, self._trie)
            node.kind = node.kind or kind
        # In a capitalised name, the words in lower case are particles, such as von.
        capitalised = [
            word for text, word in zip(texts, words, strict=True) if not forms.is_lower_case(text)
        ]
        for word in (capitalised or words) if is_person_like(kind) or len(words) == 1 else ():
            if word.spelling.isdigit():
                is_identifying = len(words) == 1 and len(word.spelling) >= _MIN_LENGTH_ALONE
            else:
                is_identifying = (
                    len(word.spelling) > 1 and word.spelling not in forms.function_words
                )
            if is_identifying:
                for stem in word.stems:
                    self._kind_by_stem.setdefault(stem, kind)
                if is_person_like(kind) and len(word.spelling) >= _MIN_LENGTH_ALONE:
                    self._kind_by_spelling.setdefault(word.spelling, kind)
                    self._prefixes.add(word.spelling[:_MIN_LENGTH_IN_COMPOUND])

    def find_mentions(self, text: str) -> Iterator[Mention]:
        """Yield the mentions of the known names. They are unordered, and may overlap."""
        if not self._kind_by_stem and not self._trie.children:
            return
        non_names: set[str] = set()
        for match in WORD.finditer(text):
            if (written := match[0]) in non_names:
                continue
            word = self._forms.analyse(written)
            is_lower = (
                self._forms.is_lower_case(written) and word.spelling not in self._lower_case_starts
            )
            if found := self._match_word(word, is_lower):
                yield PropagatedMention(*match.span(), *found)
            if not is_lower and not self._trie.children.keys().isdisjoint(word.stems):
                yield from self._match_phrases(match, text)
            elif not found:
                non_names.add(written)
        for match in _HYPHENATED_WORD.finditer(text) if _LINE_END_HYPHEN.search(text) else ():
            if found := self._match_word(self._forms.analyse(match[1] + match[2]), is_lower=False):
                yield PropagatedMention(*match.span(), *found)
        has_address = any(sign in text for sign in ("@", "//", "www."))
        for match in _MAIL_OR_WEB_ADDRESS.finditer(text) if has_address else ():
            words = map(self._forms.analyse, WORD.findall(match[0]))
            if found := next(filter(None, map(self._match_in_address, words)), None):
                yield PropagatedMention(*match.span(), *found)

    def _match_word(self, word: WordForm, is_lower: bool) -> _Match | None:
        if is_lower:
            kind = self._kind_by_spelling.get(word.spelling)
            return (kind, (word,)) if kind else None
        if not self._kind_by_stem.keys().isdisjoint(word.stems):
            if word.spelling in self._forms.function_words:
                return None
            stem = max(sorted(word.stems & self._kind_by_stem.keys()), key=len)
            return self._kind_by_stem[stem], (word,)
        if self._forms.compounds and word.spelling[:_MIN_LENGTH_IN_COMPOUND] in self._prefixes:
            longest = len(word.spelling) - _MIN_LENGTH_IN_COMPOUND
            sizes = range(longest, _MIN_LENGTH_IN_COMPOUND - 1, -1)
            return self._match_spellings(word.spelling[:size] for size in sizes)
        return None

    def _match_in_address(self, word: WordForm) -> _Match | None:
        """Match a name at either end of a word, since addresses join words: eroth, evaroth."""
        whole, sizes = word.spelling, range(len(word.spelling), _MIN_LENGTH_IN_COMPOUND - 1, -1)
        ends = (part for size in sizes for part in (whole[:size], whole[-size:]))
        return self._match_spellings(iter([whole, *ends]))

    def _match_spellings(self, spellings: Iterator[str]) -> _Match | None:
        found = next(filter(self._kind_by_spelling.__contains__, spellings), None)
        if found is None:
            return None
        return self._kind_by_spelling[found], (self._forms.analyse(found),)

    def _match_phrases(self, first: re.Match[str], text: str) -> Iterator[Mention]:
        """Yield the multi-word names that begin at this word."""
        nodes, end = self._trie.matching_children(self._forms.analyse(first[0])), first.end()
        while nodes and (match := WORD.search(text, end)) and match.start() <= end + _MAX_GAP:
            word, end = self._forms.analyse(match[0]), match.end()
            nodes = [new for old in nodes for new in old.matching_children(word)]
            for node in nodes:
                if node.kind:
                    yield PropagatedMention(first.start(), end, node.kind, node.words)
