"""Choosing the sentences that are worth the teacher's time, by a student's uncertainty."""

from collections.abc import Callable, Sequence

import numpy as np

from onoma.annotators.base import Annotator
from onoma.distillation.corpus import Words, chunks_of, to_document, token_bounds
from onoma.model.inputs import Group
from onoma.model.pipeline import Pipeline
from onoma.model.uncertainty import surprisals
from onoma.runtime.threads import parallel_map

_CHUNK_TOKENS = 40_000
_LEAST_SURPRISAL, _MOST_SURPRISAL = 0.02, 1.5
"""So any sentence may be drawn, and garbled text, which is the most surprising, is not favoured."""
_SENTENCE_COST = 8
"""In tokens. Without it, fragments of one or two words would be chosen first."""


def by_uncertainty(
    sentences: Sequence[Words],
    student: Pipeline[Annotator],
    threads: int,
    progress: Callable[[float, float], None],
) -> list[Words]:
    """Return the sentences in a random order that favours much uncertainty for few tokens."""

    def measure(chunk: Sequence[Words]) -> np.ndarray:
        return surprisals(student, student.prepare(Group.of(to_document(chunk)))[1])

    chunks, parts = chunks_of(sentences, _CHUNK_TOKENS), []
    for part in parallel_map(measure, chunks, threads):
        parts.append(part)
        progress(len(parts), len(chunks))
    worth = np.concatenate(parts).clip(_LEAST_SURPRISAL, _MOST_SURPRISAL)
    weights = worth / (np.diff(token_bounds(sentences)) + _SENTENCE_COST)
    # Weighted sampling without replacement (Efraimidis and Spirakis, 2006).
    order = (np.random.RandomState(0).exponential(size=len(weights)) / weights).argsort()
    return [sentences[number] for number in order.tolist()]


def split_at(sentences: list[Words], tokens: int) -> tuple[list[Words], list[Words]]:
    """Return the fewest first sentences that have this many tokens, and the others."""
    count = int(token_bounds(sentences).searchsorted(tokens))
    return sentences[:count], sentences[count:]
