"""Levels for norms, which have none: bands of features by the number of items that share them."""

import math
from collections.abc import Sequence

import numpy as np

from semrepro.text import format_count

MAX_EXACT_BAND_COUNT = 6


def assign_bands(item_counts: np.ndarray, bands: Sequence[int] | None) -> tuple[np.ndarray, list[str]]:
    """The level of each feature, from its `item_counts`, and the names of the levels. `bands` are lower bounds."""
    distinct, maximum = np.unique(item_counts)[::-1], int(item_counts.max())
    if bands is None and len(distinct) <= MAX_EXACT_BAND_COUNT:
        return np.searchsorted(-distinct, -item_counts), [format_count(count, "item") for count in distinct]
    lower = np.array(sorted({1, *(bands or _compute_default_bands(maximum))}, reverse=True))
    upper = np.minimum([maximum, *lower[:-1] - 1], maximum)
    occupied, levels = np.unique(np.searchsorted(-lower, -item_counts), return_inverse=True)
    bounds = zip(lower[occupied], upper[occupied], strict=True)
    return levels, [f"{low}–{high} items" if low < high else format_count(low, "item") for low, high in bounds]


def _compute_default_bands(maximum: int) -> list[int]:
    """Over half of the `maximum` count, about an eighth of it, and 3 or 2."""
    top, low = maximum // 2 + 1, 3 if maximum >= 32 else 2
    return [top, max(maximum // 8, round(math.sqrt(top * low))), low]
