"""Training a tagger on a batch with known spans."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from onoma.crf.features import Features
from onoma.crf.lattice import tokens_of
from onoma.crf.lbfgs import Lbfgs
from onoma.crf.monitor import Monitor
from onoma.crf.objective import Examples, Likelihood, Objective, PartialLabels
from onoma.crf.online import Online
from onoma.crf.sparsity import SparsityPlan, prune_weights
from onoma.crf.weights import MAX_SLOTS, SparsityPattern
from onoma.encoders.window.encoder import WindowEncoder
from onoma.encoders.window.settings import Network
from onoma.encoders.window.training import train_encoder
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Batch, Spans
from onoma.features.templates import Extractor, Template, TokenKeys
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex, unique_keys
from onoma.runtime.simd import pad_to_lanes
from onoma.runtime.threads import ThreadTeam, run_concurrently
from onoma.scoring.schemes import TagSet
from onoma.tagger.emissions import number_features, score_runs, sparse_scorer
from onoma.tagger.tagger import Tagger
from onoma.tagger.transitions import TransitionFeature, Viterbi, edges_of, topology_of
from onoma.tagger.warm_start import TaggerWarmStart

Optimiser = Online | Lbfgs
Progress = Callable[[float, float], None]

MAX_TAGS = 2048
MAX_WEIGHTS = 250_000_000
MAX_TRANSITIONS = 8_000_000
MAX_TRANSITION_MATRICES = 256
"""Every step of training works through all the matrices, used or not."""
_MAX_PLANNING_BYTES = 4_000_000_000
_SPARSE_PART = 0.2
"""The share of the progress bar that the sparse weights get if there is a network too."""


class Sample(NamedTuple):
    """Sequences of a batch, and the true spans in them, in order."""

    batch: Batch
    sequences: Ints
    spans: Spans
    partial_labels: PartialLabels | None = None


class Design(NamedTuple):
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
    design: Design,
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
    problem, network, encoder = _Problem(tags, design, sample, dev, start), design.network, None
    if not network:
        weights, transitions = problem.fit_sparse(threads, progress)
    elif threads == 1:
        weights, transitions = problem.fit_sparse(1, _within(progress, 0, _SPARSE_PART))
        encoder, own = problem.fit_encoder(network, 1, _within(progress, _SPARSE_PART, 1))
    else:  # sparse steps are too short to divide among threads, so they run beside the network
        (encoder, own), (weights, transitions) = run_concurrently(
            partial(problem.fit_encoder, network, threads, progress),
            partial(problem.fit_sparse, threads // 2),
        )
    kept, support, weights = prune_weights(problem.support, weights, design.prune)
    if network and encoder:
        encoder = encoder.scaled(network.share)
        weights *= 1 - network.share
        transitions += (own - transitions) * network.share
    sparse = problem.templates, KeyIndex(problem.index.keys[kept]), support, weights
    recall = start.tagger.recall if start else 0.0
    return Tagger(
        tags, *sparse, transitions, problem.transition_feature, encoder, recall, problem.head
    )


class _Problem:
    """A sample with its features numbered, to which either half of a tagger can be fitted."""

    def __init__(
        self,
        tags: TagSet,
        design: Design,
        sample: Sample,
        dev: Sample | None,
        start: TaggerWarmStart | None,
    ) -> None:
        self._tags, self._optimiser, self._batch, self._start = (
            tags,
            design.trainer,
            sample.batch,
            start,
        )
        self.templates = list(dict.fromkeys(design.templates))
        gold, extractor = tags.encode(*sample.spans, len(sample.batch)), Extractor(self.templates)
        self.index, self._features, self.support = _lay_out(tags, extractor, sample, gold, start)
        self._origin, feature, self.head = None, None, start.head(tags) if start else None
        if start:
            self.support, weights = start.weights(self.index, self.support)
            self._origin, feature = (weights, start.transitions()), start.tagger.transition_feature
        elif design.transitions:
            feature = _transition_feature(design.transitions, sample.batch, self.support.width)
        self.transition_feature = feature
        edges, matrices = (
            edges_of(feature, sample.batch),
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
            self._dev = dev, features, edges_of(feature, dev.batch)

    def fit_sparse(self, threads: int, progress: Progress) -> tuple[Floats, Floats]:
        """Return the sparse weights and their transitions."""
        with ThreadTeam(threads) as team:
            objective = Objective(
                self._likelihood(team), self.support, self._features, self._origin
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
        scorers = [sparse_scorer(self.support, weights, features)]
        scorers += [self.head.encode(dev.batch, dev.sequences)] if self.head else []
        emissions = score_runs(scorers, dev.sequences, self.support.width)
        return f1(dev.spans, Viterbi(self._tags, transitions).best_spans(emissions, edges).spans)


def _within(progress: Progress, start: float, end: float) -> Progress:
    """Report progress as lying between these two shares of the whole work."""
    return lambda done, total: progress(start * total + (end - start) * done, total)


def f1(gold: Spans, predicted: Spans) -> float:
    """Return F1 as a fraction. The spans of each side must not overlap."""
    _, ours, theirs = np.intersect1d(gold.starts, predicted.starts, True, return_indices=True)
    hits = (gold.ends[ours] == predicted.ends[theirs]) & (
        gold.labels[ours] == predicted.labels[theirs]
    )
    return 2 * int(hits.sum()) / max(len(gold.starts) + len(predicted.starts), 1)


def _lay_out(
    tags: TagSet, extractor: Extractor, sample: Sample, gold: Ints, start: TaggerWarmStart | None
) -> tuple[KeyIndex, Features, SparsityPattern]:
    """Number the features and choose their weights, unless there would be too many."""
    keys = extractor.extract(sample.batch, sample.sequences)
    templates, width = keys.templates, pad_to_lanes(len(tags))
    distances = np.array([template.distances for template in templates], np.int32)
    window = (2 * int(abs(distances).max()) + 1) * width
    if len(tags) > MAX_TAGS or window > MAX_SLOTS:
        raise OnomaError(
            f"{len(tags.labels)} labels make {len(tags)} tags. The limit is {MAX_TAGS}, and "
            f"{MAX_SLOTS} for tags times window size. Is the label column the right one?"
        )
    known = [start.tagger.features.keys] if start else []
    every = [*map(unique_keys, (*keys.of_words.T, *keys.of_tokens.T)), *known]
    index = KeyIndex(unique_keys(np.concatenate(every)))
    features = number_features(keys, index)
    columns = [*features.of_words.T, *features.of_tokens.reshape(keys.of_tokens.shape).T]
    del keys, every
    owners = np.zeros(len(index) + 1, np.int32)  # the last takes the absent features
    for number, column in enumerate(columns):
        owners[column] = number
    owners = owners[:-1]
    _check_limit(np.bincount(owners), _MAX_PLANNING_BYTES * 8 // window, "features", templates)
    plan = SparsityPlan(features, distances[owners], sample.sequences, gold, width)
    _check_limit(np.bincount(owners, plan.sizes), MAX_WEIGHTS, "weights", templates)
    return index, features, plan.support()


def _check_limit(counts: np.ndarray, most: int, what: str, templates: Sequence[Template]) -> None:
    if counts.sum() > most:
        raise OnomaError(
            f"The recipe makes {int(counts.sum()):,} {what} on this corpus, and the limit is "
            f"{most:,}. The costliest template is {templates[int(counts.argmax())]}, with "
            f"{int(counts.max()):,}: narrow it or leave it out."
        )


def _transition_feature(template: Template, batch: Batch, width: int) -> TransitionFeature:
    keys = TokenKeys(template).extract(batch)
    seen, counts = np.unique(keys[keys != 0], return_counts=True)
    values = KeyIndex(np.sort(seen[(-counts).argsort(kind="stable")[:MAX_TRANSITION_MATRICES]]))
    if len(seen) > len(values):
        message = (
            f"{template} has {len(seen):,} values. The {len(values)} most frequent get "
            "transitions of their own, and the others share one set."
        )
        warnings.warn(message, OnomaWarning, stacklevel=2)
    _check_limit(np.array([len(values) * width**2]), MAX_TRANSITIONS, "transitions", [template])
    return TransitionFeature(template, values)
