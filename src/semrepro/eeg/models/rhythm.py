"""The one band and scalp map whose power differs most with the label: an effect that need not be phase-locked."""

from typing import NamedTuple, Self

import numpy as np

from semrepro.eeg.models.whitening import get_band_slices


class Rhythm(NamedTuple):
    """A band's index, and a scalp map (channels,)."""

    band: int
    rhythm_map: np.ndarray

    @classmethod
    def from_scatter(cls, scatter: np.ndarray) -> Self:
        """The band and eigenvector of the largest absolute eigenvalue of `compute_weighted_scatter`."""
        values, vectors = np.linalg.eigh(scatter)
        band, component = np.unravel_index(np.abs(values).argmax(), values.shape)
        return cls(int(band), vectors[band, :, component].astype(np.float32))

    def compute_amplitude(self, whitened: np.ndarray, rate: float) -> np.ndarray:
        """The rhythm's amplitude (trials,) in whitened spectra."""
        band = get_band_slices(whitened.shape[2], rate)[self.band]
        return np.linalg.norm(self.rhythm_map @ whitened[..., band], axis=1)


def compute_weighted_scatter(whitened: np.ndarray, weights: np.ndarray, rate: float) -> np.ndarray:
    """Σ weight × Z Zᵀ / √frequencies over the trials Z of each band, so that all bands have equal noise variance."""
    parts = (whitened[..., band].swapaxes(0, 1) for band in get_band_slices(whitened.shape[2], rate))
    return np.stack(
        [np.tensordot(part * weights[:, None], part, ([1, 2], [1, 2])) / np.sqrt(part.shape[2] or 1) for part in parts]
    )
