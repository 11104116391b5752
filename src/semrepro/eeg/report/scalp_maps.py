"""Values by channel, as a scalp map or, without electrode positions, as an image over time."""

import math

import mne
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from semrepro.eeg.preprocessing.scalp import MIN_POSITION_COUNT, has_position, make_info
from semrepro.report import style

_MAX_LABEL_COUNT = 20
_OUTLINE = (0.0, 0.0, 0.015, 0.1)  # the centre and radius in metres that put the outline at the height of the ears


def truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[: max_length // 2]}…{text[1 - max_length // 2 :]}"


def _find_mappable(positions: np.ndarray) -> np.ndarray:
    """The indices of the channels with a position of their own; T3 and T7 are two names for one."""
    known = np.flatnonzero(has_position(positions))
    return known[np.sort(np.unique(positions[known].round(4), axis=0, return_index=True)[1])]


def can_map(positions: np.ndarray) -> bool:
    return len(_find_mappable(positions)) >= MIN_POSITION_COUNT


def plot_scalp_map(
    axes: Axes, values: np.ndarray, positions: np.ndarray, limit: float, marked: list[int] | None = None
) -> ScalarMappable:
    """Map `values` (channels,) on a scale of ±`limit`. The channels `marked` get larger dots."""
    indices, limit = _find_mappable(positions), limit or 1
    image, _ = mne.viz.plot_topomap(
        values[indices],
        make_info(positions, indices),
        axes=axes,
        show=False,
        sphere=_OUTLINE,
        cmap=style.DIVERGING,
        vlim=(-limit, limit),
        contours=6 if marked else 0,
        mask=np.isin(indices, marked) if marked else None,
        mask_params={"markersize": 5},
    )
    return image


def plot_channel_image(axes: Axes, values: np.ndarray, times: np.ndarray, channels: list[str]) -> ScalarMappable:
    """Show `values` (channels, times) with one row per channel."""
    limit, rows = np.abs(values).max() or 1, np.arange(len(channels))
    extent = (times[0], times[-1], len(rows) - 0.5, -0.5)
    labelled = rows[:: math.ceil(len(rows) / _MAX_LABEL_COUNT)]
    axes.set_yticks(labelled, [truncate_text(channels[row], 12) for row in labelled], fontsize=7.5)
    return axes.imshow(
        values, style.DIVERGING, aspect="auto", interpolation="nearest", vmin=-limit, vmax=limit, extent=extent
    )
