"""Plot elements that several figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from semrepro.report.style import GREY, SERIES_COLOURS

REFERENCE_LINE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 0}
"""Keywords for the line that marks chance or no difference."""
_MARKERS = "osD^vP*X<"


def get_series_style(index: int) -> dict[str, Any]:
    """The `color` and `marker` keywords of the series with this index."""
    return {"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def compute_error_bars(rows: pd.DataFrame, centre: str = "mean") -> np.ndarray:
    """The lengths (2, rows) of error bars from the column `centre` to the columns `low` and `high`."""
    return np.maximum([rows[centre] - rows.low, rows.high - rows[centre]], 0)


def plot_participants(axis: Axes, values: pd.Series | Sequence[float], y: float, height: float, colour: str) -> None:
    """Plot one faint dot per participant at x = `values`, jittered over `height` around `y`."""
    # Multiples of the golden ratio jitter evenly without random numbers.
    offsets = np.arange(len(values)) * 0.618 % 1 - 0.5
    axis.plot(values, y + height * offsets, ".", color=colour, alpha=0.4, markersize=6, markeredgewidth=0)
