"""The vector operations of the CPU kernels.

A block is `BLOCK_SIZE` trials: two vectors. A row is one quantity in a block, and a tile is `TILE_SIZE` rows. A tile's
ten vectors hide the latency of a multiply-add, and leave six of AVX2's sixteen registers for the operands.
"""

import platform
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from semrepro.eeg.gru import noise
from semrepro.simd import vector
from semrepro.simd.compilation import inline_kernel
from semrepro.simd.memory import CACHE_LINE_BYTES
from semrepro.simd.vector import WIDTH, Lanes, call_intrinsic, evaluate_polynomial, get_pointer

BLOCK_SIZE = 2 * WIDTH
TILE_SIZE = 5
"""It divides the hidden sizes of the default grid, so they need no padding."""

_FLUSH_BITS = 0x8040
_ROUNDING_OFFSET = 1.5 * 2**23  # adding it rounds a float32 to an integer, which is left in the low bits
_EXP2_A, _EXP2_B = 25.0389811, 8.67779564  # a minimax fit on |f| ≤ 1/2

load_row = vector.make_loader(1, BLOCK_SIZE)
load_tile = vector.make_loader(TILE_SIZE, BLOCK_SIZE)
load_vector = vector.make_loader(1, WIDTH)
load_vectors = vector.make_loader(TILE_SIZE, WIDTH)


def _make_zeros(rows: int, width: int) -> Any:
    shape = Lanes(rows, width)
    return intrinsic(lambda _: (shape(), lambda context, *_: context.get_constant_null(shape)))


make_zero_row = _make_zeros(1, BLOCK_SIZE)
make_zero_vectors = _make_zeros(TILE_SIZE, WIDTH)


@intrinsic
def load_half_tile(_: Any, array: Any, index: Any) -> Any:
    """Every second vector from the `index`-th on: the first or second half of each row of a tile."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = get_pointer(context, builder, array, values[0], values[1], WIDTH)
        rows = [builder.load(cgutils.gep_inbounds(builder, first, 2 * row), align=4) for row in range(TILE_SIZE)]
        return cgutils.pack_array(builder, rows)

    return Lanes(TILE_SIZE, WIDTH)(array, types.intp), generate


@intrinsic
def broadcast_tile(_: Any, array: Any, index: Any) -> Any:
    """A tile whose k-th row holds `array.flat[index · TILE_SIZE + k]` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = get_pointer(context, builder, array, values[0], builder.mul(values[1], values[1].type(TILE_SIZE)))
        scalars = [builder.load(cgutils.gep_inbounds(builder, first, row)) for row in range(TILE_SIZE)]
        return cgutils.pack_array(builder, [vector.broadcast(builder, scalar, BLOCK_SIZE) for scalar in scalars])

    return Lanes(TILE_SIZE, BLOCK_SIZE)(array, types.intp), generate


@intrinsic
def prefetch_tile(_: Any, array: Any, index: Any) -> Any:
    """Start moving a tile into the L1 cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.bitcast(
            get_pointer(context, builder, array, values[0], values[1], BLOCK_SIZE), cgutils.voidptr_t
        )
        options = [cgutils.int32_t(option) for option in (0, 3, 1)]  # for reading, into all levels, as data
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for offset in range(0, 4 * TILE_SIZE * BLOCK_SIZE, CACHE_LINE_BYTES):
            builder.call(function, [builder.gep(first, [cgutils.intp_t(offset)]), *options])

    return types.void(array, types.intp), generate


@intrinsic
def sum_rows(_: Any, value: Any) -> Any:
    """The sum of a tile's rows."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        add = partial(builder.fadd, flags=("contract",))
        return cgutils.pack_array(builder, [reduce(add, cgutils.unpack_tuple(builder, values[0]))])

    return Lanes(1, value.width)(value), generate


def _build_hash(builder: Any, bits: Any) -> Any:
    for shift, factor in noise.HASH_ROUNDS:
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, bits.type(shift))), bits.type(factor))
    return bits


@intrinsic
def draw_noise(_: Any, keys: Any, block: Any, counter: Any) -> Any:
    """A row of N(0, 1) for one block of uint32 `keys`, by the method of `semrepro.eeg.gru.noise`."""
    shape, integers = Lanes(1, BLOCK_SIZE), ir.VectorType(ir.IntType(32), BLOCK_SIZE)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats = shape.vector
        key = builder.load(get_pointer(context, builder, keys, values[0], values[1], BLOCK_SIZE), align=4)
        salt = vector.broadcast(builder, _build_hash(builder, values[2]), BLOCK_SIZE)
        bits = _build_hash(builder, builder.xor(key, salt))
        odd = builder.or_(builder.and_(bits, integers(2**24 - 1)), integers(1))
        float_bits = builder.bitcast(builder.sitofp(odd, floats), integers)
        exponent = builder.sitofp(builder.sub(integers(127 + 23), builder.lshr(float_bits, integers(23))), floats)
        mantissa_bits = builder.or_(builder.and_(float_bits, integers(2**23 - 1)), integers(127 << 23))
        mantissa = builder.bitcast(mantissa_bits, floats)
        ratio = evaluate_polynomial(builder, mantissa, noise.LOGARITHM)
        logarithm = call_intrinsic(builder, "fmuladd", builder.fsub(floats(2.0), mantissa), ratio, exponent)
        magnitude = evaluate_polynomial(builder, call_intrinsic(builder, "sqrt", logarithm), noise.QUANTILE)
        signed = builder.xor(builder.bitcast(magnitude, integers), builder.and_(bits, integers(1 << 31)))
        return cgutils.pack_array(builder, [builder.bitcast(signed, floats)])

    return shape(keys, types.intp, types.uint32), generate


def _build_scale(builder: Any, value: Any, shifted: Any) -> Any:
    """value · 2^k, for the integer k in the low bits of `shifted`."""
    integers = ir.VectorType(ir.IntType(32), value.type.count)
    exponent = builder.shl(builder.bitcast(shifted, integers), integers(23))
    return builder.bitcast(builder.add(builder.bitcast(value, integers), exponent), value.type)


_add_to_exponent = vector.make_binary(_build_scale)


@inline_kernel
def _compute_exp2_ratio(value: Any) -> tuple[Any, Any]:
    """A numerator and denominator of 2^x, for x clamped to ±40, with a relative error below 5e-7.

    With x = k + f for the nearest integer k, 2^f ≈ (f² + bf + a) / (f² − bf + a), and k is added to the exponent bits.
    The ratio shares the activation's division.
    """
    value = vector.maximum(-40.0, vector.minimum(40.0, value))
    shifted = value + _ROUNDING_OFFSET
    fraction = value - (shifted - _ROUNDING_OFFSET)
    even = fraction * fraction + _EXP2_A
    return _add_to_exponent(even + fraction * _EXP2_B, shifted), even + fraction * -_EXP2_B


@inline_kernel
def logistic2(value: Any) -> Any:
    """1 / (1 + 2^x), which is σ(a) for x = −a · log₂e."""
    numerator, denominator = _compute_exp2_ratio(value)
    return denominator / (numerator + denominator)


@inline_kernel
def tanh2(value: Any) -> Any:
    """(2^x − 1) / (2^x + 1), which is tanh(a) for x = 2a · log₂e."""
    numerator, denominator = _compute_exp2_ratio(value)
    return (numerator - denominator) / (numerator + denominator)


@intrinsic
def _update_float_mode(_: Any, kept_bits: Any, added_bits: Any) -> Any:
    """Set x86's MXCSR to (old & kept_bits) | added_bits, and return the old value. Other processors need nothing."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, values[1])

        def call_instruction(name: str) -> None:
            if platform.machine() == "x86_64":
                function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
                function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.x86.sse.{name}")
                builder.call(function, [builder.bitcast(slot, cgutils.voidptr_t)])

        call_instruction("stmxcsr")
        old = builder.load(slot)
        builder.store(builder.or_(builder.and_(old, values[0]), values[1]), slot)
        call_instruction("ldmxcsr")
        return old

    return types.int32(types.int32, types.int32), generate


@register_jitable
def flush_denormals() -> int:
    """Treat numbers below 1e-38 as zero until `restore_float_mode`. Arithmetic on them takes 100 times as long."""
    return _update_float_mode(-1, _FLUSH_BITS)


@register_jitable
def restore_float_mode(mode: int) -> None:
    _update_float_mode(0, mode)
