"""ANOVAs with one factor between subjects, one within, or both.

Each returns one row per effect: `effect, df1, df2, F, p, p_corrected, partial_eta_squared, epsilon`. Where the error
term is zero, F and p are NaN.

Sums of squares are type III: with unequal groups, each group counts equally towards the effect of condition.
`p_corrected` multiplies both degrees of freedom by the Greenhouse–Geisser ε = tr(S)² / ((k − 1) tr(S²)), where S is the
covariance of the k centred conditions, pooled within groups.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc

EFFECTS = ("group", "condition", "interaction")


def compute_mixed_anova(scores: ArrayLike, groups: ArrayLike) -> pd.DataFrame:
    """Group × Condition ANOVA of `scores` (subjects, conditions), with each subject's label in `groups`."""
    table = _compute_effects(np.asarray(scores, dtype=float), np.asarray(groups), "A mixed ANOVA")
    if len(table) < len(EFFECTS):
        raise ValueError("A mixed ANOVA needs at least two conditions and two groups.")
    return table


def compute_one_way_anova(scores: ArrayLike, groups: ArrayLike) -> pd.DataFrame:
    """Between-subjects ANOVA of `scores` (subjects,), with each subject's label in `groups`."""
    return _compute_effects(np.asarray(scores, dtype=float)[:, None], np.asarray(groups), "A one-way ANOVA")


def compute_repeated_anova(scores: ArrayLike) -> pd.DataFrame:
    """Repeated-measures ANOVA of one group's `scores` (subjects, conditions)."""
    values = np.asarray(scores, dtype=float)
    return _compute_effects(values, np.zeros(len(values)), "A repeated-measures ANOVA")


def _compute_effects(values: np.ndarray, groups: np.ndarray, test_name: str) -> pd.DataFrame:
    """Those of `EFFECTS` that have degrees of freedom in this design."""
    _, group_indices, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if values.ndim != 2 or len(values) != len(groups) or not np.isfinite(values).all():
        raise ValueError(f"{test_name} needs a finite score in every condition, and a group, for each subject.")
    group_df, condition_df, subject_df = len(sizes) - 1, values.shape[1] - 1, len(values) - len(sizes)
    if not subject_df or not group_df + condition_df:
        raise ValueError(f"{test_name} needs more subjects than groups, and a factor with at least two levels.")

    means = values.mean(axis=1, keepdims=True)
    _, group_effect, between_residuals = _decompose_by_group(means * np.sqrt(values.shape[1]), group_indices, sizes)
    profiles, interaction, within_residuals = _decompose_by_group(values - means, group_indices, sizes)
    condition_effect = np.square(profiles.sum(axis=0)).sum() / (1 / sizes).sum()
    scatter = within_residuals.T @ within_residuals

    effect = np.array([group_effect, condition_effect, interaction])
    error = np.array([np.square(between_residuals).sum(), scatter.trace(), scatter.trace()])
    # The rounding residue of a zero error term would otherwise give an enormous, meaningless F.
    error[error <= 1e-24 * np.square(values).sum()] = np.nan
    sphericity = 1.0 if condition_df < 2 else error[1] ** 2 / (condition_df * np.square(scatter).sum())
    df1 = np.array([group_df, condition_df, group_df * condition_df])
    df2 = subject_df * np.array([1, condition_df, condition_df])
    present = df1 > 0
    effect, error, df1, df2 = effect[present], error[present], df1[present], df2[present]
    epsilon = np.array([1.0, sphericity, sphericity])[present]
    ratio = (effect / df1) / (error / df2)
    return pd.DataFrame(
        {
            "effect": np.array(EFFECTS)[present],
            "df1": df1,
            "df2": df2,
            "F": ratio,
            "p": fdtrc(df1, df2, ratio),
            "p_corrected": fdtrc(df1 * epsilon, df2 * epsilon, ratio),
            "partial_eta_squared": effect / (effect + error),
            "epsilon": epsilon,
        }
    )


def _decompose_by_group(
    values: np.ndarray, group_indices: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """Each group's mean row, the sum of squares between groups, and the residuals."""
    means = np.array([values[group_indices == index].mean(axis=0) for index in range(len(sizes))])
    return means, float(sizes @ np.square(means - values.mean(axis=0)).sum(axis=1)), values - means[group_indices]
