"""The effect's pattern over channels and time, estimated from its noisy average, and a trial's similarity to it."""

from typing import NamedTuple, Self

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from semrepro.eeg.models.whitening import EPSILON

ENVELOPE_SECONDS = 0.08
"""The SD of the window that measures where in time a source is active."""
SPECTRAL_SMOOTHING_HZ = 1.5
"""The SD of the window that measures at which frequencies it is active."""
NOISE_MARGIN = 4.0
"""A source is attenuated by half where its local power is this many times that of the noise: two SDs."""
SMOOTHING_SECONDS = 0.04
"""The SD of the smoothing that keeps a wave of the width of an N400 or P3, and removes alpha."""


class Sources(NamedTuple):
    """The singular value decomposition of an average whose entries hold white noise of variance 1, largest first."""

    maps: np.ndarray
    """(sources, channels), each of norm 1."""
    time_courses: np.ndarray
    """(sources, times), each with the norm of its singular value."""
    local_power: np.ndarray
    """(sources, times): the smoothed square of the time courses."""
    spectral_power: np.ndarray
    """(sources, frequencies): the smoothed square of their cosine spectra."""
    shrinkage_factors: np.ndarray
    """(sources,): the estimated share of each time course that is signal. The first is never 0."""

    @classmethod
    def decompose_average(cls, average: np.ndarray, rate: float) -> Self:
        """The sources of `average` (channels, times).

        Singular values are shrunk by Gavish and Donoho's (2017) rule for squared error,
        η(s) = √((s² − β − 1)² − 4β) / s above the noise's edge 1 + √β, where β is the aspect ratio.
        """
        maps, values, time_courses = np.linalg.svd(average, full_matrices=False)
        time_courses *= values[:, None]
        aspect_ratio = min(average.shape) / max(average.shape)
        squares = np.maximum(values**2 / max(average.shape), (1 + np.sqrt(aspect_ratio)) ** 2)
        factors = np.sqrt(np.maximum((squares - aspect_ratio - 1) ** 2 - 4 * aspect_ratio, 0)) / squares
        factors[0] = max(factors[0], 1e-3)
        local_power = gaussian_filter1d(time_courses**2, ENVELOPE_SECONDS * rate)
        smoothing = SPECTRAL_SMOOTHING_HZ * 2 * average.shape[1] / rate
        spectral_power = gaussian_filter1d(fft.dct(time_courses, norm="ortho") ** 2, smoothing)
        return cls(maps.T, time_courses, local_power, spectral_power, factors)

    def denoise_average(self) -> np.ndarray:
        """The template (channels, times), of norm 1: an effect has few sources, each in a short time and band."""
        spectra = fft.dct(self.time_courses, norm="ortho") * self.spectral_power / (self.spectral_power + NOISE_MARGIN)
        gains = self.shrinkage_factors[:, None] * self.local_power / (self.local_power + NOISE_MARGIN)
        return _scale_to_unit_norm(self.maps.T @ (gains * fft.idct(spectra, norm="ortho")))


class Template(NamedTuple):
    """An evoked effect in whitened trials."""

    template: np.ndarray
    """(channels, frequencies): the denoised average, of norm 1."""
    average: np.ndarray
    """(channels, frequencies): the average itself, of norm 1, which keeps sources that are too weak to detect."""
    main_map: np.ndarray
    """(channels,): the scalp map of the strongest source."""
    envelope: np.ndarray
    """(times,): the smoothed power of that source."""

    @classmethod
    def from_sources(cls, sources: Sources, rate: float) -> Self:
        template, average = sources.denoise_average(), _scale_to_unit_norm(sources.maps.T @ sources.time_courses)
        main_map = sources.maps[np.linalg.norm(sources.maps @ template, axis=1).argmax()]
        envelope = gaussian_filter1d((main_map @ template) ** 2, ENVELOPE_SECONDS * rate)
        template, average = fft.dct(np.stack([template, average]), norm="ortho").astype(np.float32)
        return cls(template, average, main_map.astype(np.float32), envelope)

    def compute_products(self, whitened: np.ndarray) -> np.ndarray:
        """(trials, 2): the products with the template and the average, optimal for a wave of fixed latency."""
        return whitened.reshape(len(whitened), -1) @ np.column_stack([self.template.ravel(), self.average.ravel()])

    def compute_source_rms(self, whitened: np.ndarray, rate: float) -> np.ndarray:
        """(trials,): the RMS of the main source under the envelope, which also finds a wave of unknown latency."""
        source = gaussian_filter1d(fft.idct(self.main_map @ whitened, norm="ortho"), SMOOTHING_SECONDS * rate)
        return np.sqrt(source**2 @ self.envelope)


def _scale_to_unit_norm(array: np.ndarray) -> np.ndarray:
    """`array` divided by its Euclidean norm."""
    return array / (np.linalg.norm(array) + EPSILON)
