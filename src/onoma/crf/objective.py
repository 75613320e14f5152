"""The negative log-likelihood of labelled sequences, and its gradient."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from onoma.crf import lattice
from onoma.crf.features import Dropout, Features, Uses
from onoma.crf.lattice import ILLEGAL, Beam, Chain
from onoma.crf.weights import SparsityPattern
from onoma.runtime.arrays import Bytes, Floats, Ints, bounds_of
from onoma.runtime.kernel import kernel
from onoma.runtime.simd import (
    LANES,
    broadcast,
    load,
    pad_to_lanes,
    positive_bits,
    store,
    subtract,
    zeros,
)
from onoma.runtime.threads import ThreadTeam

SHARDS = 4
"""Sums over sequences are made in this many fixed parts, whatever the number of threads."""
_CELLS_A_THREAD = 8_000
"""Below this many tokens times tags, waking another thread costs more than it saves."""


class Topology(NamedTuple):
    """The legal tag sequences, as flags over tags that are padded to whole vectors."""

    follows: Bytes
    """[to, from]"""
    opening: Floats
    closing: Floats
    roles: Bytes

    @classmethod
    def of(cls, follows: Bytes, opening: Bytes, closing: Bytes, roles: Bytes) -> "Topology":
        padding = (0, pad_to_lanes(len(roles)) - len(roles))
        return cls(
            np.pad(follows, padding).astype(np.uint8),
            np.pad(opening, padding).astype(np.float32),
            np.pad(closing, padding).astype(np.float32),
            np.pad(roles, padding).astype(np.uint8),
        )

    def chain(self, transitions: Floats) -> Chain:
        """Build a Chain from (count, width, width) weights. Matrix 0 is added to all the others."""
        scores = np.where(self.follows, transitions, np.float32(ILLEGAL))
        scores[1:] += scores[0]
        return Chain.of(scores, self.opening, self.closing)


class PartialLabels(NamedTuple):
    """Tokens whose tag is only known to be one of a set. Their gold tag is 0."""

    sets: Ints
    """Each token's row in `penalties`, or -1 if its tag is known."""
    penalties: Floats
    """Per set and tag: 0 for a member, else ILLEGAL."""


class Examples(NamedTuple):
    """Labelled sequences. The other arrays have one element a token."""

    sequences: Ints
    gold: Ints
    edges: Ints
    """Which transition matrix leads to the token; 0 for the shared one alone."""
    edge_count: int
    partial_labels: PartialLabels | None = None
    fixed_scores: Floats | None = None
    """Tag scores to which the learnt ones are added."""
    trainable: Floats | None = None
    """0 for each tag whose scores get no gradient, else 1. Nor do transitions between those."""


class GradientOptions(NamedTuple):
    """The approximations that a gradient may make, and the margin added to the likelihood."""

    beam: Beam
    negligible: float = 0.0
    """A token whose marginals are all this close to its gold tag adds nothing to the gradient."""
    miss_cost: float = 0.0
    """Added to the score of lying outside any span, where that is wrong (softmax-margin)."""


class Likelihood:
    """The part of the objective that maps tag scores to the loss and its derivatives."""

    def __init__(self, topology: Topology, examples: Examples, team: ThreadTeam) -> None:
        self.topology, self.examples, self.team = topology, examples, team
        self.width = len(topology.roles)
        self.transition_shape = (examples.edge_count, self.width, self.width)
        self.lengths: Ints = examples.sequences[:, 1] - examples.sequences[:, 0]

    def parts(self, tokens: int) -> int:
        """How many threads to use on this many tokens."""
        return max(1, min(self.team.size, tokens * self.width // _CELLS_A_THREAD))

    def evaluate(
        self,
        sequences: Ints,
        add_scores: Callable[[Ints, Floats, slice], None],
        transitions: Floats,
        transition_gradient: Floats,
        options: GradientOptions,
    ) -> tuple[float, Floats, Bytes]:
        """Return the loss, its derivative by each tag score, and flags for the non-zero rows.

        `add_scores` is called with a shard's sequences, its rows of scores, and their slice.
        """
        count = lattice.token_count(sequences)
        errors, nonzero_rows = zeros((count, self.width)), np.empty(count, np.uint8)
        step = Step(self, sequences, transitions, options)

        def work(shard: Shard) -> None:
            add_scores(shard.sequences, errors[shard.rows], shard.rows)
            step.differentiate(shard, errors[shard.rows], nonzero_rows[shard.rows])

        return step.run(work, self.parts(count), transition_gradient), errors, nonzero_rows


class Shard(NamedTuple):
    number: int
    sequences: Ints
    rows: slice
    """The rows of its tokens, among those of all the shards."""


class Step:
    """One evaluation of the likelihood and its gradient on some sequences, summed in shards."""

    def __init__(
        self, likelihood: Likelihood, sequences: Ints, transitions: Floats, options: GradientOptions
    ) -> None:
        self._likelihood, self._options = likelihood, options
        rows = bounds_of(sequences[:, 1] - sequences[:, 0])
        cuts = rows.searchsorted(np.arange(SHARDS + 1) * int(rows[-1]) // SHARDS).tolist()
        self._shards = [
            Shard(number, sequences[first:last], slice(rows[first], rows[last]))
            for number, (first, last) in enumerate(pairwise(cuts))
        ]
        self._chain = likelihood.topology.chain(transitions)
        self._flows, self._gold_counts = zeros((2, SHARDS, *likelihood.transition_shape))
        self._losses = [0.0] * SHARDS

    def run(self, work: Callable[[Shard], None], threads: int, gradient: Floats) -> float:
        """Call `work` on each shard, add the transitions' gradient, and return the loss.

        `work` must call `differentiate` on its shard.
        """
        parts = min(threads, SHARDS)
        self._likelihood.team.run(lambda part: list(map(work, self._shards[part::parts])), parts)
        by_edge = self._flows.sum(axis=0) * self._chain.factors - self._gold_counts.sum(axis=0)
        if (trainable := self._likelihood.examples.trainable) is not None:
            by_edge *= np.maximum.outer(trainable, trainable)
        gradient[1:] += by_edge[1:]
        gradient[0] += by_edge.sum(axis=0)
        return sum(self._losses)

    def differentiate(self, shard: Shard, scores: Floats, nonzero_rows: Bytes) -> None:
        """Replace the scores by the loss's derivatives, and flag the rows that are not zero."""
        number, sequences, _ = shard
        _, gold, edges, _, partial_labels, fixed_scores, trainable = self._likelihood.examples
        if fixed_scores is not None:
            scores += fixed_scores[lattice.tokens_of(sequences)]
        chain, options, flows = self._chain, self._options, self._flows[number]
        if partial_labels:  # the gold score sums over every path that the labels allow
            truth = scores.copy()
            _mask_disallowed(truth, sequences, gold, *partial_labels)
            truth_score = lattice.expectations(truth, sequences, edges, chain, options.beam, flows)
            flows *= -1
        else:
            truth, gold_counts = zeros(scores.shape), self._gold_counts[number]
            truth_score = _score_gold_path(
                scores, sequences, gold, edges, chain.scores, truth, gold_counts
            )
        if options.miss_cost and self._likelihood.topology.roles[0] == lattice.OUTSIDE:
            _add_miss_cost(scores, sequences, gold, options.miss_cost)
        partition = lattice.expectations(scores, sequences, edges, chain, options.beam, flows)
        _subtract_gold(scores, truth, options.negligible, nonzero_rows)
        if trainable is not None:
            scores *= trainable
        self._losses[number] = partition - truth_score


class Objective:
    """The likelihood as a function of one vector: the sparse weights, then the transitions."""

    def __init__(
        self,
        likelihood: Likelihood,
        sparsity: SparsityPattern,
        features: Features,
        origin: tuple[Floats, Floats] | None = None,
    ) -> None:
        """Parameters are offsets from the weights and transitions of `origin`, if it is given.

        A prior then pulls the model towards `origin`, as fine-tuning needs.
        """
        self.likelihood, self.sparsity, self.features = likelihood, sparsity, features
        self.origin = origin
        self.first_transition = sparsity.size
        self.size = self.first_transition + int(np.prod(likelihood.transition_shape))
        self.touched = np.zeros(pad_to_lanes(len(sparsity)), np.uint8)
        """Marks the features whose gradient has been added to."""

    def split(self, vector: Floats) -> tuple[Floats, Floats]:
        """Views of the sparse weights and of the transitions."""
        transitions = vector[self.first_transition :].reshape(self.likelihood.transition_shape)
        return vector[: self.first_transition], transitions

    def model(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the weights and the transitions that the parameters stand for."""
        weights, transitions = self.split(parameters)
        if self.origin:
            return weights + self.origin[0], transitions + self.origin[1]
        return weights, transitions

    def accumulate(
        self,
        parameters: Floats,
        gradient: Floats,
        sequences: Ints,
        options: GradientOptions,
        dropout: Dropout = Dropout(),  # noqa: B008
        on_complete: Callable[[range], None] | None = None,
    ) -> float:
        """Add the sequences' gradient and return their loss.

        Each thread calls `on_complete` with its share of the features, once their gradient is
        summed.
        """
        weights, transitions = self.split(parameters)
        if self.origin:
            transitions = transitions + self.origin[1]
        shards: dict[int, tuple[Uses, slice]] = {}

        def add_scores(shard_sequences: Ints, scores: Floats, rows: slice) -> None:
            if len(shard_sequences):
                shards[rows.start] = (
                    (uses := self.features.uses(shard_sequences, self.sparsity.reach, dropout)),
                    rows,
                )
                self.sparsity.add_scores(weights, uses, scores)
                if self.origin:
                    self.sparsity.add_scores(self.origin[0], uses, scores)

        loss, errors, nonzero_rows = self.likelihood.evaluate(
            sequences, add_scores, transitions, self.split(gradient)[1], options
        )
        parts, blocks = self.likelihood.parts(len(errors)), len(self.touched) // LANES

        def collect(part: int) -> None:
            share = range(blocks * part // parts * LANES, blocks * (part + 1) // parts * LANES)
            for _, (uses, rows) in sorted(shards.items()):
                self.sparsity.add_gradient(
                    gradient, uses, errors[rows], nonzero_rows[rows], share, self.touched
                )
            if on_complete:
                on_complete(share)

        self.likelihood.team.run(collect, parts)
        return loss


@kernel
def _score_gold_path(
    scores: Floats,
    sequences: Ints,
    gold: Ints,
    edges: Ints,
    transitions: Floats,
    marginals: Floats,
    gold_counts: Floats,
) -> float:
    """Return the gold path's score. Also mark its tags and count its transitions."""
    row, score = 0, 0.0
    for s in range(len(sequences)):
        for token in range(sequences[s, 0], sequences[s, 1]):
            tag = gold[token]
            score += scores[row, tag]
            marginals[row, tag] = 1
            if token > sequences[s, 0]:
                score += transitions[edges[token], tag, gold[token - 1]]
                gold_counts[edges[token], tag, gold[token - 1]] += 1
            row += 1
    return score


@kernel
def _mask_disallowed(
    scores: Floats, sequences: Ints, gold: Ints, sets: Ints, penalties: Floats
) -> None:
    """Penalise the tags that the partial labels do not allow."""
    row = 0
    for s in range(len(sequences)):
        for token in range(sequences[s, 0], sequences[s, 1]):
            for tag in range(scores.shape[1]):
                if sets[token] >= 0:
                    scores[row, tag] += penalties[sets[token], tag]
                elif tag != gold[token]:
                    scores[row, tag] += ILLEGAL
            row += 1


@kernel
def _add_miss_cost(scores: Floats, sequences: Ints, gold: Ints, cost: float) -> None:
    row = 0
    for s in range(len(sequences)):
        for token in range(sequences[s, 0], sequences[s, 1]):
            scores[row, 0] += cost if gold[token] else 0
            row += 1


@kernel
def _subtract_gold(
    marginals: Floats, truth: Floats, negligible: float, nonzero_rows: Bytes
) -> None:
    """Subtract the gold marginals, zero the negligible rows, and flag the other rows."""
    width = marginals.shape[1]
    for row in range(len(marginals)):
        significant = 0 if negligible else 1
        for place in range(row * width, (row + 1) * width, LANES):
            error = subtract(load(marginals, place), load(truth, place))
            store(marginals, place, error)
            significant |= positive_bits(subtract(broadcast(-negligible), error))
        nonzero_rows[row] = significant != 0
        for place in range(row * width, (row + (significant == 0)) * width, LANES):
            store(marginals, place, broadcast(0.0))
