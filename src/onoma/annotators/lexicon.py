"""A full-form lexicon, such as Morphy: the classes that a word may have, and its lemma."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from onoma.annotators.base import Annotator, BuildContext, Spec
from onoma.errors import OnomaError
from onoma.features.batch import Batch
from onoma.runtime.arrays import Ints, Keys, require, require_array
from onoma.runtime.keys import ABSENT, KeyIndex, key_of
from onoma.text.language import Language
from onoma.text.strings import Strings
from onoma.text.words import normalise

_UNKNOWN = key_of("unknown")


class Lexicon(Annotator, tag="lexicon"):
    """It gives three attributes: NAME, NAME_lower and NAME_lemma.

    NAME is the word's classes joined by `|`, and NAME_lower those of the word in lower case. A word
    that is not listed as it stands is looked up in lower case.
    """

    name: str
    index: KeyIndex
    lemmas: np.ndarray
    class_numbers: np.ndarray
    classes: np.ndarray
    """The keys of the distinct sets of classes."""

    def __post_init__(self) -> None:
        require_array(self.lemmas, np.uint64, (len(self.index),), "lexicon")
        require_array(self.class_numbers, np.int32, (len(self.index),), "lexicon")
        require_array(self.classes, np.uint64, (None,), "lexicon")
        numbers = self.class_numbers
        require(((numbers >= 0) & (numbers < len(self.classes))).all(), "lexicon")

    def attributes(self) -> list[str]:
        return [self.name, f"{self.name}_lower", f"{self.name}_lemma"]

    def annotate(self, batch: Batch) -> None:
        batch.compute(["word", "lower"])
        words = batch.word_columns["word"]
        if len(self.index):
            exact, lower = self.index.find(words), self.index.find(batch.word_columns["lower"])
            found = np.where(exact < 0, lower, exact)
            lemmas = np.where(found < 0, words, self.lemmas[found])
            values = [self._classes_of(found), self._classes_of(lower), lemmas]
        else:
            values = [np.full(len(words), ABSENT)] * 2 + [words]
        batch.word_columns.update(zip(self.attributes(), values, strict=True))

    def _classes_of(self, entries: Ints) -> Keys:
        return np.where(entries < 0, _UNKNOWN, self.classes[self.class_numbers[entries]])


class LexiconSpec(Spec, tag="lexicon"):
    files: list[str]
    """Each has rows of form, lemma and tag between tabs."""
    name: Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")] = "lexicon"
    optional: bool = False
    tag_parts: Annotated[int, Meta(ge=1)] | None = None
    """How many of a tag's parts, between colons, make its class. By default all."""

    def build(self, context: BuildContext) -> Lexicon:
        paths = [context.locate(file, optional=self.optional) for file in self.files]
        rows = [row for path in paths if path for row in _read_rows(path)]
        forms, lemmas, tags = ([row[column] for row in rows] for column in range(3))
        keys, firsts, entries = np.unique(
            _keys(forms, context.language), return_index=True, return_inverse=True
        )
        classes = {tag: ":".join(tag.split(":")[: self.tag_parts]) for tag in set(tags)}
        members: defaultdict[int, set[str]] = defaultdict(set)
        for entry, tag in zip(entries.tolist(), tags, strict=True):
            members[entry].add(classes[tag])
        sets = Strings.of(["|".join(sorted(members[entry])) for entry in range(len(keys))])
        distinct_sets, numbers = np.unique(sets.keys(), return_inverse=True)
        lemma_keys = _keys(lemmas, context.language)[firsts]
        return Lexicon(
            self.name, KeyIndex(keys), lemma_keys, numbers.astype(np.int32), distinct_sets
        )


def _keys(words: list[str], language: Language) -> Keys:
    return normalise(Strings.of(words), language).keys()


def _read_rows(path: Path) -> list[list[str]]:
    from onoma.formats.delimited import read_list_rows
    from onoma.formats.input_file import read_lines

    rows = []
    for number, row in read_list_rows(read_lines(path), path):
        if len(row) < 3 or not all(row[:3]):
            raise OnomaError(
                f"{path}:{number}: expected a form, its lemma and a tag, between tabs."
            )
        rows.append(row)
    if not rows:
        raise OnomaError(f"{path}:1: the lexicon is empty. Give rows of form, lemma and tag.")
    return rows
