"""Time-resolved decoding and temporal generalisation across participants.

The classifier is scikit-learn's `LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")` on the channels at one
time point. It has a closed form, so all time points are fitted in one batch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from semrepro.eeg.analysis.clusters import find_clusters
from semrepro.eeg.analysis.erp import extract_aligned_window
from semrepro.eeg.evaluation.splits import Fold
from semrepro.eeg.preprocessing.arrays import find_common_channels
from semrepro.eeg.preprocessing.trials import Trials

MAX_GENERALIZATION_TIME_COUNT = 100
CLUSTER_COLUMNS = ["analysis", "start", "end", "p", "test_start", "test_end"]
_BATCH_VALUE_COUNT = 250_000


def _compute_shrunk_covariance(residuals: np.ndarray) -> np.ndarray:
    """Ledoit and Wolf's covariance (times, channels, channels) of centred (times, channels, trials).

    The correlation matrix R is shrunk to (1 − λ) R + λ μ I, with μ its mean diagonal. Overwrites `residuals`.
    """
    channel_count, trial_count = residuals.shape[1:]
    covariance = residuals @ residuals.mT / trial_count
    variances = np.diagonal(covariance, axis1=1, axis2=2)
    variances = np.where(variances > 0, variances, 1)
    scales = np.sqrt(variances[:, :, None] * variances[:, None, :])
    correlation = covariance / scales
    mean_diagonal = np.trace(correlation, axis1=1, axis2=2) / channel_count
    norm = np.square(correlation).sum(axis=(1, 2))
    squared_lengths = (1 / variances)[:, None] @ np.square(residuals, out=residuals)
    error = (np.square(squared_lengths).mean(axis=(1, 2)) - norm) / trial_count
    distance = norm - channel_count * mean_diagonal**2
    shrinkage = np.divide(error, distance, out=np.ones_like(error), where=error < distance)[:, None, None]
    return scales * ((1 - shrinkage) * correlation + shrinkage * mean_diagonal[:, None, None] * np.eye(channel_count))


def fit_sliding_lda(signals: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> np.ndarray:
    """The weights Σ⁻¹(μ₁ − μ₀), (times, channels), from each participant's (trials, channels, times) and labels."""
    channel_count, time_count = signals[0].shape[1:]
    classes = [
        np.concatenate([data[label == value].T for data, label in zip(signals, labels, strict=True)], axis=2)
        for value in (0, 1)
    ]
    trial_count = sum(map(len, labels))
    batch_size = max(1, _BATCH_VALUE_COUNT // (channel_count * max(trial_count, channel_count)))
    weights = np.empty((time_count, channel_count))
    for start in range(0, time_count, batch_size):
        batch, means, covariance = slice(start, start + batch_size), [], np.zeros((1, 1, 1))
        for data in classes:
            residuals = data[batch].astype(float, order="C")
            means.append(residuals.mean(axis=2, keepdims=True))
            residuals -= means[-1]
            covariance = covariance + data.shape[2] / trial_count * _compute_shrunk_covariance(residuals)
        # The ridge only keeps a constant signal from making the matrix singular.
        ridge = 1e-12 * np.trace(covariance, axis1=1, axis2=2)[:, None, None] + np.finfo(np.float32).tiny
        weights[batch] = np.linalg.solve(covariance + ridge * np.eye(channel_count), means[1] - means[0])[..., 0]
    return weights


def compute_auc(scores: np.ndarray, label: np.ndarray) -> np.ndarray:
    """The area under the ROC curve of (..., trials), from the rank sum of class 1. Tied scores share their rank."""
    order = scores.argsort(axis=-1)
    ordered = np.take_along_axis(scores, order, axis=-1)
    rank_sums = np.asarray(label[order] @ np.arange(1.0, len(label) + 1))
    if (has_ties := (ordered[..., 1:] == ordered[..., :-1]).any(axis=-1)).any():
        rank_sums[has_ties] = stats.rankdata(scores[has_ties], axis=-1) @ label
    positive_count = label.sum()
    return (rank_sums - positive_count * (positive_count + 1) / 2) / (positive_count * (len(label) - positive_count))


def score_sliding(weights: np.ndarray, signals: np.ndarray, label: np.ndarray) -> np.ndarray:
    """(times,): the AUC of each time point's weights on (trials, channels, times) at that time."""
    return compute_auc(np.einsum("tc,nct->tn", weights, signals), label)


def score_generalization(weights: np.ndarray, signals: np.ndarray, label: np.ndarray) -> np.ndarray:
    """(training times, test times): the AUC of each time point's weights at every time."""
    return np.array([compute_auc(weights @ sample, label) for sample in signals.T]).T


@dataclass
class TimeCourses:
    """Each test participant's AUC over time."""

    participants: list[str]
    times: np.ndarray
    sliding: np.ndarray
    """(participants, times)."""
    generalization: np.ndarray | None
    """(participants, training times, test times), at every `stride`-th time."""
    stride: int


def decode_over_time(
    cohort: Sequence[Trials], folds: Sequence[Fold], terminal: Sequence[float] | None, *, generalize: bool
) -> TimeCourses:
    """Fit on each fold's training participants and score its test participants, at the times that all trials have."""
    by_name = {trials.participant: trials for trials in cohort}
    windows = [extract_aligned_window(trials, trials.channels[:1], terminal) for trials in cohort]
    times = windows[0][1][: min(np.isfinite(data[:, 0]).sum(axis=1).min() for data, _ in windows)]
    stride = math.ceil(len(times) / MAX_GENERALIZATION_TIME_COUNT)
    channels: list[str] = []
    sliding, generalization = {}, {}
    for fold in folds:
        if (common := find_common_channels([by_name[name] for name in fold.training])) != channels:
            channels = common
            signals = {
                name: extract_aligned_window(trials, channels, terminal)[0][..., : len(times)]
                for name, trials in by_name.items()
            }
        weights = fit_sliding_lda(
            [signals[name] for name in fold.training], [by_name[name].label for name in fold.training]
        )
        for name in fold.test:
            sliding[name] = score_sliding(weights, signals[name], by_name[name].label)
            if generalize:
                generalization[name] = score_generalization(
                    weights[::stride], signals[name][..., ::stride], by_name[name].label
                )
    participants = [name for name in by_name if name in sliding]
    matrices = np.array([generalization[name] for name in participants]) if generalize else None
    return TimeCourses(participants, times, np.array([sliding[name] for name in participants]), matrices, stride)


def make_time_tables(
    courses: TimeCourses, analyses: Sequence[str], cross_validated: bool, seed: int
) -> dict[str, pd.DataFrame]:
    """The tables time_resolved and temporal_generalization, as far as `analyses` names them, and their clusters."""
    tables, cluster_rows = {}, []
    if "time_resolved" in analyses:
        index = pd.MultiIndex.from_product([courses.participants, courses.times], names=["participant", "time"])
        tables["time_resolved"] = pd.DataFrame({"auc": courses.sliding.ravel()}, index).reset_index()
        for mask, p in find_clusters(courses.sliding - 0.5, cross_validated, seed):
            cluster_rows.append(("time_resolved", *courses.times[mask][[0, -1]], p, np.nan, np.nan))
    if courses.generalization is not None:
        times, cluster_p = courses.times[:: courses.stride], np.full(courses.generalization.shape[1:], np.nan)
        for mask, p in find_clusters(courses.generalization - 0.5, cross_validated, seed):
            training, test = (times[mask.any(axis=axis)][[0, -1]] for axis in (1, 0))
            cluster_rows.append(("temporal_generalization", *training, p, *test))
            cluster_p[mask] = p
        index = pd.MultiIndex.from_product([times, times], names=["training_time", "test_time"])
        columns = {"auc": courses.generalization.mean(axis=0).ravel(), "cluster_p": cluster_p.ravel()}
        tables["temporal_generalization"] = pd.DataFrame(columns, index).reset_index()
    return tables | {"clusters": pd.DataFrame(cluster_rows, columns=CLUSTER_COLUMNS)}
