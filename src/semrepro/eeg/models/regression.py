"""Regression of a graded property of each trial, such as its cloze probability."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from semrepro.eeg.models.base import encode_participants
from semrepro.eeg.models.calibration import fit_linear_model
from semrepro.eeg.models.matched import MatchedFilter
from semrepro.eeg.padding import check_trial_count
from semrepro.errors import InputError


class GradedRegressor(RegressorMixin, MatchedFilter):
    """The recommended decoder's matched filter, for the slope of the signal on the target within participants."""

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`y` is one finite number per trial, and `groups` names each trial's participant."""
        X, y = self._pad_training_trials(*self._validate_training_trials(X)), np.asarray(y, dtype=float)
        check_trial_count("y", y, len(X))
        if not np.isfinite(y).all() or np.ptp(y) == 0:
            raise InputError("The graded target must be a number for every trial, and must vary between trials.")
        participants = encode_participants(groups, len(X))
        features = self._fit_filter(X, (y - y.mean()) / y.std(), participants)
        self.weights_, self.intercept_ = fit_linear_model(features, y, participants)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The target (trials,), in its own units."""
        features = self._apply_to_trials(lambda X, lengths: self._compute_features(self._pad_trials(X, lengths)), X)
        return features @ self.weights_ + self.intercept_
