"""F1 on arrays of spans, which is measured on dev data for early stopping."""

import numpy as np

from onoma.features.batch import Spans


def span_f1(gold: Spans, predicted: Spans) -> float:
    """Return F1 as a fraction. The spans of each side must not overlap."""
    _, in_gold, in_predicted = np.intersect1d(
        gold.starts, predicted.starts, True, return_indices=True
    )
    same_end = gold.ends[in_gold] == predicted.ends[in_predicted]
    hits = same_end & (gold.labels[in_gold] == predicted.labels[in_predicted])
    return 2 * int(hits.sum()) / max(len(gold.starts) + len(predicted.starts), 1)
