"""The paired bootstrap: confidence intervals and p-values, with one resample for all systems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.runtime.arrays import Ints

RESAMPLES = 2000
FEWEST_DOCUMENTS = 20
"""A corpus with fewer documents is resampled by sentence."""
Reals = NDArray[np.float64]


class Difference(NamedTuple):
    """A difference in points of F1, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float
    """The two-sided p-value: twice the share of resamples on the rarer side of zero, or at it."""

    @classmethod
    def of(cls, value: float, resampled: Reals) -> "Difference":
        rarer = min(np.count_nonzero(resampled <= 0), np.count_nonzero(resampled >= 0))
        return cls(value, *interval(resampled), min(2 * (int(rarer) + 1) / (len(resampled) + 1), 1))


def resampled_f1(systems: Sequence[Ints], weights: Sequence[float], seed: int) -> Reals:
    """Return F1 in the shape (systems, RESAMPLES).

    Each system's counts have the shape (units, measures, 3), for TP, FP and FN.
    """
    counts = np.stack(systems, axis=1)
    units = len(counts)
    # A unit without any count adds nothing, so only how often the others are drawn matters.
    nonempty = counts[counts.any(axis=(1, 2, 3))]
    cells = nonempty.reshape(len(nonempty), counts[0].size).astype(np.float64)
    random = np.random.default_rng(seed)
    totals = np.empty((RESAMPLES, *counts.shape[1:]))
    for total, draws in zip(
        totals, random.binomial(units, len(cells) / units, RESAMPLES), strict=True
    ):
        times = np.bincount(random.integers(max(len(cells), 1), size=draws), minlength=len(cells))
        total.flat = times @ cells
    tp, fp, fn = totals.transpose(3, 1, 0, 2)
    scores: Reals = (200 * tp / np.maximum(2 * tp + fp + fn, 1)) @ np.array(weights)
    return scores


def interval(resampled: Reals) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return low, high
