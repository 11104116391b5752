"""Small recordings in which each event is followed by a peak of its own amplitude, which identifies the trial."""

import mne
import numpy as np
import pytest

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.io.plan import plan_participant
from semrepro.eeg.io.recording import open_recordings
from semrepro.eeg.io.settings import DataSettings
from semrepro.eeg.io.summary import summarize_recordings
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings, SignalSettings


class Workspace:
    """Makes recordings, saves them in a directory, and plans or preprocesses them."""

    CHANNELS = ("Fz", "F3", "F4", "C3", "Cz", "C4", "Pz", "P3", "P4", "O1", "O2", "Oz")
    ONSETS = (2.0, 4.0, 6.0, 8.0)
    NAMES = ("congruent", "incongruent", "congruent", "incongruent")
    LATENCY = 0.4

    def __init__(self, directory):
        self.directory = directory

    def make_raw(self, onsets=ONSETS, names=NAMES, *, rate=200.0, seconds=12, channels=CHANNELS, first=10):
        """The k-th onset's peak is `first` + 10 k µV at Cz. Every channel has a 47 Hz sine of 1 µV."""
        times = np.arange(round(seconds * rate)) / rate
        microvolts = np.array([np.sin(2 * np.pi * 47 * times + row) for row in range(len(channels))])
        peaks = sum(
            (first + 10 * k) * np.exp(-0.5 * ((times - onset - self.LATENCY) / 0.05) ** 2)
            for k, onset in enumerate(onsets)
        )
        microvolts[[name.lower() == "cz" for name in channels]] += peaks
        raw = mne.io.RawArray(microvolts * 1e-6, mne.create_info(list(channels), rate, "eeg"))
        return raw.set_annotations(mne.Annotations(onsets, 0, list(names))) if names else raw

    def make_noise(self, seed, *, trial_count=12, rate=200.0, channels=CHANNELS, microvolts=10):
        """White noise, with an event of alternating class every 1.5 s from 2 s."""
        noise = np.random.default_rng(seed).normal(
            0, microvolts, (len(channels), round((3 + 1.5 * trial_count) * rate))
        )
        raw = mne.io.RawArray(noise * 1e-6, mne.create_info(list(channels), rate, "eeg"))
        return raw.set_annotations(
            mne.Annotations(2 + 1.5 * np.arange(trial_count), 0, np.resize(self.NAMES, trial_count))
        )

    def make_epochs(self, tmin=-0.2, tmax=0.8, metadata=None, **options):
        raw = self.make_raw(**options)
        events, codes = mne.events_from_annotations(raw)
        return mne.Epochs(raw, events, codes, tmin, tmax, baseline=None, metadata=metadata, preload=True)

    def save_signals(self, signals, name="sub-01_raw.fif"):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if ".fif" in name:
            signals.save(path)
        else:
            signals.export(path)
        return path

    def write_bids(self, events, raw=None, *, channels=None, name="sub-01/eeg/sub-01_task-words"):
        """A recording without markers of its own, beside tables given as lines of cells separated by spaces."""
        raw = self.make_raw(names=None) if raw is None else raw
        path = self.save_signals(raw, f"{name}_eeg.fif")
        for kind, lines in (("events", events), ("channels", channels)):
            if lines:
                self.write_table(f"{name}_{kind}.tsv", lines)
        return path

    def write_table(self, name, lines):
        text = "".join("\t".join(line.split()) + "\n" for line in lines)
        (self.directory / name).write_text(text, encoding="utf-8")

    @staticmethod
    def make_settings(**settings):
        """The defaults, without the reference and high-pass, which would change the peaks."""
        settings = {"reference": None, "highpass": None} | settings
        data = {key: settings.pop(key) for key in list(settings) if key in DataSettings.model_fields}
        return PreprocessingSettings.from_config(DataSettings(**data), SignalSettings(**settings))

    def plan_recording(self, **settings):
        """The plan of the directory's only recording."""
        ((name, files),) = discover_recordings(self.directory).items()
        (plan,) = plan_participant(name, open_recordings(files.recordings), self.make_settings(**settings))
        return plan

    def summarize_cohort(self, **settings):
        return summarize_recordings(discover_recordings(self.directory), self.make_settings(**settings))

    def preprocess_cohort(self, **settings):
        sources = discover_recordings(self.directory)
        return [
            preprocess_recordings(name, source.recordings, self.make_settings(**settings))
            for name, source in sources.items()
        ]

    def preprocess_participant(self, **settings):
        (trials,) = self.preprocess_cohort(**settings)
        return trials

    def get_peak_amplitudes(self, trials):
        at_cz = trials.data[:, [name.lower() for name in trials.channels].index("cz")]
        return at_cz[:, np.abs(trials.times - self.LATENCY).argmin()].round().astype(int).tolist()


@pytest.fixture
def workspace(tmp_path):
    with mne.use_log_level("error"):
        yield Workspace(tmp_path)
