"""Training a tagger on a batch with known spans."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from onoma.crf.features import Features
from onoma.crf.lbfgs import Lbfgs
from onoma.crf.monitor import Monitor
from onoma.crf.objective import Examples, Likelihood, Objective, PartialLabels
from onoma.crf.online import Online
from onoma.crf.sparsity import Plan, pruned
from onoma.crf.weights import MOST_SLOTS, SparsityPattern
from onoma.errors import OnomaError, OnomaWarning
from onoma.features.batch import Batch, Spans
from onoma.features.templates import Extractor, Template, TokenKeys
from onoma.network.training import Network
from onoma.runtime.arrays import Floats, Ints
from onoma.runtime.keys import KeyIndex, distinct
from onoma.runtime.simd import padded
from onoma.runtime.threads import Team, alongside
from onoma.scoring.schemes import TagSet
from onoma.tagger.neural import Neural
from onoma.tagger.neural_training import train_neural
from onoma.tagger.tagger import Decoder, Tagger, TransitionFeature, edges_of, numbered, topology_of
from onoma.tagger.warm_start import TaggerWarmStart

Optimiser = Online | Lbfgs
Progress = Callable[[float, float], None]

MOST_TAGS = 2048
MOST_WEIGHTS = 250_000_000
MOST_TRANSITIONS = 8_000_000
MOST_SWITCH_VALUES = 256
"""Every step of training works through all the matrices, used or not."""
_MOST_PLANNING_BYTES = 4_000_000_000
_SPARSE_PART = 0.2
"""Of the time, beside a network."""


class Sample(NamedTuple):
    """Sequences of a batch, and the true spans in them, in order."""

    batch: Batch
    sequences: Ints
    spans: Spans
    doubts: PartialLabels | None = None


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
    """The same tagger on any number of threads. With dev data, the online trainer stops early.

    With `start`, the design must hold all its templates and the inputs of its network.
    The sparse weights and the network each learn alone, and their scores are then mixed. Trained
    together, the sparse weights would memorise the corpus and leave the network nothing to learn.
    """
    batch, sequences, spans, doubts = sample
    templates = list(dict.fromkeys(design.templates))
    gold = tags.encode(*spans, len(batch))
    extractor = Extractor(templates)
    index, features, support = _lay_out(tags, extractor, sample, gold, start)
    if start:
        support, weights = start.weights(index, support)
        origin, switch = (weights, start.transitions()), start.tagger.switch
    else:
        origin = None
        switch = _switch(design.transitions, batch, support.width) if design.transitions else None
    matrices = 1 + len(switch.values if switch else ())
    examples = Examples(sequences, gold, edges_of(switch, batch), matrices, doubts)
    topology, judged = topology_of(tags), False
    if dev and len(dev.spans.starts):
        dev_features = numbered(extractor.extract(dev.batch, dev.sequences), index)
        dev_edges, judged = edges_of(switch, dev.batch), True

        def quality(objective: Objective, parameters: Floats) -> float:
            decoder = Decoder(tags, support, *objective.model(parameters))
            return f1(dev.spans, decoder.decode(dev_features, dev.sequences, dev_edges).spans)

    def sparse(size: int, report: Progress) -> tuple[Floats, Floats]:
        with Team(size) as team:
            objective = Objective(Likelihood(topology, examples, team), support, features, origin)
            monitor = Monitor(report, partial(quality, objective) if judged else None)
            weights, transitions = objective.model(design.trainer.fit(objective, monitor))
            return weights, transitions.copy()

    def dense(network: Network, report: Progress) -> tuple[Neural, Floats]:
        with Team(threads) as team:
            return train_neural(network, batch, Likelihood(topology, examples, team), report, start)

    if not (network := design.network):
        neural, (weights, transitions) = None, sparse(threads, progress)
    elif threads == 1:
        weights, transitions = sparse(1, _within(progress, 0, _SPARSE_PART))
        neural, own = dense(network, _within(progress, _SPARSE_PART, 1))
    else:  # sparse steps are too short to share well, so they fill the network's pauses
        both = partial(dense, network, progress), partial(sparse, threads // 2)
        (neural, own), (weights, transitions) = alongside(*both)
    kept, support, weights = pruned(support, weights, design.prune)
    if network and neural:
        neural.layers.from_hidden *= network.share
        weights *= 1 - network.share
        transitions += (own - transitions) * network.share
    index = KeyIndex(index.keys[kept])
    recall = start.tagger.recall if start else 0.0
    return Tagger(tags, templates, index, support, weights, transitions, switch, neural, recall)


def _within(progress: Progress, start: float, end: float) -> Progress:
    """Progress in a part of the work."""
    return lambda done, total: progress(start * total + (end - start) * done, total)


def f1(gold: Spans, predicted: Spans) -> float:
    """Of spans that do not overlap, as a fraction."""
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
    templates, width = keys.templates, padded(len(tags))
    distances = np.array([template.distances for template in templates], np.int32)
    window = (2 * int(abs(distances).max()) + 1) * width
    if len(tags) > MOST_TAGS or window > MOST_SLOTS:
        raise OnomaError(
            f"{len(tags.labels)} labels make {len(tags)} tags. The limit is {MOST_TAGS}, and "
            f"{MOST_SLOTS} for tags times window size. Is the label column the right one?"
        )
    known = [start.tagger.features.keys] if start else []
    every = [*map(distinct, (*keys.of_words.T, *keys.of_tokens.T)), *known]
    index = KeyIndex(distinct(np.concatenate(every)))
    features = numbered(keys, index)
    columns = [*features.of_words.T, *features.of_tokens.reshape(keys.of_tokens.shape).T]
    del keys, every
    owners = np.zeros(len(index) + 1, np.int32)  # the last takes the absent features
    for number, column in enumerate(columns):
        owners[column] = number
    owners = owners[:-1]
    _limit(np.bincount(owners), _MOST_PLANNING_BYTES * 8 // window, "features", templates)
    plan = Plan(features, distances[owners], sample.sequences, gold, width)
    _limit(np.bincount(owners, plan.sizes), MOST_WEIGHTS, "weights", templates)
    return index, features, plan.support()


def _limit(counts: np.ndarray, most: int, what: str, templates: Sequence[Template]) -> None:
    if counts.sum() > most:
        raise OnomaError(
            f"The recipe makes {int(counts.sum()):,} {what} on this corpus, and the limit is "
            f"{most:,}. The costliest template is {templates[int(counts.argmax())]}, with "
            f"{int(counts.max()):,}: narrow it or leave it out."
        )


def _switch(template: Template, batch: Batch, width: int) -> TransitionFeature:
    keys = TokenKeys(template).extract(batch)
    seen, counts = np.unique(keys[keys != 0], return_counts=True)
    values = KeyIndex(np.sort(seen[(-counts).argsort(kind="stable")[:MOST_SWITCH_VALUES]]))
    if len(seen) > len(values):
        message = (
            f"{template} has {len(seen):,} values. The {len(values)} most frequent get "
            "transitions of their own, and the others share one set."
        )
        warnings.warn(message, OnomaWarning, stacklevel=2)
    _limit(np.array([len(values) * width**2]), MOST_TRANSITIONS, "transitions", [template])
    return TransitionFeature(template, values)
