"""Trials of different lengths, brought to one length by a method that does not reveal the label."""

import numpy as np


def pad_by_mirroring(X: np.ndarray, lengths: np.ndarray, sample_count: int) -> np.ndarray:
    """Trials of `sample_count` samples, short ones continued by their mirror image, which keeps the spectrum."""
    if lengths.min() >= sample_count:
        return X[..., :sample_count]
    phase = np.arange(sample_count) % (2 * lengths[:, None])
    return np.take_along_axis(X, np.minimum(phase, 2 * lengths[:, None] - 1 - phase)[:, None], axis=2)


def match_lengths(X: np.ndarray, lengths: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each length truncated to the opposite class's at the same quantile, so that lengths are independent of `y`.

    A mirrored end repeats samples, which a covariance can detect. Classes of similar lengths lose only a few samples.
    """
    order = np.lexsort([X[:, 0, 0], lengths])  # ties are broken by value, not by the order of trials
    classes = [order[y[order] == label] for label in (0, 1)]
    matched = lengths.copy()
    for indices, other_indices in (classes, classes[::-1]):
        same_quantile = (2 * np.arange(len(indices)) + 1) * len(other_indices) // (2 * len(indices))
        matched[indices] = np.minimum(lengths[indices], lengths[other_indices[same_quantile]])
    return matched
