"""A model of EEG noise with few parameters: one temporal covariance, and a spatial one in each of four bands.

Trials are held as cosine spectra (trials, channels, frequencies), an orthonormal transform of their samples.
"""

import numpy as np
from scipy import fft

from semrepro.eeg.models.linear import compute_bin_means

TARGET_RATE, MAX_SAMPLE_COUNT = 50.0, 512
"""Trials are averaged down to about this rate in Hz, since event-related potentials are slow, and to this length."""
BAND_EDGES = (2.0, 7.0, 14.0)
"""Hz: between drift, delta and theta, alpha, and beta, whose sources differ."""
SHRINKAGE = 0.2
"""The weight of the identity in each covariance."""
EPSILON = 1e-30


def choose_working_rate(rate: float, sample_count: int) -> float:
    """The rate to which trials of `sample_count` samples are averaged down: `rate` over a whole number."""
    return rate / max(round(rate / TARGET_RATE), -(-sample_count // MAX_SAMPLE_COUNT))


def compute_spectra(X: np.ndarray, rate: float, new_rate: float) -> np.ndarray:
    """The cosine transform along the last axis, after averaging down to `new_rate`. Overwrites X."""
    return fft.dct(X if new_rate == rate else compute_bin_means(X, rate, 1 / new_rate), norm="ortho", overwrite_x=True)


def compute_robust_mean(trials: np.ndarray) -> np.ndarray:
    """The mean trial, in which those of more than the median power are down-weighted."""
    power = _compute_power(trials)
    weights = 1 / np.maximum(power, np.median(power))
    return np.tensordot((weights / weights.sum()).astype(trials.dtype), trials, 1)


def compute_residuals(trials: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """One participant's trials minus their mean, each at a power of 1 so that no artefact or person dominates."""
    return normalize_power(trials - mean)


def compute_spatial_scatter(noise: np.ndarray) -> np.ndarray:
    """Σ x xᵀ over trials and frequencies: (channels, channels)."""
    return compute_temporal_scatter(noise.mT)


def compute_temporal_scatter(noise: np.ndarray) -> np.ndarray:
    """Σ x xᵀ over trials and channels: (frequencies, frequencies)."""
    rows = noise.reshape(len(noise) * noise.shape[1], noise.shape[2])
    return (rows.T @ rows).astype(float)


def compute_band_scatter(noise: np.ndarray, rate: float) -> np.ndarray:
    """`compute_spatial_scatter` in each band: (bands, channels, channels)."""
    return np.stack([compute_spatial_scatter(noise[..., band]) for band in get_band_slices(noise.shape[2], rate)])


def compute_band_covariances(scatter: np.ndarray) -> np.ndarray:
    """Each band's covariance averaged with that of all bands, at a mean variance of 1."""
    return (_normalize_variance(scatter) + _normalize_variance(scatter.sum(axis=0))) / 2


def compute_whitener(scatter: np.ndarray) -> np.ndarray:
    """Σ^(−½) of each shrunk covariance. The symmetric root keeps a row near its channel in every band and person."""
    values, vectors = np.linalg.eigh(_normalize_variance(scatter))
    values = (1 - SHRINKAGE) * values + SHRINKAGE
    return ((vectors / np.sqrt(values)[..., None, :]) @ vectors.mT).astype(np.float32)


def whiten_frequencies(trials: np.ndarray, whitener: np.ndarray) -> np.ndarray:
    """`trials @ whitener` as one matrix product, which is several times faster than one per trial."""
    return (trials.reshape(-1, len(whitener)) @ whitener).reshape(trials.shape)


def whiten_bands(trials: np.ndarray, covariances: np.ndarray, rate: float) -> np.ndarray:
    """Spectra whitened across channels, each band by its own covariance."""
    pairs = zip(compute_whitener(covariances), get_band_slices(trials.shape[2], rate), strict=True)
    return np.concatenate([matrix @ trials[..., band] for matrix, band in pairs], axis=2)


def normalize_power(trials: np.ndarray) -> np.ndarray:
    """Each trial divided by its RMS."""
    return trials / np.sqrt(_compute_power(trials)).astype(trials.dtype)[:, None, None]


def get_band_slices(frequency_count: int, rate: float) -> list[slice]:
    """Each band's indices in a spectrum. In a short trial, or at a low rate, some are empty."""
    edges = [round(edge * 2 * frequency_count / rate) for edge in BAND_EDGES]
    return [slice(start, stop) for start, stop in zip([0, *edges], [*edges, None], strict=True)]


def _compute_power(trials: np.ndarray) -> np.ndarray:
    return np.einsum("ncf,ncf->nc", trials, trials).sum(axis=1, dtype=float) / trials[0].size + EPSILON


def _normalize_variance(scatter: np.ndarray) -> np.ndarray:
    return scatter * scatter.shape[-1] / (np.linalg.trace(scatter)[..., None, None] + EPSILON)
