"""Limits on a tagger's size, which turn running out of memory into a clear error."""

from collections.abc import Sequence

import numpy as np

from onoma.errors import OnomaError
from onoma.features.templates import Template

MAX_TAGS = 2048
MAX_WEIGHTS = 250_000_000
MAX_TRANSITIONS = 8_000_000
MAX_TRANSITION_MATRICES = 256
"""Every step of training works through all the matrices, used or not."""
MAX_PLANNING_BYTES = 4_000_000_000


def check_limit(counts: np.ndarray, limit: int, what: str, templates: Sequence[Template]) -> None:
    """Refuse a total above the limit. `counts` has one number for each template."""
    if counts.sum() > limit:
        raise OnomaError(
            f"The recipe makes {int(counts.sum()):,} {what} on this corpus, and the limit is "
            f"{limit:,}. The costliest template is {templates[int(counts.argmax())]}, with "
            f"{int(counts.max()):,}: narrow it or leave it out."
        )
