"""The result of testing a model: its predictions and, for the GRU with attention, its attention."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from semrepro.io.frames import load_frame, save_frame

ATTENTION_RUN = ("attention_gru", "whole")
"""The model and window whose attention is kept."""


@dataclass(frozen=True)
class Attention:
    """Attention over the whole window.

    `trials` holds the rows of the predictions and each trial's `terminal_onset` in seconds, `times` is
    (times,) in seconds from the event, and `weights` is (trials, times), NaN after a sentence's end.
    """

    trials: pd.DataFrame
    times: np.ndarray
    weights: np.ndarray

    @property
    def rate(self) -> float:
        """Samples per second."""
        return round(1 / float(np.diff(self.times).mean()), 6)

    def select(self, mask: pd.Series) -> Self:
        """The trials for which `mask` is true."""
        return replace(self, trials=self.trials[mask].reset_index(drop=True), weights=self.weights[mask.to_numpy()])


@dataclass(frozen=True)
class Outcome:
    """`predictions` has one row per test trial.

    Its columns are `parameter` and `value` (the variation), `unseen_items`, `model`, `window`, `participant`, `trial`,
    `label` and `probability`. A regression has `target` and `estimate` in place of the last two. The main run adds
    `recording`, `onset`, `event` and, if known, `item`.
    """

    predictions: pd.DataFrame
    attention: Attention | None = None

    def select(self, column: str, values: Sequence[object] | np.ndarray) -> Outcome:
        """The trials whose `column` holds one of `values`."""
        attention = self.attention and self.attention.select(self.attention.trials[column].isin(values))
        predictions = self.predictions[self.predictions[column].isin(values)]
        return Outcome(predictions, attention if attention and len(attention.trials) else None)

    def save(self, predictions_path: Path, attention_path: Path) -> None:
        """Store it in two `.npz` files, of which the second holds no array without attention."""
        save_frame(self.predictions, predictions_path)
        if attention := self.attention:
            onsets = attention.trials.terminal_onset
            np.savez(attention_path, onsets=onsets, times=attention.times, weights=attention.weights)
        else:
            np.savez(attention_path)

    @classmethod
    def load(cls, predictions_path: Path, attention_path: Path) -> Self:
        """Read what `save` stored."""
        predictions = load_frame(predictions_path)
        with np.load(attention_path) as arrays:
            if not arrays.files:
                return cls(predictions)
            trials = predictions[(predictions[["model", "window"]] == list(ATTENTION_RUN)).all(axis=1)]
            trials = trials.assign(terminal_onset=arrays["onsets"])
            return cls(predictions, Attention(trials, arrays["times"], arrays["weights"]))


def concatenate_outcomes(outcomes: Iterable[Outcome]) -> Outcome:
    """One outcome with the rows of all, which share their times. A job that only saves a model has no rows."""
    outcomes = [outcome for outcome in outcomes if len(outcome.predictions)]
    predictions = pd.concat([outcome.predictions for outcome in outcomes] or [pd.DataFrame()], ignore_index=True)
    parts = [outcome.attention for outcome in outcomes if outcome.attention]
    if not parts:
        return Outcome(predictions)
    trials = pd.concat([part.trials for part in parts], ignore_index=True)
    return Outcome(predictions, Attention(trials, parts[0].times, np.concatenate([part.weights for part in parts])))
