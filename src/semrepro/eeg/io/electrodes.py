"""A recording's electrode positions: by standard name, else from BIDS, else from the file."""

from contextlib import suppress

import mne
import numpy as np

from semrepro.eeg.io.formats.base import capture_read_errors
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.preprocessing.scalp import get_measured_positions, get_standard_positions, has_position
from semrepro.errors import InputError


def _read_montage_info(recording: Recording) -> mne.Info:
    if recording.find_sidecar("electrodes.tsv"):
        import mne_bids

        read = mne_bids.read_epochs_bids if recording.epoched else mne_bids.read_raw_bids
        # MNE-BIDS also validates sidecars that do not matter here. Decoding needs no positions, so an error only
        # leaves them unknown, which the quality report states.
        with suppress(InputError), capture_read_errors(recording.name):
            return read(mne_bids.get_bids_path_from_fname(recording.path)).info
    return recording.signals.info


def get_electrode_positions(recording: Recording, names: list[str]) -> np.ndarray:
    """(channels, 3) in metres, NaN where unknown. Standard names come first, as they mean the same in every lab."""
    standard = get_standard_positions(names)
    return standard if has_position(standard).any() else get_measured_positions(_read_montage_info(recording), names)
