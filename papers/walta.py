"""The WIC corpus, sorted by where its sentences stand in ANEC, which labels the same news anew.

A tagger that has learnt a sentence tags it almost without error, so one that helps to score ANEC
must not learn ANEC's held-out sentences.
"""

import random
from collections.abc import Iterable
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import onoma
from onoma import Document, languages
from onoma.text.strings import Strings
from onoma.text.words import normalise

SPLITS = ("train", "dev", "test")
THESIS_TOKENS = 14_363
PIECE = 12
SHARED = 0.5


class Walta(NamedTuple):
    sentences: list[Document]
    splits: list[set[str]]
    """For each sentence, the parts of ANEC that hold it, or something much like it."""
    articles: list[Document]

    @classmethod
    def read(cls, data: Path) -> "Walta":
        articles = onoma.read(data / "am/wic/WIC-Tagged-UTF8-20080530.txt")
        sentences = by_sentence(articles)
        own = pieces(sentences)
        splits: list[set[str]] = [set() for _ in sentences]
        for split in SPLITS:
            theirs = set().union(*pieces(onoma.read(data / f"am/anec/{split}.tsv")))
            for found, ours in zip(splits, own, strict=True):
                if len(ours & theirs) >= SHARED * len(ours):
                    found.add(split)
        return cls(sentences, splits, articles)

    def inside(self, split: str) -> list[Document]:
        return list(compress(self.sentences, (split in found for found in self.splits)))

    def outside(self, *splits: str) -> list[Document]:
        return list(compress(self.sentences, (found.isdisjoint(splits) for found in self.splits)))

    def thesis_sample(self) -> list[Document]:
        """As many tokens as the thesis's tagger had, from sentences that are not in ANEC at all."""
        return drawn(self.outside(*SPLITS), [THESIS_TOKENS], seed=0)[0]


def by_sentence(articles: Iterable[Document]) -> list[Document]:
    sentences = []
    for article in articles:
        for words, (first, last) in zip(
            article.sentences(), article.tokens.sentences(), strict=True
        ):
            sentences.append(Document.from_sentences([words]))
            sentences[-1].columns = {"pos": article.columns["pos"][first:last]}
    return sentences


def pieces(sentences: list[Document]) -> list[set[str]]:
    """Runs of letters, which survive the corpora's differences in spacing and in homophones."""
    letters = Strings.of(["".join(filter(str.isalnum, sentence.text)) for sentence in sentences])
    return [
        {text[start : start + PIECE] for start in range(max(len(text) - PIECE, 0) + 1)}
        for text in normalise(letters, languages.language("am")).texts()
    ]


def drawn(sentences: list[Document], sizes: list[int], seed: int) -> list[list[Document]]:
    """Disjoint random samples, each of whole sentences and of at most its size in tokens."""
    pool = iter(random.Random(seed).sample(sentences, len(sentences)))
    samples: list[list[Document]] = []
    for room in sizes:
        samples.append([])
        while (sentence := next(pool, None)) and (room := room - len(sentence.tokens)) >= 0:
            samples[-1].append(sentence)
    return samples
