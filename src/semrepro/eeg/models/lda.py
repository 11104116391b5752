"""Shrinkage LDA on binned amplitudes: the standard linear decoder of event-related potentials."""

from typing import ClassVar

import numpy as np

from semrepro.eeg.models.base import Decoder
from semrepro.eeg.models.linear import compute_amplitude_features, fit_discriminant


class ShrinkageLDA(Decoder):
    """w = Σ⁻¹(μ₁ − μ₀) on each channel's means over about 60 ms, with Σ shrunk by Ledoit and Wolf's rule."""

    state_attributes: ClassVar = {"weights": "weights_", "intercept": "intercept_"}

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        self.weights_, self.intercept_ = fit_discriminant(compute_amplitude_features(X, self._rate), y)

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        return compute_amplitude_features(X, self._rate) @ self.weights_ + self.intercept_
