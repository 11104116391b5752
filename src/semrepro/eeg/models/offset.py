"""A new participant's offset, distinguished from an excess of one class among their unlabelled scores."""

import numpy as np
from scipy.special import logsumexp, softmax

ALTERNATIVE_FRACTIONS = np.linspace(0.01, 0.99, 11)
GAINS = np.array([0.5, 0.75, 1.0, 1.25, 1.5])
"""The possible ratios of a participant's effect to the cohort's."""
GRID_POINT_COUNT = 101


def estimate_offset(
    scores: np.ndarray, separation: float, class_sds: np.ndarray, positive_fraction: float, prior_sd: float
) -> tuple[float, float]:
    """The posterior mean and variance of b ~ N(0, prior_sd²), where score = b ± gain × separation / 2 + noise.

    The noise is normal with the SD of its class. The fraction of class 1 is unknown too: with even odds it is
    `positive_fraction`, as in training, or any other. So a batch of mostly one class is not centred, as subtracting its
    mean would do.
    """
    half_width = GAINS.max() * abs(separation) / 2 + 5 * class_sds.max() / np.sqrt(len(scores))
    offsets = scores.mean() + np.linspace(-half_width, half_width, GRID_POINT_COUNT)
    fractions = np.append(positive_fraction, ALTERNATIVE_FRACTIONS)
    prior_odds = np.append(len(ALTERNATIVE_FRACTIONS), np.ones(len(ALTERNATIVE_FRACTIONS)))

    log_likelihood = np.empty((len(GAINS), len(fractions), GRID_POINT_COUNT))
    for rows, gain in zip(log_likelihood, GAINS, strict=True):
        negative, positive = (
            -0.5 * ((scores - offsets[:, None] - sign * gain * separation) / sd) ** 2 - np.log(sd)
            for sign, sd in zip((-0.5, 0.5), class_sds, strict=True)
        )
        log_total = np.logaddexp(negative, positive)
        is_positive = np.exp(positive - log_total)
        rows[:] = [(log_total + np.log(p * is_positive + (1 - p) * (1 - is_positive))).sum(axis=1) for p in fractions]
    posterior = softmax(logsumexp(log_likelihood, axis=(0, 1), b=prior_odds[:, None]) - 0.5 * (offsets / prior_sd) ** 2)
    mean = posterior @ offsets
    return mean, posterior @ (offsets - mean) ** 2
