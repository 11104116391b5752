"""xDAWN covariances in the tangent space: the standard Riemannian decoder of event-related potentials.

The tests compare it with pyRiemann's pipeline, which is not used here because importing it also imports torch.
"""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from semrepro.eeg.models.base import Decoder

FILTER_COUNT = 4
DIAGONAL_LOADING = 1e-3
MEAN_TOLERANCE, MAX_MEAN_ITERATIONS = 0.05, 50
"""The tolerance is a Riemannian distance, smaller than the sampling error of the mean of a few thousand trials."""


class XdawnTangentSpace(Decoder):
    """Logistic regression on the covariance of each filtered trial stacked under the two classes' filtered means."""

    state_attributes: ClassVar = {
        "filters": "filters_",
        "evokeds": "evokeds_",
        "reference": "reference_",
        "weights": "weights_",
        "intercept": "intercept_",
    }

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        # In batches, and with `where`, so that the cohort is not copied.
        noise = sum(_compute_covariances(X[start : start + 64]).sum(axis=0) for start in range(0, len(X), 64))
        means = [X.mean(axis=0, where=(y == label)[:, None, None], dtype=float) for label in (0, 1)]
        filters = [_fit_xdawn_filters(mean, _load_diagonal(np.divide(noise, len(X)))) for mean in means]
        self.filters_, self.evokeds_ = np.concatenate(filters), np.concatenate(np.matmul(filters, means))
        covariances = self._compute_stacked_covariances(X)
        self.reference_ = _compute_riemannian_mean(covariances)
        regression = LogisticRegression(max_iter=1000).fit(_map_to_tangent_space(covariances, self.reference_), y)
        self.weights_, self.intercept_ = regression.coef_[0], regression.intercept_[0]

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        features = _map_to_tangent_space(self._compute_stacked_covariances(X), self.reference_)
        return features @ self.weights_ + self.intercept_

    def _compute_stacked_covariances(self, X: np.ndarray) -> np.ndarray:
        evokeds = np.broadcast_to(self.evokeds_, (len(X), *self.evokeds_.shape))
        stacked = np.concatenate([evokeds, self.filters_.astype(X.dtype) @ X], axis=1)
        return _load_diagonal(_compute_covariances(stacked))


def _fit_xdawn_filters(evoked: np.ndarray, noise_covariance: np.ndarray) -> np.ndarray:
    """The filters (filters, channels) of norm 1 that maximise the evoked response's power over that of the noise."""
    filters = linalg.eigh(_compute_covariances(evoked), noise_covariance)[1].T[::-1][:FILTER_COUNT]
    return filters / np.linalg.norm(filters, axis=1, keepdims=True)


def _compute_covariances(X: np.ndarray) -> np.ndarray:
    centred = X - X.mean(axis=-1, keepdims=True)
    return (centred @ centred.mT).astype(float) / X.shape[-1]


def _load_diagonal(covariances: np.ndarray) -> np.ndarray:
    """Regularise the covariances, which an average reference or a flat channel leaves singular."""
    size = covariances.shape[-1]
    variance = np.linalg.trace(covariances)[..., None, None] / size
    return covariances + (DIAGONAL_LOADING * variance + 1e-30) * np.eye(size)


def _apply_to_eigenvalues(function: Callable[[np.ndarray], np.ndarray], matrices: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrices)
    return vectors @ (function(values)[..., None] * vectors.mT)


def _compute_log_map(covariances: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """log(M^(−½) C M^(−½)) of each covariance C, at the reference M."""
    whitener = _apply_to_eigenvalues(lambda values: 1 / np.sqrt(values), reference)
    return _apply_to_eigenvalues(np.log, whitener @ covariances @ whitener)


def _compute_riemannian_mean(covariances: np.ndarray) -> np.ndarray:
    """The matrix at which the log maps average to zero, by gradient descent."""
    mean, step_size, min_step_norm = covariances.mean(axis=0), 1.0, np.inf
    for _ in range(MAX_MEAN_ITERATIONS):
        gradient, root = _compute_log_map(covariances, mean).mean(axis=0), _apply_to_eigenvalues(np.sqrt, mean)
        mean = root @ _apply_to_eigenvalues(np.exp, step_size * gradient) @ root
        if (norm := float(np.linalg.norm(gradient))) <= MEAN_TOLERANCE:
            break
        step_norm = step_size * norm
        step_size *= 0.95 if step_norm < min_step_norm else 0.5
        min_step_norm = min(step_norm, min_step_norm)
    return mean


def _map_to_tangent_space(covariances: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The upper triangle of each log map, weighted so that its norm is the Riemannian distance to `reference`."""
    rows, columns = np.triu_indices(len(reference))
    return _compute_log_map(covariances, reference)[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))
