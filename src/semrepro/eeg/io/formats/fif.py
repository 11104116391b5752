"""MNE's own format, continuous or epoched."""

from pathlib import Path

import mne

from semrepro.eeg.io.formats import base


def read_fif(path: Path) -> tuple[base.Signals, base.FileDetails]:
    if path.suffix.lower() == ".gz":
        base.check_loaded_size(path, path.stat().st_size, base.MAX_WHOLE_FILE_MB)
    with base.capture_read_errors(str(path)) as caught:
        try:
            signals = mne.io.read_raw_fif(path, allow_maxshield=True)
        except ValueError:  # the file has no continuous data
            signals = mne.read_epochs(path, preload=False)
    if base.has_warning(caught, "Invalid tag|tag directory missing"):
        raise base.make_truncation_error(path, "it ends in the middle of a block")
    return signals, base.FileDetails()
