import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from semrepro.eeg.preprocessing.scalp import get_standard_positions
from semrepro.eeg.preprocessing.trials import Trials

CHANNELS = ("Fz", "C3", "Cz", "C4", "Pz", "Oz")
TOPOGRAPHY = np.array([0, 0.3, 0.7, 0.3, 1, 0.3])


@pytest.fixture
def make_cohort():
    def make(effect=0.0, *, participant_count=8, trial_count=40, seed=0):
        """Smooth noise with one source common to all channels. Label 1 has a negativity at Pz and 0.4 s."""
        rng, times = np.random.default_rng(seed), np.arange(-5, 20) / 25
        signal = -effect * np.outer(TOPOGRAPHY, np.exp(-0.5 * ((times - 0.4) / 0.06) ** 2))
        positions, cohort = get_standard_positions(CHANNELS), []
        for index in range(participant_count):
            noise = gaussian_filter1d(rng.normal(0, 8, (trial_count, len(CHANNELS) + 1, len(times))), 1)
            label = rng.permutation(trial_count) % 2
            data = (noise[:, 1:] + noise[:, :1] + label[:, None, None] * signal).astype(np.float32)
            cohort.append(
                Trials(f"sub-{index}", data, times, 25.0, list(CHANNELS), positions, label, np.arange(trial_count))
            )
        return cohort

    return make
