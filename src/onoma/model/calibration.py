"""Calibrating confidences by Platt scaling: one curve for each depth, fitted on held-out data."""

from collections.abc import Sequence

import numpy as np

from onoma.features.batch import Spans
from onoma.model.nesting import EntityArrays
from onoma.runtime.arrays import Floats

Curve = tuple[float, float]
"""The slope and the shift of the log odds (Platt, 1999)."""

_PRIOR_STRENGTH = 4.0
"""Regularises a curve towards the identity, which matters where there are few entities."""
_MIN_PROBABILITY = 1e-5
"""Probabilities are clipped to this distance from 0 and 1, so that their log odds are finite."""


def calibrate(found: EntityArrays, curves: Sequence[Curve]) -> EntityArrays:
    own = np.array(curves).take(found.depths, axis=0, mode="clip")
    confidences = _logistic(_log_odds(found.confidences) * own[:, 0] + own[:, 1])
    return EntityArrays(*found[:4], confidences.astype(np.float32))


def fit_curves(found: EntityArrays, truth: Sequence[Spans], depths: int) -> list[Curve]:
    """`truth` has the same label numbers as `found`."""
    gold = {span for level in truth for span in zip(*(c.tolist() for c in level), strict=True)}
    correct = np.array(
        [span in gold for span in zip(*(c.tolist() for c in found[:3]), strict=True)]
    )
    chosen = (found.depths == depth for depth in range(depths))
    return [_fit(_log_odds(found.confidences[own]), correct[own]) for own in chosen]


def _fit(log_odds: np.ndarray, correct: np.ndarray) -> Curve:
    """Newton's method with a fixed bound on the Hessian: the logistic's slope is at most 1/4."""
    inputs, identity = np.array([log_odds, np.ones_like(log_odds)]), np.array([1.0, 0.0])
    curve = identity
    bound = (inputs[:, None] * inputs).sum(axis=2) / 4 + _PRIOR_STRENGTH * np.eye(2)
    for _ in range(200):
        errors = _logistic(curve[0] * log_odds + curve[1]) - correct
        slope = (inputs * errors).sum(axis=1) + _PRIOR_STRENGTH * (curve - identity)
        curve = curve - np.linalg.solve(bound, slope)
    return round(max(float(curve[0]), 0.05), 4), round(float(curve[1]), 4)


def _log_odds(probabilities: Floats) -> np.ndarray:
    clipped = np.minimum(
        np.maximum(probabilities, _MIN_PROBABILITY, dtype=np.float64), 1 - _MIN_PROBABILITY
    )
    log_odds: np.ndarray = np.log(clipped / (1 - clipped))
    return log_odds


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    probabilities: np.ndarray = 1 / (1 + np.exp(np.minimum(-log_odds, 30)))
    return probabilities
