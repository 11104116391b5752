"""The inner loop: train every setting of the grid, and score it on the validation participants."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.stacking import get_participant_indices, stack_trials
from semrepro.eeg.evaluation.tasks import SearchTask
from semrepro.eeg.gru.search import SearchFold, search_grid
from semrepro.eeg.preprocessing.arrays import find_common_channels
from semrepro.eeg.preprocessing.trials import Trials


def run_search(task: SearchTask, cohort: Sequence[Trials]) -> pd.DataFrame:
    """The validation curves: one row per inner fold, setting and checkpoint.

    `guessing_loss` is the validation loss of always predicting the class shares of the training trials.
    """
    # Only the outer fold's training participants decide the channels.
    names = set(task.participants)
    cohort = [trials for trials in cohort if trials.participant in names]
    signals, labels = stack_trials(cohort, find_common_channels(cohort), task.window)
    participants = np.array([trials.participant for trials in cohort])[get_participant_indices(cohort)]
    splits, rows = [], []
    for fold in task.folds:
        training, validation = (np.flatnonzero(np.isin(participants, own)) for own in (fold.training, fold.validation))
        splits.append(SearchFold(training, validation, fold.seed))
        class_shares = np.bincount(labels[training]) / len(training)
        rows.append((fold.outer, fold.inner, -np.log(class_shares[labels[validation]]).mean()))
    curves = search_grid(signals, labels, splits, task.grid, task.gru, task.epochs)
    curves = curves.join(pd.DataFrame(rows, columns=["outer", "inner", "guessing_loss"]), on="fold")
    return curves.drop(columns="fold").assign(model=task.model, window=task.window.name)
