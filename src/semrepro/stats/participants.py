"""Statistics whose unit is the participant: one value, or one value per condition, from each."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

PERMUTATION_COUNT = 9_999
"""Sign patterns drawn. Up to 13 participants there are fewer than this, so all are used and the test is exact."""
CROSS_VALIDATION_VARIANCE_FACTOR = 2
"""The variance of a mean cross-validated score, relative to that of a mean of independent scores.

Participant A's trials train B's model and B's train A's, so a chance similarity between them raises both scores. With
no effect, n scores then have a mean correlation of 1 / (n − 1) for any number of folds, which doubles that variance.
"""


def compute_variance_factor(participant_count: int, cross_validated: bool) -> float:
    """The ratio of the mean's variance to its usual estimate SD² / n: 2 (n − 1) / (n − 2) if `cross_validated`.

    The correlation that doubles the variance also shrinks SD² by (n − 2) / (n − 1).
    """
    if not cross_validated:
        return 1
    return CROSS_VALIDATION_VARIANCE_FACTOR * (participant_count - 1) / max(participant_count - 2, 1)


def compute_t_interval(
    values: ArrayLike, *, cross_validated: bool = False, item_variance: float = 0
) -> tuple[float, float, float]:
    """The mean and its 95% t interval, mean ± t(.975, n − 1) · SD / √n. One value has no interval: NaN.

    The interval of `cross_validated` scores is √(2 (n − 1) / (n − 2)) times as wide. `item_variance` is added to the
    variance of the mean, for an error that all participants share.
    """
    sample = np.asarray(values, dtype=float)
    mean = float(sample.mean())
    if sample.size < 2:
        return mean, np.nan, np.nan
    variance = sample.var(ddof=1) / sample.size * compute_variance_factor(sample.size, cross_validated)
    standard_error = np.sqrt(variance + item_variance)
    margin = float(special.stdtrit(sample.size - 1, 0.975) * standard_error)
    return mean, mean - margin, mean + margin


def compute_sign_flip_p(
    differences: ArrayLike, alternative: str, seed: int, *, cross_validated: bool = False, item_variance: float = 0
) -> np.ndarray:
    """The permutation p of each row of `differences` (tests, participants), against a mean of zero.

    Under the null hypothesis each participant's difference is as likely to have either sign.
    `alternative` is "greater" or "two-sided". One participant cannot be tested: NaN.
    For `cross_validated` scores, t / √2 instead of t is ranked among the t values of the sign patterns.
    `item_variance` lowers t as it widens `compute_t_interval`.
    """
    # scipy.stats takes most of a second to import, which jobs that only need an interval should not pay.
    from scipy.stats import permutation_test

    rows = np.asarray(differences, dtype=float)
    if rows.shape[1] < 2 or not len(rows):
        return np.full(len(rows), np.nan)
    test = permutation_test(
        (rows,), np.mean, permutation_type="samples", n_resamples=PERMUTATION_COUNT, batch=500, axis=1, rng=seed
    )
    observed, null = test.statistic[:, None], test.null_distribution.T
    if cross_validated or item_variance:
        # Sign flips preserve the mean square q, so t² = (n − 1) m² / (q − m²) rises with the mean m.
        # This is the m whose t² is the observed mean squared over its inflated variance.
        mean_square = np.mean(rows**2, axis=1, keepdims=True)
        factor = CROSS_VALIDATION_VARIANCE_FACTOR if cross_validated else 1
        inflated = factor * (mean_square - observed**2) + (rows.shape[1] - 1) * item_variance + observed**2
        observed = observed * np.sqrt(mean_square / np.maximum(inflated, np.finfo(float).tiny))
    if alternative == "two-sided":
        observed, null = np.abs(observed), np.abs(null)
    tolerance = 1e-12 * np.abs(rows).max(axis=1, keepdims=True)
    sampled = int(2 ** rows.shape[1] > PERMUTATION_COUNT)
    return ((null >= observed - tolerance).sum(axis=1) + sampled) / (null.shape[1] + sampled)


def adjust_holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down correction: the k-th smallest of m p-values times m − k + 1, made monotone and capped at 1."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected


def compute_two_by_two_anova(
    cells: ArrayLike, factors: tuple[str, str], *, cross_validated: bool = False
) -> pd.DataFrame:
    """The within-participant ANOVA of `cells` (participants, 2, 2): one row for each factor and the interaction.

    Each effect is one contrast c per participant, so F(1, n − 1) = n · mean(c)² / var(c). With two levels sphericity
    always holds, and `p_corrected` equals `p`. An effect whose contrast does not vary has no F: NaN.
    For `cross_validated` scores, F is divided by 2 (n − 1) / (n − 2).
    """
    scores = np.asarray(cells, dtype=float)
    both, versus = np.array([1, 1]), np.array([1, -1])
    weights = np.array([np.outer(versus, both), np.outer(both, versus), np.outer(versus, versus)])
    contrasts = np.einsum("pab,eab->ep", scores, weights)
    df2 = len(scores) - 1
    variance = contrasts.var(axis=1, ddof=1) * compute_variance_factor(len(scores), cross_validated)
    f = len(scores) * contrasts.mean(axis=1) ** 2 / np.where(variance > 1e-24, variance, np.nan)
    p = special.fdtrc(1, df2, f)
    return pd.DataFrame(
        {
            "effect": [*factors, "interaction"],
            "df1": 1,
            "df2": df2,
            "F": f,
            "p": p,
            "p_corrected": p,
            "partial_eta_squared": f / (f + df2),
        }
    )
