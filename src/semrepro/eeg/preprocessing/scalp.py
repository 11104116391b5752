"""Electrode positions, and spherical spline interpolation of channels."""

from collections.abc import Sequence
from functools import cache

import mne
import numpy as np

from semrepro.eeg.io.channel_names import normalize_channel_name

HEAD_CENTRE = (0.0, 0.0, 0.04)
HEAD_RADIUS = 0.095
MIN_POSITION_COUNT = 4


@cache
def _load_template() -> dict[str, np.ndarray]:
    montage = mne.channels.make_standard_montage("colin27_1005")
    to_head = mne.channels.compute_native_head_t(montage, verbose="error")
    coordinates = montage.get_positions()["ch_pos"]
    positions = _fit_to_standard_head(mne.transforms.apply_trans(to_head, np.array(list(coordinates.values()))))
    return dict(zip(map(str.lower, coordinates), positions, strict=True))


def has_position(positions: np.ndarray) -> np.ndarray:
    """Which rows of (channels, 3) positions are known."""
    return np.isfinite(positions).all(axis=1)


def get_standard_positions(names: Sequence[str]) -> np.ndarray:
    """(channels, 3) positions in metres by 10-05 name, NaN where unknown.

    All are NaN unless most names are standard, since in a cap labelled A1 to H16, C3 is not the C3 of the 10-20 system.
    They are also NaN if two channels name one electrode, as in a bipolar montage.
    """
    electrodes = list(map(normalize_channel_name, names))
    positions = np.array([_load_template().get(name, np.full(3, np.nan)) for name in electrodes])
    is_montage = has_position(positions).mean() > 0.5 and len(set(electrodes)) == len(electrodes)
    return positions if is_montage else np.full_like(positions, np.nan)


def get_measured_positions(info: mne.Info, names: Sequence[str]) -> np.ndarray:
    """(channels, 3): the positions stored in a file, fitted to the standard head."""
    measured = {channel["ch_name"]: channel["loc"][:3] for channel in info["chs"] if channel["loc"][:3].any()}
    return _fit_to_standard_head(np.array([measured.get(name, np.full(3, np.nan)) for name in names]))


def _fit_to_standard_head(positions: np.ndarray) -> np.ndarray:
    """Move and scale positions so that their best-fitting sphere is the standard head. All NaN if none fits."""
    known = positions[has_position(positions)]
    design = np.column_stack([2 * known, np.ones(len(known))])
    if len(known) < MIN_POSITION_COUNT or np.linalg.matrix_rank(design) < 4:
        return np.full_like(positions, np.nan)
    centre = np.linalg.lstsq(design, (known**2).sum(axis=1))[0][:3]
    return (positions - centre) * HEAD_RADIUS / np.linalg.norm(known - centre, axis=1).mean() + HEAD_CENTRE


def make_info(positions: np.ndarray, indices: np.ndarray) -> mne.Info:
    """An MNE Info with a montage for the channels at `indices`, each named by its index."""
    montage = mne.channels.make_dig_montage({str(index): positions[index] for index in indices}, coord_frame="head")
    return mne.create_info(montage.ch_names, 1.0, "eeg").set_montage(montage)


def find_interpolable(positions: np.ndarray, bad: np.ndarray) -> np.ndarray:
    """The bad channels that have a position, and enough good neighbours with one, for a spline."""
    return bad & has_position(positions) & ((has_position(positions) & ~bad).sum() >= MIN_POSITION_COUNT)


def compute_interpolation_weights(positions: np.ndarray, bad: np.ndarray) -> np.ndarray:
    """(bad, good) weights that estimate the bad channels: MNE's spherical spline, or without positions the mean."""
    weights = np.tile(~bad / (~bad).sum(), (len(bad), 1))
    targets = find_interpolable(positions, bad)
    if targets.any():
        indices = np.flatnonzero(has_position(positions))
        info = make_info(positions, indices)
        info["bads"] = list(map(str, np.flatnonzero(targets)))
        identity = mne.EvokedArray(np.eye(len(bad))[indices], info, verbose="error")
        weights[indices] = identity.interpolate_bads(origin=HEAD_CENTRE, verbose="error").data
    return weights[np.ix_(bad, ~bad)]
