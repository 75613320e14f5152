"""CRFsuite's five algorithms, each with the parameters that it takes and their defaults."""

import re
import sys
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from onoma.crf import lbfgs
from onoma.crf.iteration import Iteration
from onoma.crf.objective import Objective
from onoma.errors import OnomaError, choices
from onoma.sklearn import sgd
from onoma.sklearn.instances import FullBatchObjective, Instances
from onoma.sklearn.perceptron import UpdateRule

Count = Annotated[int, Meta(ge=1)]
NonNegative = Annotated[float, Meta(ge=0, le=1e15)]
Positive = Annotated[float, Meta(gt=0)]


class Algorithm(Struct):
    min_freq: float = 0.0
    all_possible_states: bool = False
    all_possible_transitions: bool = False
    max_iterations: Count = 100

    def iterations(self, objective: Objective, instances: Instances) -> Iterator[Iteration]:
        """Yield iterations until the algorithm's stopping rule is met."""
        raise NotImplementedError


class Lbfgs(Algorithm):
    max_iterations: Count = sys.maxsize
    c1: NonNegative = 0.0
    c2: NonNegative = 1.0
    num_memories: Count = 6
    epsilon: NonNegative = 1e-5
    period: Count = 10
    delta: NonNegative = 1e-5
    linesearch: Literal["MoreThuente", "Backtracking", "StrongBacktracking"] = "MoreThuente"
    max_linesearch: Count = 20

    def iterations(self, objective: Objective, instances: Instances) -> Iterator[Iteration]:
        trainer = lbfgs.Lbfgs(self.c1, self.c2, self.max_iterations, self.delta)
        strong = self.linesearch != "Backtracking"
        search = lbfgs.SearchOptions(
            self.num_memories, self.period, self.epsilon, self.max_linesearch, strong
        )
        accumulate = FullBatchObjective(objective, instances).accumulate
        return trainer.iterations(accumulate, lbfgs.preconditioner(objective), search)


class Sgd(Algorithm):
    max_iterations: Count = 1000
    c2: NonNegative = 1.0
    period: Count = 10
    delta: NonNegative = 1e-6
    calibration_eta: Positive = 0.1
    calibration_rate: Annotated[float, Meta(gt=1)] = 2.0
    calibration_samples: Count = 1000
    calibration_candidates: Count = 10
    calibration_max_trials: Count = 20

    def iterations(self, objective: Objective, instances: Instances) -> Iterator[Iteration]:
        calibration = sgd.Calibration(
            self.calibration_eta,
            self.calibration_rate,
            self.calibration_samples,
            self.calibration_candidates,
            self.calibration_max_trials,
        )
        return sgd.Sgd(objective, instances, self.c2).iterations(
            calibration, self.period, self.delta
        )


class Perceptron(Algorithm):
    epsilon: NonNegative = 0.0

    def rule(self) -> UpdateRule:
        return UpdateRule.perceptron()

    def iterations(self, objective: Objective, instances: Instances) -> Iterator[Iteration]:
        return self.rule().iterations(objective, instances, self.epsilon)


class PassiveAggressive(Perceptron):
    pa_type: Literal[0, 1, 2] = 1
    c: Positive = 1.0
    error_sensitive: bool = True
    averaging: bool = True

    def rule(self) -> UpdateRule:
        return UpdateRule.passive_aggressive(
            self.pa_type, self.c, self.error_sensitive, self.averaging
        )


class Arow(Perceptron):
    variance: Positive = 1.0
    gamma: Positive = 1.0

    def rule(self) -> UpdateRule:
        return UpdateRule.arow(self.variance, self.gamma)


ALGORITHMS: dict[str, type[Algorithm]] = {
    "lbfgs": Lbfgs,
    "l2sgd": Sgd,
    "ap": Perceptron,
    "pa": PassiveAggressive,
    "arow": Arow,
}
_LONG_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_PARAMETERS = dict.fromkeys(name for kind in ALGORITHMS.values() for name in kind.__struct_fields__)


def algorithm_of(parameters: Mapping[str, Any]) -> Algorithm:
    """Validate an estimator's parameters, in which None stands for the default."""
    name = str(parameters["algorithm"] or "lbfgs").lower()
    kind = ALGORITHMS.get(_LONG_NAMES.get(name, name))
    if kind is None:
        raise OnomaError(f'"{name}" is not an algorithm. {choices(name, ALGORITHMS)}')
    given = {key: parameters[key] for key in _PARAMETERS if parameters[key] is not None}
    for key, value in given.items():
        if key not in kind.__struct_fields__:
            known = ", ".join(kind.__struct_fields__)
            raise OnomaError(f'The algorithm "{name}" has no parameter {key}. It takes: {known}.')
        given[key] = value.item() if isinstance(value, np.generic) else value
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, key = re.split(r" - at `\$\.", str(error).rstrip("`"))
        expected = next(field.type for field in msgspec.structs.fields(kind) if field.name == key)
        if getattr(expected, "__origin__", None) is Literal:
            raise OnomaError(
                f"{key} is {given[key]!r}. {choices(str(given[key]), map(str, expected.__args__))}"
            ) from None
        raise OnomaError(f"{key} is {given[key]!r}. {problem.replace('`', '')}.") from None
