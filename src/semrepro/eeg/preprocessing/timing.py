"""The time axis that all participants share: multiples of 1 / rate from the event, whatever the source's rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from semrepro.eeg.io.recording import Recording
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError

CONTINUOUS_WINDOW = (-0.2, 0.8)
BASELINE_SECONDS = 0.2
_MIN_SAMPLE_COUNT = 4
_TOLERANCE = 1e-4  # of a sample; FIF stores rates in single precision


@dataclass(frozen=True)
class Timing:
    """The samples of the window and of the baseline, where sample k is k / rate seconds after the event."""

    rate: float
    window: range
    baseline: range

    @property
    def extent(self) -> range:
        """The samples that cover both."""
        parts = [part for part in (self.window, self.baseline) if part]
        return range(min(part.start for part in parts), max(part.stop for part in parts))

    def to_seconds(self, samples: range) -> list[float]:
        return [samples.start / self.rate, samples.stop / self.rate]

    @property
    def span(self) -> list[float]:
        return self.to_seconds(self.window)

    @property
    def baseline_span(self) -> list[float] | None:
        return self.to_seconds(self.baseline) if self.baseline else None

    def __str__(self) -> str:
        window, baseline = ("{:g} to {:g} s".format(*self.to_seconds(part)) for part in (self.window, self.baseline))
        return f"window {window}, " + (f"baseline {baseline}" if self.baseline else "no baseline")


def _to_samples(interval: Sequence[float], rate: float) -> range:
    """The samples in [start, end)."""
    return range(math.ceil(interval[0] * rate - _TOLERANCE), math.ceil(interval[1] * rate - _TOLERANCE))


def _get_epoch_samples(recording: Recording, rate: float) -> range:
    """An epoch's limits are rounded to its own samples, so it is taken to reach one such sample further."""
    times, step = recording.signals.times, 1 / recording.rate
    return range(math.ceil((times[0] - step / 2) * rate), math.floor((times[-1] + step) * rate + 10 * _TOLERANCE))


def _check_inside_epoch(key: str, interval: Sequence[float], recording: Recording) -> None:
    times, step = recording.signals.times, 1.001 / recording.rate
    if interval[0] < times[0] - step / 2 or interval[1] > times[-1] + step:
        raise InputError(
            f"{key} is {interval[0]:g} to {interval[1]:g} s, but the epochs of {recording.name} run from "
            f"{times[0]:.3f} to {times[-1]:.3f} s. Choose times inside them, or cut longer epochs."
        )


def resolve_timing(recording: Recording, settings: PreprocessingSettings) -> Timing:
    """The window and baseline that `settings` give for this recording."""
    rate = settings.rate

    def resolve_interval(key: str, interval: Sequence[float]) -> range:
        if recording.epoched:
            _check_inside_epoch(key, interval, recording)
        if not (samples := _to_samples(interval, rate)):
            raise InputError(f"{key} holds no sample at {rate:g} Hz. Widen it.")
        return samples

    available = _get_epoch_samples(recording, rate) if recording.epoched else _to_samples(CONTINUOUS_WINDOW, rate)
    window = resolve_interval("eeg.data.window", settings.window) if settings.window else available
    if len(window) < _MIN_SAMPLE_COUNT:
        raise InputError(
            f"The window of {recording.name} holds {len(window)} samples at {rate:g} Hz, and {_MIN_SAMPLE_COUNT} are "
            "needed. Widen eeg.data.window or the epochs, or raise eeg.preprocess.rate."
        )
    if settings.baseline == "auto":
        baseline = range(max(available.start, -round(BASELINE_SECONDS * rate)), min(available.stop, 0))
    elif settings.baseline:
        start, end = settings.baseline
        limits = window.start / rate if start is None else start, window.stop / rate if end is None else end
        baseline = resolve_interval("eeg.preprocess.baseline", limits)
    else:
        baseline = range(0)
    return Timing(rate, window, baseline)
