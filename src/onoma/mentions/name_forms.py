"""A name's inflected forms: a rule-based stemmer that tells whether two words may be one name.

It prefers a false match to a missed one.
"""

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
"""Matches units finer than tokens, so that a name is found in Merkel-Regierung and Roth/Vogel."""
_MIN_STEM_LENGTH = 2
_MAX_WORD_LENGTH = 60
_CACHED_WORDS = 1 << 17
_MAX_TITLE_DISTANCE = 30
"""How many characters before a name are searched for a title, such as Frau."""
MAX_NAME_WORDS = 12
"""Only so many words of a name are compared."""

AffixRules = dict[tuple[int, str], list[tuple[str, str]]]
"""Affixes and their replacements, indexed by the word's edge (0 or -1) and the letter there."""


class Inflection(Struct, forbid_unknown_fields=True):
    """The content of a language's inflection.toml."""

    transcriptions: dict[str, str] = {}
    """Alternative spellings of letters, such as ue for ü. Diacritics are always ignored."""
    stages: tuple[str, ...] = ("-s",)
    """Affixes, as -ENDING or PREFIX-, each with an optional >REPLACEMENT. A word may lose one
    affix of each stage."""
    genders: list[str] = []
    """For each gender, the endings that a surname has only in that gender."""
    titles: list[str] = []
    """For each gender, the words that show it when they stand before a name."""
    inflected: Literal["last", "all", "any"] = "last"
    """Which words of a person's name change with its case."""
    compounds: bool = False
    """Whether a name may begin a compound word that has no hyphen, as in Merkelregierung."""
    ordinary: str = ""
    """Common headings and values of forms and tables, which are not names when they stand alone."""


class WordForm(NamedTuple):
    """One word of a name, analysed for comparison with other words."""

    spelling: str
    """The word without case, diacritics and invisible characters."""
    stems: frozenset[str]
    """The spelling, and every stem that it may be inflected from."""
    gender: int | None
    """An index into the language's genders, if the word's ending or a title shows one."""

    def shares_stem(self, other: "WordForm") -> bool:
        return not self.stems.isdisjoint(other.stems)


class NameForms:
    """Analyses the words of names by one language's rules. `analyse(word)` gives a `WordForm`."""

    def __init__(self, language: Language) -> None:
        path = FOLDER / language.code / "inflection.toml"
        table = msgspec.toml.decode(path.read_bytes() if path.exists() else b"", type=Inflection)
        self._language, self._transcriptions = language, table.transcriptions
        self.compounds, self._inflected = table.compounds, table.inflected
        self.ordinary_words = frozenset(table.ordinary.split())
        self._titles = [
            re.compile(rf"(?i)\b(?:{'|'.join(line.split())})\.?\s+(?:(?:dr|prof)\.?\s+)*$")
            for line in table.titles
        ]
        self.function_words = frozenset(map(self._normalise, language.openers))
        self._gender_endings = [tuple(map(self._normalise, line.split())) for line in table.genders]
        self._stages = list(map(self._parse_affixes, table.stages))
        self.analyse = lru_cache(_CACHED_WORDS)(self._analyse)

    def __reduce__(self) -> tuple[type["NameForms"], tuple[Language]]:
        """The cache around `analyse` cannot be pickled, and the language determines the rest."""
        return NameForms, (self._language,)

    def analyse_name(self, text: str) -> tuple[WordForm, ...]:
        return tuple(map(self.analyse, WORD.findall(text)[:MAX_NAME_WORDS]))

    def is_lower_case(self, word: str) -> bool:
        """Whether the word begins in lower case. No word does in a script without case."""
        return self._language.cased and word[0].islower()

    def with_title_gender(
        self, words: tuple[WordForm, ...], text: str, start: int
    ) -> tuple[WordForm, ...]:
        """Give the words of the name at `start` the gender of the title before it, if any."""
        for gender, title in enumerate(self._titles):
            if title.search(text, max(start - _MAX_TITLE_DISTANCE, 0), start):
                return tuple(word._replace(gender=gender) for word in words)
        return words

    def are_two_people(self, one: tuple[WordForm, ...], other: tuple[WordForm, ...]) -> bool:
        """Whether two full names with the same stems differ in a way that no case explains.

        Andrea Roth and Andreas Roth are two people, since German inflects only the last word.
        """
        if min(len(one), len(other)) < 2 or not one[0].shares_stem(other[0]):
            return False
        first_names = {one[0].spelling, other[0].spelling}
        if self._inflected != "all":
            return self._inflected == "last" and len(first_names) == 2
        if one[-1].spelling != other[-1].spelling:
            return len(first_names) == 1 and one[-1].shares_stem(other[-1])
        # The surnames are equal and the first names differ. That can be one woman, whose surname
        # does not inflect, but only if both first names end in a vowel, as all her cases do.
        return len(first_names) == 2 and not all(first[-1:] in "aeiouy" for first in first_names)

    def _analyse(self, word: str) -> WordForm:
        stems = {spelling := self._normalise(word[:_MAX_WORD_LENGTH])}
        for rules in self._stages:
            stems |= {
                stem
                for inflected in stems
                for stem in _strip_affixes(inflected, rules)
                if len(stem) >= _MIN_STEM_LENGTH
            }
        genders = (
            n for n, endings in enumerate(self._gender_endings) if spelling.endswith(endings)
        )
        return WordForm(spelling, frozenset(stems), next(genders, None))

    def _parse_affixes(self, text: str) -> AffixRules:
        rules: AffixRules = {}
        for affix, _, new in (rule.partition(">") for rule in text.split()):
            letters = self._normalise(affix.strip("-"))
            edge = -1 if affix.startswith("-") else 0
            rules.setdefault((edge, letters[edge]), []).append((letters, self._normalise(new)))
        return rules

    def _normalise(self, word: str) -> str:
        word = word.casefold() if self._language.cased else word
        if not word.isascii():
            letters = unicodedata.normalize("NFKD", word.translate(self._language.spelling.folds))
            word = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
        for old, new in self._transcriptions.items():
            word = word.replace(old, new)
        return word


def _strip_affixes(word: str, rules: AffixRules) -> Iterator[str]:
    """Yield each stem that results from removing or replacing one affix."""
    for prefix, new in rules.get((0, word[:1]), ()):
        if word.startswith(prefix):
            yield new + word[len(prefix) :]
    for ending, new in rules.get((-1, word[-1:]), ()):
        if word.endswith(ending):
            yield word[: -len(ending)] + new
