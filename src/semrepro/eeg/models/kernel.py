"""Kernel ridge regression on the effect's strongest sources, for a response whose latency and shape vary by trial."""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft, linalg

from semrepro.eeg.models.linear import center_within_groups
from semrepro.eeg.models.template import Sources
from semrepro.eeg.models.whitening import EPSILON

MAX_SOURCE_COUNT, MAX_DIMENSION_COUNT, MAX_LANDMARK_COUNT = 4, 96, 128
MIN_SOURCE_GAIN = 0.5
"""The weight of a source that does not stand out from the noise, relative to its singular value."""
MIN_RELATIVE_POWER = 0.02
"""The weight in power of a time or frequency without an effect, relative to the mean."""
RIDGE_PENALTY = 5.0


class KernelModel(NamedTuple):
    """f(x) = Σ αₘ exp(−‖φ(x) − φₘ‖²) + b, over a fixed number of landmark trials (Williams & Seeger, 2001).

    The embedding φ weights each source, frequency and time by the effect's amplitude there, so that distances ignore
    activity that has no relation to the label.
    """

    source_maps: np.ndarray
    """(sources, channels)."""
    spectral_gains: np.ndarray
    """(sources, frequencies)."""
    sample_indices: np.ndarray
    """(dimensions,): the samples of the filtered sources that φ keeps, as indices into (sources × times)."""
    sample_gains: np.ndarray
    landmarks: np.ndarray
    """(landmarks, dimensions)."""
    landmark_weights: np.ndarray
    kernel_intercept: float

    @classmethod
    def fit(cls, sources: Sources, whitened: np.ndarray, y: np.ndarray, groups: np.ndarray, mask: np.ndarray) -> Self:
        """Regress `y` on the trials of `whitened` (trials, channels, frequencies) in `mask`, within participants."""
        maps, time_courses, local_power, spectral_power, factors = (array[:MAX_SOURCE_COUNT] for array in sources)
        source_gains = np.linalg.norm(time_courses, axis=1) * np.hypot(factors, MIN_SOURCE_GAIN)
        gains = (source_gains[:, None] * _estimate_gains(local_power)).ravel()
        indices = np.argsort(-gains, stable=True)[:MAX_DIMENSION_COUNT]

        maps, spectral_gains = maps.astype(np.float32), _estimate_gains(spectral_power).astype(np.float32)
        points = _filter_sources(whitened, maps, spectral_gains, indices)[mask] * gains[indices]
        # The bandwidth is the mean squared distance between two trials.
        scale = 1 / np.sqrt(2 * points.var(axis=0).sum() + EPSILON)
        points *= scale
        landmark_indices = np.linspace(0, len(points) - 1, min(len(points), MAX_LANDMARK_COUNT)).astype(int)
        kernel = _compute_kernel(points, points[landmark_indices])
        design = center_within_groups(kernel, groups[mask])
        # The jitter keeps the system regular when landmarks coincide.
        penalty = RIDGE_PENALTY * (kernel[landmark_indices] + 1e-4 * np.eye(len(landmark_indices)))
        weights = linalg.cho_solve(linalg.cho_factor(design.T @ design + penalty), y[mask] @ design)
        intercept = float(-kernel.mean(axis=0) @ weights)
        return cls(maps, spectral_gains, indices, scale * gains[indices], points[landmark_indices], weights, intercept)

    def predict(self, whitened: np.ndarray) -> np.ndarray:
        """f (trials,) of whitened spectra."""
        samples = _filter_sources(whitened, self.source_maps, self.spectral_gains, self.sample_indices)
        kernel = _compute_kernel(samples * self.sample_gains, self.landmarks)
        return kernel @ self.landmark_weights + self.kernel_intercept


def _estimate_gains(power: np.ndarray) -> np.ndarray:
    """The amplitude of the signal in each row of `power`, whose noise has a power of 1, at an RMS of 1."""
    excess = np.maximum(power - 1, 1e-9)
    return np.sqrt((excess / excess.mean(axis=1, keepdims=True) + MIN_RELATIVE_POWER) / (1 + MIN_RELATIVE_POWER))


def _filter_sources(whitened: np.ndarray, maps: np.ndarray, gains: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return fft.idct(maps @ whitened * gains, norm="ortho", overwrite_x=True).reshape(len(whitened), -1)[:, indices]


def _compute_kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.exp(2 * points @ landmarks.T - np.vecdot(points, points)[:, None] - np.vecdot(landmarks, landmarks))
