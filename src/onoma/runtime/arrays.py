"""Names for array types, and the check that stored arrays pass before a kernel reads them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
"""Unicode code points, or bit masks."""
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Keys = NDArray[np.uint64]
"""Hash keys: see `runtime.keys`."""
Slots = NDArray[np.uint16]


def require(condition: object, what: str) -> None:
    """Refuse inconsistent stored data. Kernels check no bounds, so loading must."""
    if not condition:
        raise ValueError(f"inconsistent {what}")


def require_array(
    array: NDArray[Any], dtype: DTypeLike, shape: tuple[int | None, ...], what: str
) -> None:
    """Require a type and a shape, in which None stands for any length."""
    require(array.dtype == dtype and array.ndim == len(shape), what)
    require(all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)), what)


def require_bounds(bounds: Ints, total: int, what: str) -> None:
    """Require the boundaries of consecutive ranges that together cover `total` items."""
    require_array(bounds, np.int32, (None,), what)
    require(len(bounds) and bounds[0] == 0 and bounds[-1] == total, what)
    require((bounds[:-1] <= bounds[1:]).all(), what)


def bounds_of(lengths: NDArray[np.integer]) -> Ints:
    """Return the boundaries of consecutive ranges of these lengths: 0, then the running total."""
    bounds = np.zeros(len(lengths) + 1, np.int32)
    np.add.accumulate(lengths, out=bounds[1:])
    return bounds


def positions(starts: Ints, ends: Ints) -> Ints:
    """Concatenate `range(start, end)` for each start and end."""
    bounds = bounds_of(lengths := ends - starts)
    shifts: Ints = (starts - bounds[:-1]).repeat(lengths)
    return np.arange(bounds[-1], dtype=np.int32) + shifts
