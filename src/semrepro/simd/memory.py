"""Aligned arrays and padded sizes. Both functions run in Python and inside kernels."""

import numpy as np
from numba.extending import register_jitable

CACHE_LINE_BYTES = 64


@register_jitable
def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


@register_jitable
def allocate_aligned(shape: tuple[int, ...]) -> np.ndarray:
    """float32 zeros that start on a cache line: loading a vector that crosses two lines takes twice as long."""
    size = 1
    for length in shape:
        size *= length
    buffer = np.zeros(size + CACHE_LINE_BYTES // 4, np.float32)
    start = -np.int64(buffer.ctypes.data) % CACHE_LINE_BYTES // 4
    return buffer[start : start + size].reshape(shape)
