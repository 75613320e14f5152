from collections import Counter

import numpy as np
import pytest
from chains import enumerated, sequences_of, spans_in, tag_set
from pytest import approx
from scipy.special import logsumexp

from onoma.crf import batched_forward_backward, lattice
from onoma.crf.lattice import EXACT, Beam
from onoma.crf.viterbi import best_tags
from onoma.tagger.transitions import topology_of
from onoma.tagger.viterbi import BEAM

TAG_SETS = [tag_set("bio", 1), tag_set("bio", 4), tag_set("bilou", 2), tag_set("plain", 9)]
FEW, MANY = [3, 1, 4], [4, 2, 4, 1, 3, 4, 4, 3, 2, 4, 3]
each_tag_set = pytest.mark.parametrize("tags", TAG_SETS, ids=lambda t: f"{t.scheme}{len(t)}")


class Case:
    def __init__(self, tags, lengths, matrices=1, scale=2.0):
        random, topology = np.random.default_rng(len(lengths)), topology_of(tags)
        width, self.tags, self.roles = len(topology.roles), tags, topology.roles
        self.sequences = sequences_of(np.array(lengths))
        self.scores = random.normal(0, scale, (sum(lengths), width)).astype(np.float32)
        self.transitions = random.normal(size=(matrices, width, width)).astype(np.float32)
        self.edges = random.integers(0, matrices, sum(lengths), np.int32)
        self.chain = topology.chain(self.transitions)

    def truths(self):
        for start, end, _, _ in self.sequences:
            terms = self.scores[start:end], self.transitions, self.edges[start:end]
            yield start, *enumerated(self.tags, *terms)

    def expectations(self, beam=EXACT):
        marginals, flows = self.scores.copy(), np.zeros_like(self.transitions)
        total = lattice.expectations(marginals, self.sequences, self.edges, self.chain, beam, flows)
        return total, marginals, flows * self.chain.factors

    def best_paths(self, beam):
        scores = self.scores.copy()
        return lattice.best_paths(scores, self.sequences, self.edges, self.chain, self.roles, beam)


def test_the_cases_cover_both_ways_of_summing():
    assert batched_forward_backward.is_worth_batching(
        np.array(MANY)
    ) and not batched_forward_backward.is_worth_batching(np.array(FEW))


@each_tag_set
@pytest.mark.parametrize("scale", [2, 8])
@pytest.mark.parametrize(("lengths", "matrices"), [(FEW, 1), (MANY, 1), (MANY, 3)])
def test_partition_marginals_and_transition_counts(tags, lengths, matrices, scale):
    case = Case(tags, lengths, matrices, scale)
    total, marginals, counts = 0, np.zeros(case.scores.shape), np.zeros(case.transitions.shape)
    for start, paths, probabilities, log_partition in case.truths():
        total += log_partition
        for t in range(paths.shape[1]):
            np.add.at(marginals[start + t], paths[:, t], probabilities)
            if t:
                pairs = paths[:, t], paths[:, t - 1]
                np.add.at(counts[case.edges[start + t]], pairs, probabilities)
    found = case.expectations()
    assert found[0] == approx(total, rel=1e-5)
    np.testing.assert_allclose(found[1], marginals, atol=2e-5)
    np.testing.assert_allclose(found[2], counts, atol=5e-5)


@each_tag_set
@pytest.mark.parametrize("beam", [EXACT, BEAM])
@pytest.mark.parametrize(("matrices", "scale"), [(1, 1), (3, 1), (3, 4)])
def test_best_spans_and_their_probabilities(tags, matrices, scale, beam):
    case, names, expected = Case(tags, MANY, matrices, scale), tags.names(), {}
    for start, paths, probabilities, _ in case.truths():
        spans, chances = [spans_in([names[tag] for tag in path]) for path in paths], Counter()
        for own, probability in zip(spans, probabilities, strict=True):
            for span in own:
                chances[span] += probability
        for span in spans[probabilities.argmax()]:
            expected[start + span[0], start + span[1], span[2]] = chances[span]
    starts, ends, firsts, probabilities = case.best_paths(beam)
    labels = [tags.labels[label] for label in tags.labels_of(firsts)]
    found = dict(zip(zip(starts, ends, labels, strict=True), probabilities, strict=True))
    assert found == approx(expected, abs=1e-4 if beam == EXACT else 0.01)


def test_plain_viterbi():
    case = Case(TAG_SETS[-1], MANY)
    bounds, tags = np.cumsum([0, *MANY], dtype=np.int32), np.empty(sum(MANY), np.int32)
    best_tags(case.scores.copy(), bounds, case.transitions[0].T.flatten(), len(case.tags), tags)
    best = [paths[probabilities.argmax()] for _, paths, probabilities, _ in case.truths()]
    assert tags.tolist() == np.concatenate(best).tolist()


@pytest.mark.parametrize("lengths", [[3000], [700] * 8])
def test_long_sequences_neither_overflow_nor_drift(lengths):
    case, total = Case(tag_set("plain", 8), lengths, scale=10), 0
    for start, end, _, _ in case.sequences:
        alpha = case.scores[start].astype(np.float64)
        for row in case.scores[start + 1 : end]:
            alpha = row + np.logaddexp.reduce(alpha + case.transitions[0], axis=1)
        total += logsumexp(alpha)
    log_partition, marginals, counts = case.expectations()
    assert log_partition == approx(total, rel=1e-6)
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-5)
    assert counts.sum() == approx(sum(lengths) - len(lengths), rel=1e-4)


def test_a_beam_costs_no_more_than_it_drops():
    case = Case(tag_set("bio", 20), [30] * 4, scale=5)
    exact, narrow = case.expectations(), case.expectations(Beam(1e-6, 1e-4))
    assert np.count_nonzero(narrow[1]) < np.count_nonzero(exact[1]) / 2
    np.testing.assert_allclose(narrow[1], exact[1], atol=5e-3)


@pytest.mark.parametrize("tokens", [1, 5, 1000])
def test_runs_keep_every_sequence_in_order(tokens):
    sequences = sequences_of(np.array([*MANY, 40, 1]))
    runs = lattice.split_into_runs(sequences, tokens)
    assert np.array_equal(np.concatenate(runs), sequences)
    assert all(len(run) and lattice.token_count(run[1:]) < tokens for run in runs)
