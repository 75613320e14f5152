"""Training a tagger on a batch with known spans."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from onoma.crf.lattice import tokens_of
from onoma.crf.lbfgs import Lbfgs
from onoma.crf.monitor import Monitor
from onoma.crf.objective import Examples, Likelihood, Objective, PartialLabels
from onoma.crf.online import Online
from onoma.crf.sparsity import prune_weights
from onoma.encoders.window.encoder import WindowEncoder
from onoma.encoders.window.settings import Network
from onoma.encoders.window.training import train_encoder
from onoma.features.batch import Batch, Spans
from onoma.features.templates import Extractor, Template
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex
from onoma.runtime.threads import ThreadTeam, run_concurrently
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import number_features, score_runs, sparse_scorer
from onoma.tagger.feature_indexing import build_transition_feature, index_features
from onoma.tagger.metrics import span_f1
from onoma.tagger.tagger import Tagger
from onoma.tagger.transitions import topology_of, transition_matrix_ids
from onoma.tagger.viterbi import Viterbi
from onoma.tagger.warm_start import TaggerWarmStart

Optimiser = Online | Lbfgs
Progress = Callable[[float, float], None]

_SPARSE_PROGRESS_SHARE = 0.2
"""The share of the progress bar that the sparse weights get if there is a network too."""


class Sample(NamedTuple):
    """Sequences of a batch, and the true spans in them, in order."""

    batch: Batch
    sequences: Ints
    spans: Spans
    partial_labels: PartialLabels | None = None


class TaggerConfig(NamedTuple):
    """How a tagger is to be made."""

    templates: Sequence[Template]
    trainer: Optimiser
    transitions: Template | None = None
    """An attribute, at one place, on which the transitions depend."""
    prune: float = 0.0
    """Weights no larger than this are dropped after training."""
    network: Network | None = None


def train_tagger(
    tags: TagSet,
    config: TaggerConfig,
    sample: Sample,
    dev: Sample | None = None,
    threads: int = 1,
    progress: Progress = Monitor().progress,  # noqa: B008
    start: TaggerWarmStart | None = None,
) -> Tagger:
    """The result is the same on any number of threads. Dev data lets the optimiser stop early.

    With `start`, the design must hold all its templates and the inputs of its network.
    The sparse weights and the network each learn alone, and their scores are then mixed. Trained
    together, the sparse weights would memorise the corpus and leave the network nothing to learn.
    """
    problem, network, encoder = _Problem(tags, config, sample, dev, start), config.network, None
    if not network:
        weights, transitions = problem.fit_sparse(threads, progress)
    elif threads == 1:
        weights, transitions = problem.fit_sparse(
            1, _progress_between(progress, 0, _SPARSE_PROGRESS_SHARE)
        )
        encoder, own = problem.fit_encoder(
            network, 1, _progress_between(progress, _SPARSE_PROGRESS_SHARE, 1)
        )
    else:  # sparse steps are too short to divide among threads, so they run beside the network
        (encoder, own), (weights, transitions) = run_concurrently(
            partial(problem.fit_encoder, network, threads, progress),
            partial(problem.fit_sparse, threads // 2),
        )
    kept, sparsity, weights = prune_weights(problem.sparsity, weights, config.prune)
    if network and encoder:
        encoder = encoder.scaled(network.share)
        weights *= 1 - network.share
        transitions += (own - transitions) * network.share
    sparse = problem.templates, KeyIndex(problem.index.keys[kept]), sparsity, weights
    recall = start.tagger.recall if start else 0.0
    return Tagger(
        tags, *sparse, transitions, problem.transition_feature, encoder, recall, problem.head
    )


class _Problem:
    """A sample with its features numbered, to which either half of a tagger can be fitted."""

    def __init__(
        self,
        tags: TagSet,
        config: TaggerConfig,
        sample: Sample,
        dev: Sample | None,
        start: TaggerWarmStart | None,
    ) -> None:
        self._tags, self._optimiser, self._batch, self._start = (
            tags,
            config.trainer,
            sample.batch,
            start,
        )
        self.templates = list(dict.fromkeys(config.templates))
        gold, extractor = tags.encode(*sample.spans, len(sample.batch)), Extractor(self.templates)
        self.index, self._features, self.sparsity = index_features(
            tags, extractor, sample.batch, sample.sequences, gold, start
        )
        self._initial_weights, feature, self.head = None, None, start.head(tags) if start else None
        if start:
            self.sparsity, weights = start.weights(self.index, self.sparsity)
            self._initial_weights, feature = (
                (weights, start.transitions()),
                start.tagger.transition_feature,
            )
        elif config.transitions:
            feature = build_transition_feature(
                config.transitions, sample.batch, self.sparsity.width
            )
        self.transition_feature = feature
        edges, matrices = (
            transition_matrix_ids(feature, sample.batch),
            1 + len(feature.values if feature else ()),
        )
        self._examples = Examples(
            sample.sequences,
            gold,
            edges,
            matrices,
            sample.partial_labels,
            self._head_scores(sample),
            start.trainable() if start else None,
        )
        self._dev = None
        if dev and len(dev.spans.starts):
            features = number_features(extractor.extract(dev.batch, dev.sequences), self.index)
            self._dev = dev, features, transition_matrix_ids(feature, dev.batch)

    def fit_sparse(self, threads: int, progress: Progress) -> tuple[Floats, Floats]:
        """Return the sparse weights and their transitions."""
        with ThreadTeam(threads) as team:
            objective = Objective(
                self._likelihood(team), self.sparsity, self._features, self._initial_weights
            )
            monitor = Monitor(progress, partial(self._dev_f1, objective) if self._dev else None)
            weights, transitions = objective.model(self._optimiser.fit(objective, monitor))
            return weights, transitions.copy()

    def fit_encoder(
        self, network: Network, threads: int, progress: Progress
    ) -> tuple[WindowEncoder, Floats]:
        start = self._start.for_encoder() if self._start else None
        with ThreadTeam(threads) as team:
            return train_encoder(network, self._batch, self._likelihood(team), progress, start)

    def _head_scores(self, sample: Sample) -> Floats | None:
        if not self.head:
            return None
        scores = np.zeros((len(sample.batch), self.head.width), np.float32)
        scores[tokens_of(sample.sequences)] = self.head.encode(sample.batch, sample.sequences)(
            sample.sequences
        )
        return scores

    def _likelihood(self, team: ThreadTeam) -> Likelihood:
        return Likelihood(topology_of(self._tags), self._examples, team)

    def _dev_f1(self, objective: Objective, parameters: Floats) -> float:
        assert self._dev
        (dev, features, edges), (weights, transitions) = self._dev, objective.model(parameters)
        scorers = [sparse_scorer(self.sparsity, weights, features)]
        scorers += [self.head.encode(dev.batch, dev.sequences)] if self.head else []
        emissions = score_runs(scorers, dev.sequences, self.sparsity.width)
        return span_f1(
            dev.spans, Viterbi(self._tags, transitions).best_spans(emissions, edges).spans
        )


def _progress_between(progress: Progress, start: float, end: float) -> Progress:
    """Report progress as lying between these two shares of the whole work."""
    return lambda done, total: progress(start * total + (end - start) * done, total)
