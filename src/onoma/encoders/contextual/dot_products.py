"""The innermost loop of an integer matrix product, for each SIMD instruction set.

An input is a byte from 0 to 127, and a weight is a signed byte. With only seven bits of input,
AVX2's 16-bit sums of two products cannot saturate, and ARM's signed instruction reads the inputs
rightly. So every instruction set computes the exact sum, and gives the same result.

numba's cache does not see edits to this file: delete the `__pycache__` folders after one.
"""

import platform
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

TILE_ROWS = 4
GROUP = 4
"""Each 32-bit lane adds up this many products in one step."""

_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))


class InstructionSet(NamedTuple):
    name: str
    features: frozenset[str]
    lanes: int
    vectors: int
    """A tile has this many vectors in each row, so that its sums fit in the registers."""
    dot: Callable[[Any, Any, Any, Any], Any]
    """Emits code that adds the products of the inputs' and weights' bytes to each lane's sum."""

    @property
    def columns(self) -> int:
        return self.lanes * self.vectors


def call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


def address(builder: Any, base: Any, kind: Any, *terms: tuple[Any, Any]) -> Any:
    """Return a pointer to `kind`, as many elements after `base` as the sum of these products."""
    for factors in terms:
        offset = builder.mul(*(_I64(f) if isinstance(f, int) else f for f in factors))
        base = builder.gep(base, [offset])
    return builder.bitcast(base, kind.as_pointer())


def broadcast(builder: Any, number: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, lanes)(None), number, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, lanes)(None))


def maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _as_bytes(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(_I8, GROUP * vector.type.count))


def _vnni(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    name = f"llvm.x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call(builder, name, sums.type, sums, inputs, weights)


def _avx2(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    shorts, operands = ir.VectorType(_I16, 16), (_as_bytes(builder, v) for v in (inputs, weights))
    pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *operands)
    fours = call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, pairs, shorts([1] * 16))
    return builder.add(sums, fours)


def _sdot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Written as an instruction, since LLVM refuses the intrinsic where it has not detected it."""
    binding.initialize_native_asmparser()
    kind = ir.FunctionType(sums.type, [sums.type] * 3)
    text = ".arch_extension dotprod\nsdot $0.4s, $2.16b, $3.16b"
    return builder.asm(kind, text, "=w,0,w,w", [sums, inputs, weights], side_effect=False)


def _portable(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Multiplies the even bytes and the odd bytes in 16 bits, which every SIMD unit can."""
    count = sums.type.count
    shorts = ir.VectorType(_I16, 2 * count)

    def halves(vector: Any, bits: int) -> tuple[Any, Any]:
        shift = vector.type([bits] * vector.type.count)
        return builder.ashr(builder.shl(vector, shift), shift), builder.ashr(vector, shift)

    left, right = (halves(builder.bitcast(vector, shorts), 8) for vector in (inputs, weights))
    pairs = builder.add(*map(builder.mul, left, right))
    return builder.add(sums, builder.add(*halves(builder.bitcast(pairs, sums.type), 16)))


INSTRUCTION_SETS = (
    InstructionSet("AVX-512 VNNI", frozenset({"+avx512vnni"}), 16, 4, _vnni),
    InstructionSet("AVX-VNNI", frozenset({"+avxvnni"}), 8, 2, _vnni),
    InstructionSet("AVX2", frozenset({"+avx2"}), 8, 2, _avx2),
    InstructionSet("ARM dot product", frozenset({"+dotprod"}), 4, 4, _sdot),
    InstructionSet("portable", frozenset(), 4, 2, _portable),
)
"""The fastest first."""


def processor_features() -> set[str]:
    """Return the features that numba compiles for, in LLVM's spelling."""
    if config.CPU_FEATURES is not None:
        return set(config.CPU_FEATURES.split(","))
    features = set(get_host_cpu_features().split(","))
    if platform.machine().lower() in ("aarch64", "arm64"):  # LLVM does not report this one
        extensions: Any = np.show_config("dicts")["SIMD Extensions"]
        if "ASIMDDP" in [*extensions.get("baseline", ()), *extensions.get("found", ())]:
            features.add("+dotprod")
    return features


INSTRUCTIONS = next(s for s in INSTRUCTION_SETS if s.features <= processor_features())
"""numba keeps its cache apart by processor, so cached code fits this choice."""
TILE_COLUMNS = INSTRUCTIONS.columns


def _emit_sums(builder: Any, inputs: Any, sources: Any, weights: Any, row: Any, column: Any) -> Any:
    """Return a tile's integer sums, as a list of vectors for each row."""
    at, vector = partial(address, builder), ir.VectorType(_I32, INSTRUCTIONS.lanes)
    size, taps = (builder.extract_value(array.shape, 1) for array in (inputs, sources))
    rows, columns = range(TILE_ROWS), range(INSTRUCTIONS.vectors)
    totals = [[cgutils.alloca_once_value(builder, vector(None)) for _ in columns] for _ in rows]
    panel = at(weights.data, _I8, (column, builder.mul(size, taps)))
    with cgutils.for_range(builder, taps) as tap:
        numbers = (at(sources.data, _I32, (row, taps), (r, taps), (tap.index, 1)) for r in rows)
        starts = [builder.sext(builder.load(number), _I64) for number in numbers]
        lines = [at(inputs.data, _I32, (start, size)) for start in starts]
        block = at(panel, vector, (builder.mul(tap.index, size), INSTRUCTIONS.columns))
        with cgutils.for_range(builder, builder.udiv(size, _I64(GROUP))) as step:
            places = (at(block, vector, (step.index, len(columns)), (c, 1)) for c in columns)
            factors = [builder.load(place, align=1) for place in places]
            for line, own in zip(lines, totals, strict=True):
                group = builder.load(builder.gep(line, [step.index]), align=1)
                spread = broadcast(builder, group, vector.count)
                for factor, total in zip(factors, own, strict=True):
                    added = INSTRUCTIONS.dot(builder, builder.load(total), spread, factor)
                    builder.store(added, total)
    return [list(map(builder.load, own)) for own in totals]


def _emit_tile(is_residual: bool, context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    *arrays, row, column = operands
    inputs, sources, weights, offsets, scales, biases, outputs = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args, arrays, strict=False)
    )
    at, lanes, width = (
        partial(address, builder),
        INSTRUCTIONS.lanes,
        builder.extract_value(outputs.shape, 1),
    )
    integers, floats = ir.VectorType(_I32, lanes), ir.VectorType(ir.FloatType(), lanes)
    sums = _emit_sums(builder, inputs, sources, weights, row, column)
    for c in range(INSTRUCTIONS.vectors):
        offset, scale, bias = (
            builder.load(at(array.data, kind, (column, 1), (c, lanes)), align=4)
            for array, kind in ((offsets, integers), (scales, floats), (biases, floats))
        )
        for r, own in enumerate(sums):
            target = at(outputs.data, floats, (row, width), (r, width), (column, 1), (c, lanes))
            value = builder.fadd(
                builder.fmul(builder.sitofp(builder.sub(own[c], offset), floats), scale), bias
            )
            if is_residual:
                value = builder.fadd(
                    builder.load(target, align=4), maximum(builder, value, floats(None))
                )
            builder.store(value, target, align=4)
    return context.get_dummy_value()


def _tile_operation(is_residual: bool) -> Callable[..., None]:
    signature = types.void(
        *(types.uint8[:, ::1], types.int32[:, ::1]),
        *(types.int8[::1], types.int32[::1], types.float32[::1], types.float32[::1]),
        *(types.float32[:, ::1], types.int64, types.int64),
    )
    operation: Callable[..., None] = intrinsic(
        lambda _, inputs, sources, weights, offsets, scales, biases, outputs, row, column: (
            signature,
            partial(_emit_tile, is_residual),
        )
    )
    return operation


store_tile = _tile_operation(is_residual=False)
"""store_tile(inputs, sources, weights, offsets, scales, biases, outputs, row, column), in a kernel.

For each of TILE_ROWS rows r from `row` on, the rows `inputs[sources[r]]` are joined end to end, and
multiplied by the packed weights. (sum - offset) * scale + bias goes to TILE_COLUMNS cells of
`outputs[r]`, from `column` on.
"""
add_tile = _tile_operation(is_residual=True)
"""The same, but adds the result's positive part to the outputs."""
