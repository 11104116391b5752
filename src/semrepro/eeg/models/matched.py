"""The matched filter of the recommended decoders and the regressor: whitening, effect, and held-out features."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import fft

from semrepro.eeg.models import whitening
from semrepro.eeg.models.base import FixedLengthEstimator
from semrepro.eeg.models.kernel import KernelModel
from semrepro.eeg.models.linear import center_within_groups
from semrepro.eeg.models.rhythm import Rhythm, compute_weighted_scatter
from semrepro.eeg.models.template import Sources, Template
from semrepro.errors import InputError

FOLD_COUNT = 5
PREDICTOR_COUNT = 3
"""The first features of `Effect` estimate the label directly. The others are amplitudes, of use in either sign."""


class Effect(NamedTuple):
    """What differs with the label. The names of its parts' fields are identifiers in a saved model."""

    template: Template
    kernel: KernelModel
    rhythm: Rhythm

    def compute_features(self, whitened: np.ndarray, rate: float) -> np.ndarray:
        """The features (trials, 5) of whitened spectra."""
        predictors = self.template.compute_products(whitened), self.kernel.predict(whitened)
        amplitudes = self.template.compute_source_rms(whitened, rate), self.rhythm.compute_amplitude(whitened, rate)
        return np.column_stack([*predictors, *amplitudes])


class MatchedFilter(FixedLengthEstimator):
    """Fitting holds one copy of the trials, which it transforms in place, one participant at a time."""

    state_attributes: ClassVar = {
        "working_rate": "working_rate_",
        "mean_spectra": "mean_spectra_",
        "temporal_whitener": "temporal_whitener_",
        "covariances": "covariances_",
        "weights": "weights_",
        "intercept": "intercept_",
    }

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {key: value for part in self.effect_ for key, value in part._asdict().items()}

    def set_state(self, state: dict[str, Any]) -> Self:
        parts: Any = (cls._make(state[key] for key in cls._fields) for cls in (Template, KernelModel, Rhythm))
        self.effect_ = Effect(*parts)
        return super().set_state(state)

    def _fit_filter(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Fit the noise and the effect of `y`. Returns each trial's features under an effect fitted without it.

        The average is the slope of the whitened trials on `y` within participants, which for two classes is their
        difference. The noise model reads no label, so one serves every fold.
        """
        # Sorted by value within participants, so that the order of the input selects neither folds nor landmarks.
        order = np.lexsort([X[:, 0, -1], groups])
        y, groups = y[order], groups[order]
        participants = [slice(*ends) for ends in pairwise(groups.searchsorted(np.arange(groups.max() + 2)))]
        if not any(np.ptp(y[rows]) for rows in participants):
            raise InputError("No training participant has trials that differ in their label or target.")
        self.working_rate_ = whitening.choose_working_rate(self._rate, X.shape[2])
        spectra = self._compute_spectra(X[order])
        self._fit_noise([spectra[rows] for rows in participants])

        # The trials of a single participant are assigned round-robin within each label.
        folds = (groups if groups.any() else y.argsort(stable=True).argsort()) % FOLD_COUNT
        centred = center_within_groups(y[:, None], groups)[:, 0].astype(np.float32)
        sums = np.zeros((folds.max() + 1, *self.mean_spectra_.shape))
        scatters = np.zeros((folds.max() + 1, *self.covariances_.shape))
        for rows in participants:
            spectra[rows] = self._whiten_spectra(spectra[rows])
            for fold in np.unique(folds[rows]):
                weights = centred[rows] * (folds[rows] == fold)
                sums[fold] += np.tensordot(weights, spectra[rows], 1)
                scatters[fold] += compute_weighted_scatter(spectra[rows], weights, self.working_rate_)

        def fit_effect(excluded_fold: int | None) -> Effect:
            included, mask, rate = np.arange(len(sums)) != excluded_fold, folds != excluded_fold, self.working_rate_
            average = sums[included].sum(axis=0) / (np.linalg.norm(centred[mask]) + whitening.EPSILON)
            sources = Sources.decompose_average(fft.idct(average, norm="ortho"), rate)
            kernel = KernelModel.fit(sources, spectra, centred, groups, mask)
            return Effect(Template.from_sources(sources, rate), kernel, Rhythm.from_scatter(scatters[included].sum(0)))

        self.effect_ = fit_effect(excluded_fold=None)
        held_out = [
            fit_effect(fold).compute_features(spectra[folds == fold], self.working_rate_) for fold in range(len(sums))
        ]
        return np.concatenate(held_out)[order[folds.argsort(stable=True)].argsort()]

    def _compute_features(self, X: np.ndarray) -> np.ndarray:
        return self.effect_.compute_features(self._whiten_spectra(self._compute_spectra(X.copy())), self.working_rate_)

    def _fit_noise(self, participant_spectra: list[np.ndarray]) -> None:
        means = [whitening.compute_robust_mean(spectra) for spectra in participant_spectra]

        def pool_scatter(compute_scatter: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            residuals = map(whitening.compute_residuals, participant_spectra, means, strict=True)
            return np.asarray(sum(map(compute_scatter, residuals)))

        self.mean_spectra_ = np.mean(means, axis=0)
        # Without spatial whitening first, ocular activity alone would determine the temporal covariance.
        spatial_whitener = whitening.compute_whitener(pool_scatter(whitening.compute_spatial_scatter))
        temporal_scatter = pool_scatter(lambda noise: whitening.compute_temporal_scatter(spatial_whitener @ noise))
        self.temporal_whitener_ = whitening.compute_whitener(temporal_scatter)
        self.covariances_ = whitening.compute_band_covariances(pool_scatter(self._compute_band_scatter))

    def _compute_spectra(self, X: np.ndarray) -> np.ndarray:
        """Overwrites X."""
        return whitening.compute_spectra(X, self._rate, self.working_rate_)

    def _compute_band_scatter(self, noise: np.ndarray) -> np.ndarray:
        noise = whitening.whiten_frequencies(noise, self.temporal_whitener_)
        return whitening.compute_band_scatter(noise, self.working_rate_)

    def _estimate_covariances(self, spectra: np.ndarray) -> np.ndarray:
        """The noise covariances (bands, channels, channels) by which one participant's spectra are whitened."""
        return self.covariances_

    def _whiten_spectra(self, spectra: np.ndarray) -> np.ndarray:
        centred = whitening.whiten_frequencies(spectra - self.mean_spectra_, self.temporal_whitener_)
        whitened = whitening.whiten_bands(centred, self._estimate_covariances(spectra), self.working_rate_)
        return whitening.normalize_power(whitened)
