"""The exact winner search, which evaluates only the tiles that lower bounds cannot exclude.

One scan of the grid bounds √distance in every tile for a batch of upcoming inputs. An update moves a unit by at most
its tile's `drift`, so by the triangle inequality, bound − drift remains a lower bound for every input.
"""

import math

import numpy as np

from semrepro.perirhinal.kernels.tiles import compute_distances
from semrepro.simd import vector
from semrepro.simd.compilation import inline_kernel
from semrepro.simd.vector import LANE_COUNT, load, store

MAX_CODE_COUNT = 32
"""Distinct values of each feature in a batch. Random objects have levels² of them, usually 16."""
MAX_SLOT_COUNT = 256
"""Inputs that a batch has bounds for."""
MAX_ROW_COUNT = 2048
"""Presentations in a batch, which limits the drift and so its rounding error."""
ROUNDING_MARGIN = 1e-6
_FIXED_POINT_SCALE = 4096
_MAX_TERM = 2**14 - 1
"""Four such terms fit in uint16."""


@inline_kernel
def fill_batch(inputs: np.ndarray, start: int, codes: np.ndarray, first_rows: np.ndarray, counts: np.ndarray) -> int:
    """Number each feature's distinct values, from the row `start` until the batch is full. Returns its end.

    `codes` (rows, features) gets the numbers, `first_rows` (features, codes) a row with each value, and `counts` the
    number of values per feature.
    """
    end = min(len(inputs), start + (MAX_ROW_COUNT if len(counts) == 1 else MAX_SLOT_COUNT))
    for feature in range(len(counts)):
        counts[feature] = 0
        for row in range(start, end):
            x, y, code = inputs[row, 2 * feature], inputs[row, 2 * feature + 1], counts[feature]
            for candidate in range(counts[feature]):
                other = first_rows[feature, candidate]
                if (inputs[other, 2 * feature] == x) & (inputs[other, 2 * feature + 1] == y):
                    code = candidate
            if code == MAX_CODE_COUNT:
                end = row
                break
            codes[row - start, feature] = code
            if code == counts[feature]:
                first_rows[feature, code] = row
                counts[feature] += 1
    return end


@inline_kernel
def scan_inputs(bounds: np.ndarray, weights: np.ndarray, inputs: np.ndarray, rows: np.ndarray) -> None:
    """Set `bounds` (slots, tiles) to each tile's minimum distance from the input at each slot's row."""
    for tile in range(len(weights)):
        for slot in range(len(rows)):
            bounds[slot, tile] = vector.reduce_min(compute_distances(weights, tile, inputs, rows[slot]))


@inline_kernel
def scan_features(
    bounds: np.ndarray,
    weights: np.ndarray,
    inputs: np.ndarray,
    codes: np.ndarray,
    first_rows: np.ndarray,
    counts: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Like `scan_inputs`, for many objects that are made of few features.

    A distance is a sum of four terms, one per feature. Each term is computed once for all objects that have that
    feature, and rounded down to uint16 in `terms` (features × codes, 64), which halves the cost of a sum.
    """
    plane_count = weights.shape[1]
    for tile in range(len(weights)):
        for feature in range(len(counts)):
            first_plane = tile * plane_count + 2 * feature
            base = load(weights, tile * plane_count + plane_count - 1) if feature == 0 else vector.full(0)
            for code in range(counts[feature]):
                row = first_rows[feature, code]
                x = load(weights, first_plane) - inputs[row, 2 * feature]
                y = load(weights, first_plane + 1) - inputs[row, 2 * feature + 1]
                term = vector.minimum((base + x * x + y * y) * _FIXED_POINT_SCALE, _MAX_TERM)
                vector.store_truncated(terms, feature * MAX_CODE_COUNT + code, term)
        for slot in range(len(codes)):
            indices = (
                codes[slot, 0],
                codes[slot, 1] + MAX_CODE_COUNT,
                codes[slot, 2] + 2 * MAX_CODE_COUNT,
                codes[slot, 3] + 3 * MAX_CODE_COUNT,
            )
            bounds[slot, tile] = np.float32(vector.reduce_min_of_sum(terms, indices)) * np.float32(
                1 / _FIXED_POINT_SCALE
            )


@inline_kernel
def take_roots(bounds: np.ndarray, slot_count: int) -> None:
    for block in range(slot_count * bounds.shape[1] // LANE_COUNT):
        store(bounds, block, vector.sqrt(load(bounds, block)))


@inline_kernel
def find_winner(
    weights: np.ndarray,
    inputs: np.ndarray,
    row: int,
    bounds: np.ndarray,
    slot: int,
    drift: np.ndarray,
    block_minima: np.ndarray,
) -> tuple[int, int]:
    """The tile and lane of the first unit with the minimum distance. The bounds of evaluated tiles are tightened."""
    block_count, first_block = len(block_minima), 0
    for block in range(block_count):
        block_minima[block] = vector.reduce_min(load(bounds, slot * block_count + block) - load(drift, block))
        if block_minima[block] < block_minima[first_block]:
            first_block = block
    lane = vector.reduce_argmin(load(bounds, slot * block_count + first_block) - load(drift, first_block))
    best = first_block * LANE_COUNT + lane
    minimum = vector.reduce_min(compute_distances(weights, best, inputs, row))
    threshold = np.float32(math.sqrt(minimum) + 10 * ROUNDING_MARGIN)
    for block in range(block_count):
        if block_minima[block] > threshold:
            continue
        for tile in range(block * LANE_COUNT, min((block + 1) * LANE_COUNT, len(weights))):
            if bounds[slot, tile] - drift[tile] <= threshold:
                distance = vector.reduce_min(compute_distances(weights, tile, inputs, row))
                bounds[slot, tile] = math.sqrt(distance) + drift[tile] * (1 - ROUNDING_MARGIN)
                if distance < minimum or (distance == minimum and tile < best):
                    best, minimum, threshold = tile, distance, np.float32(math.sqrt(distance) + 10 * ROUNDING_MARGIN)
    return best, vector.reduce_argmin(compute_distances(weights, best, inputs, row))
