"""Small random CRF problems, and their answers by enumerating every path in double precision."""

from itertools import pairwise, product

import numpy as np
from scipy.special import logsumexp

from onoma.crf.features import Features
from onoma.crf.lattice import EXACT
from onoma.crf.objective import Examples, GradientOptions, Likelihood, Objective
from onoma.crf.sparsity import SparsityPlan
from onoma.runtime.simd import pad_to_lanes
from onoma.runtime.threads import ThreadTeam
from onoma.scoring.schemes import TagSet
from onoma.tagger.transitions import topology_of


def tag_set(scheme, labels):
    return TagSet(scheme, tuple(f"x{number}" for number in range(labels)))


def spans_in(names):
    """Start, end and label of each span, or None if the tags are ill-formed as BIO or BILOU."""
    spans, is_open = [], False
    for place, name in enumerate(names):
        letter, _, label = name.partition("-")
        if letter in "IL" and not (is_open and spans[-1][2] == label):
            return None
        if letter in "IL":
            spans[-1] = (spans[-1][0], place + 1, label)
        elif letter != "O":
            spans.append((place, place + 1, label or name))
        is_open = letter in "BI"
    return spans


def is_legal(names, scheme):
    unclosed = (a[0] in "BI" and b[0] not in "IL" for a, b in pairwise([*names, "O"]))
    return spans_in(names) is not None and not (scheme == "bilou" and any(unclosed))


def legal_paths(tags, length, _known={}):  # noqa: B006
    if (tags, length) not in _known:
        names = tags.names()
        paths = product(range(len(tags)), repeat=length)
        legal = [path for path in paths if is_legal([names[tag] for tag in path], tags.scheme)]
        _known[tags, length] = np.array(legal)
    return _known[tags, length]


def path_scores(paths, scores, transitions, edges):
    """`transitions` is (matrices, to, from), and matrix 0 is added to each other one."""
    total = scores[np.arange(paths.shape[1]), paths].sum(axis=1, dtype=np.float64)
    for t in range(1, paths.shape[1]):
        for matrix in {0, edges[t]}:
            total += transitions[matrix, paths[:, t], paths[:, t - 1]]
    return total


def enumerated(tags, scores, transitions, edges):
    """Every legal path, its probability, and the log partition function."""
    paths = legal_paths(tags, len(scores))
    totals = path_scores(paths, scores, transitions, edges)
    return paths, np.exp(totals - logsumexp(totals)), logsumexp(totals)


def sequences_of(lengths):
    ends = np.cumsum(lengths)
    return np.array([ends - lengths, ends] * 2, np.int32).T.copy()


class Problem:
    """Random features of words and of tokens, with real values, and random legal gold tags."""

    def __init__(self, tags, lengths, reach=0, matrices=1, sparsity=8, seed=0, threads=1):
        self.random = random = np.random.default_rng(seed)
        self.tags, self.reach, self.sequences = tags, reach, sequences_of(np.array(lengths))
        tokens, count = sum(lengths), 30
        bounds = np.append(0, random.integers(0, 4, tokens).cumsum()).astype(np.int32)
        self.features = Features(
            random.integers(0, 5, tokens, np.int32),
            random.integers(-1, count, (5, 2), np.int32),
            bounds,
            random.integers(-1, count, bounds[-1], np.int32),
            random.normal(size=bounds[-1]).astype(np.float32),
        )
        self.distances = np.sort(random.integers(-reach, reach + 1, (count, 2), np.int32))
        gold = [random.choice(legal_paths(tags, length)) for length in lengths]
        self.gold = np.concatenate(gold).astype(np.int32)
        self.edges = random.integers(0, matrices, tokens, np.int32)
        self.width = pad_to_lanes(len(tags))
        plan = SparsityPlan(
            self.features, self.distances, self.sequences, self.gold, self.width, sparsity
        )
        self.sparsity = plan.sparsity()
        examples = Examples(self.sequences, self.gold, self.edges, matrices)
        likelihood = Likelihood(topology_of(tags), examples, ThreadTeam(threads))
        self.objective = Objective(likelihood, self.sparsity, self.features)

    def parameters(self):
        return self.random.normal(scale=0.7, size=self.objective.size).astype(np.float32)

    def evaluate(self, parameters):
        """The engine's loss and gradient."""
        gradient = np.zeros_like(parameters)
        loss = self.objective.accumulate(
            parameters, gradient, self.sequences, GradientOptions(EXACT)
        )
        return loss, gradient

    def features_at(self, token):
        words, of_words, bounds, of_tokens, values = self.features
        own = slice(bounds[token], bounds[token + 1])
        pairs = [(feature, 1.0) for feature in of_words[words[token]]]
        return [p for p in [*pairs, *zip(of_tokens[own], values[own], strict=True)] if p[0] >= 0]

    def table(self, weights, sparsity=None):
        """The weights as (feature, distance + reach, tag)."""
        sparsity = sparsity or self.sparsity
        features, slots, places = sparsity.entries()
        table = np.zeros((len(sparsity), sparsity.window))
        table[features, slots] = weights[places]
        return table.reshape(len(sparsity), -1, self.width)

    def scores(self, weights, sequence):
        start, end, context_start, context_end = sequence
        table, scores = self.table(weights), np.zeros((end - start, self.width))
        for token, tagged in product(range(context_start, context_end), range(start, end)):
            if abs(tagged - token) <= self.reach:
                for feature, value in self.features_at(token):
                    scores[tagged - start] += value * table[feature, tagged - token + self.reach]
        return scores

    def loss(self, parameters):
        """The negative log-likelihood, by enumeration."""
        (weights, transitions), loss = self.objective.split(parameters), 0.0
        for sequence in self.sequences:
            own = slice(*sequence[:2])
            terms = self.scores(weights, sequence), transitions, self.edges[own]
            loss += enumerated(self.tags, *terms)[2] - path_scores(self.gold[None, own], *terms)[0]
        return loss
