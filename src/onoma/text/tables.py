"""The look-up tables that the tokeniser's and the normaliser's kernels read."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onoma.runtime.arrays import Codes, Keys
from onoma.runtime.keys import KeyIndex, unique_keys
from onoma.text.characters import code_points
from onoma.text.strings import Strings
from onoma.text.traits import Traits

WORD_START = " "


class SuffixTrie(NamedTuple):
    """A trie that is walked from a word's last letter to WORD_START, in lower case.

    A node is the key of the path to it, in a table with open addressing. Most searches fail, and
    a mostly empty table lets them fail at the first cell, which a KeyIndex would not.
    """

    keys: Keys
    traits: Traits

    @classmethod
    def of(cls, lists: dict[int, list[str]]) -> "SuffixTrie":
        """Build the trie from a list of words for each trait."""
        nodes: defaultdict[str, int] = defaultdict(int)
        for trait, entries in lists.items():
            for entry in entries:
                for path in _paths(entry):
                    nodes[path] |= trait
        inner = {path[:end] for path in nodes for end in range(1, len(path))}
        paths = list(inner | nodes.keys())
        size = 8 << len(paths).bit_length()
        cells: dict[int, None] = {}  # an ordered set
        keys = Strings.of(paths).keys()
        for key in keys.tolist():
            cell = key % size
            while cell in cells:
                cell = (cell + 1) % size
            cells[cell] = None
        table = cls(np.zeros(size, np.uint64), np.zeros(size, np.int64))
        table.keys[list(cells)] = keys
        table.traits[list(cells)] = [nodes[path] for path in paths]
        return table


class TokeniserTables(NamedTuple):
    """What the tokeniser needs of a language."""

    characters: Traits
    """What the language adds to a character's traits. The last entry is for all higher codes."""
    words: SuffixTrie
    clitics: SuffixTrie


class NormalisationTables(NamedTuple):
    """What word normalisation needs of a language."""

    folds: dict[int, int]
    table: Codes
    """`folds` for kernels. A character past the end stands for itself."""
    equivalents: dict[str, str]
    replaced: KeyIndex
    """The keys of the words that have an equivalent, once folded."""

    @classmethod
    def of(cls, folds: dict[str, str], equivalents: dict[str, list[str]]) -> "NormalisationTables":
        """Both arguments map a normal spelling to the spellings that it replaces."""
        code_points("".join([*folds, *equivalents]))  # fills the Unicode tables for these
        characters = {ord(c): ord(target) for target, cs in folds.items() for c in cs}
        table = np.arange(max(characters, default=0) + 1, dtype=np.uint32)
        table[list(characters)] = list(characters.values())
        words = {
            unicodedata.normalize("NFC", word).translate(characters): target
            for target, variants in equivalents.items()
            for word in variants
        }
        index = KeyIndex(unique_keys(Strings.of(list(words)).keys()))
        return cls(characters, table, words, index)


def _paths(entry: str) -> Iterator[str]:
    ending = (entry[1:] if entry.startswith("-") else WORD_START + entry).lower()
    yield unicodedata.normalize("NFC", ending)[::-1]
    yield unicodedata.normalize("NFD", ending)[::-1]


def character_table(settings: dict[int, str], folds: dict[str, str]) -> Traits:
    """Give each trait to its characters, and to all the characters that fold to those."""
    added: defaultdict[int, int] = defaultdict(int)
    for trait, characters in settings.items():
        for character in characters:
            for variant in character + folds.get(character, ""):
                added[ord(variant)] |= trait
    table = np.zeros(max(added, default=0) + 2, np.int64)
    table[list(added)] = list(added.values())
    return table
