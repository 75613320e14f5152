"""The expected calibration error: how far confidences are from the observed accuracy."""

from collections.abc import Sequence

_BINS = 10


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float | None:
    """The expected calibration error of (confidence, correct) pairs, over bins of equal width.

    It is sum_b n_b/n * |accuracy_b - mean confidence_b|, which is sum_b |sum_i (y_i - p_i)| / n.
    None if every confidence is 1, which is what a file without confidences gives.
    """
    if all(confidence == 1 for confidence, _ in outcomes):
        return None
    gaps = [0.0] * _BINS
    for confidence, correct in outcomes:
        gaps[min(max(int(confidence * _BINS), 0), _BINS - 1)] += correct - confidence
    return sum(map(abs, gaps)) / len(outcomes)
