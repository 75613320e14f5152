"""The network's loss against plain numpy, and its gradient against finite differences."""

import numpy as np
import pytest
from chains import enumerated, legal_paths, path_scores, sequences_of, tag_set
from pytest import approx

from onoma.crf.objective import Examples, Likelihood
from onoma.encoders.window.layers import Inputs, Layers
from onoma.encoders.window.optimiser import NetworkObjective, initial_layers
from onoma.encoders.window.settings import Network
from onoma.runtime.threads import ThreadTeam
from onoma.tagger.transitions import topology_of

TAGS, TOKENS = tag_set("bio", 2), 17
SENTENCES = sequences_of(np.array([3, 1, 4, 2, 4, 3]))
INSIDE = np.array([[1, 3, 0, 9], [4, 5, 0, 9], [6, 9, 0, 9], [9, 11, 9, 17], [13, 16, 9, 17]], "i")


class Case:
    def __init__(self, sequences, threads=1, **settings):
        self.random = random = np.random.default_rng(0)
        self.sequences, self.vectors = sequences, random.normal(size=(7, 16)).astype("f")
        quiet = {"dropout": 0, "vector_dropout": 0, "miss_cost": 0}
        self.settings = Network(word_units=16, hidden_units=8, **quiet | settings)
        self.gold, edges = np.zeros((2, TOKENS), np.int32)
        for start, end, _, _ in sequences:
            self.gold[start:end] = random.choice(legal_paths(TAGS, end - start))
        self.inputs = Inputs(
            random.integers(0, 7, TOKENS, np.int32),
            self.vectors.__getitem__,
            random.integers(-1, 5, (7, 2), np.int32),
            np.arange(TOKENS + 1, dtype=np.int32),
            random.integers(-1, 4, (TOKENS, 2), np.int32),
        )
        shapes = [matrix.shape for matrix in initial_layers(self.settings, 16, 5, 4, 8).matrices()]
        *layers, transitions = (random.normal(0, 0.25, s).astype("f") for s in [*shapes, (1, 8, 8)])
        examples = Examples(sequences, self.gold, edges, 1)
        likelihood = Likelihood(topology_of(TAGS), examples, ThreadTeam(threads))
        self.objective = NetworkObjective(
            likelihood, self.inputs, Layers(*layers), transitions, self.settings
        )

    def evaluate(self, seed=0):
        loss = self.objective.differentiate(self.sequences, seed)
        return loss, self.objective.gradients.sum(axis=0)

    def matrices(self):
        return [*self.objective.layers.matrices(), self.objective.transitions]

    def directions(self):
        """Three for each matrix, as vectors of all parameters."""
        ends = np.cumsum([matrix.size for matrix in self.matrices()])
        owners = ends.searchsorted(np.arange(ends[-1]), "right")
        for owner in [*range(len(ends))] * 3:
            direction = self.random.normal(size=ends[-1]) * (owners == owner)
            yield direction / np.linalg.norm(direction)

    def plain_loss(self, parameters):
        """In double precision, token by token, by enumeration."""
        shapes = [matrix.shape for matrix in self.matrices()]
        parts = np.split(parameters, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
        vectors, attributes, words, tokens, output, transitions = map(np.reshape, parts, shapes)
        reach, inputs, loss = self.settings.reach, self.inputs, 0

        def window(token):
            word = inputs.words[token]
            own, marks = inputs.of_words[word], inputs.of_tokens[token]
            units = np.maximum(self.vectors[word] @ vectors + attributes[own[own >= 0]].sum(0), 0)
            return (units @ words + tokens[marks[marks >= 0]].sum(0)).reshape(2 * reach + 1, -1)

        for start, end, *context in self.sequences:
            hidden = [
                sum(window(n)[t - n + reach] for n in range(*context) if abs(t - n) <= reach)
                for t in range(start, end)
            ]
            scores, gold = np.maximum(hidden, 0) @ output, self.gold[start:end]
            loss -= path_scores(gold[None], scores, transitions, 0 * gold)[0]
            scores[gold > 0, 0] += self.settings.miss_cost
            loss += enumerated(TAGS, scores, transitions, 0 * gold)[2]
        return loss


@pytest.mark.parametrize("sequences", [SENTENCES, INSIDE])
@pytest.mark.parametrize("settings", [{"reach": 0}, {"reach": 2, "miss_cost": 1.5}])
def test_loss_and_gradient_are_those_of_the_formula(sequences, settings):
    case = Case(sequences, **settings)
    (loss, gradient), point = case.evaluate(), case.objective.parameters.astype(float)
    assert loss == approx(case.plain_loss(point), rel=1e-4)
    for direction in case.directions():
        above, below = (case.plain_loss(point + step * direction) for step in (1e-6, -1e-6))
        assert gradient @ direction == approx((above - below) / 2e-6, abs=2e-3)


@pytest.mark.parametrize("sequences", [SENTENCES, INSIDE])
def test_the_gradient_under_dropout(sequences):
    case = Case(sequences, dropout=0.4, vector_dropout=0.3)
    (loss, gradient), point = case.evaluate(), case.objective.parameters.copy()
    assert case.evaluate()[0] == loss != case.evaluate(seed=50)[0]
    for direction in case.directions():
        losses = []
        for step in (1e-3, -1e-3):
            case.objective.parameters[:] = point + step * direction
            losses.append(case.evaluate()[0])
        assert gradient @ direction == approx((losses[0] - losses[1]) / 2e-3, rel=0.02, abs=0.01)


def test_threads_change_no_bit():
    results = (Case(SENTENCES, threads, dropout=0.2).evaluate() for threads in (1, 2, 3, 7))
    assert len({(loss, gradient.tobytes()) for loss, gradient in results}) == 1
