"""Binned amplitudes, and the shrunk linear discriminant that several decoders fit to their features."""

import numpy as np
from scipy import linalg

BIN_SECONDS = 0.0625


def compute_bin_means(X: np.ndarray, rate: float, seconds: float = BIN_SECONDS) -> np.ndarray:
    """Means over bins about `seconds` long: (..., bins). The last bin may be shorter."""
    width, sample_count = max(1, round(seconds * rate)), X.shape[-1]
    means = X[..., ::width].copy()
    # Several times faster than np.add.reduceat on such short bins.
    for offset in range(1, min(width, sample_count)):
        samples = X[..., offset::width]
        means[..., : samples.shape[-1]] += samples
    means /= np.minimum(width, np.arange(sample_count, 0, -width)).astype(X.dtype)
    return means


def compute_amplitude_features(X: np.ndarray, rate: float) -> np.ndarray:
    """The binned amplitudes of each trial as one row: (trials, channels × bins)."""
    return compute_bin_means(X, rate).reshape(len(X), -1)


def compute_scale(features: np.ndarray) -> np.ndarray:
    """The standard deviation of each column, and 1 for a constant one, to avoid a division by zero."""
    deviation = features.std(axis=0)
    return np.where(deviation > 0, deviation, 1)


def center_within_groups(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """`rows` (trials, features) minus the mean of each trial's group."""
    _, indices, counts = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(rows[indices.argsort(stable=True)], counts.cumsum() - counts)
    return rows - (sums / counts[:, None])[indices]


def solve_shrunk_covariance(residuals: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Σ⁻¹ target, where Σ = (1 − λ) S + λ μ I is Ledoit and Wolf's covariance of centred rows (trials, features).

    S = RᵀR / n and μ is its mean variance. RᵀR and RRᵀ have the same trace and norm, so the work is done with the
    smaller of them, and memory never grows with the square of a large number of features.
    """
    trial_count, feature_count = residuals.shape
    is_wide = feature_count > trial_count
    gram = (residuals @ residuals.T if is_wide else residuals.T @ residuals).astype(float) / trial_count
    variance, norm = np.trace(gram) / feature_count, np.vdot(gram, gram)
    if variance == 0:
        return target
    error = (np.mean(np.einsum("ij,ij->i", residuals, residuals, dtype=float) ** 2) - norm) / trial_count
    distance = norm - feature_count * variance**2
    shrinkage = max(error / distance, 1e-4) if error < distance else 1.0
    ridge = shrinkage * variance
    gram *= 1 - shrinkage
    gram[np.diag_indices_from(gram)] += ridge
    factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    if not is_wide:
        return linalg.cho_solve(factor, target)
    dual = linalg.cho_solve(factor, residuals @ target.astype(residuals.dtype)).astype(residuals.dtype)
    return (target - (1 - shrinkage) / trial_count * (dual @ residuals)) / ridge  # Woodbury's identity


def fit_discriminant(features: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and intercept of shrinkage LDA, with the covariance shrunk after standardising. Overwrites `features`."""
    means = np.stack([features[y == label].mean(axis=0) for label in (0, 1)])
    residuals = np.subtract(features, means[y], out=features)
    scale = compute_scale(residuals)
    residuals /= scale
    weights = solve_shrunk_covariance(residuals, (means[1] - means[0]) / scale).astype(float) / scale
    return weights, float(np.log(y.mean() / (1 - y.mean())) - means.mean(axis=0) @ weights)
