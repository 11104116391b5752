"""What every estimator shares: the validation of its input, its saved state and the scikit-learn interface."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from semrepro.eeg.models.inputs import InputSpec, get_epochs_list
from semrepro.eeg.models.lengths import match_lengths, pad_by_mirroring
from semrepro.eeg.padding import check_trial_count, encode_classes
from semrepro.errors import InputError
from semrepro.text import format_list

if TYPE_CHECKING:
    from semrepro.eeg.models.description import ModelDescription


class TrialEstimator(BaseEstimator):
    """An estimator of MNE Epochs, or of an array (trials, channels, times) whose trials may end in NaN padding."""

    state_attributes: ClassVar[dict[str, str]] = {}
    """Identifier in a saved model → fitted attribute, added to those of the base classes. Identifiers never change."""
    input_spec_: InputSpec
    _description: ModelDescription | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def get_state(self) -> dict[str, Any]:
        """The fitted arrays and numbers, by their identifiers in a saved model."""
        return {key: getattr(self, name) for key, name in self._collect_state_attributes().items()}

    def set_state(self, state: dict[str, Any]) -> Self:
        """Restore what `get_state` returned."""
        for key, name in self._collect_state_attributes().items():
            setattr(self, name, state[key])
        return self

    def set_description(self, description: ModelDescription) -> None:
        """Preprocess Epochs as `description` says before scoring them, until the next `fit`."""
        self._description = description

    def _collect_state_attributes(self) -> dict[str, str]:
        return {key: name for cls in type(self).mro() for key, name in vars(cls).get("state_attributes", {}).items()}

    def _validate_training_trials(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        self.input_spec_, X, lengths = InputSpec.from_training_trials(X)
        self._description = None
        return X, lengths

    def _apply_to_trials(self, function: Callable[[np.ndarray, np.ndarray], np.ndarray], X: Any) -> np.ndarray:
        """`function(trials, lengths)`, with one row per trial. The row of an epoch that preprocessing drops is NaN."""
        check_is_fitted(self, "input_spec_")
        if not (self._description and (epochs := get_epochs_list(X))):
            return function(*self.input_spec_.convert_trials(X))
        X, is_retained = self._description.preprocess_epochs(epochs)
        retained_rows = function(*self.input_spec_.convert_trials(X))
        rows = np.full((len(is_retained), *retained_rows.shape[1:]), np.nan)
        rows[is_retained] = retained_rows
        return rows


class TrialClassifier(ClassifierMixin, TrialEstimator):
    """A classifier of two classes. A subclass defines `fit` and `_compute_decision`."""

    classes_: np.ndarray

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def decision_function(self, X: Any) -> np.ndarray:
        """The log odds (trials,) of `classes_[1]`."""
        return self._apply_to_trials(self._compute_decision, X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities (trials, 2) of `classes_`."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """The more probable class of each trial."""
        log_odds = self.decision_function(X)
        if len(dropped := np.flatnonzero(np.isnan(log_odds))):
            raise InputError(
                f"The saved preprocessing drops the epochs at indices {format_list(dropped)}, so they have no class. "
                "Remove them with epochs.drop, or use predict_proba, which gives NaN for them."
            )
        return self.classes_[(log_odds > 0).astype(int)]

    def _validate_training_data(self, X: Any, y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The trials, their lengths and their labels (0 or 1). Without `y`, Epochs give their event codes."""
        trials, lengths = self._validate_training_trials(X)
        if y is None:
            y = [code for epochs in get_epochs_list(X) for code in epochs.events[:, 2]]
        self.classes_, labels = encode_classes(y, len(trials))
        return trials, lengths, labels

    def _compute_decision(self, X: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class FixedLengthEstimator(TrialEstimator):
    """An estimator that pads or crops all trials to the length of the longest training trial.

    `rate` is the sampling rate in Hz of arrays. Epochs give their own.
    """

    state_attributes: ClassVar = {"sample_count": "sample_count_"}

    def __init__(self, rate: float = 50.0, random_state: int = 0) -> None:
        self.rate = rate
        self.random_state = random_state

    @property
    def _rate(self) -> float:
        return self.input_spec_.rate or self.rate

    def _pad_training_trials(self, X: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        self.sample_count_ = int(lengths.max())
        return self._pad_trials(X, lengths)

    def _pad_trials(self, X: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return pad_by_mirroring(X, lengths, self.sample_count_)


class Decoder(TrialClassifier, FixedLengthEstimator):
    """A classifier of trials of one length. A subclass defines `_fit` and `_compute_log_odds`, and sees no NaN."""

    def fit(self, X: Any, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`groups` names each trial's participant; without it all trials are one participant's."""
        X, lengths, labels = self._validate_training_data(X, y)
        X = self._pad_training_trials(X, match_lengths(X, lengths, labels))
        self._fit(X, labels, encode_participants(groups, len(X)))
        return self

    def compute_activation_pattern(self, X: np.ndarray, groups: ArrayLike | None = None) -> np.ndarray:
        """The activity (channels, times) that the log odds s reflect: cov(X, s) / SD(s) (Haufe et al., 2014).

        Both are taken within each participant of `groups`. The unit is that of X, per SD of the log odds.
        """
        check_is_fitted(self, "input_spec_")
        X, lengths = self.input_spec_.convert_trials(X)
        participants, scores = encode_participants(groups, len(X)), np.empty(len(X))
        for participant in range(participants.max() + 1):
            indices = np.flatnonzero(participants == participant)
            log_odds = self._compute_decision(X[indices], lengths[indices])
            scores[indices] = log_odds - log_odds.mean()
        weights = scores / (len(X) * (scores.std() or 1))
        return np.tensordot(weights.astype(X.dtype), self._pad_trials(X, lengths), 1).astype(float)

    def _compute_decision(self, X: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        X = self._pad_trials(X, lengths)
        # The class is often correlated with the time of recording, so no decoder gets the trials in their own order.
        order = np.lexsort(X[:, :, -1].T)
        return self._compute_log_odds(X[order]).astype(float)[order.argsort()]

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        raise NotImplementedError

    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def encode_participants(groups: ArrayLike | None, trial_count: int) -> np.ndarray:
    """Each trial's participant as an index from 0."""
    groups = np.zeros(trial_count, int) if groups is None else groups
    check_trial_count("groups", groups, trial_count)
    return np.unique(groups, return_inverse=True)[1]
