"""What the text layer needs to know about a language. A model stores its own copy."""

from functools import cached_property

from msgspec import Struct, field

from onoma.runtime.arrays import require
from onoma.text import traits
from onoma.text.tables import NormalisationTables, SuffixTrie, TokeniserTables, character_table

_FOLDS = {"-": "‐‑−", "–": "—―‒", "'": "’‘‚ʼ´", '"': "“”„‟«»"}
_EQUIVALENTS = {"።": ["፡፡", "::", "፡:", ":፡"], '"': ["``", "''", ",,"], "...": ["…"], "–": ["--"]}


class Language(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """Word lists match in any case. An entry that begins with `-` matches the end of a word.

    A character in a setting stands for all those that fold to it as well.
    """

    code: str = ""
    cased: bool = True
    """False where a capital is a different letter, so that nothing may be lower-cased."""

    joiners: str = "-'&_"
    """Punctuation that stays inside a word."""
    number_joiners: str = ".,:/"
    """Punctuation that stays between digits."""
    repeaters: str = ".-`'!?"
    """Punctuation of which a run is one token."""
    sigils: str = "@#"
    """Punctuation that belongs to the word after it."""
    letterlike: str = ""
    """Punctuation that is a letter wherever it touches a letter with case."""
    fine_grained: bool = True
    """If False, hyphens and dots join too, so `Bielsko-Biała` and `ul.Długa` stay whole."""
    hanging_hyphens: bool = False
    """Whether the hyphens of `Ein- und Ausgang` and `Hausbau und -kauf` belong to their words."""
    dotted_initials: bool = True
    """Whether the last dot of `J.` and `U.S.` belongs to the token."""
    dotted_ordinals: bool = False
    """Whether `3.` is an ordinal number."""
    dot_ends_sentence: bool = True

    abbreviations: list[str] = []
    """Words whose dot is a token of its own, and ends a sentence only before an opener."""
    dotted_abbreviations: list[str] = []
    """The same, but the dot belongs to the token."""
    openers: list[str] = []
    """Words that are capitalised only at the start of a sentence, and so show that one starts."""
    greetings: list[str] = []
    """Words that make a short line a sentence of its own."""
    gender_endings: list[str] = []
    """Endings that stay in the word after `:`, `*` or `_`."""
    clitics: list[str] = []
    """Ends of words that are divided at the `|`, as in `ł|em`."""
    whole_words: list[str] = []
    """Words that only seem to end in a clitic."""

    folds: dict[str, str] = field(default_factory=_FOLDS.copy)
    """Maps a normal character to the characters that features replace with it."""
    equivalents: dict[str, list[str]] = field(default_factory=_EQUIVALENTS.copy)
    """Maps a normal word to the words that features replace with it."""

    def __post_init__(self) -> None:
        require(all(len(target) == 1 for target in self.folds), "folds")
        require(all(self.equivalents), "equivalents")
        require(all(e.count("|") == 1 and e[-1] != "|" for e in self.clitics), "clitics")

    @cached_property
    def tokeniser_tables(self) -> TokeniserTables:
        punctuation = {
            traits.JOINER: self.joiners + ("" if self.fine_grained else "-."),
            traits.NUMBER_JOINER: self.number_joiners,
            traits.REPEATS: self.repeaters,
            traits.SIGIL: self.sigils,
            traits.LETTERLIKE: self.letterlike,
            traits.HANGING_HYPHEN: "-" if self.hanging_hyphens else "",
            traits.JOINS_INITIAL: "." if self.dotted_initials else "",
            traits.JOINS_ORDINAL: "." if self.dotted_ordinals else "",
            traits.STOP: "." if self.dot_ends_sentence else "",
            traits.FULL_STOP: "" if self.cased else "!?",
        }
        words = {
            traits.ABBREVIATION: self.abbreviations,
            traits.ABBREVIATION | traits.TAKES_DOT: self.dotted_abbreviations,
            traits.OPENER: self.openers,
            traits.GREETING: self.greetings,
            traits.GENDER_ENDING: self.gender_endings,
            traits.WWW: ["www"],
        }
        endings = [
            entry.replace("'", apostrophe)
            for entry in self.clitics
            for apostrophe in "'" + self.folds.get("'", "")
        ]
        clitics = {
            traits.CLITIC: ["-" + entry.partition("|")[2] for entry in endings],
            traits.CLITIC_HOST: ["-" + entry.replace("|", "") for entry in endings],
            traits.NO_CLITIC: self.whole_words,
        }
        characters = character_table(punctuation, self.folds)
        return TokeniserTables(characters, SuffixTrie.of(words), SuffixTrie.of(clitics))

    @cached_property
    def spelling(self) -> NormalisationTables:
        return NormalisationTables.of(self.folds, self.equivalents)
