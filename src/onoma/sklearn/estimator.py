"""The estimator, with the parameters, methods and attributes of `sklearn_crfsuite.CRF`."""

# X is scikit-learn's name for the data.
# ruff: noqa: N803

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from onoma.errors import OnomaError
from onoma.runtime.atomic import atomic_file
from onoma.runtime.paths import PathLike
from onoma.runtime.threads import parallel_map, thread_count
from onoma.sklearn import training
from onoma.sklearn.algorithms import algorithm_of
from onoma.sklearn.fitted import FittedModel
from onoma.sklearn.log import TrainingLog
from onoma.sklearn.metrics import Labels, flat_accuracy_score
from onoma.sklearn.sequences import Chunk, Sequences, chunks
from onoma.sklearn.tagger import Tagger
from onoma.sklearn.training import LabelledItems


class CRF(BaseEstimator):  # type: ignore[misc]
    """A linear-chain CRF over items that are dicts of features or lists of strings.

    `algorithm` is "lbfgs", "l2sgd", "ap", "pa" or "arow". A parameter that is None has CRFsuite's
    default; `onoma.sklearn.algorithms` lists them. The learned attributes are None before `fit`.
    """

    training_log_: TrainingLog | None = None
    _fitted: FittedModel | None = None
    _tagger: Tagger | None = None

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: PathLike | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: None = None,
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.c = c
        self.error_sensitive = error_sensitive
        self.averaging = averaging
        self.variance = variance
        self.gamma = gamma
        self.verbose = verbose
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls

    def fit(
        self, X: Sequences, y: Labels, X_dev: Sequences | None = None, y_dev: Labels | None = None
    ) -> "CRF":
        """Dev data is scored after each iteration, into `training_log_`, and changes nothing."""
        if (X_dev is None) != (y_dev is None):
            raise OnomaError("Pass both X_dev and y_dev, or neither.")
        if self.trainer_cls is not None:
            raise OnomaError("trainer_cls must be None: Onoma runs no python-crfsuite trainer.")
        algorithm, threads = algorithm_of(self.get_params(deep=False)), thread_count(None)
        log = TrainingLog(self.verbose)
        with atomic_file(self.model_filename) if self.model_filename else nullcontext() as stream:
            data, dev = LabelledItems.of(X, y, "", threads), None
            if X_dev is not None and y_dev is not None:
                dev = LabelledItems.of(X_dev, y_dev, "_dev", threads)
            fitted = training.fit(algorithm, data, dev, log, threads)
            if stream:
                stream.write(fitted.to_bytes())
        self._fitted, self._tagger, self.training_log_ = fitted, None, log
        return self

    def predict(self, X: Sequences) -> np.ndarray:
        """An array of lists of labels; of rows, if all the sequences are equally long."""
        return _map_chunks(self._require_model().predict, X)

    def predict_single(self, xseq: Iterable[Any]) -> list[str]:
        return self._require_model().predict(next(chunks([xseq])))[0]

    def predict_marginals(self, X: Sequences) -> np.ndarray:
        """As `predict`, with a dict from label to probability in place of each label."""
        return _map_chunks(self._require_model().marginals, X)

    def predict_marginals_single(self, xseq: Iterable[Any]) -> list[dict[str, float]]:
        return self._require_model().marginals(next(chunks([xseq])))[0]

    def score(self, X: Sequences, y: Labels) -> float:
        """The share of items that get the right label."""
        return float(flat_accuracy_score(y, self.predict(X)))

    @property
    def tagger_(self) -> Tagger | None:
        if self._tagger is None and (model := self._model()):
            self._tagger = Tagger(model)
        return self._tagger

    @property
    def classes_(self) -> list[str] | None:
        """The labels, in the order in which training met them."""
        return list(model.weights.labels) if (model := self._model()) else None

    @property
    def size_(self) -> int | None:
        """The size of the model's file, in bytes."""
        return len(model.to_bytes()) if (model := self._model()) else None

    @property
    def num_attributes_(self) -> int | None:
        return len(model.attributes) if (model := self._model()) else None

    @property
    def attributes_(self) -> list[str] | None:
        """The names of the features that have a weight, sorted."""
        return sorted(model.attributes) if (model := self._model()) else None

    @property
    def state_features_(self) -> dict[tuple[str, str], float] | None:
        """The weights that are not zero, by attribute and label."""
        return model.state_features if (model := self._model()) else None

    @property
    def transition_features_(self) -> dict[tuple[str, str], float] | None:
        """The weights that are not zero, by a label and the label after it."""
        return model.transition_features if (model := self._model()) else None

    def __sklearn_is_fitted__(self) -> bool:
        return self._model() is not None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_tagger": None}

    def _model(self) -> FittedModel | None:
        if self._fitted is None and self.model_filename and Path(self.model_filename).is_file():
            with Path(self.model_filename).open("rb") as stream:
                self._fitted = FittedModel.read(stream, os.fspath(self.model_filename))
        return self._fitted

    def _require_model(self) -> FittedModel:
        if model := self._model():
            return model
        missing = f", and there is no file {self.model_filename}" if self.model_filename else ""
        raise NotFittedError(f"This CRF is not fitted{missing}. Call fit first.")


def _map_chunks(work: Callable[[Chunk], list[Any]], sequences: Sequences) -> np.ndarray:
    results = parallel_map(work, chunks(sequences), thread_count(None))
    return np.array(list(chain.from_iterable(results)), object)
