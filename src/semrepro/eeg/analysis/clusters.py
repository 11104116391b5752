"""The cluster-based permutation test over participants (Maris & Oostenveld, 2007), for cross-validated scores.

MNE's test assumes independent participants, and cannot treat the observed statistic differently from the permuted
ones. With `cross_validated=False`, this one gives the same p values.
"""

import itertools

import numpy as np
from scipy import ndimage, special

from semrepro.stats.apa import ALPHA
from semrepro.stats.participants import CROSS_VALIDATION_VARIANCE_FACTOR

PERMUTATION_COUNT = 4096
"""With up to 12 participants this covers every pattern of signs, and the test is exact."""
_BATCH_SIZE = 128
_MIN_VARIANCE = 1e-8  # keeps t finite where all scores are equal


def _draw_signs(participant_count: int, seed: int) -> np.ndarray:
    """(permutations, participants) of ±1. The first row is the observed data's."""
    if 2**participant_count <= PERMUTATION_COUNT:
        return np.array(list(itertools.product([1.0, -1.0], repeat=participant_count)))
    signs = np.random.default_rng(seed).choice([1.0, -1.0], (PERMUTATION_COUNT, participant_count))
    signs[0] = 1
    return signs


def _compute_t(scores: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The one-sample t of `scores` (participants, ...) under each row of `signs`. Signs leave the mean square alone."""
    means = np.tensordot(signs, scores, 1) / len(scores)
    return means * np.sqrt((len(scores) - 1) / np.maximum(np.square(scores).mean(axis=0) - means**2, _MIN_VARIANCE))


def _compute_largest_masses(t: np.ndarray, threshold: float) -> np.ndarray:
    """The largest cluster mass in each map of (permutations, ...), or 0."""
    adjacency = ndimage.generate_binary_structure(t.ndim, 1)
    adjacency[[0, 2]] = False  # no cluster spans two permutations
    labels, _ = ndimage.label(above := t > threshold, adjacency)
    largest, members = np.zeros(len(t)), labels[above]
    np.maximum.at(largest, above.nonzero()[0], np.bincount(members, t[above])[members])
    return largest


def find_clusters(scores: np.ndarray, cross_validated: bool, seed: int) -> list[tuple[np.ndarray, float]]:
    """The mask and p of each cluster in which `scores` (participants, times[, times]) exceed zero.

    A cluster is a set of adjacent points with t over its one-sided critical value at .05, and its mass is their sum
    of t. Its p is the proportion of sign patterns whose largest mass is at least as large. With no effect, the mean of
    cross-validated scores has twice the variance that sign patterns give it, so their clusters are formed from t / √2.
    """
    if len(scores) < 2:
        return []
    signs, threshold = _draw_signs(len(scores), seed), special.stdtrit(len(scores) - 1, 1 - ALPHA)
    t = _compute_t(scores, signs[:1])[0] / np.sqrt(CROSS_VALIDATION_VARIANCE_FACTOR if cross_validated else 1)
    labels, cluster_count = ndimage.label(t > threshold)
    if not cluster_count:
        return []
    batches = np.split(signs, range(_BATCH_SIZE, len(signs), _BATCH_SIZE))
    null_masses = np.concatenate([_compute_largest_masses(_compute_t(scores, batch), threshold) for batch in batches])
    masks = [labels == label for label in range(1, cluster_count + 1)]
    return [(mask, float(np.mean(null_masses >= t[mask].sum() * (1 - 1e-9)))) for mask in masks]
