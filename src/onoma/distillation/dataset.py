"""The student's training data: labelled sentences, in a shuffled and augmented stream."""

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

import numpy as np

from onoma.distillation.augmentation import Augmenter
from onoma.distillation.corpus import Words, in_chunks, token_bounds
from onoma.distillation.sentences import Name, Sentence
from onoma.distillation.targets import Targets
from onoma.features.batch import Spans
from onoma.runtime.arrays import Ints
from onoma.scoring.schemes import TagSet
from onoma.text.language import Language

_CHUNK_TOKENS = 100_000
_GOLD_WEIGHT = 1.5
"""A gold sentence is drawn this many times as often as one that the teachers labelled."""
_FINAL_PHASE, _FINAL_GOLD_SHARE, _MAX_FINAL_GOLD_PASSES = 0.15, 0.5, 4
"""In the last part of training, gold makes up this share, unless it would repeat too often."""
_LAYOUTS_PER_SENTENCE = 0.02
_AUGMENTER_SENTENCES = 200_000


class Dataset:
    def __init__(
        self,
        sentences: Sequence[Words],
        targets: Sequence[Targets],
        gold_count: int,
        tag_sets: Sequence[TagSet],
        language: Language,
    ) -> None:
        """The first `gold_count` sentences are gold. `targets` has the tokens' rows in parts."""
        self.sentences, self.tag_sets, self._gold_count = sentences, tag_sets, gold_count
        self.labels = sorted({label for tags in tag_sets for label in tags.labels})
        self.targets = Targets.joined([Targets.outside(len(tag_sets)), *targets])
        self._first_rows = token_bounds(sentences) + np.int32(1)
        self._lengths = np.diff(self._first_rows)
        self.levels = self.spans(self.targets, np.append(0, self._first_rows))
        self._first_names = self.levels[0].starts.searchsorted(self._first_rows)
        sample = Random(0).sample(range(len(sentences)), min(len(sentences), _AUGMENTER_SENTENCES))
        self._augmenter = Augmenter(language, list(map(self._example, sample)))

    @property
    def tokens(self) -> int:
        return int(self._lengths.sum())

    def spans(self, targets: Targets, sentences: Ints) -> list[Spans]:
        """Return each depth's likeliest spans, with their labels numbered as in `labels`."""
        numbers = [
            np.array([*map(self.labels.index, tags.labels)], np.int32) for tags in self.tag_sets
        ]
        pairs = zip(targets.spans(sentences), numbers, strict=True)
        return [spans._replace(labels=own[spans.labels]) for spans, own in pairs]

    def one_pass(self) -> list[Sequence[int]]:
        """Return every sentence's number once, in chunks."""
        return in_chunks(range(len(self.sentences)), self._lengths, _CHUNK_TOKENS)

    def plan(self, epochs: float) -> list[Sequence[int]]:
        """Return the sentences to train on, by their numbers, in chunks."""
        random, gold, count = np.random.RandomState(0), self._gold_count, len(self.sentences)
        total = epochs * count
        share = _GOLD_WEIGHT * gold / (_GOLD_WEIGHT * gold + count - gold)
        affordable = _MAX_FINAL_GOLD_PASSES * gold / (total * _FINAL_PHASE)
        final_share = max(share, min(_FINAL_GOLD_SHARE, affordable))
        late = np.arange(round(total)) >= total * (1 - _FINAL_PHASE)
        is_gold = random.random_sample(len(late)) < np.where(late, final_share, share)
        order = np.empty(len(late), np.int32)
        for places, first, last in ((is_gold, 0, gold), (~is_gold, gold, count)):
            if wanted := int(places.sum()):
                passes = [random.permutation(last - first) for _ in range(0, wanted, last - first)]
                order[places] = np.concatenate(passes)[:wanted] + first
        return in_chunks(order.tolist(), self._lengths[order], _CHUNK_TOKENS)

    def augmented(self, numbers: Sequence[int], seed: int) -> list[Sentence]:
        return list(self._augment(numbers, Random(seed)))

    def targets_of(self, sentences: Sequence[Sentence]) -> Targets:
        rows = chain.from_iterable(sentence.rows for sentence in sentences)
        return self.targets.take(np.fromiter(rows, np.int32))

    def _augment(self, numbers: Sequence[int], random: Random) -> Iterator[Sentence]:
        for number in numbers:
            yield self._augmenter(*self._example(number), random)
            if random.random() < _LAYOUTS_PER_SENTENCE:
                yield from self._augmenter.layout(random)

    def _example(self, number: int) -> tuple[Sentence, list[Name]]:
        first, own = int(self._first_rows[number]), slice(*self._first_names[number : number + 2])
        spans = zip(*(column[own].tolist() for column in self.levels[0]), strict=True)
        names = [
            Name(start - first, end - first, self.labels[label]) for start, end, label in spans
        ]
        return self.sentences[number].with_rows(first), names
