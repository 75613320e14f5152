"""Why a span got its label, or none: the best reading with that entity against the best without."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.analysis.explain.attribution import Comparison, Contribution
from onoma.analysis.explain.rules import rule_decisions
from onoma.annotators.base import Annotator
from onoma.crf.trellis import Trellis
from onoma.document import Document
from onoma.errors import OnomaError, choices
from onoma.features.batch import whole_sentences
from onoma.model.attribute_values import AttributeValues
from onoma.model.entities import entities_of
from onoma.model.inputs import Item
from onoma.model.pipeline import Pipeline
from onoma.model.recogniser import Model
from onoma.model.sentences import annotate_sentence, sentence_of, with_tokens
from onoma.runtime.arrays import Ints
from onoma.scoring.schemes import TagSet
from onoma.tagger.decoding import Lattice, span_tags, spans_of_path
from onoma.tagger.viterbi import TaggedSpans

SHOWN = 15
"""How many contributions the text form lists."""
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
    """Rules come first, as they decide and have no amount. Then come the strongest."""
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
    lattice: Lattice
    trellis: Trellis
    tags: Ints


def explain(
    model: Model, text: Item, start: int, end: int, *, label: str | None = None
) -> Explanation:
    """Why `text[start:end]` got its label, or none. With `label`, why it did or did not get that.

    Of several entities with this extent, the outermost is explained, or the one with `label`.
    """
    pipeline = model.parts
    if label is not None and label not in model.labels:
        raise OnomaError(f'The model has no label "{label}". {choices(label, model.labels)}')
    document = with_tokens(text, pipeline.language)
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
    _Explainer(pipeline, sentence, first - bounds[0], last - bounds[0]).answer(
        result, offset, label
    )
    return result


def _tokens(document: Document, start: int, end: int) -> tuple[int, int, tuple[int, int]]:
    """Return the range of the tokens that the span touches, and that of their sentence."""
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


class _Explainer:
    """Explains the tokens `first:last` of one sentence."""

    def __init__(
        self, pipeline: Pipeline[Annotator], sentence: Document, first: int, last: int
    ) -> None:
        self.pipeline, self.sentence, self.first, self.last = pipeline, sentence, first, last
        self.words = sentence.sentences()[0]
        self.layout, self.batch = annotate_sentence(pipeline, sentence)
        self._decoded: list[tuple[Lattice, TaggedSpans]] = []
        """What the CRF saw and chose at each depth that it reached."""

    def answer(self, result: Explanation, offset: int, asked: str | None) -> None:
        pipeline = self.pipeline
        found = pipeline.find(self.batch, whole_sentences(self.batch), self._record)
        entities = entities_of(found, pipeline.labels, self.layout, [self.sentence.text], offset)[0]
        own = [e for e in entities if (e.start, e.end) == (result.start, result.end)]
        if entity := next((e for e in own if e.label == asked), next(iter(own), None)):
            result.label, result.confidence = entity.label, entity.confidence
        result.contributions = list(
            rule_decisions(pipeline, self.batch, self.first, self.last, self.words)
        )
        wanted = asked or result.label
        candidates = [
            candidate
            for candidate in self._candidates()
            if wanted in (None, pipeline.selection.shown_as(pipeline.labels[candidate.label]))
        ]
        if not candidates:
            return
        best = max(candidates, key=lambda c: (c.chosen, -c.depth * c.chosen, c.probability))
        if entity is None:
            result.confidence = round(max(1 - best.probability, 1e-4), 4)
        self._compare(result, best, entity is not None and wanted == entity.label)

    def _record(self, depth: int, lattice: Lattice) -> TaggedSpans:
        tagged = lattice.best_spans()
        self._decoded.append((lattice, tagged.copy()))
        return tagged

    def _candidates(self) -> Iterator[_Candidate]:
        parent_probability = np.float32(1)
        for depth, (whole, (spans, probabilities)) in enumerate(self._decoded):
            sequences = whole.sequences
            sequence = sequences[(sequences[:, 0] <= self.first) & (self.last <= sequences[:, 1])]
            if not len(sequence):
                return
            lattice, start = whole.restricted(sequence), int(sequence[0, 0])
            trellis = lattice.trellis()
            chosen = spans.labels[(spans.starts == self.first) & (spans.ends == self.last)].tolist()
            for number, label in enumerate(self.pipeline.levels[depth].labels.tolist()):
                tags = span_tags(lattice.tagger.tags, self.last - self.first, number)
                probability = float(parent_probability) * trellis.probability(
                    self.first - start, tags
                )
                yield _Candidate(
                    number in chosen, probability, depth, label, lattice, trellis, tags
                )
            around = (spans.starts <= self.first) & (self.last <= spans.ends)
            parent_probability *= probabilities[around].prod()

    def _compare(self, result: Explanation, best: _Candidate, won: bool) -> None:
        tagger, (start, end) = best.lattice.tagger, best.lattice.sequences[0, :2].tolist()
        span = self.first - start, best.tags
        having, lacking = best.trellis.best_with(*span), best.trellis.best_without(*span)
        path, rival = (having, lacking) if won else (lacking, having)
        comparison = Comparison(best.lattice, best.trellis, path, rival)
        # The lattice's batch has the parent attributes, but may lack the words' spellings.
        batch = self.batch.with_columns(best.lattice.batch.token_columns.items())
        values = AttributeValues(self.pipeline, batch, [self.sentence])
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
            outer, (spans, _) = self._decoded[best.depth - 1]
            [label] = spans.labels[spans.starts == start]
            result.inside = f"[{' '.join(self.words[start:end])} {outer.tagger.tags.labels[label]}]"

    def _marked(self, path: Ints, tags: TagSet, start: int, near: int, far: int) -> str:
        """Bracket the entities in the words from `near` to `far`, widened to whole entities."""
        words = list(self.words)
        for first, last, label in zip(*spans_of_path(path, tags, start), strict=True):
            words[first] = f"[{words[first]}"
            words[last - 1] += f" {tags.labels[label]}]"
            if first < far and near < last:
                near, far = min(near, first), max(far, last)
        return " ".join(words[max(near, start) : min(far, start + len(path))])
