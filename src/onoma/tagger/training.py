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
    """A tagger's features, its network, and the settings of its training."""

    templates: Sequence[Template]
    trainer: Optimiser
    transitions: Template | None = None
    """An attribute, at one offset, on which the transitions depend."""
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
    """Train a tagger, the same on any number of threads. Dev data lets the optimiser stop early.

    With `start`, the config must have all the old tagger's templates and network inputs.
    The sparse weights and the network each learn alone, and their scores are then mixed. Trained
    together, the sparse weights would memorise the corpus and leave the network nothing to learn.
    """
    problem = _Problem(tags, config, sample, dev, start)
    network, encoder = config.network, None
    if not network:
        weights, transitions = problem.fit_sparse(threads, progress)
    elif threads == 1:
        sparse_progress = _progress_between(progress, 0, _SPARSE_PROGRESS_SHARE)
        encoder_progress = _progress_between(progress, _SPARSE_PROGRESS_SHARE, 1)
        weights, transitions = problem.fit_sparse(1, sparse_progress)
        encoder, encoder_transitions = problem.fit_encoder(network, 1, encoder_progress)
    else:  # sparse steps are too short to divide among threads, so they run beside the network
        (encoder, encoder_transitions), (weights, transitions) = run_concurrently(
            partial(problem.fit_encoder, network, threads, progress),
            partial(problem.fit_sparse, threads // 2),
        )
    kept, sparsity, weights = prune_weights(problem.sparsity, weights, config.prune)
    if network and encoder:
        encoder = encoder.scaled(network.share)
        weights *= 1 - network.share
        transitions += (encoder_transitions - transitions) * network.share
    sparse = problem.templates, KeyIndex(problem.index.keys[kept]), sparsity, weights
    recall = start.tagger.recall if start else 0.0
    return Tagger(
        tags, *sparse, transitions, problem.transition_feature, encoder, recall, problem.head
    )


class _Problem:
    """A sample with its features numbered, for fitting the sparse weights and the network."""

    def __init__(
        self,
        tags: TagSet,
        config: TaggerConfig,
        sample: Sample,
        dev: Sample | None,
        start: TaggerWarmStart | None,
    ) -> None:
        batch, sequences = sample.batch, sample.sequences
        self._tags, self._optimiser = tags, config.trainer
        self._batch, self._start = batch, start
        self.templates = list(dict.fromkeys(config.templates))
        self.head = start.head(tags) if start else None
        gold = tags.encode(*sample.spans, len(batch))
        extractor = Extractor(self.templates)
        self.index, self._features, self.sparsity = index_features(
            tags, extractor, batch, sequences, gold, start
        )
        self._initial_weights = None
        feature = None
        if start:
            self.sparsity, weights = start.weights(self.index, self.sparsity)
            self._initial_weights = weights, start.transitions()
            feature = start.tagger.transition_feature
        elif config.transitions:
            feature = build_transition_feature(config.transitions, batch, self.sparsity.width)
        self.transition_feature = feature
        matrix_count = 1 + len(feature.values if feature else ())
        self._examples = Examples(
            sequences,
            gold,
            transition_matrix_ids(feature, batch),
            matrix_count,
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
        score = self.head.encode(sample.batch, sample.sequences)
        scores[tokens_of(sample.sequences)] = score(sample.sequences)
        return scores

    def _likelihood(self, team: ThreadTeam) -> Likelihood:
        return Likelihood(topology_of(self._tags), self._examples, team)

    def _dev_f1(self, objective: Objective, parameters: Floats) -> float:
        assert self._dev
        dev, features, matrix_ids = self._dev
        weights, transitions = objective.model(parameters)
        scorers = [sparse_scorer(self.sparsity, weights, features)]
        scorers += [self.head.encode(dev.batch, dev.sequences)] if self.head else []
        emissions = score_runs(scorers, dev.sequences, self.sparsity.width)
        tagged = Viterbi(self._tags, transitions).best_spans(emissions, matrix_ids)
        return span_f1(dev.spans, tagged.spans)


def _progress_between(progress: Progress, start: float, end: float) -> Progress:
    """Report progress as lying between these two shares of the whole work."""
    return lambda done, total: progress(start * total + (end - start) * done, total)
