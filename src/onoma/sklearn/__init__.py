"""A drop-in for sklearn-crfsuite, on Onoma's engine."""

from onoma.runtime.extras import require_extra

with require_extra("sklearn", "onoma.sklearn"):
    from onoma.sklearn import metrics, scorers, utils
    from onoma.sklearn.estimator import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]
