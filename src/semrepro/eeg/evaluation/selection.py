"""Choose a GRU's settings from its inner folds' validation curves."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

HYPERPARAMETERS = ["hidden", "augmentation", "l2"]
COLLAPSE_TOLERANCE = 0.002
"""Nats. A network whose loss is this close to `guessing_loss`, fold by fold, has had its weights driven to zero."""


@dataclass(frozen=True)
class Selection:
    """The parameters of `AttentionGRUClassifier` that the inner folds choose."""

    hidden: int
    augmentation: int
    l2: float
    epochs: float

    def remove_augmentation(self) -> Self:
        """The same number of steps without noisy copies, so that only the noise is missing."""
        return replace(self, augmentation=0, epochs=self.epochs * max(self.augmentation, 1))


def _average_folds(curves: pd.DataFrame) -> pd.DataFrame:
    """Means over the inner folds, and whether the network is `silent` at that checkpoint."""
    loss = curves.validation_loss.fillna(np.inf)  # a mean would skip the NaN of a fit that diverged
    checkpoints = curves.assign(validation_loss=loss, silent=(loss - curves.guessing_loss).abs())
    columns = ["validation_loss", "guessing_loss", "validation_accuracy", "silent"]
    means = checkpoints.groupby([*HYPERPARAMETERS, "epoch"], as_index=False)[columns].mean()
    return means.assign(silent=means.silent < COLLAPSE_TOLERANCE)


def rank_settings(curves: pd.DataFrame) -> pd.DataFrame:
    """One row per setting, best first: the checkpoint from one epoch on with the least mean loss, and the means there.

    Best is the highest mean validation accuracy, and among equals the least loss. Silent settings come last. Where
    nothing can be learnt, a silent or barely trained network would otherwise often win, and then stay at chance
    whatever data it was given.
    """
    means = _average_folds(curves[curves.epoch >= 1])
    stops = means.sort_values("validation_loss", kind="stable").drop_duplicates(HYPERPARAMETERS)
    return stops.sort_values(
        ["silent", "validation_accuracy", "validation_loss"], ascending=[True, False, True], ignore_index=True
    )


def select_setting(curves: pd.DataFrame) -> Selection:
    """The best setting and its number of epochs."""
    best = rank_settings(curves).iloc[0]
    return Selection(int(best.hidden), int(best.augmentation), float(best.l2), float(best.epoch))


def tabulate_inner_fits(curves: pd.DataFrame) -> pd.DataFrame:
    """One row per inner fit of one outer fold: the steps run, and its scores at its setting's stopping `epoch`."""
    stops = rank_settings(curves)[[*HYPERPARAMETERS, "epoch"]].assign(chosen=lambda table: table.index == 0)
    run = curves.assign(steps=curves.groupby(["inner", *HYPERPARAMETERS]).steps.transform("max"))
    fits = run.merge(stops, on=[*HYPERPARAMETERS, "epoch"]).sort_values(["inner", *HYPERPARAMETERS], ignore_index=True)
    return fits[["inner", *HYPERPARAMETERS, "steps", "validation_accuracy", "validation_loss", "epoch", "chosen"]]


def tabulate_mean_curves(curves: pd.DataFrame) -> pd.DataFrame:
    """One outer fold's mean curves, with the epoch at which each setting would `stop`, and whether it is `chosen`."""
    stops = rank_settings(curves)[[*HYPERPARAMETERS, "epoch"]].rename(columns={"epoch": "stop"})
    return _average_folds(curves).merge(stops.assign(chosen=stops.index == 0), on=HYPERPARAMETERS)
