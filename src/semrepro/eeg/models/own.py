"""A user's own scikit-learn classifier, adapted to the contract of the other decoders."""

import random
import sys
from typing import ClassVar

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from semrepro.eeg.models.base import Decoder
from semrepro.errors import InputError

MIN_PROBABILITY = 1e-15


def seed_global_generators(seed: int) -> None:
    """For estimators without a `random_state`, such as braindecode's."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class OwnEstimator(Decoder):
    """Gives `estimator` trials without padding: (trials, channels, times) or, if it rejects those, one row per trial.

    Without `predict_proba`, its `decision_function` is read as log odds; without that too, probabilities are 0 or 1.
    """

    state_attributes: ClassVar = {"estimator": "estimator_", "flattened": "flattened_"}

    def __init__(self, estimator: BaseEstimator, rate: float = 50.0, random_state: int = 0) -> None:
        super().__init__(rate, random_state)
        self.estimator = estimator

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        # Pipelines and pyRiemann's estimators do not declare which shape they take, so it has to be tried.
        errors = []
        for self.flattened_ in (False, True):
            seed_global_generators(self.random_state)
            estimator = self._clone_with_seed()
            fit_parameters = {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
            try:
                estimator.fit(self._reshape_trials(X), y, **fit_parameters)
            except (ValueError, RuntimeError) as error:
                errors.append(str(error).partition("\n")[0])
            else:
                self.estimator_ = estimator
                return
        raise InputError(
            f"Your {type(self.estimator).__name__} could not be fitted.\n"
            f"On (trials, channels, times): {errors[0]}\nOn one row per trial: {errors[1]}"
        )

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        X = self._reshape_trials(X)
        if hasattr(self.estimator_, "predict_proba"):
            probability = self.estimator_.predict_proba(X)[:, 1]
        elif hasattr(self.estimator_, "decision_function"):
            return self.estimator_.decision_function(X)
        else:
            probability = self.estimator_.predict(X)
        return logit(np.clip(np.asarray(probability, float), MIN_PROBABILITY, 1 - MIN_PROBABILITY))

    def _clone_with_seed(self) -> BaseEstimator:
        estimator = clone(self.estimator)
        parameters = estimator.get_params().items()
        unseeded = [name for name, value in parameters if name.rpartition("__")[2] == "random_state" and value is None]
        return estimator.set_params(**dict.fromkeys(unseeded, self.random_state))

    def _reshape_trials(self, X: np.ndarray) -> np.ndarray:
        return (X.reshape(len(X), -1) if self.flattened_ else X).astype(float)
