"""Values of many float32 lanes for Numba kernels.

LLVM splits them into whichever vector registers the processor has. Auto-vectorisation handles neither
a running minimum nor exp, and keeps a tile's sums in memory.

A value has `rows` vectors of `width` lanes. In arithmetic, scalars and single rows are broadcast.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from semrepro.simd.compilation import HAS_AVX512

WIDTH = 16 if HAS_AVX512 else 8
"""The float32 lanes of one vector register."""
LANE_COUNT = 64
"""The width of the values that `load` and `full` return."""


class Lanes(types.Type):
    def __init__(self, rows: int, width: int) -> None:
        self.rows, self.width = rows, width
        super().__init__(f"Lanes({rows}, {width})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.width)


register_model(Lanes)(
    lambda manager, numba_type: models.PrimitiveModel(
        manager, numba_type, ir.ArrayType(numba_type.vector, numba_type.rows)
    )
)


def call_intrinsic(builder: Any, name: str, *values: Any, result: Any = None, flags: tuple[str, ...] = ()) -> Any:
    """LLVM's function `name`, for the type of the last value."""
    last = values[-1].type
    signature = ir.FunctionType(result or last, [value.type for value in values])
    full_name = f"llvm.{name}.v{last.count}{last.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), values, fastmath=flags)


def broadcast(builder: Any, scalar: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, width)(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))


def evaluate_polynomial(builder: Any, value: Any, coefficients: Any) -> Any:
    """Σ coefficients[k] · value^k."""
    series = value.type(float(coefficients[-1]))
    for coefficient in coefficients[-2::-1]:
        series = call_intrinsic(builder, "fmuladd", series, value, value.type(float(coefficient)))
    return series


def get_pointer(context: Any, builder: Any, numba_type: Any, array: Any, offset: Any, width: int = 0) -> Any:
    """A pointer to element `offset` of a contiguous array or, with `width`, to its `offset`-th vector."""
    element = context.get_data_type(numba_type.dtype)
    data = context.make_array(numba_type)(context, builder, array).data
    first = builder.gep(data, [builder.mul(offset, offset.type(width or 1))], inbounds=True)
    return builder.bitcast(first, ir.VectorType(element, width).as_pointer()) if width else first


def _map_rows(build: Callable[..., Any], *numba_types: Any) -> tuple[Any, Any]:
    """The signature and code of an operation on each row."""
    shape = max(
        (numba_type for numba_type in numba_types if isinstance(numba_type, Lanes)),
        key=lambda k: k.rows,
        default=Lanes(1, LANE_COUNT),
    )

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def get_row(value: Any, numba_type: Any, row_index: int) -> Any:
            if isinstance(numba_type, Lanes):
                return builder.extract_value(value, row_index % numba_type.rows)
            return broadcast(builder, context.cast(builder, value, numba_type, types.float32), shape.width)

        rows = [
            build(
                builder,
                *(get_row(value, numba_type, row_index) for value, numba_type in zip(values, numba_types, strict=True)),
            )
            for row_index in range(shape.rows)
        ]
        return cgutils.pack_array(builder, rows)

    return shape(*numba_types), generate


def make_unary(build: Callable[..., Any]) -> Any:
    """A function for kernels, from `build(builder, vector)`."""
    return intrinsic(lambda _, value: _map_rows(build, value))


def make_binary(build: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, left, right: _map_rows(build, left, right))


def _make_reduction(build: Callable[..., Any], result: Any) -> Any:
    """A function from a single row to a scalar."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, builder.extract_value(values[0], 0))

    return intrinsic(lambda _, value: (result(value), generate) if value.rows == 1 else None)


def _overload_arithmetic(symbols: Sequence[Callable[..., Any]], instruction: str) -> None:
    apply = make_binary(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=("contract",)))

    def get_implementation(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if Lanes in (type(left), type(right)) else None

    for symbol in symbols:
        overload(symbol, strict=False)(get_implementation)  # strict requires annotations on the lambda


def make_loader(rows: int, width: int) -> Any:
    """`load(array, index)`: `rows` vectors from the `index`-th on, of a contiguous float32 or unsigned array."""
    shape = Lanes(rows, width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = get_pointer(context, builder, signature.args[0], values[0], values[1], width)
        loaded = [builder.load(cgutils.gep_inbounds(builder, first, row), align=1) for row in range(rows)]
        floats = signature.args[0].dtype == types.float32
        return cgutils.pack_array(builder, [row if floats else builder.uitofp(row, shape.vector) for row in loaded])

    return intrinsic(lambda _, array, index: (shape(array, types.intp), generate))


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write where `load` reads, in a contiguous float32 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = get_pointer(context, builder, array, values[0], values[1], value.width)
        for row in range(value.rows):
            builder.store(builder.extract_value(values[2], row), cgutils.gep_inbounds(builder, first, row), align=1)

    return types.void(array, types.intp, value), generate


@intrinsic
def store_truncated(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write one row, rounded towards zero, to the `index`-th vector of a contiguous uint16 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        integers = builder.fptoui(builder.extract_value(values[2], 0), ir.VectorType(ir.IntType(16), value.width))
        builder.store(integers, get_pointer(context, builder, array, values[0], values[1], value.width), align=1)

    return types.void(array, types.intp, value), generate


@intrinsic
def reduce_min_of_sum(_: Any, array: Any, indices: Any) -> Any:
    """The minimum lane of the sum of the vectors at `indices`, a tuple, in a contiguous uint16 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = (
            builder.load(get_pointer(context, builder, array, values[0], index, LANE_COUNT), align=1)
            for index in cgutils.unpack_tuple(builder, values[1])
        )
        return call_intrinsic(builder, "vector.reduce.umin", reduce(builder.add, rows), result=ir.IntType(16))

    return types.uint16(array, types.UniTuple(types.intp, len(indices))), generate


def _build_min(builder: Any, value: Any) -> Any:
    return call_intrinsic(builder, "vector.reduce.fmin", value, result=ir.FloatType(), flags=("nnan", "nsz"))


def _build_argmin(builder: Any, value: Any) -> Any:
    equal = builder.fcmp_ordered("==", value, broadcast(builder, _build_min(builder, value), value.type.count))
    bits = builder.zext(builder.bitcast(equal, ir.IntType(value.type.count)), ir.IntType(64))
    return builder.cttz(bits, ir.IntType(1)(0))


def _build_product(builder: Any, value: Any) -> Any:
    """The product of lanes from 1e-4 to 1e4. Eight such factors fit in float32, and the rest is taken in float64."""
    double, width = ir.DoubleType(), value.type.count // 8
    masks = (ir.VectorType(ir.IntType(32), width)(list(range(part * width, (part + 1) * width))) for part in range(8))
    partial = reduce(builder.fmul, (builder.shuffle_vector(value, value, mask) for mask in masks))
    widened = builder.fpext(partial, ir.VectorType(double, width))
    return call_intrinsic(builder, "vector.reduce.fmul", double(1), widened, result=double, flags=("reassoc",))


def _build_sum(builder: Any, value: Any) -> Any:
    return call_intrinsic(
        builder, "vector.reduce.fadd", ir.FloatType()(-0.0), value, result=ir.FloatType(), flags=("reassoc",)
    )


def _build_exp2(builder: Any, value: Any) -> Any:
    """2^x for −126 < x ≤ 0: the nearest integer power as exponent bits, times a Taylor series in the remainder."""
    floats, integers = value.type, ir.VectorType(ir.IntType(32), value.type.count)
    exponent = builder.fptosi(builder.fsub(value, floats(0.5)), integers)
    remainder = builder.fsub(value, builder.sitofp(exponent, floats))
    series = evaluate_polynomial(
        builder, remainder, [math.log(2) ** power / math.factorial(power) for power in range(8)]
    )
    scale = builder.shl(builder.add(exponent, integers(127)), integers(23))
    return builder.fmul(series, builder.bitcast(scale, floats))


_overload_arithmetic((operator.add, operator.iadd), "fadd")
_overload_arithmetic((operator.sub, operator.isub), "fsub")
_overload_arithmetic((operator.mul, operator.imul), "fmul")
_overload_arithmetic((operator.truediv,), "fdiv")
load = make_loader(1, LANE_COUNT)
full = make_unary(lambda _, value: value)
absolute = make_unary(lambda builder, value: call_intrinsic(builder, "fabs", value))
sqrt = make_unary(lambda builder, value: call_intrinsic(builder, "sqrt", value))
exp2 = make_unary(_build_exp2)
reduce_min = _make_reduction(_build_min, types.float32)
reduce_argmin = _make_reduction(_build_argmin, types.int64)
reduce_product = _make_reduction(_build_product, types.float64)
reduce_sum = _make_reduction(_build_sum, types.float32)
minimum = make_binary(lambda builder, left, right: builder.select(builder.fcmp_ordered("<", left, right), left, right))
maximum = make_binary(lambda builder, left, right: builder.select(builder.fcmp_ordered(">", left, right), left, right))
