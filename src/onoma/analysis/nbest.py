"""N-best decoding: each sentence's likeliest analyses.

An analysis has the entities of all depths. Its probability is that of its outermost entities,
times that of the next depth given those, and so on. No factor exceeds 1, so a best-first search
that adds one depth at a time meets the whole analyses in order.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.annotators.base import Annotator
from onoma.crf.lattice import tokens_of
from onoma.document import Document, Entity
from onoma.errors import OnomaError
from onoma.features.batch import Spans, whole_sentences
from onoma.model.entities import entities_of
from onoma.model.inputs import Item
from onoma.model.nesting import NO_ENTITIES
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.model.sentences import annotate_sentence, sentence_of, with_tokens
from onoma.tagger.decoding import Lattice, spans_of_path
from onoma.tagger.viterbi import TaggedSpans

MOST = 1000
_STEPS, _STEPS_AN_ANALYSIS = 200, 10
"""Limit the search, since a long list of doubtful names has very many near ties."""


class Analysis(Struct):
    probability: float
    entities: list[Entity]


class Alternatives(Struct):
    """A sentence and its analyses, the likeliest first. Offsets count in the whole text."""

    start: int
    end: int
    text: str
    analyses: list[Analysis]


def nbest(model: Model, item: Item, n: int = 5) -> list[Alternatives]:
    """Up to `n` different analyses of each sentence of a text, a list of tokens or a Document."""
    return list(alternatives(model, item, n))


def alternatives(model: Model, item: Item, n: int) -> Iterator[Alternatives]:
    """`nbest`, lazily."""
    if not 1 <= n <= MOST:
        raise OnomaError(f"{n} analyses were asked for. Expected 1 to {MOST}.")
    document = with_tokens(item, model.language)
    for bounds in document.tokens.sentences() if document.tokens else ():
        offset, sentence = sentence_of(document, *bounds)
        analyses = _Search(model.parts, sentence, offset).best(n)
        yield Alternatives(offset, offset + len(sentence.text), sentence.text, analyses)


class _Partial(NamedTuple):
    """An analysis down to some depth."""

    log_probability: float
    levels: list[TaggedSpans]


class _Search:
    def __init__(self, pipeline: Pipeline[Annotator], sentence: Document, offset: int) -> None:
        self._pipeline, self._text, self._offset = pipeline, sentence.text, offset
        self._layout, self._batch = annotate_sentence(pipeline, sentence)

    def best(self, n: int) -> list[Analysis]:
        """Analyses that rules or the selection make equal have their probabilities summed."""
        found: dict[tuple[tuple[int, int, str], ...], Analysis] = {}
        queue: list[tuple[float, int, _Partial, Iterator[_Partial]]] = []
        turns, steps = count(), _STEPS + _STEPS_AN_ANALYSIS * n

        def offer(partials: Iterator[_Partial]) -> None:
            if partial := next(partials, None):
                heapq.heappush(queue, (-partial.log_probability, next(turns), partial, partials))

        offer(iter([_Partial(0.0, [])]))
        while queue and len(found) < n:
            _, _, partial, siblings = heapq.heappop(queue)
            if (steps := steps - 1) > 0:
                offer(siblings)
            entities, deeper = self._follow(partial)
            if deeper:
                offer(deeper)
            else:
                key = tuple((entity.start, entity.end, entity.label) for entity in entities)
                analysis = found.setdefault(key, Analysis(0.0, entities))
                analysis.probability += math.exp(partial.log_probability)
        return sorted(found.values(), key=attrgetter("probability"), reverse=True)

    def _follow(self, partial: _Partial) -> tuple[list[Entity], Iterator[_Partial] | None]:
        """Return its entities and, unless it is complete, the ways to add a depth."""
        deeper = None

        def replay(depth: int, lattice: Lattice) -> TaggedSpans:
            nonlocal deeper
            if depth < len(partial.levels):
                return partial.levels[depth].copy()
            deeper = _extensions(partial, lattice)
            return TaggedSpans(Spans(*NO_ENTITIES[:3]), NO_ENTITIES.confidences)

        pipeline = self._pipeline
        found = pipeline.find(self._batch, whole_sentences(self._batch), replay)
        return entities_of(found, pipeline.labels, self._layout, [self._text], self._offset)[
            0
        ], deeper


def _extensions(partial: _Partial, lattice: Lattice) -> Iterator[_Partial]:
    """Yield the analysis with each path of the next depth added, the likeliest first."""
    trellis, tokens = lattice.trellis(), tokens_of(lattice.sequences)
    for log_probability, path in trellis.paths():
        starts, ends, labels = spans_of_path(path, lattice.tagger.tags, 0)
        chances = [trellis.probability(a, path[a:b]) for a, b in zip(starts, ends, strict=True)]
        spans = Spans(tokens[starts], tokens[ends - 1] + np.int32(1), labels)
        levels = [*partial.levels, TaggedSpans(spans, np.array(chances, np.float32))]
        yield _Partial(partial.log_probability + log_probability, levels)
