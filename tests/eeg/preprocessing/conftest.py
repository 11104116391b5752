"""Simulated epochs with a spatially smooth background, to which a test adds its own artefact."""

import mne
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.scalp import get_standard_positions
from semrepro.eeg.preprocessing.settings import PreprocessingSettings

ANTERIOR_CHANNELS = ("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8")
POSTERIOR_CHANNELS = ("T7", "C3", "Cz", "C4", "T8", "P7", "P3", "Pz", "P4", "P8", "O1", "O2")


class Simulation:
    """60 trials at 100 Hz in alternating classes. `data` is (trials, channels, times) in µV."""

    CHANNELS = (*ANTERIOR_CHANNELS, *POSTERIOR_CHANNELS)
    TIMES = np.arange(-20, 81) / 100
    LABEL = np.arange(60) % 2

    def __init__(self):
        self.rng = np.random.default_rng(0)
        mixing = np.array([self.get_topography(name) for name in self.CHANNELS])
        noise = self.rng.normal(0, 16, (len(self.LABEL), len(self.CHANNELS), len(self.TIMES)))
        self.data = mixing @ gaussian_filter1d(noise, 2)
        self.eog = {}

    def get_topography(self, centre):
        distances = np.linalg.norm(get_standard_positions(self.CHANNELS) - get_standard_positions([centre]), axis=1)
        return np.exp(-distances / 0.055)

    def make_peaks(self, amplitudes, latency=0.45):
        """(trials, times): a peak of each trial's amplitude."""
        return np.outer(amplitudes, np.exp(-0.5 * ((self.TIMES - latency) / 0.06) ** 2))

    def add_source(self, topography, waves):
        self.data += topography[:, None] * waves[:, None]

    def get_channel(self, name):
        return self.data[:, self.CHANNELS.index(name)]

    def make_epochs(self, channels=CHANNELS):
        data = np.stack([*map(self.get_channel, channels), *self.eog.values()], axis=1)
        info = mne.create_info([*channels, *self.eog], 100.0, ["eeg"] * len(channels) + ["eog"] * len(self.eog))
        events = np.column_stack([np.arange(len(data)) * 200 + 100, 0 * self.LABEL, self.LABEL + 1])
        return mne.EpochsArray(data * 1e-6, info, events, -0.2, {"congruent": 1, "incongruent": 2})

    def preprocess(self, channels=CHANNELS, **settings):
        return preprocess_epochs("sub-01", self.make_epochs(channels), PreprocessingSettings(**settings))


@pytest.fixture
def simulation():
    with mne.use_log_level("error"):
        yield Simulation()
