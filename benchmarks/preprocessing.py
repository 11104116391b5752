"""Preprocessing one participant's synthetic signals from a file, against the usual MNE pipeline."""

from functools import cache
from multiprocessing import get_context
from multiprocessing.util import Finalize
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

import mne
import numpy as np
from harness import Case

from semrepro.eeg.io.settings import DataSettings
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings, SignalSettings

EVENTS = {"congruent": 1, "incongruent": 2}


def write_recording(path: Path, channel_count: int, seconds: int, trial_count: int, epoched: bool) -> None:
    """Noise with offsets at 1000 Hz, a multiple of every target rate, so that MNE need not resample."""
    rng = np.random.default_rng(0)
    volts = rng.standard_normal((channel_count, seconds * 1000)) * 2e-5 + rng.uniform(-0.02, 0.02, (channel_count, 1))
    raw = mne.io.RawArray(
        volts, mne.create_info([f"E{n}" for n in range(channel_count)], 1000.0, "eeg"), verbose="error"
    )
    raw.set_annotations(
        mne.Annotations(np.linspace(20, seconds - 20, trial_count).round(3), 0, [*EVENTS] * (trial_count // 2))
    )
    signals = mne.Epochs(raw, tmin=-0.2, tmax=0.8, baseline=None, verbose="error") if epoched else raw
    signals.save(path, verbose="error")


@cache
def get_recording(*shape: int) -> Path:
    """Written by another process, so that making it counts towards nobody's peak memory."""
    path = Path(mkdtemp()) / "sub-01.fif"
    Finalize(None, rmtree, [path.parent], exitpriority=0)  # unlike atexit, this also runs in a worker
    writer = get_context("fork").Process(target=write_recording, args=(path, *shape))
    writer.start()
    writer.join()
    return path


def preprocess_with_mne(path: Path, epoched: bool, rate: int) -> np.ndarray:
    """Referencing and the baseline come after decimation, where they cost least."""
    with mne.use_log_level("error"):
        if epoched:
            epochs = mne.read_epochs(path).filter(None, 20).decimate(1000 // rate).crop(tmax=0.8 - 1 / rate)
        else:
            raw = mne.io.read_raw_fif(path, preload=True).filter(0.1, 20)
            epochs = mne.Epochs(raw, tmin=-0.2, tmax=0.8 - 1 / rate, baseline=None, decim=1000 // rate, preload=True)
        epochs.set_eeg_reference().apply_baseline((None, -1 / rate)).drop_bad({"eeg": 200e-6})
        return epochs.get_data(units="uV")


def check_agreement(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return ours.shape == theirs.shape and bool(np.abs(ours - theirs).max() < 0.005 * theirs.std())


def make_case(channel_count: int, seconds: int, trial_count: int, *, epoched: bool = False, rate: int = 50) -> Case:
    settings = PreprocessingSettings.from_config(DataSettings(), SignalSettings(rate=rate, reference="average"))
    shape = channel_count, seconds, trial_count, epoched
    source = f"{trial_count} epochs" if epoched else f"{seconds // 60} min, {trial_count} trials"
    return Case(
        f"preprocessing: {channel_count} channels, {source}, 1000 to {rate} Hz",
        ours=lambda: preprocess_recordings("sub-01", [get_recording(*shape)], settings).data,
        peers={"MNE": lambda: preprocess_with_mne(get_recording(*shape), epoched, rate)},
        agree=check_agreement,
    )


CASES = [
    make_case(8, 600, 120),
    make_case(32, 600, 120),
    make_case(128, 300, 120),
    make_case(32, 600, 1000),
    make_case(32, 600, 120, rate=1000),
    make_case(64, 300, 120, epoched=True),
]
