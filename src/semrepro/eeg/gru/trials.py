"""The trials that all folds of a job share, and each fold's standardisation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semrepro.simd.memory import allocate_aligned, round_up

MAX_VECTOR_WIDTH = 16


@dataclass(frozen=True)
class Scaling:
    """Each channel's mean and SD (channels, 1) over the samples of the training trials."""

    mean: np.ndarray
    deviation: np.ndarray


class TrialSet:
    """Trials X (trials, channels, times), of which each has `lengths` samples before its padding.

    `signals` (trials, channels + 1, padded times) ends in a channel that is 1 within a trial. Padding is zero.
    """

    def __init__(self, X: np.ndarray, lengths: np.ndarray) -> None:
        self.lengths, self.channel_count = lengths, X.shape[1]
        self.signals = allocate_aligned((len(X), self.channel_count + 1, round_up(X.shape[2], MAX_VECTOR_WIDTH)))
        mask = np.arange(self.signals.shape[2]) < lengths[:, None]
        np.copyto(self.signals[:, :-1, : X.shape[2]], X, where=mask[:, None, : X.shape[2]])
        self.signals[:, -1] = mask

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's mean and variance (trials, channels), so that no fold reads the samples again."""
        means, variances = np.empty((2, len(self.signals), self.channel_count))
        for channel in range(self.channel_count):
            samples = self.signals[:, channel].astype(float)
            means[:, channel] = samples.sum(axis=1) / self.lengths
            residuals = (samples - means[:, channel, None]) * self.signals[:, -1]
            variances[:, channel] = np.vecdot(residuals, residuals) / self.lengths
        return means, variances

    def compute_scaling(self, indices: np.ndarray) -> Scaling:
        """The scaling of the trials at `indices`. No other trial affects it."""
        means, variances = (moment[indices] for moment in self._moments)
        mean = np.average(means, 0, self.lengths[indices])
        deviation = np.sqrt(np.average(variances + (means - mean) ** 2, 0, self.lengths[indices]))
        # A constant channel's SD is rounding error, which must not be amplified.
        deviation[deviation <= 1e-6 * np.abs(mean)] = np.inf
        return Scaling(mean[:, None].astype(np.float32), deviation[:, None].astype(np.float32))
