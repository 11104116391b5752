"""A Kohonen grid on a torus."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from semrepro.perirhinal.kernels.initialization import COPY_COUNT, add_noise, initialize_weights
from semrepro.perirhinal.kernels.learning import train_grid
from semrepro.perirhinal.kernels.selectivity import MISMATCH_FLOOR, compute_selectivity
from semrepro.perirhinal.kernels.tiles import TILE_SIDE
from semrepro.simd.memory import allocate_aligned
from semrepro.simd.vector import LANE_COUNT

PRETRAINING_CYCLES = 100
_CYCLES = np.arange(1.0, PRETRAINING_CYCLES + 1)
_PRETRAINING_RATES, _PRETRAINING_WIDTHS = _CYCLES**-0.2, 0.5 + 10 * _CYCLES**-0.4


class TileLayout(NamedTuple):
    """The positions of a grid's units in its tiles."""

    positions: np.ndarray
    """(2, tiles per side, 64): each lane's row in every row of tiles, then its column in every column of tiles."""
    gaps: np.ndarray
    """(size, tiles per side): the wrapped distance from a row of units to each row of tiles; likewise for columns."""
    padding: tuple[np.ndarray, ...]
    """The tile and lane of each padding unit."""


@cache
def _get_layout(size: int) -> TileLayout:
    indices = np.arange(-(-size // TILE_SIDE) * TILE_SIDE).reshape(-1, TILE_SIDE)
    direct = np.abs(indices - np.arange(size)[:, None, None])
    gaps = np.where(indices < size, np.minimum(direct, size - direct), size).min(axis=2)
    # Padding lies outside every neighbourhood.
    coordinates = np.where(indices < size, indices, 1e9).astype(np.float32)
    rows, columns = np.repeat(coordinates, TILE_SIDE, axis=1), np.tile(coordinates, TILE_SIDE)
    padding = np.nonzero((np.maximum(rows[:, None], columns) >= size).reshape(-1, LANE_COUNT))
    return TileLayout(np.stack([rows, columns]), gaps, padding)


def _convert_inputs(values: np.ndarray) -> np.ndarray:
    return np.array(values, dtype=np.float32, order="C")


def draw_weights(size: int, dimension_count: int, seed: int) -> np.ndarray:
    """uint16 (2, tiles, dimensions, 3, 64): a grid's initial weights, then the noise that follows pretraining."""
    tile_count = _get_layout(size).gaps.shape[1] ** 2
    bits = np.random.SFC64(seed).random_raw(2 * tile_count * dimension_count * COPY_COUNT * LANE_COUNT // 4)
    return bits.view(np.uint16).reshape(2, tile_count, dimension_count, COPY_COUNT, LANE_COUNT)


def merge_tiles(values: np.ndarray, size: int) -> np.ndarray:
    """(tiles, ..., 64) → (size, size, ...)."""
    side, inner_shape = -(-size // TILE_SIDE), values.shape[1:-1]
    tiles = np.moveaxis(values.reshape(side, side, *inner_shape, TILE_SIDE, TILE_SIDE), (-2, -1), (1, 3))
    return tiles.reshape(side * TILE_SIDE, side * TILE_SIDE, *inner_shape)[:size, :size]


@dataclass(frozen=True)
class Grid:
    """`size` × `size` units. Inputs are arrays (objects, dimensions) in [0, 1], and each value is fed three times."""

    size: int
    weights: np.ndarray

    @classmethod
    def pretrain(cls, size: int, inputs: np.ndarray, seed: int) -> Self:
        """From U(0, 1), cycle t on input t with η = t^−0.2 and G = 0.5 + 10 t^−0.4; then w ← (w + U(−1, 1) + 1) / 3."""
        layout, dimension_count = _get_layout(size), inputs.shape[1]
        initial, noise = draw_weights(size, dimension_count, seed)
        weights = allocate_aligned((len(initial), dimension_count + 1, LANE_COUNT))
        initialize_weights(weights, initial)
        weights[:, -1][layout.padding] = np.inf
        train_grid(weights, *layout[:2], _convert_inputs(inputs), _PRETRAINING_RATES, _PRETRAINING_WIDTHS, 1)
        add_noise(weights, initial, noise)
        return cls(size, weights)

    def copy(self) -> Self:
        weights = allocate_aligned(self.weights.shape)
        weights[...] = self.weights
        return replace(self, weights=weights)

    def remove_units(self, fraction: float) -> None:
        """Remove a contiguous share of the units, row by row. At least one unit remains."""
        count = min(round(fraction * self.size**2), self.size**2 - 1)
        rows, columns = np.divmod(np.arange(count), self.size)
        tiles = rows // TILE_SIDE * _get_layout(self.size).gaps.shape[1] + columns // TILE_SIDE
        self.weights[tiles, -1, rows % TILE_SIDE * TILE_SIDE + columns % TILE_SIDE] = np.inf

    def train(self, inputs: np.ndarray, rate: float, width: float, cycles: int = 1) -> None:
        """w ← w + rate · exp(−(r / width)²) · (x − w), `cycles` times for each input in turn.

        r is a unit's wrapped city-block distance from the winner, the unit with the minimum mismatch.
        """
        rates, widths = np.full(len(inputs), rate, dtype=float), np.full(len(inputs), width, dtype=float)
        train_grid(self.weights, *_get_layout(self.size)[:2], _convert_inputs(inputs), rates, widths, cycles)

    def compute_selectivity(self, inputs: np.ndarray) -> np.ndarray:
        """For each input, the summed activation of the 3 × 3 block around the winner, over that of the grid."""
        return compute_selectivity(self.weights, _get_layout(self.size).gaps, _convert_inputs(inputs))

    def compute_mismatch(self, values: np.ndarray) -> np.ndarray:
        """(size, size): each unit's mean squared difference m between its weights and one input."""
        distances = np.square(self.weights[:, :-1] - values[:, None]).sum(axis=1) + self.weights[:, -1]
        return merge_tiles(distances, self.size) / len(values)

    def compute_activation(self, values: np.ndarray) -> np.ndarray:
        """(size, size): −ln max(m, 0.0001) for one input, and 0 for a removed unit."""
        return -np.log(np.clip(self.compute_mismatch(values), MISMATCH_FLOOR, 1))
