"""The recommended decoder across participants, which scores each trial independently."""

import numpy as np

from semrepro.eeg.models.base import Decoder
from semrepro.eeg.models.calibration import fit_log_odds
from semrepro.eeg.models.matched import MatchedFilter


class Recommended(Decoder, MatchedFilter):
    """A template of the class difference and a kernel model of its sources, stacked on held-out participants."""

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        self.weights_, self.intercept_ = fit_log_odds(self._fit_filter(X, y, groups), y, groups)

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        return self._compute_features(X) @ self.weights_ + self.intercept_
