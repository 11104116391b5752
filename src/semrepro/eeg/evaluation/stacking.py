"""Preprocessed trials as the arrays that a model is fitted on."""

from collections.abc import Sequence

import numpy as np

from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.preprocessing.arrays import extract_window
from semrepro.eeg.preprocessing.trials import Trials


def stack_trials(cohort: Sequence[Trials], channels: Sequence[str], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """The signals (trials, channels, times) and labels (trials,) of these participants in one window."""
    labels = np.concatenate([trials.label for trials in cohort])
    signals, start = np.empty(0), 0
    # Filling one array holds one participant's copy at a time, where concatenating would hold them all.
    for trials in cohort:
        part = extract_window(trials, channels, window.name, window.terminal)
        if not start:
            signals = np.empty((len(labels), *part.shape[1:]), np.float32)
        signals[start : start + len(part)] = part
        start += len(part)
    return signals, labels


def get_participant_indices(cohort: Sequence[Trials]) -> np.ndarray:
    """For each stacked trial, the index of its participant in `cohort`."""
    return np.repeat(np.arange(len(cohort)), [len(trials.label) for trials in cohort])
