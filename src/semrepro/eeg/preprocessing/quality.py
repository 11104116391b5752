"""Tables and notices on the trials and channels that preprocessing kept, dropped and interpolated."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semrepro.eeg.io.settings import CLASSES, QUERY_REASON
from semrepro.eeg.preprocessing.trials import MAIN_CONTRAST, Trials
from semrepro.text import format_list

HIGH_REJECTION_RATE = 0.25
"""A participant who loses a larger proportion of trials is named in the report."""


def count_trials(cohort: Sequence[Trials]) -> pd.DataFrame:
    """The rows of trials.csv: the trials kept in each class, and the number dropped."""
    rows = [
        (trials.participant, (trials.label == 0).sum(), (trials.label == 1).sum(), len(trials.dropped))
        for trials in cohort
    ]
    return pd.DataFrame(rows, columns=["participant", "congruent", "incongruent", "dropped"])


def summarize_artifacts(cohort: Sequence[Trials]) -> pd.DataFrame:
    """The rows of artifacts.csv: each class's blink and rejection rates among the trials that were screened."""
    rows = []
    for trials in cohort:
        rejected = np.array([trial for trial, _ in trials.rejections], int)
        rejected_label = np.array(trials.contrast_labels.get(MAIN_CONTRAST, []), int)[rejected]
        for label, condition in enumerate(CLASSES):
            screened = np.concatenate([trials.trial[trials.label == label], rejected[rejected_label == label]])
            blink_rate = np.nan if trials.blink_trials is None else np.isin(screened, trials.blink_trials).mean()
            rates = blink_rate, np.isin(screened, rejected).mean()
            rows.append((trials.participant, condition, len(screened), *rates, *trials.ocular))
    ocular_columns = ["ocular_method", "ocular_status", "ocular_component_count"]
    return pd.DataFrame(
        rows, columns=["participant", "condition", "trial_count", "blink_rate", "rejection_rate", *ocular_columns]
    )


def _list_dropped_trials(trials: Trials) -> list[tuple[str, int, str, str]]:
    channels = dict(trials.rejections)
    return [(trials.participant, trial, reason, channels.get(trial, "")) for trial, reason in trials.dropped]


def make_quality_tables(cohort: Sequence[Trials]) -> dict[str, pd.DataFrame]:
    """The tables by the stems of their files."""
    dropped = [row for trials in cohort for row in _list_dropped_trials(trials)]
    bad = [(trials.participant, *entry) for trials in cohort for entry in trials.bad_channels.items()]
    return {
        "trials": count_trials(cohort),
        "dropped_trials": pd.DataFrame(dropped, columns=["participant", "trial", "reason", "channel"]),
        "bad_channels": pd.DataFrame(bad, columns=["participant", "channel", "problem"]),
        "artifacts": summarize_artifacts(cohort),
    }


def _compute_loss_rate(trials: Trials) -> float:
    lost_count = sum(reason != QUERY_REASON for _, reason in trials.dropped)
    return lost_count / (lost_count + len(trials.label))


def list_quality_notices(cohort: Sequence[Trials]) -> list[str]:
    """Sentences that name the participants who lost many trials, and those whose eye activity is uncorrected."""
    notices = []
    rates = {trials.participant: _compute_loss_rate(trials) for trials in cohort}
    if affected := ", ".join(f"{name} ({rate:.0%})" for name, rate in rates.items() if rate > HIGH_REJECTION_RATE):
        notices.append(
            f"More than {HIGH_REJECTION_RATE:.0%} of their trials were lost by {affected}. They are still in the "
            "analysis; eeg.data.exclude_participants leaves a participant out."
        )
    if names := [trials.participant for trials in cohort if trials.ocular.status == "impossible"]:
        affected = "any participant" if len(names) == len(cohort) else format_list(names)
        notices.append(
            f"No ocular correction was possible for {affected}. It needs a vertical EOG channel, or 400 samples of "
            "trials on four scalp channels, one of them frontopolar. Unless the recordings were cleaned before, eye "
            "activity may contribute to the scores."
        )
    return notices
