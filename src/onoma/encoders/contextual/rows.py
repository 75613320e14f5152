"""Quantising rows of floats inside kernels, with or without layer normalisation.

The code is written for vectors of 16 floats, which LLVM splits on narrower processors. Sums are
made in a fixed order and without fused multiply-adds, so every processor gives the same bytes.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from onoma.encoders.contextual.dot_products import address, broadcast, call, maximum

ZERO, STEPS = 64, 16
"""A value x is stored as the byte ZERO + STEPS x, from 0 to 127."""
LOWEST, HIGHEST = -ZERO / STEPS, (127 - ZERO) / STEPS
"""Values are normalised to variance 1, and clipped to this range in training too."""
EPSILON = 1e-5
ROW_LANES = 16

_FLOAT, _I32 = ir.FloatType(), ir.IntType(32)


def _to_bytes(builder: Any, values: Any, scale: Any, shift: Any) -> Any:
    """Return (values * scale + shift) rounded down, and clipped. NaN gives 0."""
    count = values.type.count
    moved = builder.fadd(builder.fmul(values, scale), shift)
    low, top = maximum(builder, moved, values.type(None)), values.type([127.0] * count)
    clipped = builder.select(builder.fcmp_ordered("<", low, top), low, top)
    whole = builder.fptosi(clipped, ir.VectorType(_I32, count))
    return builder.trunc(whole, ir.VectorType(ir.IntType(8), count))


def _total(builder: Any, vector: Any) -> Any:
    for step in (8, 4, 2, 1):
        order = ir.VectorType(_I32, ROW_LANES)([lane ^ step for lane in range(ROW_LANES)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, order))
    return builder.extract_element(vector, _I32(0))


def _emit_normalise(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    x, codes = (
        context.make_array(signature.args[n])(context, builder, operands[n]) for n in (0, 2)
    )
    width, vector = builder.extract_value(x.shape, 1), ir.VectorType(_FLOAT, ROW_LANES)
    source = address(builder, x.data, vector, (operands[1], width))
    target = address(
        builder, codes.data, ir.VectorType(ir.IntType(8), ROW_LANES), (operands[3], width)
    )
    count = builder.udiv(width, width.type(ROW_LANES))
    sums, squares = (cgutils.alloca_once(builder, vector) for _ in range(2))
    for total in (sums, squares):
        builder.store(vector(None), total)
    with cgutils.for_range(builder, count) as step:
        values = builder.load(builder.gep(source, [step.index]), align=4)
        builder.store(builder.fadd(builder.load(sums), values), sums)
        builder.store(builder.fadd(builder.load(squares), builder.fmul(values, values)), squares)
    size = builder.sitofp(width, _FLOAT)
    mean, square = (
        builder.fdiv(_total(builder, builder.load(total)), size) for total in (sums, squares)
    )
    variance = maximum(builder, builder.fsub(square, builder.fmul(mean, mean)), _FLOAT(0))
    deviation = call(builder, "llvm.sqrt.f32", _FLOAT, builder.fadd(variance, _FLOAT(EPSILON)))
    scale = builder.fdiv(_FLOAT(STEPS), deviation)
    shift = builder.fsub(_FLOAT(ZERO + 0.5), builder.fmul(mean, scale))
    factors = [broadcast(builder, number, ROW_LANES) for number in (scale, shift)]
    with cgutils.for_range(builder, count) as step:
        values = builder.load(builder.gep(source, [step.index]), align=4)
        builder.store(
            _to_bytes(builder, values, *factors), builder.gep(target, [step.index]), align=1
        )
    return context.get_dummy_value()


def _emit_quantise(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    x, codes = (
        context.make_array(signature.args[n])(context, builder, operands[n]) for n in (0, 1)
    )
    vector = ir.VectorType(_FLOAT, 8)
    source = address(builder, x.data, vector)
    target = address(builder, codes.data, ir.VectorType(ir.IntType(8), vector.count))
    factors = [vector([number] * vector.count) for number in (float(STEPS), ZERO + 0.5)]
    with cgutils.for_range(builder, builder.udiv(x.nitems, x.nitems.type(vector.count))) as step:
        values = builder.load(builder.gep(source, [step.index]), align=4)
        builder.store(
            _to_bytes(builder, values, *factors), builder.gep(target, [step.index]), align=1
        )
    return context.get_dummy_value()


_FLOATS, _BYTES = types.float32[:, ::1], types.uint8[:, ::1]
normalise_row: Callable[..., None] = intrinsic(
    lambda _, x, row, codes, code_row: (
        types.void(_FLOATS, types.int64, _BYTES, types.int64),
        _emit_normalise,
    )
)
"""normalise_row(x, row, codes, code_row). The width must be a multiple of ROW_LANES."""
quantise_rows: Callable[..., None] = intrinsic(
    lambda _, x, codes: (types.void(_FLOATS, _BYTES), _emit_quantise)
)
"""quantise_rows(x, codes). The width must be a multiple of 8."""
