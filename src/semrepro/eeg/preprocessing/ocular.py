"""Ocular correction of one participant's trials, by ICA or by regression. No function here reads a label.

Both methods subtract A s from the channels, where s is the ocular components or the eye signals and A their
patterns. They are fitted on the filtered trials, each without its mean, so their cost does not depend on the length
or the sampling rate of the recording.
"""

import math
import warnings
from typing import Literal

import mne
import numpy as np

from semrepro.eeg.preprocessing.cleaning import compute_peak_to_peak
from semrepro.eeg.preprocessing.eyes import EyeSignals, find_periocular_channels, find_vertical_signals
from semrepro.eeg.preprocessing.settings import OcularMethod
from semrepro.eeg.preprocessing.trials import OcularResult

MIN_ACTIVITY_MICROVOLTS = 75.0
"""The peak-to-peak amplitude from which an eye signal counts as active in a trial."""
MIN_EXPLAINED_VARIANCE = 0.1
MAX_COMPONENT_COUNT = 20
MAX_SAMPLE_COUNT = 20_000
_MIN_ICA_CHANNEL_COUNT = 4
_PREFERRED_ICA_CHANNEL_COUNT = 16
_SAMPLES_PER_WEIGHT = 25  # of the square unmixing matrix; with fewer, ICA splits one source into several components
_OUTLIER_RATIO = 5.0  # of a trial's peak-to-peak amplitude to the median trial's
_MAX_EYE_RATIO = 3.0  # of an ocular potential on the scalp to that in the eye signals
_MIN_VARIANCE_RATIO = 1e-5  # of the first principal component; MNE's unmixing is unstable below 1e-6


def _find_fit_trials(data: np.ndarray, eye_amplitudes: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The usable trials without a gross artefact that the eyes cannot have caused, which would take up components."""
    amplitudes = compute_peak_to_peak(data).max(axis=1)
    typical = np.median(amplitudes[usable])
    return usable & (amplitudes < np.maximum(_OUTLIER_RATIO * typical, _MAX_EYE_RATIO * eye_amplitudes.max(axis=1)))


def _take_samples(signals: np.ndarray, trial_indices: np.ndarray, time_indices: np.ndarray) -> np.ndarray:
    """(signals, samples) from (trials, signals, times), each without its trial's mean."""
    means = np.nanmean(signals, axis=2)
    return (signals[trial_indices, :, time_indices] - means[trial_indices]).T.astype(float)


def _count_components(samples: np.ndarray) -> int:
    """As many as the number of samples supports, up to the rank of (channels, samples)."""
    if (supported := math.isqrt(samples.shape[1] // _SAMPLES_PER_WEIGHT)) < _MIN_ICA_CHANNEL_COUNT:
        return 0
    variances = np.linalg.eigvalsh(samples @ samples.T)
    return min(supported, MAX_COMPONENT_COUNT, int((variances > _MIN_VARIANCE_RATIO * variances[-1]).sum()))


def _fit_ica(samples: np.ndarray, component_count: int) -> tuple[np.ndarray, np.ndarray]:
    """MNE's FastICA of (channels, samples): patterns (channels, components) and filters (components, channels)."""
    raw = mne.io.RawArray(samples, mne.create_info(len(samples), 1.0, "eeg"), verbose="error")
    ica = mne.preprocessing.ICA(component_count, rng=0, max_iter=200, verbose="error")
    with warnings.catch_warnings():
        # Components of near-Gaussian background activity have no fixed point. Ocular ones converge first.
        warnings.filterwarnings("ignore", message=".*did not converge")
        ica.fit(raw, verbose="error")
    filters = ica.unmixing_matrix_ @ ica.pca_components_[:component_count] / ica.pre_whitener_.T
    return ica.get_components() * ica.pre_whitener_, filters


def _find_ocular_components(
    patterns: np.ndarray, sources: np.ndarray, eye_samples: np.ndarray, active: np.ndarray, periocular: np.ndarray
) -> np.ndarray:
    """The components that peak near the eyes and explain a tenth of an eye signal's variance where it is active.

    `sources` (components, samples) are uncorrelated, so each one's part of an eye signal is its own regression term.
    `eye_samples` and `active` are (signals, samples).
    """
    slopes = eye_samples @ sources.T / np.square(sources).sum(axis=1)
    masked = eye_samples * active
    explained = slopes * (masked @ sources.T) / np.maximum(np.square(masked).sum(axis=1, keepdims=True), 1e-12)
    peaks = np.abs(patterns - np.median(patterns, axis=0)).argmax(axis=0)
    return (explained.max(axis=0) > MIN_EXPLAINED_VARIANCE) & (periocular[peaks] | ~periocular.any())


def _select_method(
    requested: OcularMethod, samples: np.ndarray, eyes: EyeSignals, periocular: np.ndarray
) -> Literal["ica", "regression", "none"]:
    """Automatically, ICA on a dense montage, else regression on EOG, else ICA on a sparse montage."""
    can_decompose = len(samples) >= _MIN_ICA_CHANNEL_COUNT and _count_components(samples) >= 2
    is_dense = len(samples) >= _PREFERRED_ICA_CHANNEL_COUNT and periocular.any()
    if requested == "regression" or (requested == "auto" and eyes.eog_count and not (can_decompose and is_dense)):
        # The proxies are combinations of channels, so regressing them out must leave a channel's worth of signal.
        return "regression" if eyes.eog_count or len(samples) >= _MIN_ICA_CHANNEL_COUNT else "none"
    return "ica" if can_decompose else "none"


def correct_ocular_activity(
    data: np.ndarray, eyes: EyeSignals, positions: np.ndarray, usable: np.ndarray, requested: OcularMethod
) -> OcularResult:
    """Correct `data` (trials, channels, times) in place. Only the trials that `usable` flags are fitted."""
    if requested == "none":
        return OcularResult("none", "disabled")
    if not find_vertical_signals(eyes.names):
        return OcularResult("none", "impossible")
    periocular = find_periocular_channels(positions)
    eye_amplitudes = compute_peak_to_peak(eyes.data)
    active = (eye_amplitudes > MIN_ACTIVITY_MICROVOLTS) & usable[:, None]
    if not active.any():
        return OcularResult("none", "unnecessary")

    included = _find_fit_trials(data, eye_amplitudes, usable)[:, None] & np.isfinite(data[:, 0])
    stride = max(1, math.ceil(included.sum() / MAX_SAMPLE_COUNT))
    trial_indices, time_indices = np.argwhere(included)[::stride].T
    samples, eye_samples = (_take_samples(part, trial_indices, time_indices) for part in (data, eyes.data))
    method = _select_method(requested, samples, eyes, periocular)
    if method == "none":
        return OcularResult("none", "impossible")
    if method == "ica":
        patterns, filters = _fit_ica(samples, _count_components(samples))
        ocular = _find_ocular_components(patterns, filters @ samples, eye_samples, active[trial_indices].T, periocular)
        patterns, sources = patterns[:, ocular], filters[ocular].astype(np.float32) @ data
    else:
        regressors = slice(eyes.eog_count or None)
        # These are the coefficients of MNE's EOGRegression, which fails if a bipolar EOG is stored with its sources.
        patterns = np.linalg.lstsq(eye_samples[regressors].T, samples.T, rcond=1e-4)[0].T
        sources = eyes.data[:, regressors]
    if not patterns.size:
        return OcularResult("none", "unnecessary")
    for trial, trial_sources in zip(data, sources, strict=True):
        trial -= patterns @ trial_sources
    return OcularResult(method, "corrected", patterns.shape[1])
