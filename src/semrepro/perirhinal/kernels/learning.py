"""The weight update, and the training loop."""

import math

import numpy as np

from semrepro.perirhinal.kernels import search
from semrepro.perirhinal.kernels.tiles import TILE_SIDE
from semrepro.simd import vector
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.memory import round_up
from semrepro.simd.vector import LANE_COUNT, load, store

_MIN_STEP = 2.0**-24
"""A smaller step than this is lost in the rounding of a float32 weight."""


@inline_kernel
def _compute_wrapped_distances(positions: np.ndarray, origin: int, size: int) -> np.ndarray:
    direct = vector.absolute(positions - origin)
    return vector.minimum(direct, size - direct)


@inline_kernel
def _update_tile(weights: np.ndarray, tile: int, inputs: np.ndarray, row: int, step: np.ndarray, cycles: int) -> float:
    """Apply w ← w + step · (x − w) to a tile `cycles` times. Returns the furthest that a unit moved, in √distance."""
    plane_count = weights.shape[1]
    total = step
    for _ in range(cycles - 1):
        total = total + step * (1 - total)
    last, retention = tile * plane_count + plane_count - 1, 1 - total
    variance = load(weights, last)
    # The small constants keep an often trained unit out of subnormal numbers, which are slow. For a removed unit,
    # ∞ × 0 and ∞ − ∞ are NaN, which `minimum` replaces by its second argument.
    store(weights, last, vector.minimum(variance * (retention * retention) + 1e-30, np.inf))
    distances = variance + 1e-12
    for dimension in range(plane_count - 1):
        mean = load(weights, tile * plane_count + dimension)
        error = inputs[row, dimension] - mean
        store(weights, tile * plane_count + dimension, mean + total * error)
        distances = distances + error * error
    total = vector.maximum(total, _MIN_STEP)
    return math.sqrt(-vector.reduce_min(vector.minimum(variance - variance - total * total * distances, 0)))


@compile_kernel
def train_grid(
    weights: np.ndarray,
    positions: np.ndarray,
    gaps: np.ndarray,
    inputs: np.ndarray,
    rates: np.ndarray,
    widths: np.ndarray,
    cycles: int,
) -> None:
    """Present each row of `inputs` (rows, 2 or 8) for `cycles` cycles, at its own rate and width.

    A cycle moves its winner most, so that unit wins every repetition too. `positions` and `gaps` are described in
    `grid.TileLayout`.
    """
    (size, tiles_per_side), feature_count = gaps.shape, inputs.shape[1] // 2
    codes = np.empty((min(len(inputs), search.MAX_ROW_COUNT), feature_count), np.uint8)
    first_rows, counts = np.empty((feature_count, search.MAX_CODE_COUNT), np.int64), np.empty(feature_count, np.int64)
    terms = np.empty((feature_count * search.MAX_CODE_COUNT, LANE_COUNT), np.uint16)
    drift = np.empty(round_up(len(weights), LANE_COUNT), np.float32)
    block_minima = np.empty(len(drift) // LANE_COUNT, np.float32)
    max_slot_count = search.MAX_CODE_COUNT if feature_count == 1 else search.MAX_SLOT_COUNT
    bounds = np.empty((min(len(inputs), max_slot_count), len(drift)), np.float32)
    bounds[:, len(weights) :] = np.inf
    start = 0
    while start < len(inputs):
        end = search.fill_batch(inputs, start, codes, first_rows, counts)
        # Rows with the same single feature share a slot.
        slot_rows = first_rows[0, : counts[0]] if feature_count == 1 else np.arange(start, end)
        if len(slot_rows) > counts.sum():
            search.scan_features(bounds, weights, inputs, codes[: end - start], first_rows, counts, terms)
        else:
            search.scan_inputs(bounds, weights, inputs, slot_rows)
        search.take_roots(bounds, len(slot_rows))
        drift[:] = 0
        for row in range(start, end):
            slot = np.int64(codes[row - start, 0]) if feature_count == 1 else row - start
            best, lane = search.find_winner(weights, inputs, row, bounds, slot, drift, block_minima)
            winner_row = best // tiles_per_side * TILE_SIDE + lane // TILE_SIDE
            winner_column = best % tiles_per_side * TILE_SIDE + lane % TILE_SIDE
            max_radius = int(widths[row] * math.sqrt(math.log(max(rates[row] * cycles / _MIN_STEP, 1.0))))
            falloff = -1 / (math.log(2) * widths[row] * widths[row])
            for tile_row in range(tiles_per_side):
                if gaps[winner_row, tile_row] > max_radius:
                    continue
                vertical = _compute_wrapped_distances(load(positions, tile_row), winner_row, size)
                for tile_column in range(tiles_per_side):
                    if gaps[winner_row, tile_row] + gaps[winner_column, tile_column] <= max_radius:
                        columns = load(positions, tiles_per_side + tile_column)
                        radius = vertical + _compute_wrapped_distances(columns, winner_column, size)
                        step = vector.exp2(vector.maximum(radius * radius * falloff, -60)) * rates[row]
                        tile = tile_row * tiles_per_side + tile_column
                        displacement = _update_tile(weights, tile, inputs, row, step, cycles)
                        drift[tile] += displacement + search.ROUNDING_MARGIN * (1 + drift[tile])
        start = end
