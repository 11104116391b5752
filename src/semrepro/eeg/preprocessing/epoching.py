"""Epoching and filtering a recording in blocks, so that memory does not grow with its length.

Events keep their samples at the recording's own rate, and each trial is resampled around its own event. So events
a few milliseconds apart stay apart.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.segments import compute_sample_ranges, find_segment_bounds
from semrepro.eeg.preprocessing.filtering import (
    Lowpass,
    apply_lowpass,
    estimate_drift,
    get_drift_step,
    interpolate_gaps,
)
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.timing import Timing

BLOCK_VALUE_COUNT = 2_000_000
_MICROVOLTS_PER_VOLT = 1e6


@dataclass
class TrialSignals:
    """The filtered trials of one recording."""

    data: np.ndarray
    """(trials, channels, times) in µV."""
    raw_peak_to_peak: np.ndarray
    """(trials, channels): in µV, before filtering; not finite if a sample is missing."""


@dataclass
class _TrialReader:
    """Reads a recording's trials in volts, at the times of the window and of the baseline."""

    recording: Recording
    picks: list[int]
    timing: Timing
    lowpass: Lowpass
    highpass: float | None

    @cached_property
    def samples(self) -> np.ndarray:
        return np.union1d(self.timing.window, np.array(self.timing.baseline, int))

    @cached_property
    def times(self) -> np.ndarray:
        return self.samples / self.timing.rate

    def get_slice(self, samples: range) -> slice:
        """The part of `times` that is the window or the baseline."""
        return slice(*self.samples.searchsorted([samples.start, samples.stop]))

    def _allocate(self, trial_count: int) -> TrialSignals:
        return TrialSignals(
            np.empty((trial_count, len(self.picks), len(self.times))), np.empty((trial_count, len(self.picks)))
        )

    def _filter(self, signals: np.ndarray, event_index: float) -> np.ndarray:
        """`event_index` is the event's fractional index in `signals`, whose gaps are filled in place."""
        interpolate_gaps(signals)
        return apply_lowpass(signals, self.lowpass, event_index + self.times * self.recording.rate)

    def read_epochs(self, event_indices: np.ndarray, durations: np.ndarray) -> TrialSignals:
        """A high-pass is many times longer than an epoch, so none is applied."""
        epochs, result = self.recording.signals, self._allocate(len(event_indices))
        lengths = epochs.times.searchsorted(durations - 1e-9).clip(1)
        batch_size = max(1, BLOCK_VALUE_COUNT // (len(epochs.ch_names) * len(epochs.times)))
        for start in range(0, len(event_indices), batch_size):
            trials = slice(start, start + batch_size)
            block = self.recording.read_epochs(self.picks, event_indices[trials])
            # Padding after the sentence's end must not leak into the sentence through the filter.
            for epoch, length in zip(block, lengths[trials], strict=True):
                epoch[:, length:] = epoch[:, length - 1 : length]
            result.raw_peak_to_peak[trials] = np.ptp(block, axis=2)
            result.data[trials] = self._filter(block, -epochs.times[0] * self.recording.rate)
        return result

    def read_continuous(self, event_indices: np.ndarray, durations: np.ndarray) -> TrialSignals:
        """Each segment between breaks is filtered separately."""
        result, bounds = self._allocate(len(event_indices)), find_segment_bounds(self.recording)
        first_indices, last_indices = compute_sample_ranges(self.recording, event_indices, durations, self.timing)
        segment_indices = bounds.searchsorted(first_indices, "right")
        for index in np.unique(segment_indices):
            trials = slice(*segment_indices.searchsorted([index, index + 1]))
            samples = range(bounds[index - 1], bounds[index])
            self._read_segment(
                samples,
                event_indices[trials],
                last_indices[trials].astype(int),
                TrialSignals(result.data[trials], result.raw_peak_to_peak[trials]),
            )
        return result

    def _read_segment(
        self, samples: range, event_indices: np.ndarray, last_indices: np.ndarray, result: TrialSignals
    ) -> None:
        """Fill `result` in one pass. Each block is extended to the end of the last trial that starts in it."""
        rate, half_length = self.recording.rate, self.lowpass.half_length
        before, after = (
            round(self.times.min() * rate) - half_length - 1,
            round(self.times.max() * rate) + half_length + 2,
        )
        starts = (event_indices + before).clip(samples.start)
        step = get_drift_step(rate, self.highpass) if self.highpass else 1
        length = step * (1 + max(BLOCK_VALUE_COUNT // len(self.picks), after - before) // step)
        means = np.empty((len(self.picks), -(-len(samples) // step) if self.highpass else 0))
        for start in samples[::length]:
            trials = range(*starts.searchsorted([start, start + length]))
            if not (trials or self.highpass):
                continue
            stop = min(samples.stop, max(start + length, event_indices[trials[-1]] + after if trials else 0))
            block = self.recording.read_samples(self.picks, start, int(stop))
            if self.highpass:
                block_means, offset = _compute_block_means(block[:, :length], step), (start - samples.start) // step
                means[:, offset : offset + block_means.shape[1]] = block_means
            for trial in trials:
                event_index = event_indices[trial] - start
                unfiltered = block[:, max(event_index + before + half_length, 0) : last_indices[trial] + 1 - start]
                result.raw_peak_to_peak[trial] = np.ptp(unfiltered, axis=1)
                first, end = event_index + before, event_index + after
                segment = block[:, max(first, 0) : end].copy()
                if segment.shape[1] < end - first:  # the edge values continue past the segment's bounds
                    segment = block.take(np.arange(first, end), axis=1, mode="clip")
                result.data[trial] = self._filter(segment, -before)
        if self.highpass:
            centres = samples.start + step * np.arange(means.shape[1]) + (step - 1) / 2
            positions = event_indices[:, None] + self.times * rate
            for channel, drift in enumerate(estimate_drift(means, rate / step, self.highpass)):
                result.data[:, channel] -= np.interp(positions, centres, drift)


def _compute_block_means(block: np.ndarray, step: int) -> np.ndarray:
    """Means over each `step` samples of (channels, samples). The last may cover fewer."""
    starts = np.arange(0, block.shape[1], step)
    return np.add.reduceat(block, starts, axis=1) / np.diff(starts, append=block.shape[1])


def extract_trials(
    recording: Recording,
    channels: list[str],
    event_indices: np.ndarray,
    durations: np.ndarray,
    timing: Timing,
    settings: PreprocessingSettings,
) -> TrialSignals:
    """Filter, resample and baseline-correct the trials at `event_indices`, ascending. NaN from `durations` on."""
    recording, picks = recording.make_transient(), recording.get_picks(channels)
    lowpass = Lowpass(recording.rate, settings.lowpass, settings.transition_bandwidth)
    reader = _TrialReader(recording, picks, timing, lowpass, settings.highpass)
    with np.errstate(invalid="ignore", over="ignore"):
        volts = (reader.read_epochs if recording.epoched else reader.read_continuous)(event_indices, durations)
        window = volts.data[..., reader.get_slice(timing.window)]
        if timing.baseline:
            window -= volts.data[..., reader.get_slice(timing.baseline)].mean(axis=2, keepdims=True)
        data = np.multiply(window, _MICROVOLTS_PER_VOLT, out=np.empty(window.shape, np.float32))
    has_ended = np.array(timing.window) / timing.rate >= durations[:, None] - 1e-9
    data.swapaxes(1, 2)[has_ended] = np.nan
    return TrialSignals(data, volts.raw_peak_to_peak * _MICROVOLTS_PER_VOLT)
