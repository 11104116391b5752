"""MNE's zero-phase FIR filters, evaluated only at the samples that trials keep.

MNE's band-pass is its low-pass minus a much longer low-pass, the drift. The first is needed only around events, at
the trials' rate, which is one matrix product. The second is slow enough to be computed from block means.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import mne
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import oaconvolve

_SPLINE_HALF_LENGTH = 8  # samples; a cubic spline's weights fall by a factor of 3.7 per sample
_OUTPUT_BATCH_SIZES = (16, 64)
_MEANS_PER_CYCLE = 64  # of the high-pass edge


@dataclass(frozen=True)
class Lowpass:
    """A low-pass filter. All three are in Hz."""

    source_rate: float
    edge: float
    transition_bandwidth: float

    @cached_property
    def taps(self) -> np.ndarray:
        """The FIR taps, padded for the spline. A unit impulse if `edge` is not below the Nyquist frequency."""
        if (room := self.source_rate / 2 - self.edge) <= 0:
            return np.pad([1.0], _SPLINE_HALF_LENGTH)
        bandwidth = min(self.transition_bandwidth, room)
        taps = mne.filter.create_filter(
            None, self.source_rate, None, self.edge, h_trans_bandwidth=bandwidth, verbose="error"
        )
        return np.pad(taps, _SPLINE_HALF_LENGTH)

    @property
    def half_length(self) -> int:
        """The number of input samples that the filter reads on each side of an output."""
        return len(self.taps) // 2


@lru_cache(maxsize=1024)
def _compute_weights(lowpass: Lowpass, positions: tuple[float, ...], sample_count: int) -> tuple[slice, np.ndarray]:
    """The samples that the outputs at `positions` read, and their weights (samples, outputs)."""
    half_length = lowpass.half_length
    # Interpolating the taps equals interpolating the filtered signal, so the ratio of rates need not be an integer.
    taps = CubicSpline(np.arange(-half_length, half_length + 1), lowpass.taps, extrapolate=False)
    input_indices = np.arange(int(min(positions)) - half_length, int(max(positions)) + half_length + 2)
    unclipped = np.nan_to_num(taps(np.subtract.outer(input_indices, positions)))
    inside, starts = np.unique(input_indices.clip(0, sample_count - 1), return_index=True)
    # Offsets of 30 mV are usual, so the gain at 0 Hz must be exactly 1.
    return slice(inside[0], inside[-1] + 1), np.add.reduceat(unclipped, starts) / unclipped.sum(axis=0)


def apply_lowpass(signals: np.ndarray, lowpass: Lowpass, positions: np.ndarray) -> np.ndarray:
    """Low-pass (..., samples) signals with no delay, at `positions` (fractional indices). Edges are repeated."""
    rows = signals.reshape(-1, signals.shape[-1])
    positions = positions.clip(0, rows.shape[1] - 1)
    filtered = np.empty((len(rows), len(positions)))
    # The weights are a band matrix. Outputs that lie within half a filter length of each other leave few zeros in it.
    batch_size = np.clip((positions < positions[0] + lowpass.half_length).sum(), *_OUTPUT_BATCH_SIZES)
    for start in range(0, len(positions), batch_size):
        outputs = slice(start, start + batch_size)
        input_indices, weights = _compute_weights(lowpass, tuple(positions[outputs].tolist()), rows.shape[1])
        filtered[:, outputs] = rows[:, input_indices] @ weights
    return filtered.reshape(*signals.shape[:-1], -1)


def interpolate_gaps(signals: np.ndarray) -> None:
    """Interpolate non-finite samples linearly, in place, since a filter would spread a NaN."""
    for row in map(tuple, np.argwhere(~np.isfinite(signals.sum(axis=-1)))):
        known = np.flatnonzero(np.isfinite(signals[row]))
        signals[row] = np.interp(np.arange(signals.shape[-1]), known, signals[row][known]) if len(known) else 0


def get_drift_step(source_rate: float, highpass: float) -> int:
    """The number of samples in each of the means that `estimate_drift` takes."""
    return max(1, int(source_rate / highpass / _MEANS_PER_CYCLE))


def estimate_drift(means: np.ndarray, mean_rate: float, highpass: float) -> np.ndarray:
    """Replace (channels, means) by the component that the high-pass removes. As in MNE, padding is odd reflection."""
    taps = mne.filter.create_filter(None, mean_rate, highpass, None, verbose="error")
    interpolate_gaps(means)
    for channel in means:
        channel -= oaconvolve(np.pad(channel, len(taps) // 2, "reflect", reflect_type="odd"), taps, "valid")
    return means
