"""Decoding: from a tagger's scores to spans.

A `Decoder` is the only way to change how scores become spans. Known spans, redaction's threshold,
n-best, active learning and explanations each pass their own decoder to the pipeline.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from onoma.crf.lattice import Beam, expectations, tokens_of
from onoma.crf.trellis import Trellis
from onoma.features.batch import Batch, Spans
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.runtime.simd import zeros
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import Emissions
from onoma.tagger.tagger import Tagger
from onoma.tagger.transitions import transition_matrix_ids
from onoma.tagger.viterbi import BEAM, TaggedSpans

_PARTITION_BEAM = Beam(1e-10, 1e-3)
"""The partition function comes from the forward pass alone, so the backward beam is narrow."""


class Lattice:
    """All the ways in which a tagger can tag some sequences of a batch."""

    def __init__(self, tagger: Tagger, batch: Batch, sequences: Ints) -> None:
        self.tagger, self.batch, self.sequences = tagger, batch, sequences
        self._matrix_ids = transition_matrix_ids(tagger.transition_feature, batch)

    def restricted(self, sequences: Ints) -> "Lattice":
        return Lattice(self.tagger, self.batch, sequences)

    def emissions(self) -> Iterator[Emissions]:
        """Compute the scores anew. The caller may change them."""
        return self.tagger.emissions(self.batch, self.sequences)

    def scores(self) -> Floats:
        return np.concatenate([run.scores for run in self.emissions()])

    def best_spans(self, emissions: Iterable[Emissions] | None = None) -> TaggedSpans:
        """Run Viterbi on the tagger's scores, or on these, which it overwrites."""
        return self.tagger.viterbi.best_spans(emissions or self.emissions(), self._matrix_ids)

    def marginals(self, run: Emissions) -> Floats:
        """Return each token's probability of each tag."""
        marginals, chain = zeros(run.scores.shape), self.tagger.viterbi.chain
        transition_sums = zeros(self.tagger.transitions.shape)
        marginals[:] = run.scores
        expectations(marginals, run.sequences, self._matrix_ids, chain, BEAM, transition_sums)
        return marginals

    def trellis(self) -> Trellis:
        """Return the sequences, joined into one, for exact probabilities and n-best paths."""
        return self._trellis(self.scores(), self.sequences)

    def span_probabilities(self, spans: Sequence[tuple[int, int, list[int]]]) -> list[float]:
        """For each sequence, the probability that its span has one of the labels given with it."""
        sequences, probabilities = self.sequences, []
        rows = np.split(self.scores(), (sequences[:-1, 1] - sequences[:-1, 0]).cumsum())
        for scores, sequence, (start, end, labels) in zip(rows, sequences, spans, strict=True):
            trellis = self._trellis(scores, sequence[None])
            paths = (span_tags(self.tagger.tags, end - start, label) for label in labels)
            probabilities.append(sum(trellis.probability(start - sequence[0], p) for p in paths))
        return probabilities

    def best_spans_with_log_probabilities(self) -> tuple[TaggedSpans, np.ndarray]:
        """Also return, for each sequence, the log probability of its whole best path."""
        scores, sequences, chain = self.scores(), self.sequences, self.tagger.viterbi.chain
        tagged = self.best_spans([Emissions(sequences, scores.copy())])
        tokens, bounds = tokens_of(sequences), bounds_of(sequences[:, 1] - sequences[:, 0])
        path = self.tagger.tags.encode(*tagged.spans, len(self.batch))[tokens]
        steps = chain.scores[self._matrix_ids[tokens], path, np.roll(path, 1)].astype(np.float64)
        steps[bounds[:-1]] = 0
        log_probabilities = np.add.reduceat(scores[np.arange(len(path)), path] + steps, bounds[:-1])
        transition_sums = np.zeros_like(chain.scores)
        for s, (first, last) in enumerate(pairwise(bounds.tolist())):
            own = scores[first:last], sequences[s : s + 1]
            log_probabilities[s] -= expectations(
                *own, self._matrix_ids, chain, _PARTITION_BEAM, transition_sums
            )
        return tagged, log_probabilities

    def _trellis(self, scores: Floats, sequences: Ints) -> Trellis:
        viterbi = self.tagger.viterbi
        return Trellis(scores, sequences, self._matrix_ids, viterbi.chain, viterbi.roles)


Decoder = Callable[[int, Lattice], TaggedSpans]
"""Chooses the spans at one depth of nesting. The pipeline overwrites the arrays that it returns."""


def viterbi_decoder(depth: int, lattice: Lattice) -> TaggedSpans:
    return lattice.best_spans()


def span_tags(tags: TagSet, length: int, label: int) -> Ints:
    return tags.encode(*Spans(*np.array([[0], [length], [label]], np.int32)), length)


def spans_of_path(path: Ints, tags: TagSet, start: int) -> Spans:
    """`start` is the path's first token. The labels are the tagger's."""
    bounds = np.flatnonzero(np.append(tags.has_prefix("IL")[path] == 0, True)).astype(np.int32)
    labels = tags.labels_of(path[bounds[:-1]])
    return Spans(
        bounds[:-1][labels >= 0] + start, bounds[1:][labels >= 0] + start, labels[labels >= 0]
    )
