"""The recommended decoder across participants that also reads a new participant's unlabelled trials."""

from typing import ClassVar

import numpy as np

from semrepro.eeg.models.base import Decoder
from semrepro.eeg.models.calibration import fit_log_odds
from semrepro.eeg.models.matched import MatchedFilter
from semrepro.eeg.models.offset import estimate_offset
from semrepro.eeg.models.whitening import EPSILON, compute_band_covariances, compute_residuals, compute_robust_mean

PRIOR_TRIAL_COUNT = 40
"""The training cohort's noise covariance has the weight of this many of a participant's own trials."""


class RecommendedAligned(Decoder, MatchedFilter):
    """`Recommended`, with each participant whitened by their own noise and corrected for their own offset.

    The trials of one call to `predict_proba` must be one participant's. With few trials both corrections vanish.
    """

    state_attributes: ClassVar = {
        "midpoint": "midpoint_",
        "separation": "separation_",
        "positive_fraction": "positive_fraction_",
        "class_sds": "class_sds_",
        "offset_sd": "offset_sd_",
    }

    def _estimate_covariances(self, spectra: np.ndarray) -> np.ndarray:
        weight = (len(spectra) - 1) / (len(spectra) - 1 + PRIOR_TRIAL_COUNT)
        residuals = compute_residuals(spectra, compute_robust_mean(spectra))
        participant_covariances = compute_band_covariances(self._compute_band_scatter(residuals))
        return weight * participant_covariances + (1 - weight) * self.covariances_

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        features = self._fit_filter(X, y, groups)
        # Least squares of features = a participant's midpoint + (y − ½) × the classes' difference.
        design = np.column_stack([np.eye(groups.max() + 1)[groups], y - 0.5])
        solution = np.linalg.lstsq(design, features)[0]
        midpoints, difference = solution[:-1], solution[-1]
        self.weights_, self.intercept_ = fit_log_odds(features - midpoints[groups], y, groups)

        noise = (features - design @ solution) @ self.weights_
        self.midpoint_, self.separation_ = midpoints.mean(axis=0), float(difference @ self.weights_)
        self.positive_fraction_ = float(y.mean())
        # One pseudo-trial and one pseudo-participant, at one noise SD, keep the SDs positive in a small cohort.
        variance = noise.var() + EPSILON
        self.class_sds_ = np.sqrt((np.bincount(y, noise**2) + variance) / (np.bincount(y) + 1))
        self.offset_sd_ = float(np.sqrt(np.var(midpoints @ self.weights_) + variance / len(midpoints)))

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        scores = (self._compute_features(X) - self.midpoint_) @ self.weights_
        offset, variance = estimate_offset(
            scores, self.separation_, self.class_sds_, self.positive_fraction_, self.offset_sd_
        )
        return (scores - offset + self.intercept_) / np.sqrt(1 + np.pi * variance / 8)  # averaged over the offset
