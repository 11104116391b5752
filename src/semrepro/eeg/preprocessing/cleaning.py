"""Detection and interpolation of bad channels. No function here reads a label."""

import math

import numpy as np

from semrepro.eeg.preprocessing.scalp import compute_interpolation_weights
from semrepro.eeg.preprocessing.settings import SignalSettings

FLAT_MICROVOLTS = 0.1
MAD_TO_SD = 1.4826
_MIN_COMPARISON_COUNT = 4
_MIN_NOISE_MICROVOLTS = 20.0
_MIN_IMPULSE_MICROVOLTS = 200.0
_MIN_NOISY_FRACTION = 0.2
_MIN_NOISY_TRIAL_COUNT = 3
_MAX_NOISE_CORRELATION = 0.4
_MAX_TIME_COUNT = 100  # samples per trial that estimate a robust SD


def get_max_interpolation_count(channel_count: int) -> int:
    """The maximum number of a trial's channels that are interpolated: a quarter."""
    return channel_count // 4


def compute_peak_to_peak(data: np.ndarray) -> np.ndarray:
    """(trials, channels): largest minus smallest value over time, ignoring masked samples."""
    return np.fmax.reduce(data, axis=2) - np.fmin.reduce(data, axis=2)


def subtract_median(data: np.ndarray) -> np.ndarray:
    """(trials, channels, times) minus each channel's median in each trial, ignoring masked samples."""
    return data - np.nanmedian(data, axis=2, keepdims=True)


def find_dead_channels(raw_peak_to_peak: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The defect of each channel that is marked bad, or has gaps or is flat in most trials; else ""."""
    conditions = {
        "marked bad": marked,
        "missing samples": (~np.isfinite(raw_peak_to_peak)).mean(axis=0) > 0.5,
        "flat": (raw_peak_to_peak < FLAT_MICROVOLTS).mean(axis=0) > 0.5,
    }
    return np.select(list(conditions.values()), list(conditions), "").astype(object)


def _subtract_median_channel(data: np.ndarray, good: np.ndarray) -> np.ndarray:
    """A reference that no single channel affects."""
    return data - np.median(data[:, good], axis=1, keepdims=True)


def _is_frequent(flags: np.ndarray) -> np.ndarray:
    return flags.sum(axis=0) >= max(_MIN_NOISY_TRIAL_COUNT, _MIN_NOISY_FRACTION * len(flags))


def _find_outlying_channels(
    data: np.ndarray, amplitudes: np.ndarray, good: np.ndarray, periocular: np.ndarray, ratio: float
) -> np.ndarray:
    """The channels with continuous or with impulsive noise in a fifth of the trials.

    Continuous noise is a robust SD of `ratio` times the median channel's, in a signal that correlates with no other
    channel. Impulsive noise is a peak-to-peak amplitude of 3 × `ratio` times the median channel's; blinks give that
    too, so `periocular` channels are exempt.
    """
    typical = np.median(amplitudes[:, good], axis=1, keepdims=True)
    if not _is_frequent(amplitudes > np.maximum(ratio / 2 * typical, _MIN_NOISE_MICROVOLTS))[good].any():
        return np.zeros(len(good), bool)
    impulsive = _is_frequent(amplitudes > np.maximum(3 * ratio * typical, _MIN_IMPULSE_MICROVOLTS)) & ~periocular
    samples = data[..., :: math.ceil(data.shape[2] / _MAX_TIME_COUNT)]
    residuals = subtract_median(_subtract_median_channel(samples, good))
    robust_sd, residual_sd = (
        MAD_TO_SD * np.nanmedian(np.abs(part), axis=2) for part in (subtract_median(samples), residuals)
    )
    threshold = np.maximum(ratio * np.median(robust_sd[:, good], axis=1, keepdims=True), _MIN_NOISE_MICROVOLTS)
    rows = np.nan_to_num(residuals).swapaxes(0, 1).reshape(len(good), -1).astype(float)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), FLAT_MICROVOLTS)
    correlations = rows @ rows[good].T - np.eye(len(good))[:, good]
    return impulsive | (_is_frequent(residual_sd > threshold) & (correlations.max(axis=1) < _MAX_NOISE_CORRELATION))


def _find_rejecting_channels(data: np.ndarray, amplitudes: np.ndarray, good: np.ndarray, reject: float) -> np.ndarray:
    """The channels that would cause the rejection of most trials."""
    # A difference's peak-to-peak is at most the sum of its terms', so quiet recordings need no median.
    if good.sum() < _MIN_COMPARISON_COUNT or (amplitudes.max(axis=1) > reject / 2).mean() <= 0.5:
        return np.zeros(len(good), bool)
    residual_amplitudes = [compute_peak_to_peak(_subtract_median_channel(trial, good))[0] for trial in data[:, None]]
    return (np.array(residual_amplitudes) > reject).mean(axis=0) > 0.5


def find_bad_channels(
    data: np.ndarray, defects: np.ndarray, periocular: np.ndarray, settings: SignalSettings
) -> np.ndarray:
    """Add "noisy" to the `defects` (channels,) of one recording's trials (trials, channels, times).

    If over a quarter of the channels would be bad, the noise is not theirs, and trial rejection handles it.
    """
    good, amplitudes = defects == "", compute_peak_to_peak(data)
    noisy = np.zeros(len(good), bool)
    if settings.noisy_channel_ratio and good.sum() >= _MIN_COMPARISON_COUNT - 1:
        noisy = good & _find_outlying_channels(data, amplitudes, good, periocular, settings.noisy_channel_ratio)
        noisy &= noisy.sum() <= max(1, get_max_interpolation_count(len(good)))
    if settings.reject:
        rejecting = good & _find_rejecting_channels(data, amplitudes, good, settings.reject)
        rejecting &= ~periocular | (settings.ocular == "none")  # ocular correction comes before rejection
        noisy |= rejecting & ((rejecting | noisy | ~good).sum() <= get_max_interpolation_count(len(good)))
    return np.where(noisy, "noisy", defects)


def interpolate_channels(data: np.ndarray, is_bad: np.ndarray, positions: np.ndarray) -> None:
    """Replace, in place, the channels of (trials, channels, times) that `is_bad` (trials, channels) flags."""
    for bad in np.unique(is_bad[is_bad.any(axis=1)], axis=0):
        weights = compute_interpolation_weights(positions, bad)
        for trial in np.flatnonzero((is_bad == bad).all(axis=1)):
            data[trial, bad] = weights @ data[trial, ~bad]
