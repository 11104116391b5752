"""Eye signals, from EOG channels or from the scalp channels next to the eyes, and the detection of blinks."""

import re
from dataclasses import dataclass

import numpy as np

from semrepro.eeg.preprocessing.cleaning import MAD_TO_SD, subtract_median
from semrepro.eeg.preprocessing.scalp import get_standard_positions

PROXY_NAMES = ("vertical", "horizontal")
MIN_BLINK_MICROVOLTS = 50.0
_MIN_BLINK_Z = 4.0
_HORIZONTAL_NAME = re.compile(r"heo|eog[ _-]?h|hor|^h[lr]$", re.IGNORECASE)
# Distances in metres on the standard head.
_FRONTOPOLAR_RADIUS = 0.052  # from Fpz: as far as AF3 and AF4
_NEIGHBOUR_RADIUS = 0.035  # the spacing of the 10-10 system
_PERIOCULAR_RADIUS = 0.065  # from Fp1, Fp2, F7 or F8: as far as F3, F4 and FC5


@dataclass
class EyeSignals:
    """EOG channels, followed by the proxies that the montage allows."""

    names: list[str]
    data: np.ndarray
    """(trials, signals, times) in µV."""
    eog_count: int


def _compute_distances(positions: np.ndarray, names: list[str]) -> np.ndarray:
    """(names, channels) in metres; infinite where a channel has no position."""
    return np.nan_to_num(np.linalg.norm(get_standard_positions(names)[:, None] - positions, axis=2), nan=np.inf)


def find_periocular_channels(positions: np.ndarray) -> np.ndarray:
    """Which channels lie where ocular potentials are large."""
    return _compute_distances(positions, ["Fp1", "Fp2", "F7", "F8"]).min(axis=0) < _PERIOCULAR_RADIUS


def compute_proxy_weights(positions: np.ndarray) -> dict[str, np.ndarray]:
    """The weights (channels,) of each proxy that the montage allows. Both are bipolar, so the reference cancels.

    "vertical" is the mean of the frontopolar channels minus that of the three others nearest to Fz. "horizontal" is
    the channel nearest to F7 minus that nearest to F8.
    """
    to_fpz, to_fz, to_f7, to_f8 = _compute_distances(positions, ["Fpz", "Fz", "F7", "F8"])
    identity, weights = np.eye(len(positions)), {}
    if (frontopolar := to_fpz < _FRONTOPOLAR_RADIUS).any():
        nearest = frontopolar & (to_fpz < to_fpz.min() + _NEIGHBOUR_RADIUS)
        others = [index for index in np.argsort(to_fz) if not frontopolar[index]][:3]
        weights["vertical"] = identity[nearest].mean(axis=0) - (identity[others].mean(axis=0) if others else 0)
    if max(to_f7.min(), to_f8.min()) < _NEIGHBOUR_RADIUS:
        weights["horizontal"] = identity[to_f7.argmin()] - identity[to_f8.argmin()]
    return weights


def derive_eye_signals(data: np.ndarray, positions: np.ndarray, eog: np.ndarray, eog_names: list[str]) -> EyeSignals:
    """Append the proxies of scalp `data` (trials, channels, times) to `eog` (trials, EOG channels, times)."""
    weights = compute_proxy_weights(positions)
    proxies = np.array(list(weights.values()), np.float32).reshape(-1, len(positions)) @ data
    return EyeSignals([*eog_names, *weights], np.concatenate([eog, proxies], axis=1), len(eog_names))


def find_vertical_signals(names: list[str]) -> list[int]:
    """The indices of the eye signals that show blinks: the vertical proxy, else each EOG not named horizontal."""
    if "vertical" in names:
        return [names.index("vertical")]
    return [index for index, name in enumerate(names) if not _HORIZONTAL_NAME.search(name)]


def detect_blinks(eyes: EyeSignals) -> np.ndarray | None:
    """(trials,): whether a vertical signal departs from its median in the trial by over 50 µV and 4 robust SDs."""
    if not (indices := find_vertical_signals(eyes.names)):
        return None
    deviations = np.abs(subtract_median(eyes.data[:, indices]))
    threshold = np.maximum(MIN_BLINK_MICROVOLTS, _MIN_BLINK_Z * MAD_TO_SD * np.nanmedian(deviations, axis=(0, 2)))
    return (np.fmax.reduce(deviations, axis=2) > threshold).any(axis=1)
