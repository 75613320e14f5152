"""Fitting the network to the lattice's likelihood, by Adam with dropout and a decaying rate."""

from collections.abc import Callable

import numpy as np

from onoma.crf.lattice import split_into_runs
from onoma.crf.objective import SHARDS, GradientOptions, Likelihood, Shard, Step
from onoma.crf.online import BEAM
from onoma.encoders.window.layers import Dropout, ForwardPass, Inputs, Layers, Transposes
from onoma.encoders.window.settings import Network
from onoma.runtime.arrays import Floats, Ints, bounds_of, positions
from onoma.runtime.kernel import kernel
from onoma.runtime.keys import SEED, extend_key
from onoma.runtime.simd import (
    LANES,
    add,
    broadcast,
    divide,
    load,
    multiply,
    multiply_add,
    square_root,
    store,
    subtract,
    zeros,
)

_STEPS_PER_EPOCH = 60
"""The steps in an epoch, unless that would put the batch size outside its limits."""
_SMALLEST_BATCH, _LARGEST_BATCH = 200, 1600
_MIN_STEPS = 600
_MAX_EPOCHS = 60
_WARM_UP_SHARE = 0.03
_BETA1, _BETA2 = 0.9, 0.99
_MASK_POOL_SIZE = 1 << 16


def initial_layers(
    settings: Network, vector_size: int, attributes: int, token_attributes: int, tags: int
) -> Layers:
    """Return random layers that preserve their inputs' variance, and an output layer of zeros."""
    random, places = np.random.RandomState(settings.seed), 2 * settings.reach + 1
    words, window = settings.word_units, places * settings.hidden_units

    def matrix(rows: int, columns: int, deviation: float) -> Floats:
        return random.normal(0, deviation, (rows, columns)).astype(np.float32)

    return Layers(
        matrix(vector_size, words, 0.5 / vector_size**0.5),
        matrix(attributes, words, 0),
        matrix(words, window, (places * words) ** -0.5),
        matrix(token_attributes, window, 0),
        matrix(settings.hidden_units, tags, 0),
    )


def fit(
    settings: Network,
    likelihood: Likelihood,
    inputs: Inputs,
    layers: Layers,
    transitions: Floats,
    progress: Callable[[float, float], None],
    output_only: bool = False,
) -> tuple[Layers, Floats]:
    """Train, starting from these layers and transitions, and return the new ones."""
    objective = NetworkObjective(likelihood, inputs, layers, transitions, settings)
    random, sequences = np.random.RandomState(settings.seed), likelihood.examples.sequences
    tokens = int(likelihood.lengths.sum())
    size = min(max(tokens // _STEPS_PER_EPOCH, _SMALLEST_BATCH), _LARGEST_BATCH)
    epochs = max(settings.epochs, min(_MIN_STEPS * size // tokens, _MAX_EPOCHS))
    moments, steps = zeros((2, len(objective.parameters))), 0
    for epoch in range(epochs):
        batches = split_into_runs(sequences[random.permutation(len(sequences))], size)
        for number, batch in enumerate(batches):
            objective.differentiate(batch, random.randint(1 << 30))
            if output_only:
                objective.clear_hidden_gradients()
            steps, done = steps + 1, (epoch + (number + 0.5) / len(batches)) / epochs
            rate = settings.rate * min(done / _WARM_UP_SHARE, 1 - done)
            corrected_rate = rate * (1 - _BETA2**steps) ** 0.5 / (1 - _BETA1**steps)
            _adam(
                objective.parameters,
                objective.gradients,
                moments,
                corrected_rate,
                rate * settings.decay,
            )
            progress(done * epochs, epochs)
    return Layers(*map(np.copy, objective.layers.matrices())), objective.transitions.copy()


class NetworkObjective:
    """The likelihood as a function of one vector: the layers, then the transitions."""

    def __init__(
        self,
        likelihood: Likelihood,
        inputs: Inputs,
        layers: Layers,
        transitions: Floats,
        settings: Network,
    ) -> None:
        self._likelihood, self._inputs, self._settings = likelihood, inputs, settings
        self._shapes = [array.shape for array in (*layers.matrices(), transitions)]
        start = np.concatenate([array.ravel() for array in (*layers.matrices(), transitions)])
        self.parameters, self.gradients = zeros(start.shape), zeros((SHARDS, len(start)))
        """`gradients` has a row for each shard, and their sum is the gradient."""
        self.parameters[:] = start
        self.layers, self.transitions = self._views(self.parameters)
        self._shard_gradients = list(map(self._views, self.gradients))
        pool_size = _MASK_POOL_SIZE + len(layers.from_vectors)
        uniform = np.random.RandomState(settings.seed).random_sample(pool_size)
        rates = settings.vector_dropout, settings.dropout, settings.dropout
        self._mask_pools = [((uniform >= rate) / (1 - rate)).astype(np.float32) for rate in rates]

    def _views(self, vector: Floats) -> tuple[Layers, Floats]:
        parts = np.split(vector, bounds_of(np.array(list(map(np.prod, self._shapes))))[1:-1])
        *matrices, transitions = map(np.reshape, parts, self._shapes)
        return Layers(*matrices), transitions

    def clear_hidden_gradients(self) -> None:
        for gradient, _ in self._shard_gradients:
            for matrix in gradient.matrices():
                if matrix is not gradient.from_hidden:
                    matrix[:] = 0

    def differentiate(self, sequences: Ints, seed: int) -> float:
        """Overwrite the gradients, and return the loss. The seed fixes the dropout."""
        likelihood, settings, reach = self._likelihood, self._settings, self.layers.reach
        step = Step(
            likelihood, sequences, self.transitions, GradientOptions(BEAM, 0, settings.miss_cost)
        )
        transposes = Transposes.of(self.layers, 1 / (1 - settings.dropout))

        def work(shard: Shard) -> None:
            number, own, _ = shard
            if not len(own):
                self.gradients[number] = 0
                return
            starts, ends = own[:, 0] - reach, own[:, 1] + reach
            near = positions(np.maximum(starts, own[:, 2]), np.minimum(ends, own[:, 3]))
            dropouts = tuple(
                _dropout(pool, seed + 3 * number + layer)
                for layer, pool in enumerate(self._mask_pools)
            )
            forward = ForwardPass(
                self.layers, self._inputs, np.unique(self._inputs.words[near]), dropouts
            )
            scores = forward.scores(own)
            step.differentiate(shard, scores, np.empty(len(scores), np.uint8))
            forward.backward(own, scores, transposes, self._shard_gradients[number][0])

        transition_gradient = np.zeros_like(self.transitions)
        loss = step.run(work, likelihood.team.size, transition_gradient)
        self._shard_gradients[0][1][:] = transition_gradient
        return loss


def _dropout(pool: Floats, seed: int) -> Dropout:
    return lambda values: _drop(values, pool, seed)


@kernel
def _drop(values: Floats, pool: Floats, seed: int) -> None:
    """Multiply each row by a random slice of precomputed masks, which is quicker than drawing."""
    width = values.shape[1]
    for row in range(len(values)):
        random_bits = extend_key(extend_key(SEED, np.uint64(seed)), np.uint64(row))
        offset = np.int64(random_bits % np.uint64(len(pool) - width))
        for place in range(0, width, LANES):
            value = load(values, row * width + place)
            store(values, row * width + place, multiply(value, load(pool, offset + place)))


@kernel
def _adam(weights: Floats, gradients: Floats, moments: Floats, rate: float, decay: float) -> None:
    size = len(weights)
    for place in range(0, size, LANES):
        gradient = load(gradients, place)
        for shard in range(1, SHARDS):
            gradient = add(gradient, load(gradients, shard * size + place))
        # The tiny term keeps the moments of a weight that is seldom used out of denormals.
        gradient = add(gradient, broadcast(1e-12))
        mean = multiply_add(subtract(load(moments, place), gradient), broadcast(_BETA1), gradient)
        square = multiply(gradient, gradient)
        square = multiply_add(
            subtract(load(moments, size + place), square), broadcast(_BETA2), square
        )
        store(moments, place, mean)
        store(moments, size + place, square)
        update = divide(multiply(mean, broadcast(rate)), add(square_root(square), broadcast(1e-3)))
        store(
            weights, place, subtract(multiply(load(weights, place), broadcast(1 - decay)), update)
        )
