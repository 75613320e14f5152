"""A model's uncertainty about whole sentences, by which active learning ranks them."""

import numpy as np

from onoma.annotators.base import Annotator
from onoma.features.batch import Batch, whole_sentences
from onoma.model.pipeline import Pipeline
from onoma.tagger.decoding import Lattice
from onoma.tagger.viterbi import TaggedSpans


def surprisals(pipeline: Pipeline[Annotator], batch: Batch) -> np.ndarray:
    """For each sentence, return minus the log probability of its best analysis, at all depths."""
    totals = np.zeros(len(batch.sentences) - 1)

    def measure(depth: int, lattice: Lattice) -> TaggedSpans:
        tagged, logs = lattice.best_spans_with_log_probabilities()
        np.subtract.at(totals, batch.sentences.searchsorted(lattice.sequences[:, 2]), logs)
        return tagged

    pipeline.find(batch, whole_sentences(batch), measure)
    return totals
