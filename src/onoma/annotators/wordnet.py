"""WordNet features: generalising a word to a synonym and to its hypernyms."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from onoma.annotators.base import Annotator, BuildContext, Spec
from onoma.features.batch import Batch
from onoma.runtime.arrays import require_array
from onoma.runtime.keys import ABSENT, KeyIndex, unique_keys
from onoma.text.strings import Strings
from onoma.text.words import lower_case, normalise

if TYPE_CHECKING:
    from onoma.annotators.wordnet_files import Wordnet

COLUMNS = ["syn", "hyp1", "hyp2", "hyp3"]


class Generaliser(Annotator, tag="wordnet"):
    """A word that cannot be generalised stands for itself. With no wordnet, there are no values."""

    match: str
    index: KeyIndex
    values: np.ndarray
    """Shape (COLUMNS, lemmas)."""

    def __post_init__(self) -> None:
        require_array(self.values, np.uint64, (len(COLUMNS), len(self.index)), "wordnet")

    def attributes(self) -> list[str]:
        return COLUMNS

    def reads(self) -> list[str]:
        return [self.match]

    def annotate(self, batch: Batch) -> None:
        batch.compute([self.match])
        columns = batch.token_columns if self.match in batch.token_columns else batch.word_columns
        words = columns[self.match]
        if len(self.index):
            numbers = self.index.find(words)
            values = np.where(numbers < 0, words, self.values.take(numbers, axis=1))
            columns.update(zip(COLUMNS, values, strict=True))
        else:
            batch.word_columns.update(dict.fromkeys(COLUMNS, np.full(batch.words.size, ABSENT)))


class WordnetSpec(Spec, tag="wordnet"):
    file: str
    hypernyms: tuple[str, ...] = ()
    """Folders that may hold Princeton's database, for a file that has no relations of its own."""
    optional: bool = False
    match: str = "base"
    senses: Literal["all", "first"] = "all"

    def build(self, context: BuildContext) -> Generaliser:
        from onoma.annotators.wordnet_files import Wordnet, read_princeton_hypernyms, read_wordnet

        context.needed_for(self.match)
        path = context.locate(self.file, optional=self.optional)
        wordnet = read_wordnet(path) if path else Wordnet()
        if path and self.hypernyms:
            name = next(filter(context.find, self.hypernyms), self.hypernyms[0])
            if folder := context.locate(name, optional=self.optional):
                wordnet.hypernyms.update(read_princeton_hypernyms(folder))
        # Row 0 is the lemmas, and a row follows for each column.
        rows = list(zip(*generalisations(wordnet, self.senses == "first"), strict=True))
        texts = normalise(Strings.of([text for row in rows for text in row]), context.language)
        texts = lower_case(texts, context.language) if self.match == "lower" else texts
        keys = texts.keys().reshape(1 + len(COLUMNS), -1)
        index = KeyIndex(unique_keys(keys[0]))
        values = np.empty((len(COLUMNS), len(index)), np.uint64)
        values[:, index.find(keys[0])] = keys[1:]
        return Generaliser(self.match, index, values)


def generalisations(wordnet: "Wordnet", first_sense: bool) -> Iterator[list[str]]:
    """Each one-word lemma, followed by its value in each column.

    A value is what all the senses share, and the lemma itself where they share nothing. Among
    several, the first in alphabetical order stands for all. The top of a chain is its own hypernym.
    """
    members = defaultdict(set)
    for lemma, synsets in wordnet.senses.items():
        for synset in synsets:
            members[synset].add(lemma)
    for lemma, synsets in wordnet.senses.items():
        if " " in lemma:
            continue
        senses = synsets[:1] if first_sense else synsets
        row = [lemma, min(set.intersection(*(members[synset] for synset in senses)))]
        reached = [{synset} for synset in senses]
        for _ in COLUMNS[1:]:
            reached = [
                {above for synset in level for above in wordnet.hypernyms.get(synset) or [synset]}
                for level in reached
            ]
            row.append(min(set.intersection(*reached), default=lemma))
        yield row
