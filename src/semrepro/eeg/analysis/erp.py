"""Event-related potentials: each participant's mean of each class, on the channels that all of them have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semrepro.eeg.io.channel_names import normalize_channel_name
from semrepro.eeg.io.identity import get_natural_sort_key
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.scalp import has_position
from semrepro.eeg.preprocessing.trials import Trials

CENTRO_PARIETAL = ("cz", "cpz", "pz")
MAP_SECONDS = 0.2


@dataclass
class Erps:
    """A cohort's averages."""

    values: np.ndarray
    """(participants, classes, channels, times) in µV."""
    times: np.ndarray
    channels: list[str]
    positions: np.ndarray
    from_terminal_onset: bool
    """Whether `times` count from each trial's terminal onset, and not from its event."""

    @property
    def difference(self) -> np.ndarray:
        """(channels, times): the grand average of incongruent minus congruent."""
        return (self.values[:, 1] - self.values[:, 0]).mean(axis=0)

    @property
    def plotted_indices(self) -> list[int]:
        """Those of Cz, CPz and Pz that there are, else the channel whose mean of both classes varies most."""
        centro_parietal = [
            index for index, name in enumerate(self.channels) if normalize_channel_name(name) in CENTRO_PARIETAL
        ]
        return centro_parietal or [int(self.values.mean(axis=(0, 1)).std(axis=1).argmax())]

    @property
    def traces(self) -> np.ndarray:
        """(participants, classes, times): the mean of the plotted channels."""
        return self.values[:, :, self.plotted_indices].mean(axis=2)

    @property
    def peak_window(self) -> slice:
        """The samples, MAP_SECONDS long or all, whose mean difference has most power over the channels."""
        length = max(1, np.searchsorted(self.times, self.times[0] + MAP_SECONDS + 1e-6))
        means = np.lib.stride_tricks.sliding_window_view(self.difference, length, axis=1).mean(axis=2)
        start = int(np.square(means).sum(axis=0).argmax())
        return slice(start, start + length)


def _compute_class_means(data: np.ndarray, label: np.ndarray) -> np.ndarray:
    """(classes, channels, times), NaN where no sentence of the class lasts that long."""
    with np.errstate(invalid="ignore"):
        parts = [data[label == value] for value in (0, 1)]
        return np.array([np.nansum(part, axis=0, dtype=float) / np.isfinite(part).sum(axis=0) for part in parts])


def merge_positions(cohort: Sequence[Trials], channels: list[str]) -> np.ndarray:
    """(channels, 3): each channel's position in the first participant who has one."""
    known: dict[str, np.ndarray] = {}
    for trials in cohort:
        for index in np.flatnonzero(has_position(trials.positions)):
            known.setdefault(trials.channels[index].lower(), trials.positions[index])
    return np.array([known.get(name.lower(), np.full(3, np.nan)) for name in channels])


def is_aligned_to_terminal(trials: Trials, terminal: Sequence[float] | None) -> bool:
    """Whether averages count from each trial's terminal onset, since it varies."""
    return terminal is not None and trials.terminal_onset is not None


def extract_aligned_window(
    trials: Trials, channels: Sequence[str], terminal: Sequence[float] | None
) -> tuple[np.ndarray, np.ndarray]:
    """(trials, channels, times) and the times: of the terminal window if its onset varies, else of the whole one."""
    if not (terminal and is_aligned_to_terminal(trials, terminal)):
        return extract_window(trials, channels, "whole", None), trials.times
    data = extract_window(trials, channels, "terminal", terminal)
    return data, terminal[0] + np.arange(data.shape[2]) / trials.rate


def compute_erps(cohort: Sequence[Trials], terminal: Sequence[float] | None) -> Erps:
    """Average each class in the window of `extract_aligned_window`, at the times that all participants have."""
    channels, means = sorted(find_common_channels(cohort), key=get_natural_sort_key), []
    for trials in cohort:
        data, times = extract_aligned_window(trials, channels, terminal)
        means.append(_compute_class_means(data, trials.label))
    values = np.array(means)
    complete = np.isfinite(values).all(axis=(0, 1, 2))
    aligned = is_aligned_to_terminal(cohort[0], terminal)
    return Erps(values[..., complete], times[complete], channels, merge_positions(cohort, channels), aligned)
