"""Constrained decoding: each known span is forced at the depth at which it belongs."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from onoma.annotators.base import Annotator
from onoma.document import UNKNOWN
from onoma.model.pipeline import Pipeline
from onoma.tagger.constraints import Constraints
from onoma.tagger.decoding import Lattice
from onoma.tagger.viterbi import TaggedSpans


class KnownSpan(NamedTuple):
    """A range of a batch's tokens. With the label UNKNOWN, it holds no entity."""

    start: int
    end: int
    label: str


class ConstrainedDecoder:
    """Forces each known entity at the current depth, unless it is likelier inside a longer one."""

    def __init__(self, pipeline: Pipeline[Annotator], spans: list[KnownSpan]) -> None:
        self._pipeline = pipeline
        self._empty = [span for span in spans if span.label == UNKNOWN]
        self._unplaced = [span for span in spans if span.label != UNKNOWN]
        self._shown_labels = [
            list(map(pipeline.selection.shown_as, level.tagger.tags.labels))
            for level in pipeline.levels
        ]

    def __call__(self, depth: int, lattice: Lattice) -> TaggedSpans:
        constraints = Constraints(lattice.tagger.tags, len(lattice.batch))
        candidates, reached = [], 0
        for span in self._empty:
            constraints.clear(span.start, span.end)
        for span in self._unplaced:
            if span.start >= reached:
                candidates.append(span)
                reached = span.end
        is_deepest = self._pipeline.selection.flat or depth + 1 == len(self._shown_labels)
        next_labels = [] if is_deepest else self._shown_labels[depth + 1]
        forced = {span for span in candidates if span.label not in next_labels}
        # Forcing a span may change the entity around another, so this repeats until none changes.
        while True:
            for span in forced:
                if labels := self._labels(span, depth):
                    constraints.force(span.start, span.end, labels)
                else:
                    constraints.clear(span.start, span.end)
            candidates = [span for span in candidates if span not in forced]
            self._unplaced = [span for span in self._unplaced if span not in forced]
            tagged = lattice.best_spans(map(constraints.apply, lattice.emissions()))
            forced = set(candidates) - self._likelier_nested(candidates, tagged, depth, lattice)
            if not forced:
                return tagged

    def _likelier_nested(
        self, spans: list[KnownSpan], tagged: TaggedSpans, depth: int, lattice: Lattice
    ) -> set[KnownSpan]:
        """Return the spans that are likelier to lie in a longer entity than to stand alone."""
        level = self._pipeline.levels[depth]
        found = tagged.spans._replace(labels=level.labels[tagged.spans.labels])
        nearest = found.ends.searchsorted([span.end for span in spans]).tolist()
        parents = {
            span: number
            for span, number in zip(spans, nearest, strict=True)
            if number < len(found.starts)
            and found.starts[number] <= span.start
            and found.ends[number] - found.starts[number] > span.end - span.start
            and level.min_parent_length[found.labels[number]]
        }
        if not parents:
            return set()
        entered = self._pipeline.parents.enter(lattice.batch, found, level.min_parent_length)
        inner = Lattice(self._pipeline.levels[depth + 1].tagger, *entered)
        alone = self._probabilities(list(parents), depth, lattice)
        within = self._probabilities(list(parents), depth + 1, inner)
        return set(compress(parents, within * tagged.probabilities[[*parents.values()]] > alone))

    def _probabilities(self, spans: list[KnownSpan], depth: int, lattice: Lattice) -> np.ndarray:
        sequences = lattice.sequences
        around = sequences[sequences[:, 1].searchsorted([span.end for span in spans])]
        queries = [(span.start, span.end, self._labels(span, depth)) for span in spans]
        return np.array(lattice.restricted(around).span_probabilities(queries))

    def _labels(self, span: KnownSpan, depth: int) -> list[int]:
        """Return the tagger's labels that are shown as the span's label."""
        return [
            number for number, label in enumerate(self._shown_labels[depth]) if label == span.label
        ]
