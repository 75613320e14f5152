"""Sparse weights put together from lists of entries."""

import numpy as np

from onoma.crf.weights import LISTED, SparsityPattern
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.runtime.simd import LANES, zeros


def assembled(
    like: SparsityPattern, features: Ints, slots: Ints, values: Floats
) -> tuple[SparsityPattern, Floats]:
    """Weights for these entries, with the features and the window of `like`. Equal entries add."""
    width, window = like.width, like.window
    cells, owners = np.unique(features.astype(np.int64) * window + slots, return_inverse=True)
    own_features, own_slots = np.divmod(cells, window)
    sizes = np.bincount(own_features, minlength=len(like))
    bounds, rows = bounds_of(sizes), np.append(own_slots, 0) // width
    firsts, limits = rows[bounds[:-1]] * width, (rows[bounds[1:] - 1] + 1) * width
    whole = (sizes * LANES >= limits - firsts) & (sizes > 1)
    support = SparsityPattern(
        width,
        like.reach,
        np.where(whole, limits - firsts, sizes).astype(np.uint16),
        np.where(whole, firsts, LISTED).astype(np.int16),
        own_slots[~whole[own_features]].astype(np.uint16),
    )
    places = support.rows[own_features, 0] + np.where(
        whole[own_features],
        own_slots - firsts[own_features],
        np.arange(len(cells)) - bounds[own_features],
    )
    weights = zeros((support.size,))
    weights[places] = np.bincount(owners, values, len(cells))
    return support, weights
