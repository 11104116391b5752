"""Activation patterns of the linear decoders (Haufe et al., 2014). Unlike weights, they show where the signal is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.stacking import get_participant_indices, stack_trials
from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.preprocessing.arrays import find_common_channels
from semrepro.eeg.preprocessing.trials import Trials


def compute_patterns(
    cohort: Sequence[Trials], models: Sequence[str], windows: Sequence[Window], seed: int
) -> pd.DataFrame:
    """The rows of patterns.csv: each model is fitted on all participants. Activations are µV per SD of its log odds."""
    channels, groups, rate = find_common_channels(cohort), get_participant_indices(cohort), cohort[0].rate
    parts = []
    for window in windows:
        signals, labels = stack_trials(cohort, channels, window)
        start = window.terminal[0] if window.name == "terminal" and window.terminal else cohort[0].times[0]
        for model in models:
            decoder = build_estimator(model, rate, seed).fit(signals, labels, groups=groups)
            pattern = decoder.compute_activation_pattern(signals, groups)
            times = (start + np.arange(pattern.shape[1]) / rate).round(9)
            index = pd.MultiIndex.from_product(
                [[model], [window.name], channels, times], names=["model", "window", "channel", "time"]
            )
            parts.append(pd.DataFrame({"activation": pattern.ravel()}, index).reset_index())
    return pd.concat(parts, ignore_index=True)
