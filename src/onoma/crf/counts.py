"""The observed (empirical) feature counts of the gold paths."""

import numpy as np

from onoma.crf.lattice import split_into_runs, tokens_of
from onoma.crf.objective import Objective
from onoma.runtime.arrays import Floats

_CELLS_PER_RUN = 500_000


def observed_counts(objective: Objective, values: Floats) -> Floats:
    """Sum each parameter's feature over the gold paths, giving the features these values."""
    counts = np.zeros(objective.size, np.float32)
    examples, width = objective.likelihood.examples, objective.likelihood.width
    features, sparsity = objective.features._replace(values=values), objective.sparsity
    gold, transitions = examples.gold, objective.split(counts)[1]
    touched = np.empty(len(sparsity), np.uint8)
    for run in split_into_runs(examples.sequences, _CELLS_PER_RUN // width):
        tokens, uses = tokens_of(run), features.uses(run, sparsity.reach)
        truth = np.zeros((len(tokens), width), np.float32)
        truth[np.arange(len(tokens)), gold[tokens]] = 1
        all_rows = np.ones(len(tokens), np.uint8)
        sparsity.add_gradient(counts, uses, truth, all_rows, range(len(sparsity)), touched)
        later = tokens[tokens > run[:, 0].repeat(run[:, 1] - run[:, 0])]
        np.add.at(transitions, (examples.edges[later], gold[later], gold[later - 1]), np.float32(1))
    transitions[0] = transitions.sum(axis=0)
    return counts
