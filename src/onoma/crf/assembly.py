"""Building sparse weights from (feature, slot, value) entries."""

import numpy as np

from onoma.crf.weights import SPARSE, SparsityPattern
from onoma.runtime.arrays import Floats, Ints, bounds_of
from onoma.runtime.simd import LANES, zeros


def assemble_weights(
    like: SparsityPattern, features: Ints, slots: Ints, values: Floats
) -> tuple[SparsityPattern, Floats]:
    """Build weights with the features and the window of `like`. Duplicate entries are summed."""
    width, window = like.width, like.window
    cells, cell_numbers = np.unique(features.astype(np.int64) * window + slots, return_inverse=True)
    cell_features, cell_slots = np.divmod(cells, window)
    sizes = np.bincount(cell_features, minlength=len(like))
    bounds, rows = bounds_of(sizes), np.append(cell_slots, 0) // width
    firsts, limits = rows[bounds[:-1]] * width, (rows[bounds[1:] - 1] + 1) * width
    dense = (sizes * LANES >= limits - firsts) & (sizes > 1)
    sparsity = SparsityPattern(
        width,
        like.reach,
        np.where(dense, limits - firsts, sizes).astype(np.uint16),
        np.where(dense, firsts, SPARSE).astype(np.int16),
        cell_slots[~dense[cell_features]].astype(np.uint16),
    )
    places = sparsity.rows[cell_features, 0] + np.where(
        dense[cell_features],
        cell_slots - firsts[cell_features],
        np.arange(len(cells)) - bounds[cell_features],
    )
    weights = zeros((sparsity.size,))
    weights[places] = np.bincount(cell_numbers, values, len(cells))
    return sparsity, weights
