"""A multilayer perceptron on binned amplitudes: the kind of model that preceded Motomura et al."""

import warnings
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from semrepro.eeg.models.base import Decoder
from semrepro.eeg.models.linear import compute_amplitude_features, compute_scale

HIDDEN_UNIT_COUNT, L2_PENALTY, EPOCH_COUNT, BATCH_SIZE = 32, 1.0, 20, 64


class MLP(Decoder):
    """One layer of rectified units on standardised features, trained by scikit-learn with Adam."""

    state_attributes: ClassVar = {
        "mean": "mean_",
        "scale": "scale_",
        "hidden_weights": "hidden_weights_",
        "hidden_bias": "hidden_bias_",
        "output_weights": "output_weights_",
        "output_bias": "output_bias_",
    }

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        features = compute_amplitude_features(X, self._rate)
        self.mean_, self.scale_ = features.mean(axis=0), compute_scale(features)
        features -= self.mean_
        features /= self.scale_
        network = MLPClassifier(
            (HIDDEN_UNIT_COUNT,),
            alpha=L2_PENALTY,
            max_iter=EPOCH_COUNT,
            batch_size=min(BATCH_SIZE, len(y)),
            random_state=self.random_state,
        )
        # The fixed number of epochs is a regulariser, so stopping before convergence is intended.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(features, y)
        self.hidden_weights_, self.output_weights_ = network.coefs_
        self.hidden_bias_, self.output_bias_ = network.intercepts_

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        features = (compute_amplitude_features(X, self._rate).astype(float) - self.mean_) / self.scale_
        hidden = np.maximum(features @ self.hidden_weights_ + self.hidden_bias_, 0)
        return (hidden @ self.output_weights_ + self.output_bias_)[:, 0]
