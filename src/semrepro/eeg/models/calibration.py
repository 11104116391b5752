"""From held-out features to log odds, or to a graded target. The predictors are stacked; BIC selects the rest."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import OptimizeResult, minimize, nnls
from scipy.special import expit, logit

from semrepro.eeg.models.linear import center_within_groups, compute_scale
from semrepro.eeg.models.matched import PREDICTOR_COUNT

STACKING_PENALTY = 150
"""In trials. With fewer trials than this, correlated predictors get nearly equal weights."""
MIN_SLOPE = 0.01
"""Log odds, or SDs of the target, per SD of the first feature. It keeps the trials' ranking when no effect is found."""
PRIOR_SD = 2.5
"""Of the normal prior on those slopes, which keeps them finite when the classes separate."""

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From the linear predictor (trials,) to the negative log likelihood and its gradient."""


def fit_log_odds(features: np.ndarray, y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and intercept of a logistic regression of y (0 or 1) on the features (trials, features) of `Effect`."""

    def compute_loss(log_odds: np.ndarray) -> tuple[float, np.ndarray]:
        return np.logaddexp(0, log_odds).sum() - y @ log_odds, expit(log_odds) - y

    projection = _stack_predictors(features, y, groups)
    weights, intercept = _fit_with_selection(features @ projection, logit(y.mean()), compute_loss)
    return projection @ weights, intercept


def fit_linear_model(features: np.ndarray, y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and intercept of a linear regression."""
    target = (y - y.mean()) / y.std()

    def compute_loss(estimate: np.ndarray) -> tuple[float, np.ndarray]:
        variance = np.mean((estimate - target) ** 2) + 1e-6
        return len(y) / 2 * np.log(variance), (estimate - target) / variance

    projection = _stack_predictors(features, target, groups)
    weights, intercept = _fit_with_selection(features @ projection, 0.0, compute_loss)
    return projection @ weights * y.std(), float(intercept * y.std() + y.mean())


def _stack_predictors(features: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The matrix that merges the predictors into one feature, by non-negative ridge regression within participants."""
    predictors = center_within_groups(features[:, :PREDICTOR_COUNT], groups)
    scale = compute_scale(predictors)
    penalty = np.sqrt(STACKING_PENALTY) * np.eye(PREDICTOR_COUNT)
    weights = nnls(np.vstack([predictors / scale, penalty]), np.append(y - y.mean(), np.zeros(PREDICTOR_COUNT)))[0]
    # If no predictor is of use, all have the same weight.
    return block_diag(((weights + 1e-6) / scale)[:, None], np.eye(features.shape[1] - PREDICTOR_COUNT))


def _fit_with_selection(features: np.ndarray, null_intercept: float, compute_loss: Loss) -> tuple[np.ndarray, float]:
    """Weights and intercept, with a positive weight on the first feature and the others selected by BIC."""
    mean, scale = features.mean(axis=0), compute_scale(features)
    design = np.column_stack([np.ones(len(features)), (features - mean) / scale])

    def compute_objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = compute_loss(design @ weights)
        prior = np.append(0, weights[1:]) / PRIOR_SD**2
        return value + prior @ weights / 2, prior + gradient @ design

    def fit_subset(selected: tuple[bool, ...]) -> OptimizeResult:
        bounds = [
            (None, None),
            (MIN_SLOPE, None),
            *((None, None) if is_selected else (0, 0) for is_selected in selected),
        ]
        return minimize(compute_objective, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-12)

    fits = {selected: fit_subset(selected) for selected in product((False, True), repeat=features.shape[1] - 1)}
    selected = min(fits, key=lambda selected: fits[selected].fun + sum(selected) * np.log(len(design)) / 2)
    best, null = fits[selected], np.append(null_intercept, np.zeros(features.shape[1]))
    # Shrink by 1 − E[χ² | no effect] / χ². Held-out features share training trials, which doubles that expectation.
    chi_squared, null_expectation = 2 * (compute_objective(null)[0] - best.fun), 2 * (1 + sum(selected))
    shrinkage_factor = max(1 - null_expectation / max(chi_squared, null_expectation), MIN_SLOPE / best.x[1])
    intercept, *slopes = null + shrinkage_factor * (best.x - null)
    weights = slopes / scale
    return weights, float(intercept - mean @ weights)
