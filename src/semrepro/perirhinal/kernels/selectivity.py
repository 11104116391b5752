"""The readout of a grid."""

import math

import numpy as np

from semrepro.perirhinal.kernels.tiles import TILE_SIDE, compute_distances
from semrepro.simd import vector
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.vector import LANE_COUNT, store

MISMATCH_FLOOR = 1e-4


@inline_kernel
def _clip_mismatch(distances: np.ndarray, dimensions: int) -> np.ndarray:
    """max(mismatch, floor). The cap of 1 affects only removed and padding units, whose activation is 0."""
    return vector.minimum(vector.maximum(distances * (1 / dimensions), MISMATCH_FLOOR), 1)


@inline_kernel
def _split_exponent(value: float) -> tuple[np.float64, np.int64]:
    """(m, e) with value = m · 2^e and 1 ≤ m < 2, for a positive normal value. `math.frexp` is not inlined."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits >> 52) - 1023
    return np.int64(bits - (exponent << 52)).view(np.float64), exponent


@compile_kernel
def compute_selectivity(weights: np.ndarray, gaps: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """For each row of `inputs`, the activation of the 3 × 3 block around the winner over that of the grid."""
    size, tiles_per_side = gaps.shape
    result = np.empty(len(inputs))
    mismatch = np.empty(LANE_COUNT, np.float32)
    for row in range(len(inputs)):
        best, minimum, mantissa, total_exponent = 0, np.float32(np.inf), 1.0, 0
        for tile in range(len(weights)):
            distances = compute_distances(weights, tile, inputs, row)
            if vector.reduce_min(distances) < minimum:
                best, minimum = tile, vector.reduce_min(distances)
            # A sum of logarithms is the logarithm of a product. A tile's is at least 1e-256, within float64.
            product = vector.reduce_product(_clip_mismatch(distances, inputs.shape[1]))
            mantissa, exponent = _split_exponent(mantissa * product)
            total_exponent += exponent
        lane = vector.reduce_argmin(compute_distances(weights, best, inputs, row))
        peak = 0.0
        for neighbour in range(9):
            unit_row = (best // tiles_per_side * TILE_SIDE + lane // TILE_SIDE + neighbour // 3 - 1) % size
            unit_column = (best % tiles_per_side * TILE_SIDE + lane % TILE_SIDE + neighbour % 3 - 1) % size
            tile = unit_row // TILE_SIDE * tiles_per_side + unit_column // TILE_SIDE
            store(mismatch, 0, _clip_mismatch(compute_distances(weights, tile, inputs, row), inputs.shape[1]))
            peak += math.log(mismatch[unit_row % TILE_SIDE * TILE_SIDE + unit_column % TILE_SIDE])
        result[row] = peak / (math.log(mantissa) + total_exponent * math.log(2))
    return result
