"""Telling that two words may be forms of one name. It errs towards yes."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from onoma.languages import FOLDER
from onoma.text.language import Language

_LETTER = r"[^\W\d_]"
WORD = re.compile(rf"{_LETTER}+(?:[\u0300-\u036f\xad\u200b-\u200f\u2060]+{_LETTER}*)*|\d+")
"""Finer than a token, so that a name is found in Merkel-Regierung and in Roth/Vogel."""
_SHORTEST_STEM = 2
_LONGEST_WORD = 60
_CACHED_WORDS = 1 << 17
_REACH_OF_A_TITLE = 30
_ENGLISH_ORDINARY = """from to cc bcc subject date sent title body author timestamp status type
category address phone email open closed done pending yes no true false"""
MOST_WORDS = 12
"""Of a name, that are compared."""

Stage = dict[tuple[int, str], list[tuple[str, str]]]
"""Affixes and their replacements, by the place (0 or -1) and the letter at the word's edge."""


class Inflection(Struct, forbid_unknown_fields=True):
    """A language's inflection.toml."""

    transcriptions: dict[str, str] = {}
    """Other spellings of letters. Diacritics are ignored anyway."""
    stages: tuple[str, ...] = ("-s",)
    """Affixes, as -ENDING or PREFIX-, each with an optional >REPLACEMENT. A word may lose one
    affix of each stage."""
    genders: list[str] = []
    """For each, the endings that a surname has only in that gender."""
    titles: list[str] = []
    """For each gender, the words that show it when they stand before a name."""
    inflected: Literal["last", "all", "any"] = "last"
    """Which words of a person's name change with its case."""
    compounds: bool = False
    """Whether a name may open a word without a hyphen."""
    ordinary: str = ""
    """Usual headings and values, which are not guessed to be names when they stand alone."""


class Form(NamedTuple):
    spelling: str
    """Without case, diacritics and invisible characters."""
    stems: frozenset[str]
    """The spelling, and what it may be inflected from."""
    gender: int | None

    def is_like(self, other: "Form") -> bool:
        return not self.stems.isdisjoint(other.stems)


class Forms:
    def __init__(self, language: Language) -> None:
        path = FOLDER / language.code / "inflection.toml"
        table = msgspec.toml.decode(path.read_bytes() if path.exists() else b"", type=Inflection)
        self._language, self._transcriptions = language, table.transcriptions
        self.compounds, self._inflected = table.compounds, table.inflected
        self.ordinary = frozenset(f"{table.ordinary} {_ENGLISH_ORDINARY}".split())
        self._titles = [
            re.compile(rf"(?i)\b(?:{'|'.join(line.split())})\.?\s+(?:(?:dr|prof)\.?\s+)*$")
            for line in table.titles
        ]
        self.function_words = frozenset(map(self._spelled, language.openers))
        self._genders = [tuple(map(self._spelled, line.split())) for line in table.genders]
        self._stages = list(map(self._stage, table.stages))
        self.of = lru_cache(_CACHED_WORDS)(self._form)

    def of_name(self, text: str) -> tuple[Form, ...]:
        return tuple(map(self.of, WORD.findall(text)[:MOST_WORDS]))

    def is_small(self, word: str) -> bool:
        return self._language.cased and word[0].islower()

    def titled(self, words: tuple[Form, ...], text: str, start: int) -> tuple[Form, ...]:
        """The words of the name at `start`, in the gender of the title before it, if any."""
        for gender, title in enumerate(self._titles):
            if title.search(text, max(start - _REACH_OF_A_TITLE, 0), start):
                return tuple(word._replace(gender=gender) for word in words)
        return words

    def are_two_people(self, one: tuple[Form, ...], other: tuple[Form, ...]) -> bool:
        """Whether two full names are alike word by word, but no case turns one into the other."""
        if min(len(one), len(other)) < 2 or not one[0].is_like(other[0]):
            return False
        firsts = {one[0].spelling, other[0].spelling}
        if self._inflected != "all":
            return self._inflected == "last" and len(firsts) == 2
        if one[-1].spelling != other[-1].spelling:
            return len(firsts) == 1 and one[-1].is_like(other[-1])
        # A woman's surname may stay as it is, and her first name ends in a vowel in each case.
        return len(firsts) == 2 and not all(first[-1:] in "aeiouy" for first in firsts)

    def _form(self, word: str) -> Form:
        stems = {spelling := self._spelled(word[:_LONGEST_WORD])}
        for rules in self._stages:
            stems |= {
                stem
                for longer in stems
                for stem in _stems(longer, rules)
                if len(stem) >= _SHORTEST_STEM
            }
        genders = (n for n, endings in enumerate(self._genders) if spelling.endswith(endings))
        return Form(spelling, frozenset(stems), next(genders, None))

    def _stage(self, text: str) -> Stage:
        rules: Stage = {}
        for affix, _, new in (rule.partition(">") for rule in text.split()):
            letters = self._spelled(affix.strip("-"))
            edge = -1 if affix.startswith("-") else 0
            rules.setdefault((edge, letters[edge]), []).append((letters, self._spelled(new)))
        return rules

    def _spelled(self, word: str) -> str:
        word = word.casefold() if self._language.cased else word
        if not word.isascii():
            letters = unicodedata.normalize("NFKD", word.translate(self._language.spelling.folds))
            word = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
        for old, new in self._transcriptions.items():
            word = word.replace(old, new)
        return word


def _stems(word: str, rules: Stage) -> Iterator[str]:
    for prefix, new in rules.get((0, word[:1]), ()):
        if word.startswith(prefix):
            yield new + word[len(prefix) :]
    for ending, new in rules.get((-1, word[-1:]), ()):
        if word.endswith(ending):
            yield word[: -len(ending)] + new
