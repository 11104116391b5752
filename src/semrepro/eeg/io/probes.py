"""Short excerpts of a recording's signals, and the Fourier coefficients by which they are compared."""

from dataclasses import dataclass

import numpy as np

from semrepro.eeg.io.recording import Recording

BAND = (2.0, 20.0)
"""In Hz. Every recording holds this band, whatever its filters, and neither drift nor line noise lies in it."""
MAX_PROBE_SECONDS = 1.0


@dataclass(frozen=True)
class Probe:
    """The same interval around each of several events."""

    recording: Recording
    start: float
    """Seconds from the event."""
    seconds: float

    @classmethod
    def from_window(cls, recording: Recording, span: list[float]) -> Probe:
        return cls(recording.make_transient(), span[0], min(span[1] - span[0], MAX_PROBE_SECONDS))

    def read(self, channels: list[str], sample_index: float, duration: float = np.inf) -> np.ndarray:
        """(channels, samples) in µV around an event's sample or in an epoch.

        The last sample before `duration` seconds, or before the recording's end, replaces those after it.
        """
        recording, picks = self.recording, self.recording.get_picks(channels)
        length = round(self.seconds * recording.rate)
        if recording.epoched:
            first = max(0, round((self.start - recording.signals.times[0]) * recording.rate))
            volts = recording.read_epochs(picks, np.array([int(sample_index)]))[0, :, first : first + length]
        else:
            first = max(0, int(sample_index) + round(self.start * recording.rate))
            volts = recording.read_samples(picks, first, min(first + length, recording.signals.n_times))
        last = np.clip(np.floor((duration - self.start) * recording.rate) - 1, 0, volts.shape[1] - 1)
        microvolts = volts.take(np.arange(length).clip(max=int(last)), axis=1) * 1e6
        microvolts[~np.isfinite(microvolts)] = 0
        return microvolts

    def make_basis(self) -> np.ndarray:
        """(samples, coefficients): sines and cosines in `BAND` under a Hann window, blind to offset and slope.

        The frequencies do not depend on the sampling rate. The squares of a signal's coefficients sum to its variance
        in the band.
        """
        times = np.arange(round(self.seconds * self.recording.rate)) / self.recording.rate
        cycles = np.arange(np.ceil(BAND[0] * self.seconds - 1e-6), np.floor(BAND[1] * self.seconds + 1e-6) + 1)
        phases = 2 * np.pi * np.outer(times / self.seconds, cycles)
        taper = np.sin(np.pi * times / self.seconds)[:, None] ** 2
        basis = np.hstack([np.cos(phases), np.sin(phases)]) * taper * np.sqrt(2 / (3 / 8)) / len(times)
        trends = np.linalg.qr(np.vander(times, 2))[0]
        return basis - trends @ (trends.T @ basis)


def select_evenly(values: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of `values`, from the first to the last at even steps."""
    return values[np.unique(np.linspace(0, len(values) - 1, min(count, len(values))).round().astype(int))]
