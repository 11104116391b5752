"""Controls that predict the class without the brain's signal: from the eyes alone, and from the order of trials."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.fitting import fit_model
from semrepro.eeg.evaluation.tasks import FitTask
from semrepro.eeg.preprocessing.arrays import find_common_channels
from semrepro.eeg.preprocessing.trials import Trials

COLUMNS = ["control", "model", "window", "participant", "trial", "label", "probability"]
ORDER_DEGREE = 3
"""A cubic follows drift and block orders such as ABBA, but not the alternation of single trials."""


def run_controls(tasks: Sequence[FitTask], cohort: Mapping[str, Trials]) -> pd.DataFrame:
    """Each control's output for each test trial, in the folds and windows of `tasks`, which name the ocular decoder."""
    tables = [*_decode_eye_signals(tasks, cohort), *_decode_trial_order(tasks, cohort)]
    return pd.concat([table[COLUMNS] for table in tables], ignore_index=True)


def _decode_eye_signals(tasks: Sequence[FitTask], cohort: Mapping[str, Trials]) -> Iterator[pd.DataFrame]:
    """Participants without eye signals are left out. The signals are those from before the ocular correction."""
    eyes = {name: trials.to_eye_trials() for name, trials in cohort.items() if trials.eye_signals is not None}
    # Participants may differ in their EOG channels, and a missing one cannot be interpolated.
    channels = find_common_channels(list(eyes.values())) if eyes else []
    for task in tasks:
        training, test = ([eyes[name] for name in names if name in eyes] for names in (task.training, task.test))
        if channels and training and test:
            yield fit_model(task, training, channels=channels).predict(test).predictions.assign(control="ocular")


def _compute_positions(trials: Trials) -> np.ndarray:
    """Each trial's position in the session, from 0 to 1."""
    return trials.trial / max(trials.trial.max(), 1)


def _decode_trial_order(tasks: Sequence[FitTask], cohort: Mapping[str, Trials]) -> Iterator[pd.DataFrame]:
    """Least squares of the training participants' labels on a polynomial of the position."""
    for task in (task for task in tasks if task.window.name == "whole"):
        positions = np.concatenate([_compute_positions(cohort[name]) for name in task.training])
        labels = np.concatenate([cohort[name].label for name in task.training])
        coefficients = np.linalg.lstsq(np.vander(positions, ORDER_DEGREE + 1), labels)[0]
        for trials in (cohort[name] for name in task.test):
            rows = {"participant": trials.participant, "trial": trials.trial, "label": trials.label}
            outputs = np.polyval(coefficients, _compute_positions(trials))
            yield pd.DataFrame(rows).assign(control="trial_order", model="cubic", window="whole", probability=outputs)
