"""The transposition of a square of `WIDTH` vectors in registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from semrepro.simd.vector import WIDTH, get_pointer


def _build_transposition(builder: Any, rows: list[Any]) -> list[Any]:
    """Each stage swaps one bit of the row index with that bit of the lane index, in one or two instructions a row."""
    integers = ir.VectorType(ir.IntType(32), WIDTH)
    for bit in (1 << stage for stage in range(WIDTH.bit_length() - 1)):
        low = integers([WIDTH + lane - bit if lane & bit else lane for lane in range(WIDTH)])
        high = integers([WIDTH + lane if lane & bit else lane + bit for lane in range(WIDTH)])
        rows = [
            builder.shuffle_vector(rows[row & ~bit], rows[row | bit], high if row & bit else low)
            for row in range(WIDTH)
        ]
    return rows


@intrinsic
def transpose_square(_: Any, source: Any, starts: Any, offset: Any, target: Any, first: Any, stride: Any) -> Any:
    """Lane j of vector `first + k · stride` of `target` becomes lane k of vector `starts[j] + offset` of `source`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        index, rows = values[2].type, []
        for lane in range(WIDTH):
            start = builder.add(builder.load(get_pointer(context, builder, starts, values[1], index(lane))), values[2])
            rows.append(builder.load(get_pointer(context, builder, source, values[0], start, WIDTH), align=4))
        for k, row in enumerate(_build_transposition(builder, rows)):
            target_index = builder.add(values[4], builder.mul(values[5], index(k)))
            builder.store(row, get_pointer(context, builder, target, values[3], target_index, WIDTH), align=4)

    return types.void(source, starts, types.intp, target, types.intp, types.intp), generate
