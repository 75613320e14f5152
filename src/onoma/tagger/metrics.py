"""F1 on arrays of spans, by which training on dev data stops early."""

import numpy as np

from onoma.features.batch import Spans


def span_f1(gold: Spans, predicted: Spans) -> float:
    """Return F1 as a fraction. The spans of each side must not overlap."""
    _, ours, theirs = np.intersect1d(gold.starts, predicted.starts, True, return_indices=True)
    hits = (gold.ends[ours] == predicted.ends[theirs]) & (
        gold.labels[ours] == predicted.labels[theirs]
    )
    return 2 * int(hits.sum()) / max(len(gold.starts) + len(predicted.starts), 1)
