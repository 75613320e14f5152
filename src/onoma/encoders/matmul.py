"""Matrix multiplication in float32, with the widest SIMD vectors that the processor has.

Unlike BLAS, it adds its terms in one fixed order, so a word's result does not depend on which
other words are computed with it, on the number of cores, or on the width of the vectors.
"""

import numpy as np
from llvmlite import binding

from onoma.runtime import simd
from onoma.runtime.arrays import Floats
from onoma.runtime.kernel import helper, kernel
from onoma.runtime.simd import LANES, Lanes

_TILE_ROWS = 6
"""Six rows of two vectors fill twelve of the sixteen registers that AVX2 has."""
_WIDE = 2 * LANES if binding.get_host_cpu_features().get("avx512f") else LANES
_load, _store, _spread, _multiply_add = simd.make_operations(_WIDE)


def multiply(left: Floats, right: Floats, product: Floats) -> None:
    """product = left @ right, where the rows of `right` are whole vectors."""
    _multiply(left, left.shape[1], 1, right, product)


def multiply_transposed(left: Floats, right: Floats, product: Floats) -> None:
    """product = left.T @ right"""
    _multiply(left, 1, left.shape[1], right, product)


def _multiply(left: Floats, row_step: int, term_step: int, right: Floats, product: Floats) -> None:
    if product.shape[1] >= _WIDE:
        _multiply_tiles(left, row_step, term_step, right, product)
    else:  # a row is half a vector
        twice = np.empty((len(product), _WIDE), np.float32)
        _multiply_tiles(left, row_step, term_step, np.concatenate([right, right], 1), twice)
        product[:] = twice[:, :LANES]


@helper
def _advanced(sums: Lanes, factor: np.float32, first: Lanes, second: Lanes) -> Lanes:
    factors = _spread(factor)
    return _multiply_add(factors, first, sums[0]), _multiply_add(factors, second, sums[1])


@helper
def _put(product: Floats, row: int, near: int, far: int, sums: Lanes) -> None:
    _store(product, row * product.shape[1] + near, sums[0])
    _store(product, row * product.shape[1] + far, sums[1])


@kernel
def _multiply_tiles(
    left: Floats, row_step: int, term_step: int, right: Floats, product: Floats
) -> None:
    """A tile that overhangs the edge repeats the last row or columns, and stores them twice."""
    cells, last, width = left.flat, len(product) - 1, product.shape[1]
    for column in range(0, width, 2 * _WIDE):
        near, far = min(column, width - _WIDE), min(column + _WIDE, width - _WIDE)
        for r0 in range(0, len(product), _TILE_ROWS):
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            s0 = s1 = s2 = s3 = s4 = s5 = _spread(0.0), _spread(0.0)
            for term in range(len(right)):
                a, b = _load(right, term * width + near), _load(right, term * width + far)
                at = term * term_step
                s0 = _advanced(s0, cells[r0 * row_step + at], a, b)
                s1 = _advanced(s1, cells[r1 * row_step + at], a, b)
                s2 = _advanced(s2, cells[r2 * row_step + at], a, b)
                s3 = _advanced(s3, cells[r3 * row_step + at], a, b)
                s4 = _advanced(s4, cells[r4 * row_step + at], a, b)
                s5 = _advanced(s5, cells[r5 * row_step + at], a, b)
            _put(product, r0, near, far, s0)
            _put(product, r1, near, far, s1)
            _put(product, r2, near, far, s2)
            _put(product, r3, near, far, s3)
            _put(product, r4, near, far, s4)
            _put(product, r5, near, far, s5)
