"""What all kernels share: the size of a tile, and its units' distances from an input."""

import numpy as np

from semrepro.simd.compilation import inline_kernel
from semrepro.simd.vector import load

TILE_SIDE = 8


@inline_kernel
def compute_distances(weights: np.ndarray, tile: int, inputs: np.ndarray, row: int) -> np.ndarray:
    """Mismatch × dimensions of a tile's units for one row of `inputs`."""
    plane_count = weights.shape[1]
    total = load(weights, tile * plane_count + plane_count - 1)
    for dimension in range(plane_count - 1):
        error = load(weights, tile * plane_count + dimension) - inputs[row, dimension]
        total = total + error * error
    return total
