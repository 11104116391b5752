"""EEGLAB's .set files, continuous or epoched."""

import re
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd
from pymatreader import read_mat

from semrepro.eeg.io.formats import base
from semrepro.eeg.io.parts import list_parts

_MICROVOLT = 1e-6
_REJECTION_FIELD = re.compile(r"(ica)?rej(manual|thresh|const|jp|kurt|freq|global)")


def _read_fields(path: Path, *names: str) -> dict[str, Any]:
    content = read_mat(path, variable_names=["EEG", *names])
    return {name: content.get("EEG", content).get(name) for name in names}


def _read_annotations(path: Path, rate: float) -> pd.DataFrame:
    """All events, including those that MNE omits because their latency is missing or outside the signals."""
    events = _read_fields(path, "event")["event"]
    samples = np.atleast_1d(events["latency"]).astype(float) - 1
    durations = [value if np.size(value) else 0 for value in events.get("duration", np.zeros(len(samples)))]
    return pd.DataFrame(
        {
            "description": list(map(str, np.atleast_1d(events["type"]))),
            "onset": samples / rate,
            "duration": np.nan_to_num(durations) / rate,
            "sample": samples,
        }
    )


def _read_epoch_details(path: Path, epoch_count: int) -> base.FileDetails:
    """Each epoch's event at time zero (MNE joins the names of all its events), and EEGLAB's rejection flags."""
    fields = _read_fields(path, "epoch", "reject")
    names, reasons = ["unknown"] * epoch_count, np.full(epoch_count, "", dtype=object)
    if isinstance(epochs := fields["epoch"], dict):
        latency_lists = epochs.get("eventlatency", np.zeros(epoch_count))
        for index, (event_types, latencies) in enumerate(zip(epochs["eventtype"], latency_lists, strict=True)):
            descriptions = np.atleast_1d(event_types).astype(str)
            distances = np.broadcast_to(np.abs(np.asarray(latencies, dtype=float)), descriptions.shape)
            names[index] = "/".join(descriptions[distances == distances.min()])
            reasons[index] = base.find_epoch_reason(descriptions, {names[index]})
    for name, flags in fields["reject"].items() if isinstance(fields["reject"], dict) else ():
        if _REJECTION_FIELD.fullmatch(name) and np.size(flags) == epoch_count:
            reasons[np.ravel(flags).astype(bool)] = "flagged for rejection in EEGLAB"
    return base.FileDetails(epoch_names=names, epoch_reasons=reasons)


def read_eeglab(path: Path) -> tuple[base.Signals, base.FileDetails]:
    base.check_loaded_size(path, path.stat().st_size, base.MAX_WHOLE_FILE_MB)
    with base.capture_read_errors(str(path)) as caught:
        try:
            signals, details = mne.io.read_raw_eeglab(path), base.FileDetails()
        except TypeError:  # the file holds epochs
            for file in (path, *list_parts(path)):
                base.check_loaded_size(file, file.stat().st_size, base.MAX_EEGLAB_EPOCHS_MB)
            signals = mne.read_epochs_eeglab(path)
            details = _read_epoch_details(path, len(signals))
        if base.has_warning(caught, r"Omitted \d+ annotation|onset that is NaN"):
            details.annotations = _read_annotations(path, signals.info["sfreq"])
    details.applied_units = dict.fromkeys(signals.ch_names, _MICROVOLT)
    return signals, details
