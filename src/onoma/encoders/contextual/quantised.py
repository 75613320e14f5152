"""Quantised linear layers: 7-bit inputs times 8-bit weights, with a scale for each output."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from onoma.encoders.contextual.dot_products import (
    GROUP,
    INSTRUCTIONS,
    TILE_COLUMNS,
    TILE_ROWS,
    store_tile,
)
from onoma.encoders.contextual.rows import STEPS, ZERO, quantise_rows
from onoma.runtime.arrays import Bytes, Floats, Ints, require, require_array
from onoma.runtime.kernel import kernel
from onoma.runtime.simd import LANES

PANEL = 64
"""Outputs are padded to a multiple of this, which whole tiles fill in every instruction set."""

_MAX_SIZE = 1 << 14
_CACHE_LINE = 64


class Packed(NamedTuple):
    """A layer as kernels read it. An output is (sum - offset) * scale + bias."""

    weights: np.ndarray
    offsets: Ints
    scales: Floats
    biases: Floats


class Linear(Struct, dict=True):
    weights: np.ndarray
    """(inputs, outputs). A real weight is this integer times its output's scale."""
    scales: np.ndarray
    biases: np.ndarray

    def __post_init__(self) -> None:
        require_array(self.weights, np.int8, (None, None), "encoder")
        require(0 < min(self.weights.shape) <= max(self.weights.shape) <= _MAX_SIZE, "encoder")
        require(self.inputs % LANES == 0, "encoder")
        for values in (self.scales, self.biases):
            require_array(values, np.float32, (self.outputs,), "encoder")
            require((abs(values) < 1e4).all(), "encoder")

    @classmethod
    def of(cls, weights: Floats, biases: Floats) -> "Linear":
        scales = np.maximum(abs(weights).max(axis=0), 1e-9).astype(np.float32) / np.float32(127)
        integers = np.ascontiguousarray(np.rint(weights / scales), np.int8)
        return cls(integers, scales, biases.astype(np.float32))

    @property
    def inputs(self) -> int:
        return int(self.weights.shape[0])

    @property
    def outputs(self) -> int:
        return int(self.weights.shape[1])

    @cached_property
    def packed(self) -> Packed:
        padding = 0, -self.outputs % PANEL
        weights = np.pad(self.weights, ((0, 0), padding))
        tiles = weights.reshape(self.inputs // GROUP, GROUP, -1, INSTRUCTIONS.columns)
        return Packed(
            aligned(tiles.transpose(2, 0, 3, 1).ravel()),
            weights.sum(axis=0, dtype=np.int32) * np.int32(ZERO),
            np.pad(self.scales / np.float32(STEPS), padding),
            np.pad(self.biases, padding),
        )

    def apply(self, inputs: Bytes, rows: Ints) -> Floats:
        """Return the outputs for these rows of quantised inputs."""
        packed, count = self.packed, whole_tiles(len(rows))
        sources = np.zeros((count, 1), np.int32)
        sources[: len(rows), 0] = rows
        outputs = np.empty((count, len(packed.biases)), np.float32)
        _apply(inputs, sources, *packed, outputs)
        return outputs[: len(rows), : self.outputs]


def whole_tiles(rows: int) -> int:
    return -(-rows // TILE_ROWS) * TILE_ROWS


def aligned(values: np.ndarray) -> np.ndarray:
    """Copy an array of bytes to the start of a cache line, so that no load straddles two."""
    room = np.empty(values.size + _CACHE_LINE, values.dtype)
    start = -room.__array_interface__["data"][0] % _CACHE_LINE
    copy = room[start : start + values.size].reshape(values.shape)
    copy[:] = values
    return copy


def quantise(values: Floats) -> Bytes:
    """The rows must be whole SIMD vectors."""
    codes = np.empty(values.shape, np.uint8)
    _quantise(values, codes)
    return codes


def dequantise(codes: Bytes) -> Floats:
    return (codes.astype(np.float32) - np.float32(ZERO)) * np.float32(1 / STEPS)


@kernel
def _quantise(values: Floats, codes: Bytes) -> None:
    quantise_rows(values, codes)


@kernel
def _apply(
    inputs: Bytes,
    sources: Ints,
    weights: np.ndarray,
    offsets: Ints,
    scales: Floats,
    biases: Floats,
    outputs: Floats,
) -> None:
    for row in range(0, len(sources), TILE_ROWS):
        for column in range(0, outputs.shape[1], TILE_COLUMNS):
            store_tile(inputs, sources, weights, offsets, scales, biases, outputs, row, column)
