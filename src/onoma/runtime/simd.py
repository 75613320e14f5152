"""SIMD vectors for kernels: eight float32 lanes, which LLVM maps onto vector instructions.

A row of tag scores is a few dozen numbers. On loops that short, automatic vectorisation spends
more time choosing a code path than running it. Explicit lanes also fix the order of every sum.

numba's cache does not see edits to this file: delete the `__pycache__` folders after one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from onoma.runtime.kernel import helper

LANES = 8
Lanes = Any
_MIN_ALIGNED_SIZE = 8192


def _vector_type(count: int) -> Any:
    return ir.VectorType(ir.FloatType(), count)


_FLOATS = _vector_type(LANES)
_INTEGER = ir.IntType(32)
_INTEGERS = ir.VectorType(_INTEGER, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"lanes{count}")


_LANES = _LanesType(LANES)
register_model(_LanesType)(
    lambda owner, kind: models.PrimitiveModel(owner, kind, _vector_type(kind.count))
)


def pad_to_lanes(count: int) -> int:
    """Round the count up to a multiple of LANES."""
    return -(-count // LANES) * LANES


def zeros(shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Return zeros, aligned so that no vector straddles cache lines, which would slow stores."""
    size = math.prod(shape)
    if size < _MIN_ALIGNED_SIZE:
        return np.zeros(shape, np.float32)
    buffer = np.zeros(size + LANES, np.float32)
    start = -buffer.__array_interface__["data"][0] // 4 % LANES
    return buffer[start : start + size].reshape(shape)


def _operation(signature: Any, emit: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for kernels, whose LLVM code `emit(builder, *operands)` generates."""
    typed = signature, lambda context, builder, _, operands: emit(builder, *operands)
    by_arity = (lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed)
    operation: Callable[..., Any] = intrinsic(by_arity[len(signature.args) - 1])
    return operation


def _llvm_intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        floats = operands[0].type
        kind, full = ir.FunctionType(floats, [floats] * len(operands)), f"{name}.v{floats.count}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{full}")
        return builder.call(function, operands)

    return emit


def _address(context: Any, builder: Any, signature: Any, operands: Any, count: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, operands[0])
    if context.enable_boundscheck:
        for lane in (0, count - 1):
            index = builder.add(operands[1], operands[1].type(lane))
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [operands[1]]), _vector_type(count).as_pointer())


def _is_floats(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def make_operations(count: int) -> tuple[Callable[..., Any], ...]:
    """Make `load`, `store`, `broadcast` and `multiply_add` for vectors of `count` lanes."""
    kind = _LanesType(count)

    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            return builder.load(_address(context, builder, signature, operands, count), align=4)

        return (kind(array, types.int64), emit) if _is_floats(array) else None

    def store(_: Any, array: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            address = _address(context, builder, signature, operands, count)
            builder.store(operands[2], address, align=4)
            return context.get_dummy_value()

        return (types.void(array, types.int64, kind), emit) if _is_floats(array) else None

    def spread(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_vector_type(count)(None), number, _INTEGER(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INTEGER, count)(None))

    fused = _operation(kind(kind, kind, kind), _llvm_intrinsic("fmuladd"))
    return intrinsic(load), intrinsic(store), _operation(kind(types.float32), spread), fused


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, operands[0]).data
        address = builder.bitcast(builder.gep(data, [operands[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[_INTEGER] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INTEGER(0), _INTEGER(3), _INTEGER(1)])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


def _shift(step: int) -> Callable[..., Any]:
    order = _INTEGERS(list(range(LANES - step, 2 * LANES - step)))
    return lambda builder, before, value: builder.shuffle_vector(before, value, order)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        for step in (4, 2, 1):
            other = builder.shuffle_vector(
                value, value, _INTEGERS([n ^ step for n in range(LANES)])
            )
            value = combine(builder, value, other)
        return builder.extract_element(value, _INTEGER(0))

    return emit


def _where_positive(builder: Any, test: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _FLOATS(None)), a, b)


def _positive_bits(builder: Any, test: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", test, _FLOATS(None)), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


def _power_of_two(builder: Any, whole: Any) -> Any:
    exponent = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS([127] * LANES))
    return builder.bitcast(builder.shl(exponent, _INTEGERS([23] * LANES)), _FLOATS)


_UNARY, _BINARY, _TERNARY = (_LANES(*[_LANES] * arity) for arity in (1, 2, 3))

load, store, broadcast, multiply_add = make_operations(LANES)
"""load(array, index) and store(array, index, lanes) take a flat index into a contiguous array.

spread(number) broadcasts a number to every lane. multiply_add(a, b, c) is a * b + c.
"""
prefetch: Callable[..., None] = intrinsic(_prefetch)
"""prefetch(array, index): a hint to the cache, which is harmless out of bounds."""
add = _operation(_BINARY, ir.IRBuilder.fadd)
subtract = _operation(_BINARY, ir.IRBuilder.fsub)
multiply = _operation(_BINARY, ir.IRBuilder.fmul)
divide = _operation(_BINARY, ir.IRBuilder.fdiv)
maximum = _operation(_BINARY, _maximum)
shift_one = _operation(_BINARY, _shift(1))
"""shift_one(before, lanes): shift the lanes up by one, filling from the end of `before`."""
shift_two = _operation(_BINARY, _shift(2))
square_root = _operation(_UNARY, _llvm_intrinsic("sqrt"))
where_positive = _operation(_TERNARY, _where_positive)
"""where_positive(test, a, b): a in the lanes where test > 0, and b in the others."""
reduce_sum = _operation(types.float32(_LANES), _reduction(ir.IRBuilder.fadd))
reduce_max = _operation(types.float32(_LANES), _reduction(_maximum))
positive_bits = _operation(types.int64(_LANES), _positive_bits)
"""Bit i is set where lane i is positive."""
trailing_zeros = _operation(
    types.int64(types.int64), lambda builder, bits: builder.cttz(bits, cgutils.true_bit)
)
_round = _operation(_UNARY, _llvm_intrinsic("rint"))
_exp2 = _operation(_UNARY, _power_of_two)

_LOG_2 = float(np.log(2))


@helper
def exp(x: Lanes) -> Lanes:
    """Compute exp(x) for x <= 0. Below -60 it gives 0, so that later products are not denormal."""
    # exp(x) = 2^n exp(r), with |r| <= log(2) / 2 and exp(r) by its Taylor series.
    clipped = maximum(x, broadcast(-60.0))
    n = _round(multiply(clipped, broadcast(1 / _LOG_2)))
    r = multiply_add(n, broadcast(-_LOG_2), clipped)
    series = multiply_add(broadcast(1 / 720), r, broadcast(1 / 120))
    series = multiply_add(series, r, broadcast(1 / 24))
    series = multiply_add(series, r, broadcast(1 / 6))
    series = multiply_add(series, r, broadcast(1 / 2))
    series = multiply_add(series, r, broadcast(1.0))
    series = multiply_add(series, r, broadcast(1.0))
    return where_positive(add(x, broadcast(60.0)), multiply(series, _exp2(n)), broadcast(0.0))
