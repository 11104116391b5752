"""Shrinkage LDA on wavelet power, which finds changes that are not phase-locked and so cancel in an average."""

from typing import ClassVar

import numpy as np
from mne.time_frequency import morlet

from semrepro.eeg.models.base import Decoder
from semrepro.eeg.models.linear import fit_discriminant

FREQUENCIES = np.array([4.0, 6.0, 9.0, 13.0, 18.0])
STEP_SECONDS, MAX_STEP_COUNT = 0.125, 32


class TimeFrequencyLDA(Decoder):
    """Features are the magnitudes of each channel's Morlet transform, which are nearer to normal than their squares."""

    state_attributes: ClassVar = {"wavelets": "wavelets_", "weights": "weights_", "intercept": "intercept_"}

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        # A saved model holds real arrays only, so real and imaginary parts are interleaved.
        self.wavelets_ = make_wavelet_matrix(X.shape[2], self._rate).view(np.float32)
        self.weights_, self.intercept_ = fit_discriminant(self._compute_features(X), y)

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        return self._compute_features(X) @ self.weights_ + self.intercept_

    def _compute_features(self, X: np.ndarray) -> np.ndarray:
        return np.stack([np.abs((trial @ self.wavelets_).view(np.complex64)).ravel() for trial in X])


def make_wavelet_matrix(sample_count: int, rate: float) -> np.ndarray:
    """W (times, frequencies × steps) such that `signal @ W` is MNE's `tfr_array_morlet`, decimated.

    Only the samples that are kept are computed, and a window may be shorter than a wavelet, which MNE refuses.
    """
    frequencies = FREQUENCIES[rate / 2 > FREQUENCIES]
    step = max(round(STEP_SECONDS * rate), -(-sample_count // MAX_STEP_COUNT))
    lags = np.arange(0, sample_count, step) - np.arange(sample_count)[:, None]
    wavelets = morlet(rate, frequencies, n_cycles=frequencies / 2, zero_mean=True)
    columns = [np.pad(wavelet, sample_count)[sample_count + len(wavelet) // 2 + lags] for wavelet in wavelets]
    return np.concatenate(columns, axis=1).astype(np.complex64)
