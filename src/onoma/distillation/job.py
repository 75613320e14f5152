"""The stages of a distillation: teachers, labels in rounds, the student, and the comparison."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from onoma.annotators.base import Annotator
from onoma.distillation.comparison import TeacherModel, figures, tag_timed
from onoma.distillation.corpus import Words, read_pool, to_document, token_bounds
from onoma.distillation.dataset import Dataset
from onoma.distillation.export import export
from onoma.distillation.gold import GoldData
from onoma.distillation.labelling import Labeller
from onoma.distillation.pretrained import Pretrained
from onoma.distillation.selection import by_uncertainty, split_at
from onoma.distillation.student import Shape
from onoma.distillation.student_inputs import Features
from onoma.distillation.student_training import Schedule, train_student
from onoma.distillation.targets import Targets
from onoma.distillation.teacher_training import fine_tune
from onoma.distillation.teachers import Ensemble, OnomaTeacher, Teacher, tag_names
from onoma.distillation.transformer import TransformerTeacher
from onoma.document import Document
from onoma.errors import OnomaError, OnomaWarning
from onoma.formats.corpora import labels_in
from onoma.model.inputs import Item
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model, load, ready_models
from onoma.runtime.arrays import positions
from onoma.runtime.paths import PathLike
from onoma.text.language import Language
from onoma.training.trainer import Progress, Trainer, calibrate_on

MIN_TOKENS = 5_000
_ROUNDS = 0.1, 0.4, 1.0
"""The share of the budget that is labelled after each round. The first is drawn at random."""
_SELECTING_EPOCHS = 2
_EPOCHS, _MAX_EPOCHS, _MIN_TRAINING_TOKENS = 8, 40, 6_000_000
"""A small text gets more epochs, so that the student sees this many tokens."""
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.05, 20_000


class Job:
    """Making one reads and checks all the input, and does none of the long work."""

    def __init__(
        self,
        texts: Iterable[Item],
        teachers: Sequence[PathLike | Model],
        gold: Sequence[Document],
        dev: Sequence[Document],
        language: Language,
    ) -> None:
        self._names = [repr(t) if isinstance(t, Model) else os.fspath(t) for t in teachers]
        self._given = list(map(_open_teacher, teachers))
        self._language, self._dev = language, dev
        self._gold = GoldData.of(gold, language) if gold else None
        self._check_labels(labels_in(gold), labels_in(dev))
        labelled = [self._gold, GoldData.of(dev, language) if dev else None]
        keys = {sentence.key() for data in labelled if data for sentence in data.sentences}
        pool = read_pool(texts, language, keys)
        if (size := int(token_bounds(pool)[-1])) < MIN_TOKENS:
            raise OnomaError(
                f"The text has {size:,} tokens in distinct sentences besides the gold's, and "
                f"distilling needs at least {MIN_TOKENS:,}. A million or more is best."
            )
        held_out = 0 if dev else min(round(size * _HELD_OUT_SHARE), _MAX_HELD_OUT)
        self._held_out, self._pool = split_at(pool, held_out)
        self._check_weights()
        self._check_depths()

    def run(
        self, tokens: int, epochs: float | None, work: Path, threads: int, progress: Progress
    ) -> Pipeline[Annotator]:
        ensemble = self._ensemble(work, progress)
        transformers = [t for t in ensemble.teachers if isinstance(t, TransformerTeacher)]
        features = Features.of(self._language, transformers)
        student = _Student(ensemble, features, self._gold, work, progress)
        student.label_in_rounds(self._pool, tokens, threads)
        pipeline = student.train(epochs, "Training the student")
        progress("Comparing teacher and student", 0, 1)
        documents = self._dev or [to_document([sentence]) for sentence in self._held_out]
        teacher = tag_timed(TeacherModel(ensemble, self._language), documents)
        truth = self._dev or teacher[0]
        trainer = Trainer(features.recipe, self._language, pipeline.annotators, [])
        pipeline = calibrate_on(pipeline, trainer.gold(truth))
        summary = {
            # Models are shared, so the card has a local teacher's name without its path.
            "teachers": [Path(name).name if Path(name).exists() else name for name in self._names],
            "tokens labelled by the teachers": student.labelled_tokens,
            "measured against": "the dev corpus" if self._dev else "the teacher, on held-out text",
            "teacher": figures(truth, *teacher),
            "student": figures(truth, *tag_timed(Model(pipeline, threads), documents)),
        }
        return replace(pipeline, card={**pipeline.card, "distillation": summary})

    def _check_labels(self, gold: frozenset[str], dev: frozenset[str]) -> None:
        known: set[str] = set()
        for name, teacher in zip(self._names, self._given, strict=True):
            if not isinstance(teacher, Pretrained):
                known.update(label for tags in teacher.tag_sets for label in tags.labels)
            elif gold:
                known.update(gold)
            else:
                raise OnomaError(
                    f'The teacher "{name}" has no head for tagging tokens. Give --gold with a '
                    "labelled corpus to fine-tune it on, or name a model that finds entities."
                )
        theirs = f"The teacher's labels are {', '.join(sorted(known))}"
        if unknown := gold - known:
            raise OnomaError(
                f"{theirs}, and the gold has {', '.join(sorted(unknown))} too. Rename those, or "
                "name a plain encoder as teacher, to be fine-tuned on the gold."
            )
        if dev and dev.isdisjoint(known):
            raise OnomaError(f"{theirs}, and the dev corpus has none of them. Rename its labels.")

    def _check_depths(self) -> None:
        gold = len(self._gold.tag_sets) if self._gold else 0
        depths = (gold if isinstance(t, Pretrained) else len(t.tag_sets) for t in self._given)
        if (deepest := max(depths)) < gold:
            message = (
                f"The gold has {gold} levels of nesting and the teachers have {deepest}, so the "
                "student learns no deeper ones. A plain encoder as teacher would learn them all."
            )
            warnings.warn(message, OnomaWarning, stacklevel=4)

    def _check_weights(self) -> None:
        """Load each transformer now, so that a broken one does not fail after another's work."""
        for teacher in self._given:
            if isinstance(teacher, TransformerTeacher):
                _ = teacher.model
            elif isinstance(teacher, Pretrained):
                assert self._gold
                teacher.load(tag_names(self._gold.tag_sets))

    def _ensemble(self, work: Path, progress: Progress) -> Ensemble:
        teachers: list[Teacher] = []
        for teacher in self._given:
            if isinstance(teacher, Pretrained):
                assert self._gold
                teacher = TransformerTeacher(fine_tune(teacher, self._gold, work, progress))
            teachers.append(teacher)
        return Ensemble(
            teachers, [tags.labels for tags in self._gold.tag_sets] if self._gold else ()
        )


class _Student:
    """Collects labelled sentences, and trains on those that it has so far."""

    def __init__(
        self,
        ensemble: Ensemble,
        features: Features,
        gold: GoldData | None,
        work: Path,
        progress: Progress,
    ) -> None:
        self._tag_sets, self._features = ensemble.tag_sets, features
        self._work, self._progress = work, progress
        self._labeller, self.labelled_tokens = Labeller(ensemble, work), 0
        self._sentences = list(gold.sentences) if gold else []
        self._targets = [gold.targets(self._tag_sets, self._complete_gold)] if gold else []
        self._gold_count = len(self._sentences)

    def label_in_rounds(self, pool: list[Words], budget: int, threads: int) -> None:
        """Whatever an earlier run had labelled comes first, and counts towards the budget."""
        size, cached = int(token_bounds(pool)[-1]), self._labeller.has_labelled
        budget = min(budget, size)
        self._add([sentence for sentence in pool if cached(sentence)], budget)
        pool = [sentence for sentence in pool if not cached(sentence)]
        for share in _ROUNDS if budget < size else [1.0]:
            if not pool or (missing := round(share * budget) - self.labelled_tokens) <= 0:
                continue
            if budget < size and share > _ROUNDS[0]:
                draft = self.train(_SELECTING_EPOCHS, "Training a draft of the student")
                pool = by_uncertainty(
                    pool, draft, threads, partial(self._progress, "Choosing sentences")
                )
            chosen, pool = split_at(pool, missing)
            self._add(chosen, budget)

    def train(self, epochs: float | None, stage: str) -> Pipeline[Annotator]:
        self._sort()
        language = self._features.language
        data = Dataset(self._sentences, self._targets, self._gold_count, self._tag_sets, language)
        if not len(data.levels[0].starts):
            raise OnomaError("The teacher finds no entities in the text. Is it for this language?")
        schedule = Schedule(
            epochs or max(_EPOCHS, min(_MIN_TRAINING_TOKENS / data.tokens, _MAX_EPOCHS))
        )
        progress = partial(self._progress, stage)
        student = train_student(data, self._features, Shape(), schedule, self._work, progress)
        return export(student, self._features, data)

    def _sort(self) -> None:
        """A resumed run collects the sentences in another order, and must find its checkpoint."""
        keys = [sentence.key() for sentence in self._sentences[self._gold_count :]]
        labelled = np.array(keys, np.uint64).argsort() + self._gold_count
        order = np.append(np.arange(self._gold_count), labelled)
        bounds = token_bounds(self._sentences)
        rows = positions(bounds[order], bounds[order + 1])
        self._targets = [Targets.joined(self._targets).take(rows)]
        self._sentences = [self._sentences[number] for number in order.tolist()]

    def _add(self, sentences: list[Words], budget: int) -> None:
        self._targets += self._label(sentences, "Labelling", self.labelled_tokens, budget)
        self._sentences += sentences
        self.labelled_tokens += int(token_bounds(sentences)[-1])

    def _complete_gold(self, sentences: list[Words]) -> Targets:
        total = int(token_bounds(sentences)[-1])
        return Targets.joined(
            self._label(sentences, "Labelling what the gold leaves open", 0, total)
        )

    def _label(self, sentences: list[Words], stage: str, done: int, total: int) -> list[Targets]:
        parts = []
        if sentences:
            self._progress(stage, min(done, total), total)
        for part in self._labeller.label(sentences):
            parts.append(part)
            self._progress(stage, min(done := done + part.tags.shape[1], total), total)
        return parts


def _open_teacher(given: PathLike | Model) -> Teacher | Pretrained:
    """A transformer without a head stays `Pretrained` until it is fine-tuned."""
    if not isinstance(given, Model) and (given in ready_models() or Path(given).is_file()):
        given = load(given)
    if not isinstance(given, Model):
        pretrained = Pretrained(os.fspath(given))
        return TransformerTeacher(pretrained) if pretrained.has_head else pretrained
    if not given.parts.levels or given.parts.columns:
        raise OnomaError("A teacher must have a trained CRF, and read no corpus's extra columns.")
    return OnomaTeacher(given.parts)
