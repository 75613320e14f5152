"""Holding each depth's tagger to the known spans that belong at that depth."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from onoma.annotators.base import Annotator
from onoma.document import UNKNOWN
from onoma.features.batch import Batch
from onoma.model.nesting import Parents
from onoma.model.pipeline import Pipeline
from onoma.runtime.arrays import Ints
from onoma.tagger.constraints import Constraints
from onoma.tagger.insight import span_chances
from onoma.tagger.tagger import Tagged


class KnownSpan(NamedTuple):
    """A range of a batch's tokens. With the label UNKNOWN, it holds no entity."""

    start: int
    end: int
    label: str


class ConstrainedDecoder:
    """Forces each known entity at the first depth at which it is not likelier to lie deeper."""

    def __init__(self, parts: Pipeline[Annotator], batch: Batch, spans: list[KnownSpan]) -> None:
        self._parts, self._batch = parts, batch
        self._empty = [span for span in spans if span.label == UNKNOWN]
        self._waiting = [span for span in spans if span.label != UNKNOWN]
        self._shown = [
            [parts.selection.names.get(label, label) for label in level.tagger.tags.labels]
            for level in parts.levels
        ]

    def __call__(self, depth: int, sequences: Ints) -> Tagged:
        tagger = self._parts.levels[depth].tagger
        constraints, free, reached = Constraints(tagger.tags, len(self._batch)), [], 0
        for span in self._empty:
            constraints.clear(span.start, span.end)
        for span in self._waiting:
            if span.start >= reached:
                free.append(span)
                reached = span.end
        below = self._shown[depth + 1 : depth + 2] if not self._parts.selection.flat else []
        forced = {span for span in free if not below or span.label not in below[0]}
        # Forcing a span may change the entity around another, so this repeats until none changes.
        while True:
            for span in forced:
                if labels := self._labels(span, depth):
                    constraints.force(span.start, span.end, labels)
                else:
                    constraints.clear(span.start, span.end)
            free = [span for span in free if span not in forced]
            self._waiting = [span for span in self._waiting if span not in forced]
            tagged = tagger.tag(self._batch, sequences, constraints)
            if not (forced := set(free) - self._hosted(free, tagged, depth, sequences)):
                return tagged

    def _hosted(
        self, spans: list[KnownSpan], tagged: Tagged, depth: int, sequences: Ints
    ) -> set[KnownSpan]:
        """Those likelier to lie in the longer entity found around them than to stand alone."""
        level, batch = self._parts.levels[depth], self._batch
        found = tagged.spans._replace(labels=level.labels[tagged.spans.labels])
        nearest = found.ends.searchsorted([span.end for span in spans]).tolist()
        hosts = {
            span: number
            for span, number in zip(spans, nearest, strict=True)
            if number < len(found.starts)
            and found.starts[number] <= span.start
            and found.ends[number] - found.starts[number] > span.end - span.start
            and level.hosts[found.labels[number]]
        }
        if not hosts:
            return set()
        alone, columns = self._chances(list(hosts), depth, sequences), dict(batch.token_columns)
        inner = Parents(self._parts.labels).enter(batch, found, level.hosts)
        within = (
            self._chances(list(hosts), depth + 1, inner) * tagged.probabilities[[*hosts.values()]]
        )
        batch.token_columns = columns
        return set(compress(hosts, within > alone))

    def _chances(self, spans: list[KnownSpan], depth: int, sequences: Ints) -> np.ndarray:
        around = sequences[sequences[:, 1].searchsorted([span.end for span in spans])]
        asked = [(span.start, span.end, self._labels(span, depth)) for span in spans]
        return np.array(span_chances(self._parts.levels[depth].tagger, self._batch, around, asked))

    def _labels(self, span: KnownSpan, depth: int) -> list[int]:
        """The tagger's labels that are shown as the span's."""
        return [number for number, label in enumerate(self._shown[depth]) if label == span.label]
