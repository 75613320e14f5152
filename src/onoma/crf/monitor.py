"""An optimiser's callbacks, for progress and for early stopping."""

from collections.abc import Callable
from typing import NamedTuple

from onoma.runtime.arrays import Floats


class Monitor(NamedTuple):
    progress: Callable[[float, float], None] = lambda done, total: None
    """Called with the number of passes over the corpus so far, and the most that there may be."""
    quality: Callable[[Floats], float] | None = None
    """Scores parameters on held-out data; higher is better."""
