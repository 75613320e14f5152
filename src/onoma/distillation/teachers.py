"""Teachers: whatever gives each token its tags' probabilities, and the average of several."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from onoma.annotators.base import Annotator
from onoma.crf.lattice import tokens_of
from onoma.distillation.corpus import Words, to_document, token_bounds
from onoma.distillation.targets import open_spans
from onoma.features.batch import whole_sentences
from onoma.model.inputs import Group
from onoma.model.pipeline import Pipeline
from onoma.runtime.arrays import Floats
from onoma.scoring.schemes import TagSet
from onoma.tagger.decoding import Lattice
from onoma.tagger.viterbi import TaggedSpans

_TAG = re.compile(r"(?:(\d):)?(?:([BIESLU])[-_])?(.*)", re.DOTALL)


class Teacher(Protocol):
    @property
    def tag_sets(self) -> list[TagSet]:
        """The BIO tags of each depth."""

    def probabilities(self, sentences: Sequence[Words]) -> list[Floats]:
        """Return a (tokens, tags) array for each depth."""


class Tag(NamedTuple):
    """A tag in any scheme. Below the outermost level, its name starts with the depth: 1:B-LOC."""

    depth: int
    opens: bool
    label: str
    """Empty for O."""

    @classmethod
    def parse(cls, name: str) -> "Tag":
        match = _TAG.fullmatch(name)
        assert match
        depth, position, label = match.groups()
        is_outside = label == "O" and not position
        return cls(int(depth or 0), position in ("B", "S", "U"), "" if is_outside else label)


def tag_names(tag_sets: Sequence[TagSet]) -> list[str]:
    return [
        f"{d}:{name}" if d else name for d, tags in enumerate(tag_sets) for name in tags.names()
    ]


def bio_tags(labels: Iterable[str]) -> TagSet:
    return TagSet("bio", tuple(sorted(set(labels) - {""})))


def conversion(tags: Sequence[Tag], target: TagSet) -> Floats:
    """Return the matrix that turns probabilities of these tags into those of the BIO tags."""
    numbers = {name: number for number, name in enumerate(target.names())}
    names = [f"{'B' if tag.opens else 'I'}-{tag.label}" if tag.label else "O" for tag in tags]
    matrix: Floats = np.eye(len(target), dtype=np.float32)[[numbers[name] for name in names]]
    return matrix


class OnomaTeacher:
    """The marginals of a model's CRF, under the labels that it shows. Its rules have no part."""

    def __init__(self, pipeline: Pipeline[Annotator]) -> None:
        self._pipeline, selection = pipeline.taggers_only(), pipeline.selection
        levels = [
            [
                tag._replace(label=selection.shown_as(tag.label))
                for tag in map(Tag.parse, level.tagger.tags.names())
            ]
            for level in pipeline.levels[: 1 if selection.flat else None]
        ]
        self.tag_sets = [bio_tags(tag.label for tag in tags) for tags in levels]
        self._conversions = list(map(conversion, levels, self.tag_sets))

    def probabilities(self, sentences: Sequence[Words]) -> list[Floats]:
        _, batch = self._pipeline.prepare(Group.of(to_document(sentences)))
        levels = [np.zeros((len(batch), len(tags)), np.float32) for tags in self.tag_sets]
        for level in levels:
            level[:, 0] = 1

        def record(depth: int, lattice: Lattice) -> TaggedSpans:
            runs = list(lattice.emissions())
            for run in runs if depth < len(levels) else ():
                matrix = self._conversions[depth]
                marginals = lattice.marginals(run)[:, : len(matrix)]
                levels[depth][tokens_of(run.sequences)] = marginals @ matrix
            return lattice.best_spans(runs)

        self._pipeline.find(batch, whole_sentences(batch), record)
        return levels


class Ensemble:
    """Averages each label's probability over the teachers that have it. O takes the rest."""

    def __init__(
        self, teachers: Sequence[Teacher], more_labels: Sequence[Iterable[str]] = ()
    ) -> None:
        """`more_labels` are, by depth, labels to have tags for although no teacher gives them."""
        self.teachers = teachers
        sets = [[tags.labels for tags in teacher.tag_sets] for teacher in teachers]
        self.tag_sets = [
            bio_tags(
                label
                for own in (*sets, more_labels)
                for labels in own[d : d + 1]
                for label in labels
            )
            for d in range(max(map(len, sets)))
        ]

    def probabilities(
        self, sentences: Sequence[Words], ask: Callable[[Teacher], list[Floats]] | None = None
    ) -> list[Floats]:
        """`ask` may supply a teacher's probabilities of these sentences from a cache."""
        bounds = token_bounds(sentences)
        sums = [np.zeros((bounds[-1], len(tags)), np.float32) for tags in self.tag_sets]
        votes = [np.zeros(len(tags), np.float32) for tags in self.tag_sets]
        for teacher in self.teachers:
            levels = ask(teacher) if ask else teacher.probabilities(sentences)
            for depth, (tags, level) in enumerate(zip(teacher.tag_sets, levels, strict=True)):
                open_spans(level, bounds)
                columns = list(map(self.tag_sets[depth].names().index, tags.names()))
                sums[depth][:, columns] += level
                votes[depth][columns] += 1
        for level, counts in zip(sums, votes, strict=True):
            level /= np.maximum(counts, 1)
            level[:, 0] = np.maximum(1 - level[:, 1:].sum(axis=1), 0)
        return sums
