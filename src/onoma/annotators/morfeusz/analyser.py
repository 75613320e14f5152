"""Morphological analysis by morfeusz2: every reading (lemma and tag) of each word, as arrays."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from onoma.annotators.morfeusz.tags import TagTable
from onoma.runtime.arrays import Ints, Keys, bounds_of
from onoma.runtime.extras import require_extra
from onoma.text.characters import code_points
from onoma.text.layout import lengths_of
from onoma.text.strings import Strings, span_keys

CACHED_WORDS = 200_000
_MAX_WORD_LENGTH = 64
# A word's cached entry has a line for each reading. Its first three characters encode the numbers
# of the tag, the kind of name and the labels, and the lemma follows. Entries are strings because
# the garbage collector would have to track tuples.
_ID_CHARACTERS, _ZERO = 3, ord(" ")
_VERBS_WITH_CLITICS = ("praet", "winien")
# morfeusz2 knows these only as ends of words, and the tokeniser makes them tokens.
_CLITICS = {
    "ń": ("on", "ppron3:sg:gen.acc:m1.m2.m3:ter:nakc:praep"),
    **{
        vowel + ending: ("być", f"aglt:{person}:imperf:{'wok' if vowel else 'nwok'}")
        for ending, person in {
            "m": "sg:pri",
            "ś": "sg:sec",
            "śmy": "pl:pri",
            "ście": "pl:sec",
        }.items()
        for vowel in ("", "e")
    },
}


class Readings(NamedTuple):
    """Word w has the readings `bounds[w]:bounds[w + 1]`, and at least one."""

    bounds: Ints
    packed_tags: Ints
    lemmas: Keys
    notes: Keys
    """Shape (readings, 2): keys for the kind of name, and for usage labels such as archaic."""
    lines: str

    def lemma_texts(self) -> list[str]:
        return [line[_ID_CHARACTERS:] for line in self.lines.split("\n")]


class Analyser:
    """One instance serves a process. morfeusz2 is not thread-safe, so calls take a lock."""

    def __init__(self) -> None:
        with require_extra("pl", "Polish morphology"):
            import morfeusz2
        self.seconds = 0.0
        """The time spent inside morfeusz2 so far."""
        # The public wrapper would turn every number into a string, and double the time.
        self._morfeusz = morfeusz2.Morfeusz(generate=False)._morfeusz_obj
        names = self._names = self._morfeusz.getIdResolver()
        self._packed = [names.getTag(number) for number in range(names.getTagsCount())]
        self.tags = TagTable.of(self._packed)
        kinds = map(names.getName, range(names.getNamesCount()))
        labels = map(names.getLabelsAsUnicode, range(names.getLabelsCount()))
        self._kinds, self._labels = Strings.of(list(kinds)).keys(), Strings.of(list(labels)).keys()
        most = max(len(self._packed), len(self._kinds), len(self._labels))
        self._digits = [chr(_ZERO + number) for number in range(most)]
        self._tag_numbers = {tag: number for number, tag in enumerate(self._packed)}
        self._entries: dict[str, str] = {}
        self._new_lock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._new_lock)

    def readings(self, words: Strings) -> Readings:
        texts = words.texts()
        with self._lock:
            known = self._entries
            known.update(self._analyse([word for word in texts if word not in known]))
            entries = [known.get(word) or self._unknown_entry(word) for word in texts]
            if len(known) > CACHED_WORDS:
                known.clear()
        lines = "".join(entries)
        codes = code_points(lines)
        ends = np.flatnonzero(codes == ord("\n")).astype(np.int32)
        starts = np.concatenate([np.zeros(1, np.int32), ends[:-1] + np.int32(1)])
        tags, kinds, labels = (
            codes[starts + n].astype(np.int32) - _ZERO for n in range(_ID_CHARACTERS)
        )
        return Readings(
            ends.searchsorted(bounds_of(lengths_of(entries))).astype(np.int32),
            tags,
            span_keys(codes, starts + np.int32(_ID_CHARACTERS), ends),
            np.column_stack([self._kinds[kinds], self._labels[labels]]),
            lines,
        )

    def _new_lock(self) -> None:
        self._lock = threading.Lock()

    def _line(self, lemma: str, tag: str) -> str:
        return f"{self._digits[self._tag_numbers[tag]]}{self._digits[0] * 2}{lemma}\n"

    def _unknown_entry(self, word: str) -> str:
        return self._line(word.replace("\n", " "), "ign")

    def _analyse(self, words: list[str]) -> dict[str, str]:
        """The entries of those words that morfeusz2 can read. An unknown word's is empty."""
        analysable = [
            word
            for word in words
            if len(word) <= _MAX_WORD_LENGTH
            and word.isprintable()
            and " " not in word
            and "\ufffd" not in word
        ]
        entries, digits = dict.fromkeys(analysable, ""), self._digits
        initials = {word for word in analysable if len(word) == 1 and word.isupper()}
        heads: dict[str, str] = defaultdict(str)
        for word, part, lemma, tag, kind, labels in self._first_parts(analysable):
            if ":" in lemma and ":" not in word:  # the mark of a homonym
                lemma = lemma.partition(":")[0]
            line = f"{digits[tag]}{digits[kind]}{digits[labels]}{lemma}\n"
            if part == word and tag:
                # A capital alone is an initial, and not "A." for "albo".
                if word not in initials or not self._packed[tag].startswith("brev"):
                    entries[word] += line
            # A token that was left undivided, such as zrobiłem or ul., is read as its first part.
            elif self._packed[tag].startswith("brev" if word[-1] == "." else _VERBS_WITH_CLITICS):
                heads[word] += line
        for word in initials:
            entries[word] += self._line(word, "brev:pun")
        for word in _CLITICS.keys() & entries.keys():
            entries[word] += self._line(*_CLITICS[word])
        return entries | {word: lines for word, lines in heads.items() if not entries[word]}

    def _first_parts(self, words: list[str]) -> Iterator[tuple[str, str, str, int, int, int]]:
        """Each reading of a word's first part: word, part, lemma, tag, kind of name and labels."""
        began = time.perf_counter()
        fields: list[Any] = []
        for word in words:
            # Most abbreviations are known only with their dot.
            for part in self._morfeusz.analyse(word + "." if word.isalpha() else word):
                if part.startNode == 0:
                    fields += word, part.orth, part.lemma, part.tagId, part.nameId, part.labelsId
        self.seconds += time.perf_counter() - began
        each = iter(fields)
        return zip(each, each, each, each, each, each, strict=True)


@cache
def analyser() -> Analyser:
    return Analyser()
