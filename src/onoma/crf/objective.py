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
from onoma.runtime.simd import LANES, load, padded, positive_bits, spread, store, subtract, zeros
from onoma.runtime.threads import Team

SHARDS = 4
"""Sums over sequences are made in this many fixed parts, whatever the number of threads."""
_CELLS_A_THREAD = 8_000
"""A thread is not worth waking for fewer tokens times tags."""


class Topology(NamedTuple):
    """The legal tag sequences, as flags over tags that are padded to whole vectors."""

    follows: Bytes
    """[to, from]"""
    opening: Floats
    closing: Floats
    roles: Bytes

    @classmethod
    def of(cls, follows: Bytes, opening: Bytes, closing: Bytes, roles: Bytes) -> "Topology":
        padding = (0, padded(len(roles)) - len(roles))
        return cls(
            np.pad(follows, padding).astype(np.uint8),
            np.pad(opening, padding).astype(np.float32),
            np.pad(closing, padding).astype(np.float32),
            np.pad(roles, padding).astype(np.uint8),
        )

    def chain(self, transitions: Floats) -> Chain:
        """From (count, width, width) weights: the first are shared, the others added to them."""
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
    doubts: PartialLabels | None = None


class GradientOptions(NamedTuple):
    """What may be left out of a gradient, and what is added to the likelihood."""

    beam: Beam
    negligible: float = 0.0
    """A token whose marginals are all this close to the truth adds nothing."""
    miss_cost: float = 0.0
    """Added to the score of lying outside any span, where that is wrong (softmax-margin)."""


class Likelihood:
    """The lattice's half of the objective: from tag scores to the loss and its derivatives."""

    def __init__(self, topology: Topology, examples: Examples, team: Team) -> None:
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
        """The loss, its derivative by each tag score, and which rows of that are not zero.

        `add_scores` is given some of the sequences, their rows of scores, and where those lie.
        """
        count = lattice.token_count(sequences)
        errors, matters = zeros((count, self.width)), np.empty(count, np.uint8)
        step = Step(self, sequences, transitions, options)

        def work(shard: Shard) -> None:
            add_scores(shard.sequences, errors[shard.rows], shard.rows)
            step.differentiate(shard, errors[shard.rows], matters[shard.rows])

        return step.run(work, self.parts(count), transition_gradient), errors, matters


class Shard(NamedTuple):
    number: int
    sequences: Ints
    rows: slice
    """Its tokens' place among those of all the shards."""


class Step:
    """The likelihood of some sequences, summed in fixed shards."""

    def __init__(
        self, likelihood: Likelihood, sequences: Ints, transitions: Floats, options: GradientOptions
    ) -> None:
        self._likelihood, self._effort = likelihood, options
        rows = bounds_of(sequences[:, 1] - sequences[:, 0])
        cuts = rows.searchsorted(np.arange(SHARDS + 1) * int(rows[-1]) // SHARDS).tolist()
        self._shards = [
            Shard(number, sequences[first:last], slice(rows[first], rows[last]))
            for number, (first, last) in enumerate(pairwise(cuts))
        ]
        self._chain = likelihood.topology.chain(transitions)
        self._flows, self._seen = zeros((2, SHARDS, *likelihood.transition_shape))
        self._losses = [0.0] * SHARDS

    def run(self, work: Callable[[Shard], None], threads: int, gradient: Floats) -> float:
        """`work` is to `differentiate` a shard. Adds the transitions' gradient; gives the loss."""
        parts = min(threads, SHARDS)
        self._likelihood.team.run(lambda part: list(map(work, self._shards[part::parts])), parts)
        by_edge = self._flows.sum(axis=0) * self._chain.factors - self._seen.sum(axis=0)
        gradient[1:] += by_edge[1:]
        gradient[0] += by_edge.sum(axis=0)
        return sum(self._losses)

    def differentiate(self, shard: Shard, scores: Floats, matters: Bytes) -> None:
        """Replace the scores by the loss's derivatives, and flag the rows that are not zero."""
        number, sequences, _ = shard
        _, gold, edges, _, doubts = self._likelihood.examples
        chain, options, flows = self._chain, self._effort, self._flows[number]
        if doubts:  # the truth is every path that the labels allow
            truth = scores.copy()
            _rule_out(truth, sequences, gold, *doubts)
            truth_score = lattice.expectations(truth, sequences, edges, chain, options.beam, flows)
            flows *= -1
        else:
            truth, seen = zeros(scores.shape), self._seen[number]
            truth_score = _one_path(scores, sequences, gold, edges, chain.scores, truth, seen)
        if options.miss_cost and self._likelihood.topology.roles[0] == lattice.OUTSIDE:
            _charge_misses(scores, sequences, gold, options.miss_cost)
        partition = lattice.expectations(scores, sequences, edges, chain, options.beam, flows)
        _subtract(scores, truth, options.negligible, matters)
        self._losses[number] = partition - truth_score


class Objective:
    """The likelihood as a function of one vector: the sparse weights, then the transitions."""

    def __init__(
        self,
        likelihood: Likelihood,
        support: SparsityPattern,
        features: Features,
        origin: tuple[Floats, Floats] | None = None,
    ) -> None:
        """Parameters are added to the weights and transitions of `origin`, so priors pull there."""
        self.likelihood, self.support, self.features = likelihood, support, features
        self.origin = origin
        self.first_transition = support.size
        self.size = self.first_transition + int(np.prod(likelihood.transition_shape))
        self.touched = np.zeros(padded(len(support)), np.uint8)
        """Marks the features whose gradient has been added to."""

    def split(self, vector: Floats) -> tuple[Floats, Floats]:
        """Views of the sparse weights and of the transitions."""
        transitions = vector[self.first_transition :].reshape(self.likelihood.transition_shape)
        return vector[: self.first_transition], transitions

    def model(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The weights and the transitions that the parameters stand for."""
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
        then: Callable[[range], None] | None = None,
    ) -> float:
        """Add the sequences' gradient and return their loss.

        Each thread calls `then` with its share of the features, once their gradient is complete.
        """
        weights, transitions = self.split(parameters)
        if self.origin:
            transitions = transitions + self.origin[1]
        shards: dict[int, tuple[Uses, slice]] = {}

        def add_scores(own: Ints, scores: Floats, rows: slice) -> None:
            if len(own):
                shards[rows.start] = (
                    (uses := self.features.uses(own, self.support.reach, dropout)),
                    rows,
                )
                self.support.add_scores(weights, uses, scores)
                if self.origin:
                    self.support.add_scores(self.origin[0], uses, scores)

        loss, errors, matters = self.likelihood.evaluate(
            sequences, add_scores, transitions, self.split(gradient)[1], options
        )
        parts, blocks = self.likelihood.parts(len(errors)), len(self.touched) // LANES

        def collect(part: int) -> None:
            share = range(blocks * part // parts * LANES, blocks * (part + 1) // parts * LANES)
            for _, (uses, rows) in sorted(shards.items()):
                self.support.add_gradient(
                    gradient, uses, errors[rows], matters[rows], share, self.touched
                )
            if then:
                then(share)

        self.likelihood.team.run(collect, parts)
        return loss


@kernel
def _one_path(
    scores: Floats,
    sequences: Ints,
    gold: Ints,
    edges: Ints,
    transitions: Floats,
    marginals: Floats,
    seen: Floats,
) -> float:
    """The gold path's score. Also marks its tags and counts its transitions."""
    row, score = 0, 0.0
    for s in range(len(sequences)):
        for token in range(sequences[s, 0], sequences[s, 1]):
            tag = gold[token]
            score += scores[row, tag]
            marginals[row, tag] = 1
            if token > sequences[s, 0]:
                score += transitions[edges[token], tag, gold[token - 1]]
                seen[edges[token], tag, gold[token - 1]] += 1
            row += 1
    return score


@kernel
def _rule_out(scores: Floats, sequences: Ints, gold: Ints, sets: Ints, penalties: Floats) -> None:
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
def _charge_misses(scores: Floats, sequences: Ints, gold: Ints, cost: float) -> None:
    row = 0
    for s in range(len(sequences)):
        for token in range(sequences[s, 0], sequences[s, 1]):
            scores[row, 0] += cost if gold[token] else 0
            row += 1


@kernel
def _subtract(marginals: Floats, truth: Floats, negligible: float, matters: Bytes) -> None:
    width = marginals.shape[1]
    for row in range(len(marginals)):
        lacking = 0 if negligible else 1
        for place in range(row * width, (row + 1) * width, LANES):
            error = subtract(load(marginals, place), load(truth, place))
            store(marginals, place, error)
            lacking |= positive_bits(subtract(spread(-negligible), error))
        matters[row] = lacking != 0
        for place in range(row * width, (row + (lacking == 0)) * width, LANES):
            store(marginals, place, spread(0.0))
