"""Why a span got its label, or none: the best reading with that entity against the best without."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.analysis.explain.attribution import Comparison, Contribution
from onoma.analysis.explain.rules import rulings
from onoma.annotators.base import Annotator
from onoma.crf.trellis import Trellis
from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.features.batch import Spans
from onoma.model.attribute_values import Values
from onoma.model.entities import entities_of
from onoma.model.inputs import Item
from onoma.model.nesting import EntityArrays, Parents, find_nested
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.model.sentences import annotated_alone, divided, sentence_of
from onoma.runtime.arrays import Ints
from onoma.scoring.schemes import TagSet
from onoma.tagger.insight import spans_on, stretch_of, trellis_of
from onoma.tagger.tagger import whole_sentences

SHOWN = 15
"""Contributions in the text form."""
_CONTEXT = 2


class Explanation(Struct):
    start: int
    end: int
    text: str
    """The span that was asked about, as whole tokens."""
    label: str | None
    confidence: float
    """The entity's. Without one, the probability that the likeliest candidate is none."""
    score: float = 0.0
    """How far `reading` leads `rival`, as a log of odds. Negative if a rule overrules the CRF."""
    contributions: list[Contribution] = []
    """Rulings first, which decide and have no amount. Then the strongest first."""
    reading: str | None = None
    """The CRF's best reading that agrees with the result."""
    rival: str | None = None
    inside: str | None = None
    """The entity within which both readings lie, unless they are outermost."""

    def to_text(self, most: int | None = SHOWN) -> str:
        verdict = f"{self.label or 'no entity'}, confidence {self.confidence:.4f}"
        lines = [f'"{self.text}" ({self.start}-{self.end}): {verdict}']
        readings = {"inside": self.inside, "reading": self.reading, "rival": self.rival}
        lines += [f"  {name:8} {text}" for name, text in readings.items() if text]
        shown = self.contributions[:most]
        if rest := self.contributions[len(shown) :]:
            shown.append(Contribution(f"{len(rest)} more", "", sum(part.amount for part in rest)))
        lines += [""] * bool(shown)
        for part in shown:
            amount = f"{part.amount:+8.2f}" if part.amount else " " * 8
            lines.append(f"{amount}  {part.kind:10}  {part.name}")
        if self.reading:
            lines.append(f"{self.score:+8.2f}  in all, for the reading over its rival")
        return "\n".join(" ".join(line.splitlines()) for line in lines)

    def __str__(self) -> str:
        return self.to_text()


class _Candidate(NamedTuple):
    """The span as an entity of one label at one depth."""

    chosen: bool
    """Whether the CRF found it."""
    probability: float
    depth: int
    label: int
    sequence: Ints
    trellis: Trellis
    stretch: Ints


def explain(
    model: Model, text: Item, start: int, end: int, *, label: str | None = None
) -> Explanation:
    """Why `text[start:end]` got its label, or none. With `label`, why it did or did not get that.

    Of several entities with this extent, the outermost is explained, or the one with `label`.
    """
    parts = model.parts
    if label is not None and label not in model.labels:
        raise OnomaError(f'The model has no label "{label}". {choices(label, model.labels)}')
    document = divided(text, parts.language)
    first, last, bounds = _tokens(document, start, end)
    assert document.tokens
    start, end = document.tokens.starts[first], document.tokens.ends[last - 1]
    result = Explanation(start, end, document.text[start:end], None, 1.0)
    if last > bounds[1]:
        word = document.text[
            document.tokens.starts[bounds[1] - 1] : document.tokens.ends[bounds[1] - 1]
        ]
        reason = f'a sentence ends with "{word}", and no entity goes beyond one'
        result.contributions = [Contribution(reason, "sentence", 0.0)]
        return result
    offset, sentence = sentence_of(document, *bounds)
    _Inquiry(parts, sentence, first - bounds[0], last - bounds[0]).answer(result, offset, label)
    return result


def _tokens(document: Document, start: int, end: int) -> tuple[int, int, tuple[int, int]]:
    """The range of the tokens that the span touches, and that of the first one's sentence."""
    tokens, length = document.tokens, len(document.text)
    assert tokens is not None
    if not 0 <= start < end <= length:
        raise OnomaError(
            f"The span {start}-{end} is empty or outside the text, which has {length} characters."
        )
    first, last = bisect_right(tokens.ends, start), bisect_left(tokens.starts, end)
    if first >= last:
        raise OnomaError(f"The span {start}-{end} holds no word. Check its offsets.")
    number = bisect_right(tokens.sentence_ends, first)
    return (
        first,
        last,
        (tokens.sentence_ends[number - 1] if number else 0, tokens.sentence_ends[number]),
    )


class _Inquiry:
    """About the tokens `first:last` of one sentence."""

    def __init__(
        self, parts: Pipeline[Annotator], sentence: Document, first: int, last: int
    ) -> None:
        self.parts, self.sentence, self.first, self.last = parts, sentence, first, last
        self.words = sentence.sentences()[0]
        self.layout, self.batch = annotated_alone(parts, sentence)
        self.whole, self.parents = whole_sentences(self.batch), Parents(parts.labels)

    def answer(self, result: Explanation, offset: int, asked: str | None) -> None:
        parts = self.parts
        found = parts.find(self.batch, self.whole)
        entities = entities_of(found, parts.labels, self.layout, [self.sentence.text], offset)[0]
        own = [e for e in entities if (e.start, e.end) == (result.start, result.end)]
        if entity := next((e for e in own if e.label == asked), next(iter(own), None)):
            result.label, result.confidence = entity.label, entity.confidence
        result.contributions = list(rulings(parts, self.batch, self.first, self.last, self.words))
        if not parts.levels:
            return
        found, wanted = (
            find_nested(parts.levels, self.parents, self.batch, self.whole),
            asked or result.label,
        )
        candidates = [
            candidate
            for candidate in self._candidates(found)
            for name in [parts.labels[candidate.label]]
            if wanted in (None, parts.selection.names.get(name, name))
        ]
        if not candidates:
            return
        best = max(candidates, key=lambda c: (c.chosen, -c.depth * c.chosen, c.probability))
        if entity is None:
            result.confidence = round(max(1 - best.probability, 1e-4), 4)
        self._compare(result, found, best, entity is not None and wanted == entity.label)

    def _enter(self, found: EntityArrays, depth: int) -> Ints:
        """The sequences of a depth, with the batch made ready for its tagger."""
        if not depth:
            return self.whole
        outer = Spans(*(column[found.depths == depth - 1] for column in found[:3]))
        return self.parents.enter(self.batch, outer, self.parts.levels[depth - 1].hosts)

    def _candidates(self, found: EntityArrays) -> Iterator[_Candidate]:
        around = (found.starts <= self.first) & (self.last <= found.ends)
        exact = (found.starts == self.first) & (self.last == found.ends)
        for depth, level in enumerate(self.parts.levels):
            sequences = self._enter(found, depth)
            sequence = sequences[(sequences[:, 0] <= self.first) & (self.last <= sequences[:, 1])]
            if not len(sequence):
                return
            trellis, start = trellis_of(level.tagger, self.batch, sequence), int(sequence[0, 0])
            outer = float(found.confidences[around & (found.depths == depth - 1)].prod())
            chosen = found.labels[exact & (found.depths == depth)].tolist()
            for number, label in enumerate(level.labels.tolist()):
                stretch = stretch_of(level.tagger.tags, self.last - self.first, number)
                probability = outer * trellis.probability(self.first - start, stretch)
                yield _Candidate(
                    label in chosen, probability, depth, label, sequence, trellis, stretch
                )

    def _compare(
        self, result: Explanation, found: EntityArrays, best: _Candidate, won: bool
    ) -> None:
        self._enter(found, best.depth)
        tagger, (start, end) = self.parts.levels[best.depth].tagger, best.sequence[0, :2].tolist()
        span = self.first - start, best.stretch
        having, lacking = best.trellis.best_with(*span), best.trellis.best_without(*span)
        path, rival = (having, lacking) if won else (lacking, having)
        comparison = Comparison(tagger, self.batch, best.sequence, best.trellis, path, rival)
        values = Values(self.parts, self.batch, [self.sentence])
        result.score = comparison.lead
        result.contributions += comparison.contributions(values, self.words)
        differing = np.flatnonzero(path != rival) + start
        near = (
            min(self.first, differing[0]) - _CONTEXT,
            max(self.last, differing[-1] + 1) + _CONTEXT,
        )
        result.reading, result.rival = (
            self._marked(p, tagger.tags, start, *near) for p in (path, rival)
        )
        if best.depth:
            [label] = found.labels[(found.depths == best.depth - 1) & (found.starts == start)]
            result.inside = f"[{' '.join(self.words[start:end])} {self.parts.labels[label]}]"

    def _marked(self, path: Ints, tags: TagSet, start: int, near: int, far: int) -> str:
        """The words from `near` to `far`, or farther if an entity reaches beyond."""
        words = list(self.words)
        for first, last, label in zip(*spans_on(path, tags, start), strict=True):
            words[first] = f"[{words[first]}"
            words[last - 1] += f" {tags.labels[label]}]"
            if first < far and near < last:
                near, far = min(near, first), max(far, last)
        return " ".join(words[max(near, start) : min(far, start + len(path))])
