"""Where attention falls, relative to the terminal phrase."""

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.outcome import Attention
from semrepro.eeg.evaluation.scores import is_predicted_positive
from semrepro.eeg.preprocessing.arrays import find_terminal_samples


def compute_terminal_shares(attention: Attention, terminal: tuple[float, float]) -> pd.DataFrame:
    """The trials, with the terminal phrase's share of each one's `attention` and of its `time`, in percent.

    The phrase is `terminal`, in seconds from the trial's onset. Padding counts as neither.
    """
    span = attention.times[0], attention.times[-1] + 1 / attention.rate
    samples = find_terminal_samples(
        "the test set", span, attention.rate, attention.trials.terminal_onset.to_numpy(), terminal
    )
    valid, inside = ~np.isnan(attention.weights), np.zeros(attention.weights.shape, bool)
    np.put_along_axis(inside, samples, True, axis=1)
    inside &= valid
    return attention.trials.assign(
        attention=100 * attention.weights.sum(axis=1, where=inside, dtype=float),
        time=100 * inside.sum(axis=1) / valid.sum(axis=1),
    )


def compute_terminal_excess(shares: pd.DataFrame) -> pd.Series:
    """For each participant, the share of attention minus the share of time, in the true positive trials."""
    true_positives = shares[is_predicted_positive(shares) & (shares.label == 1)]
    return (true_positives.attention - true_positives.time).groupby(true_positives.participant).mean()


def compute_share_difference(shares: pd.DataFrame) -> pd.Series:
    """For each participant with both predictions, the share when predicting 1 minus that when predicting 0."""
    predicted = is_predicted_positive(shares)
    incongruent, congruent = (shares[side].groupby("participant").attention.mean() for side in (predicted, ~predicted))
    return (incongruent - congruent).dropna()


def compute_attention_curves(attention: Attention) -> pd.DataFrame:
    """Each participant's mean attention over time in correctly classified trials, by predicted class.

    Columns: `label`, `participant`, `time` (seconds from the trial's `terminal_onset`, on the grid of samples) and
    `weight` (times the trial's length, so that 1 is uniform attention). Times that fewer than half of the trials reach
    are left out, because trials with unusual onsets alone would make them.
    """
    correct = attention.select(is_predicted_positive(attention.trials) == (attention.trials.label == 1))
    trial, sample = np.nonzero(~np.isnan(correct.weights))
    shift = np.rint((correct.times[0] - correct.trials.terminal_onset.to_numpy()) * correct.rate).astype(int)
    points = correct.trials[["label", "participant"]].astype({"participant": "category"}).iloc[trial]
    points = points.assign(
        time=(sample + shift[trial]) / correct.rate, weight=correct.weights[trial, sample] * np.bincount(trial)[trial]
    )
    common = points[points.groupby("time").weight.transform("size") >= len(correct.trials) / 2]
    return common.groupby(["label", "participant", "time"], as_index=False, observed=True).weight.mean()
