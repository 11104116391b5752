"""Opening a recording without loading its signals, and reading parts of them in volts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from semrepro.eeg.io.formats import base
from semrepro.eeg.io.formats.brainvision import read_brainvision
from semrepro.eeg.io.formats.edf import read_edf
from semrepro.eeg.io.formats.eeglab import read_eeglab
from semrepro.eeg.io.formats.fif import read_fif
from semrepro.eeg.io.parts import list_parts
from semrepro.eeg.io.sidecars import find_sidecar
from semrepro.eeg.io.tables import read_sidecar
from semrepro.errors import InputError

MAX_CHANNEL_COUNT = 600
_READERS = {".vhdr": read_brainvision, ".edf": read_edf, ".bdf": read_edf, ".set": read_eeglab}


@dataclass
class Recording:
    """A continuous or epoched recording."""

    name: str
    """For messages."""
    signals: base.Signals
    path: Path | None = None
    details: base.FileDetails = field(default_factory=base.FileDetails)
    events_table: pd.DataFrame | None = None
    """The events.tsv, as text."""
    gains: np.ndarray | None = None
    """(channels,): converts what MNE reads to volts, where MNE's unit is not the right one."""

    @property
    def epoched(self) -> bool:
        return not isinstance(self.signals, mne.io.BaseRaw)

    @property
    def rate(self) -> float:
        return self.signals.info["sfreq"]

    @property
    def loads_on_first_read(self) -> bool:
        """Whether MNE will load and keep all the signals, as it does those of a one-file .set."""
        return not (self.epoched or self.signals.preload) and self.signals.filenames[0].suffix.lower() == ".set"

    @property
    def annotations(self) -> pd.DataFrame:
        """A continuous recording's annotations, with the columns of `make_annotation_table`."""
        if self.details.annotations is not None:
            return self.details.annotations
        return base.make_annotation_table(self.signals.annotations, self.rate, self.signals.first_time)

    def find_sidecar(self, suffix: str) -> Path | None:
        return find_sidecar(self.path, suffix) if self.path else None

    def get_picks(self, names: Iterable[str]) -> list[int]:
        return [self.signals.ch_names.index(name) for name in names]

    def make_transient(self) -> Recording:
        """A recording to read from, so that signals which MNE loads whole are freed with it."""
        return replace(self, signals=self.signals.copy()) if self.loads_on_first_read else self

    def read_samples(self, picks: list[int], start: int, stop: int) -> np.ndarray:
        """(channels, samples) of a continuous recording, in volts."""
        with base.capture_read_errors(self.name):
            return self._apply_gains(self.signals.get_data(picks, start, stop), picks)

    def read_epochs(self, picks: list[int], indices: np.ndarray) -> np.ndarray:
        """(epochs, channels, samples) of an epoched recording, in volts."""
        with base.capture_read_errors(self.name):
            epochs = self.signals.get_data(picks, item=indices, copy=True)
        return self._apply_gains(epochs.astype(float, copy=False), picks)

    def _apply_gains(self, values: np.ndarray, picks: list[int]) -> np.ndarray:
        return values if self.gains is None else values * self.gains[picks, None]


def open_recording(path: Path) -> Recording:
    """Read a recording's header and events, and its last sample as a check that the file is complete."""
    list_parts(path)
    signals, details = _READERS.get(path.suffix.lower(), read_fif)(path)
    if len(signals.ch_names) > MAX_CHANNEL_COUNT:
        raise InputError(f"{path} has {len(signals.ch_names)} channels; the limit is {MAX_CHANNEL_COUNT}. Save fewer.")
    events_path = find_sidecar(path, "events.tsv")
    recording = Recording(str(path), signals, path, details, read_sidecar(events_path) if events_path else None)
    if recording.epoched:
        recording.read_epochs([0], np.arange(len(signals))[-1:])
    elif not recording.loads_on_first_read:
        recording.read_samples([0], signals.n_times - 1, signals.n_times)
    return recording


def open_recordings(paths: Iterable[Path]) -> list[Recording]:
    """One participant's recordings, provided that those which MNE loads whole fit in a job's memory together."""
    recordings, value_count = [], 0
    for path in paths:
        recordings.append(recording := open_recording(Path(path)))
        if (signals := recording.signals).preload:
            value_count += len(signals.ch_names) * len(signals.times) * (len(signals) if recording.epoched else 1)
        limit_mb = base.MAX_EEGLAB_EPOCHS_MB if recording.epoched else base.MAX_WHOLE_FILE_MB
        base.check_loaded_size(f"{path}, with the participant's earlier files,", 4 * value_count, limit_mb)
    return recordings
