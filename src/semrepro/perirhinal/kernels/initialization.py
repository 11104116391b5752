"""The initial weights, and the noise that follows pretraining."""

import numpy as np

from semrepro.simd import vector
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.vector import load, store

COPY_COUNT = 3
DRAW_RANGE = 2**16


@inline_kernel
def _load_uniform(draws: np.ndarray, index: int) -> np.ndarray:
    return load(draws, index) * (1 / DRAW_RANGE) + 0.5 / DRAW_RANGE


@inline_kernel
def _load_centred(draws: np.ndarray, triple: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The mean of three draws from U(0, 1), and each draw's deviation from it."""
    a, b, c = (
        _load_uniform(draws, 3 * triple),
        _load_uniform(draws, 3 * triple + 1),
        _load_uniform(draws, 3 * triple + 2),
    )
    mean = (a + b + c) * (1 / COPY_COUNT)
    return mean, a - mean, b - mean, c - mean


@compile_kernel
def initialize_weights(weights: np.ndarray, draws: np.ndarray) -> None:
    """Set the weights from uint16 `draws` (tiles, dimensions, 3, 64)."""
    tile_count, plane_count, _ = weights.shape
    for tile in range(tile_count):
        squares = vector.full(0)
        for dimension in range(plane_count - 1):
            mean, a, b, c = _load_centred(draws, tile * (plane_count - 1) + dimension)
            store(weights, tile * plane_count + dimension, mean)
            squares = squares + a * a + b * b + c * c
        store(weights, tile * plane_count + plane_count - 1, squares * (1 / COPY_COUNT))


@compile_kernel
def add_noise(weights: np.ndarray, draws: np.ndarray, noise: np.ndarray) -> None:
    """w ← (w + U(−1, 1) + 1) / 3 for every single weight of a grid that started from `draws`.

    Learning shrinks all of a unit's deviations from its means by one factor, so the draws restore the single weights.
    """
    tile_count, plane_count, _ = weights.shape
    for tile in range(tile_count):
        initial, cross, added = vector.full(1e-30), vector.full(0), vector.full(0)
        for dimension in range(plane_count - 1):
            triple, plane = tile * (plane_count - 1) + dimension, tile * plane_count + dimension
            _, a, b, c = _load_centred(draws, triple)
            shift, u, v, w = _load_centred(noise, triple)
            store(weights, plane, (load(weights, plane) + shift * 2) * (1 / 3))
            initial = initial + a * a + b * b + c * c
            cross = cross + a * u + b * v + c * w
            added = added + u * u + v * v + w * w
        last = tile * plane_count + plane_count - 1
        squares = load(weights, last) * COPY_COUNT
        shrinkage = vector.sqrt(vector.minimum(squares / initial, 1))
        store(weights, last, (squares + (shrinkage * cross + added) * 4) * (1 / (9 * COPY_COUNT)))
