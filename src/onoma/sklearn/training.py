"""Training the estimator's model, with exactly the set of weights that CRFsuite would give it."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from onoma.crf.counts import observed_counts
from onoma.crf.features import NO_VALUES, Features
from onoma.crf.objective import Examples, Likelihood, Objective
from onoma.crf.sparsity import SparsityPlan, prune_weights
from onoma.crf.weights import SparsityPattern
from onoma.errors import OnomaError
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.runtime.keys import KeyIndex, unique_keys
from onoma.runtime.simd import pad_to_lanes
from onoma.runtime.threads import ThreadTeam, parallel_map
from onoma.scoring.schemes import TagSet
from onoma.sklearn.algorithms import Algorithm
from onoma.sklearn.fitted import FittedModel, Weights
from onoma.sklearn.instances import Instances
from onoma.sklearn.items import Items
from onoma.sklearn.log import TrainingLog
from onoma.sklearn.sequences import Chunk, Sequences, chunks, features_of, flatten_labels, spans_of
from onoma.tagger.limits import MAX_TAGS, MAX_WEIGHTS
from onoma.tagger.transitions import topology_of


class LabelledItems(NamedTuple):
    parts: list[Items]
    bounds: Ints
    """The boundaries of the sequences, counted in items."""
    labels: list[str]

    @classmethod
    def of(
        cls, x: Sequences, y: Iterable[Iterable[str]], name: str, threads: int
    ) -> "LabelledItems":
        """`name` is the suffix of X and y in error messages, such as "_dev"."""
        pieces = list(chunks(x, f"X{name}"))
        lengths = np.array([len(items) for piece in pieces for items in piece.sequences], np.int32)
        labels = flatten_labels(y, lengths, name)
        if not labels:
            raise OnomaError(f"X{name} has no items.")
        return cls(list(parallel_map(Chunk.items, pieces, threads)), bounds_of(lengths), labels)

    def features(self, index: KeyIndex) -> Features:
        bounds = bounds_of(np.concatenate([np.diff(part.bounds) for part in self.parts]))
        numbers = np.concatenate([index.find(part.keys) for part in self.parts])
        return features_of(bounds, numbers, np.concatenate([part.values for part in self.parts]))

    def names(self, features: Features, count: int) -> np.ndarray:
        """Each feature's name, spelled from one of its uses."""
        uses = np.empty(count, np.int32)
        uses[features.of_tokens] = np.arange(len(features.of_tokens), dtype=np.int32)
        order, names = uses.argsort(), np.empty(count, object)
        firsts = bounds_of(np.array([len(part.keys) for part in self.parts]))
        shares = np.split(order, uses[order].searchsorted(firsts[1:-1]))
        for part, first, own in zip(self.parts, firsts, shares, strict=False):
            names[own] = part.names(uses[own] - first)
        return names


def fit(
    algorithm: Algorithm,
    data: LabelledItems,
    dev: LabelledItems | None,
    log: TrainingLog,
    threads: int,
) -> FittedModel:
    """Train a model. Empties `data.parts` on the way, to free their memory."""
    labels = list(map(str, dict.fromkeys(data.labels)))
    if len(labels) > MAX_TAGS:
        raise OnomaError(f"y has {len(labels):,} different labels, and the limit is {MAX_TAGS:,}.")
    numbers = {label: number for number, label in enumerate(labels)}
    gold = np.fromiter(map(numbers.__getitem__, data.labels), np.int32, len(data.labels))
    index = KeyIndex(unique_keys(np.concatenate([unique_keys(part.keys) for part in data.parts])))
    features = data.features(index)
    names = data.names(features, len(index))
    data.parts.clear()
    dev_features = dev.features(index) if dev else None
    examples = Examples(spans_of(data.bounds), gold, np.zeros_like(gold), 1)
    sparsity = _sparsity_pattern(
        features, examples, len(index), len(labels), algorithm.all_possible_states
    )
    with ThreadTeam(threads) as team:
        likelihood = Likelihood(topology_of(TagSet("plain", tuple(labels))), examples, team)
        objective = Objective(likelihood, sparsity, features)
        trainable = _trainable_mask(objective, len(labels), algorithm)
        iterations = algorithm.iterations(objective, Instances.of(objective, trainable))
        log.begin(int(np.count_nonzero(trainable)))
        states, transitions = objective.split(np.zeros_like(trainable))
        for iteration in islice(iterations, algorithm.max_iterations):
            if not np.isfinite(iteration.loss):
                raise OnomaError("The loss overflowed. Scale the features' values down.")
            states, transitions = objective.split(iteration.parameters)
            log.add(iteration)
            if dev and dev_features:
                weights = Weights(labels, sparsity, states, transitions[0])
                found = np.array(labels, object)[weights.best(dev_features, dev.bounds)]
                log.evaluate(dev.labels, found.tolist(), dev.bounds, labels)
            log.show()
    log.end()
    kept, sparsity, states = prune_weights(sparsity, states, 0.0)
    weights = Weights(labels, sparsity, states, transitions[0].copy())
    return FittedModel(names[kept].tolist(), KeyIndex(index.keys[kept]), weights)


def _sparsity_pattern(
    features: Features, examples: Examples, count: int, label_count: int, every_label: bool
) -> SparsityPattern:
    width = pad_to_lanes(label_count)
    if not every_label:
        distances = np.zeros((count, 2), np.int32)
        return SparsityPlan(
            features, distances, examples.sequences, examples.gold, width
        ).sparsity()
    if count * width > MAX_WEIGHTS:
        raise OnomaError(
            f"all_possible_states makes {count * width:,} weights from {count:,} attributes, and "
            f"the limit is {MAX_WEIGHTS:,}. Leave it out, or use fewer attributes."
        )
    sizes, firsts = np.full(count, width, np.uint16), np.zeros(count, np.int16)
    return SparsityPattern(width, 0, sizes, firsts, np.empty(0, np.uint16))


def _trainable_mask(objective: Objective, label_count: int, algorithm: Algorithm) -> Floats:
    """Flag the weights that CRFsuite has: the seen pairs whose values sum to `min_freq` or more."""
    trainable = observed_counts(objective, NO_VALUES).clip(max=1)
    states, transitions = objective.split(trainable)
    if algorithm.all_possible_states:
        states.reshape(-1, objective.sparsity.width)[:, :label_count] = 1
    if algorithm.all_possible_transitions:
        transitions[0, :label_count, :label_count] = 1
    if algorithm.min_freq > 0 or objective.features.values.min(initial=0) < 0:
        trainable *= observed_counts(objective, objective.features.values) >= algorithm.min_freq
    return trainable
