"""What an optimiser yields after each iteration, and a rule for when to stop."""

from collections.abc import Sequence
from typing import NamedTuple

from onoma.runtime.arrays import Floats


class Iteration(NamedTuple):
    loss: float
    parameters: Floats
    """The result, if training ends here. The next iteration may overwrite it."""


def has_converged(losses: Sequence[float], period: int, tolerance: float) -> bool:
    """Return whether the last `period` iterations lowered the loss by at most `tolerance` of it."""
    return len(losses) > period and losses[-1 - period] - losses[-1] <= tolerance * losses[-1]
