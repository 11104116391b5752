"""Decoding within each participant, cross-validated by run or in contiguous blocks so that drift cannot leak."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.preprocessing.arrays import extract_window
from semrepro.eeg.preprocessing.trials import Trials

MAX_FOLD_COUNT = 5
MIN_TRAINING_COUNT = 5
"""Trials of each class."""
COLUMNS = ["model", "window", "participant", "auc", "split", "fold_count"]


def _is_valid_split(folds: np.ndarray, label: np.ndarray) -> bool:
    """Whether every fold holds both classes, and leaves enough of each to train on.

    If a fold lacks a class, the class goes with the time of recording, and drift alone could predict it.
    """
    counts = np.zeros((folds.max() + 1, 2), int)
    np.add.at(counts, (folds, label), 1)
    return bool((counts > 0).all() and (counts.sum(axis=0) - counts >= MIN_TRAINING_COUNT).all())


def assign_folds(label: np.ndarray, run: np.ndarray | None) -> tuple[str, np.ndarray] | None:
    """The split ("runs" or "blocks") and each trial's fold, or None if no split is valid.

    Trials are in recording order. A fold is one or more consecutive runs if that is valid, else a block of consecutive
    trials. The valid split with the most folds is taken.
    """
    run_indices = np.zeros(len(label), int) if run is None else np.unique(run, return_inverse=True)[1]
    for split, units in (("runs", run_indices), ("blocks", np.arange(len(label)))):
        unit_count = units.max() + 1
        for fold_count in range(min(MAX_FOLD_COUNT, unit_count), 1, -1):
            if _is_valid_split(folds := units * fold_count // unit_count, label):
                return split, folds
    return None


def _cross_validate(model: str, signals: np.ndarray, trials: Trials, folds: np.ndarray, seed: int) -> float:
    """The mean of the folds' AUCs. Pooling their predictions would mix the offsets of different models."""
    aucs = []
    for fold in range(folds.max() + 1):
        test = folds == fold
        decoder = build_estimator(model, trials.rate, seed).fit(signals[~test], trials.label[~test])
        aucs.append(roc_auc_score(trials.label[test], decoder.decision_function(signals[test])))
    return float(np.mean(aucs))


def score_within_participants(
    cohort: Iterable[Trials], models: Sequence[str], windows: Sequence[Window], seed: int
) -> pd.DataFrame:
    """The rows of within_scores.csv. A participant without a valid split has none."""
    rows = []
    for trials in cohort:
        if not (assignment := assign_folds(trials.label, trials.run)):
            continue
        split, folds = assignment
        for window in windows:
            signals = extract_window(trials, trials.channels, window.name, window.terminal)
            for model in models:
                auc = _cross_validate(model, signals, trials, folds, seed)
                rows.append((model, window.name, trials.participant, auc, split, folds.max() + 1))
    return pd.DataFrame(rows, columns=COLUMNS)
