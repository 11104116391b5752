"""The grid search: every point of the grid is trained on each fold, and scored on the fold's validation trials."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pandas as pd

from semrepro.eeg.gru.schedule import SearchFold
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.training import train_grid
from semrepro.eeg.gru.trials import TrialSet
from semrepro.eeg.padding import validate_trials

__all__ = ["SearchFold", "search_grid"]

CHECKPOINTS_PER_EPOCH = 4
COLUMNS = ["fold", "hidden", "augmentation", "l2", "epoch", "steps", "validation_loss", "validation_accuracy"]


def search_grid(
    X: np.ndarray,
    y: np.ndarray,
    folds: Sequence[SearchFold],
    grid: Sequence[Hyperparameters],
    settings: TrainingSettings,
    epochs: int,
) -> pd.DataFrame:
    """One row per fold (by index), grid point and quarter epoch, for X (trials, channels, times) and y of 0 and 1.

    Each row scores the network that `AttentionGRUClassifier` fits with the same settings, seed and epochs.
    """
    checkpoint_epochs = [index / CHECKPOINTS_PER_EPOCH for index in range(1, epochs * CHECKPOINTS_PER_EPOCH + 1)]
    rows = []
    for checkpoint in train_grid(TrialSet(*validate_trials(X)), y, folds, grid, settings, checkpoint_epochs):
        group, log_odds = checkpoint.group, checkpoint.log_odds.astype(float)
        is_positive = y[group.fold.validation_indices] > 0
        loss = np.logaddexp(0, np.where(is_positive, -log_odds, log_odds)).mean()
        accuracy = ((log_odds > 0) == is_positive).mean()
        rows.append(
            (group.fold_index, *astuple(checkpoint.point), checkpoint.epoch, checkpoint.step_count, loss, accuracy)
        )
    return pd.DataFrame(rows, columns=COLUMNS).astype({"l2": float}).sort_values(COLUMNS[:5], ignore_index=True)
