"""The model's d as a function of the fitted parameters, interpolated between simulated nodes."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from semrepro.perirhinal.limits import MAX_FIT_ENCODING_CYCLES, MAX_FIT_INTERFERER_COUNT

CYCLE_NODES = (1, 2, 3, 5, 8, 12, 20, MAX_FIT_ENCODING_CYCLES)
FRACTION_NODES = (0.0, 0.5, 0.85, 1.0)
INTERFERER_NODES = (0, 40, 100, 200, 400, 800, 1600, MAX_FIT_INTERFERER_COUNT)
_INTERFERER_OFFSET = 100


def scale_interferers(counts: ArrayLike) -> np.ndarray:
    """ln(1 + n / 100), on which d is nearly linear."""
    return np.log1p(np.divide(counts, _INTERFERER_OFFSET))


def space_interferers(count: int) -> np.ndarray:
    """Integers over the table's range, evenly spaced on that scale."""
    scaled = np.linspace(0, scale_interferers(MAX_FIT_INTERFERER_COUNT), count)
    return np.round(_INTERFERER_OFFSET * np.expm1(scaled))


def interpolate_table(table: np.ndarray, cycles: ArrayLike, fractions: ArrayLike, interferers: ArrayLike) -> np.ndarray:
    """(..., cycles, fractions, interferers) from the same axes at the nodes, by monotone cubic interpolation."""
    table = PchipInterpolator(np.log(CYCLE_NODES), table, axis=-3)(np.log(cycles))
    table = PchipInterpolator(FRACTION_NODES, table, axis=-2)(fractions)
    return PchipInterpolator(scale_interferers(INTERFERER_NODES), table, axis=-1)(scale_interferers(interferers))
