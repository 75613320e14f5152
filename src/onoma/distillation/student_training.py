"""Training the student on a dataset's soft targets."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from onoma.crf.lattice import split_into_runs, tokens_of
from onoma.distillation import hardware
from onoma.distillation.crf_loss import Crf
from onoma.distillation.dataset import Dataset
from onoma.distillation.sentences import Sentence
from onoma.distillation.student import Shape, Student, StudentInputs
from onoma.distillation.student_inputs import Features
from onoma.distillation.work import Checkpoint, fingerprint
from onoma.encoders.contextual.inputs import InputSpec
from onoma.encoders.contextual.quantised import dequantise, quantise
from onoma.features.batch import whole_sentences
from onoma.model.nesting import Parents
from onoma.runtime.arrays import Ints
from onoma.runtime.simd import pad_to_lanes


class Schedule(NamedTuple):
    epochs: float
    rate: float = 0.004
    weight_decay: float = 0.03
    embedding_rate: float = 0.03
    attribute_dropout: float = 0.25
    """Hiding a word's attributes teaches the student to cope with words that it has not seen."""
    warm_up: float = 0.02
    step_tokens: int = 2000


class TrainedStudent(nn.Module):
    def __init__(self, shape: Shape, inputs: InputSpec, vector_size: int, data: Dataset) -> None:
        super().__init__()
        self.network = Student(
            shape, inputs, vector_size, [pad_to_lanes(len(tags)) for tags in data.tag_sets]
        )
        self.crfs = [
            Crf(tags, d, data.tag_sets[d - 1].labels if d else ())
            for d, tags in enumerate(data.tag_sets)
        ]
        self._registered = nn.ModuleList(self.crfs)


class Chunk:
    """Annotated sentences with their targets, from which training steps are cut."""

    def __init__(
        self, sentences: list[Sentence], features: Features, spec: InputSpec, data: Dataset
    ) -> None:
        batch = features.annotate(sentences)
        self.sentences, self.targets = whole_sentences(batch), data.targets_of(sentences)
        self.inputs = spec.read(batch)
        self.vectors = quantise(spec.word_vectors(batch, self.inputs.word_numbers))
        parents, every = Parents(data.labels), np.ones(len(data.labels), np.uint8)
        entered = (
            parents.enter(batch, spans, every)
            for spans in data.spans(self.targets, batch.sentences)[:-1]
        )
        self.inner = [(sequences, own.token_columns["parent"]) for own, sequences in entered]
        """For each inner depth, its sequences, and each token's parent attribute."""

    def student_inputs(self, sentences: Ints, embed: Callable[[Ints], Tensor]) -> StudentInputs:
        """`embed` gives the summed embeddings for rows of words' attributes."""
        start, end, lengths = sentences[0, 0], sentences[-1, 1], sentences[:, 1] - sentences[:, 0]
        distinct, words = np.unique(self.inputs.words[start:end], return_inverse=True)
        before = np.arange(start, end) - sentences[:, 0].repeat(lengths)
        arrays: tuple[np.ndarray, ...] = (
            words,
            self.inputs.token_attributes[start:end] + 1,
            before[:, None],
            (lengths.repeat(lengths) - 1 - before)[:, None],
        )
        vectors = _tensor(dequantise(self.vectors[distinct]))
        return StudentInputs(
            vectors, embed(self.inputs.word_attributes[distinct]), *map(_tensor, arrays)
        )


class _Embeddings:
    """RMSProp on only those rows of the word embeddings that a step reads."""

    def __init__(self, table: Tensor, dropout: float) -> None:
        self._table, self._dropout = table, dropout
        self.squares = torch.zeros(len(table), 1, device=table.device)

    def look_up(self, attributes: Ints) -> Tensor:
        kept = (attributes >= 0) & (torch.rand(attributes.shape).numpy() >= self._dropout)
        numbers, places = np.unique(attributes[kept], return_inverse=True)
        self._numbers = _tensor(numbers.astype(np.int64))
        self._rows = self._table[self._numbers].requires_grad_()
        offsets = np.append(0, kept.sum(axis=1).cumsum()[:-1])
        return nn.functional.embedding_bag(
            _tensor(places), self._rows, _tensor(offsets), mode="sum"
        )

    def step(self, rate: float) -> None:
        assert self._rows.grad is not None
        gradient = self._rows.grad
        squares = 0.98 * self.squares[self._numbers] + gradient.square().mean(1, keepdim=True)
        self.squares[self._numbers] = squares
        self._table.index_add_(0, self._numbers, gradient / (squares.sqrt() + 1e-5), alpha=-rate)


def train_student(
    data: Dataset,
    features: Features,
    shape: Shape,
    schedule: Schedule,
    work: Path,
    progress: Callable[[float, float], None],
) -> TrainedStudent:
    plan = data.plan(schedule.epochs)
    spec = features.input_spec(data.augmented(numbers, 0) for numbers in data.one_pass())
    size = spec.vector_size(
        {n: size for a in features.annotators for n, size in a.vectors().items()}
    )
    torch.manual_seed(0)
    student = TrainedStudent(shape, spec, size or 0, data).to(hardware.device())
    rates = {"lr": schedule.rate, "weight_decay": schedule.weight_decay}
    optimiser = torch.optim.AdamW(student.parameters(), betas=(0.9, 0.98), fused=True, **rates)  # type: ignore[arg-type]
    embeddings = _Embeddings(student.network.word_embeddings, schedule.attribute_dropout)
    name = fingerprint(data.targets, spec, features.annotators, shape, schedule)
    checkpoint, first = Checkpoint(work / f"student-{name}.checkpoint"), 0
    if state := checkpoint.load():
        student.load_state_dict(state["student"])
        optimiser.load_state_dict(state["optimiser"])
        embeddings.squares[:], first = state["squares"], state["chunk"]
    for number in range(first, len(plan)):
        progress(number, len(plan))
        torch.manual_seed(number)
        chunk = Chunk(data.augmented(plan[number], number), features, spec, data)
        steps = split_into_runs(chunk.sentences, schedule.step_tokens)
        for step, sentences in enumerate(steps):
            done = (number + (step + 0.5) / len(steps)) / len(plan)
            factor = min(done / schedule.warm_up, 1 - done)
            with hardware.mixed_precision():
                states = student.network(chunk.student_inputs(sentences, embeddings.look_up))
            loss = torch.stack(list(_losses(student, states.float(), chunk, sentences)))
            torch.autograd.backward(loss.sum() / schedule.step_tokens)
            nn.utils.clip_grad_norm_(student.parameters(), 1.0)
            optimiser.param_groups[0]["lr"] = schedule.rate * factor
            optimiser.step()
            optimiser.zero_grad()
            embeddings.step(schedule.embedding_rate * factor)
        if checkpoint.is_due() or number + 1 == len(plan):
            state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
            checkpoint.save(**state, squares=embeddings.squares, chunk=number + 1)
    return student.eval()


def _losses(
    student: TrainedStudent, states: Tensor, chunk: Chunk, sentences: Ints
) -> Iterator[Tensor]:
    """An inner depth learns inside the targets' likeliest entities of the depth above."""
    start, end = int(sentences[0, 0]), int(sentences[-1, 1])
    for depth, (head, crf) in enumerate(zip(student.network.heads, student.crfs, strict=True)):
        sequences = sentences
        if depth:
            every, parents = chunk.inner[depth - 1]
            sequences = every[slice(*every[:, 0].searchsorted([start, end]))]
        if not len(sequences):
            return
        tokens = tokens_of(sequences)
        scores = head(states[_tensor(tokens - start)] if depth else states)
        if depth:
            scores = scores + crf.parent_scores[_tensor(crf.parents.find(parents[tokens]))]
        yield crf(scores, sequences[:, 1] - sequences[:, 0], chunk.targets.take(tokens))


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(hardware.device())
