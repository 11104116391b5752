"""The arrays that every model takes: trials that may end in NaN padding, and labels of two classes."""

import numpy as np
from numpy.typing import ArrayLike

from semrepro.errors import InputError


def validate_trials(X: ArrayLike, channel_count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The trials (trials, channels, times) in single precision, and each trial's length before its padding."""
    X = np.asarray(X, dtype=np.float32)
    if X.ndim != 3 or 0 in X.shape:
        raise InputError(f"Trials must be a non-empty array (trials, channels, times), not one of shape {X.shape}.")
    if channel_count not in (None, X.shape[1]):
        raise InputError(f"The model was fitted on {channel_count} channels, but the trials have {X.shape[1]}.")
    lengths = np.isfinite(X).all(axis=1).sum(axis=1)
    is_padded = lengths < X.shape[2]
    padding = np.arange(X.shape[2]) >= lengths[is_padded, None]
    if lengths.min() == 0 or (np.isnan(X[is_padded]) != padding[:, None]).any():
        raise InputError("A trial is empty or holds NaN or infinite samples. NaN may only pad the end of all channels.")
    return X, lengths


def check_trial_count(name: str, values: ArrayLike, trial_count: int) -> None:
    """Raise InputError unless the argument `name` has one value per trial."""
    if (shape := np.shape(values)) != (trial_count,):
        raise InputError(f"There are {trial_count} trials, but {name} has shape {shape}. Give one value per trial.")


def encode_classes(y: ArrayLike, trial_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The two classes in sorted order, and each trial's class as 0 or 1."""
    check_trial_count("y", y, trial_count)
    classes, labels = np.unique(np.asarray(y).tolist(), return_inverse=True)
    if len(classes) != 2:
        raise InputError(f"A decoder needs trials of two classes, but the labels hold {len(classes)}.")
    return classes, labels
