"""The outer loop: fit a model on some participants, and predict others or save it."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel
from sklearn.base import BaseEstimator

from semrepro.eeg.evaluation.items import check_items_known, make_item_folds
from semrepro.eeg.evaluation.outcome import ATTENTION_RUN, Attention, Outcome, concatenate_outcomes
from semrepro.eeg.evaluation.selection import Selection, select_setting
from semrepro.eeg.evaluation.stacking import get_participant_indices, stack_trials
from semrepro.eeg.evaluation.tasks import FitTask
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.registry import REGRESSION
from semrepro.eeg.models.store import UnpicklableModelError, save_model
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.trials import Trials

GRU_CLASS = "semrepro.eeg.gru.classifier:AttentionGRUClassifier"
"""Imported by name, so that the other models' jobs neither load the GRU's code nor depend on it."""


class Provenance(BaseModel, frozen=True):
    """How the training trials were made, which a saved model records."""

    simulated: bool
    task: str | None
    participant_pattern: str | None = None
    preprocessing: PreprocessingSettings


@dataclass(frozen=True)
class FittedModel:
    """A fitted estimator, and the channels that it reads."""

    task: FitTask
    estimator: BaseEstimator
    channels: list[str]

    def predict(self, cohort: Iterable[Trials]) -> Outcome:
        """Predict each participant in a separate call, so that even an aligning model mixes no two of them."""
        return concatenate_outcomes(map(self.predict_participant, cohort))

    def predict_participant(self, trials: Trials, *, unseen_items: bool = False) -> Outcome:
        """`unseen_items` marks the rows as predictions on unseen items."""
        task = self.task
        signals = extract_window(trials, self.channels, task.window.name, task.window.terminal)
        columns = {"parameter": task.parameter, "value": task.value, "unseen_items": unseen_items, "model": task.model}
        columns |= {"window": task.window.name, "participant": trials.participant, "trial": trials.trial}
        if task.model == REGRESSION:
            columns |= {"target": trials.target, "estimate": self.estimator.predict(signals).astype(float)}
        else:
            columns |= {"label": trials.label, "probability": self.estimator.predict_proba(signals)[:, 1].astype(float)}
        if not task.parameter:
            columns |= trials.get_origin_columns()
        rows = pd.DataFrame(columns)
        if (task.model, task.window.name) != ATTENTION_RUN:
            return Outcome(rows)
        weights = np.where(np.isnan(signals[:, 0]), np.nan, self.estimator.attention_weights(signals))
        onsets = 0.0 if trials.terminal_onset is None else trials.terminal_onset
        return Outcome(rows, Attention(rows.assign(terminal_onset=onsets), trials.times, weights))

    def save(self, directory: Path, provenance: Provenance, example: Trials) -> None:
        """Save the model with the preprocessing that `example`, a training participant, was given."""
        description = ModelDescription(
            model=self.task.model,
            simulated=provenance.simulated,
            task=provenance.task,
            participant_pattern=provenance.participant_pattern,
            channels=self.channels,
            window=self.task.window.name,
            terminal=self.task.window.terminal,
            preprocessing=example.resolve_settings(provenance.preprocessing),
        )
        save_model(self.estimator, description, directory)


def fit_model(
    task: FitTask, cohort: Sequence[Trials], selection: Selection | None = None, channels: list[str] | None = None
) -> FittedModel:
    """Fit the model of `task` on `cohort`, by default on the channels that it shares. A GRU takes `selection`."""
    channels = channels or find_common_channels(cohort)
    signals, labels = stack_trials(cohort, channels, task.window)
    if task.gru:
        parameters = asdict(task.gru) | (asdict(selection) if selection else {})
        estimator = pkgutil.resolve_name(GRU_CLASS)(**parameters, random_state=task.seed)
    else:
        estimator = build_estimator(task.model, cohort[0].rate, task.seed)
    if task.model == REGRESSION:
        labels = np.concatenate([np.asarray(trials.target) for trials in cohort])
    return FittedModel(task, estimator.fit(signals, labels, groups=get_participant_indices(cohort)), channels)


def evaluate_model(
    task: FitTask, training: Sequence[Trials], test: Sequence[Trials], selection: Selection | None = None
) -> Outcome:
    """Predict `test` with all items in training, and on unseen items if `task` asks for it and the items allow it."""
    item_folds = make_item_folds(training, task.items) if task.items else None
    # A variation only decides verdicts, and those rest on unseen items where there are any.
    outcomes = [] if item_folds and task.parameter else [fit_model(task, training, selection).predict(test)]
    if item_folds:
        check_items_known([*training, *test])
        training_folds, test_folds = (list(map(item_folds.assign, cohort)) for cohort in (training, test))
        for index in range(item_folds.count):
            remaining = [trials.select(folds != index) for trials, folds in zip(training, training_folds, strict=True)]
            fitted = fit_model(task, [trials for trials in remaining if len(trials.label)], selection)
            outcomes += [
                fitted.predict_participant(trials, unseen_items=True).select("trial", trials.trial[folds == index])
                for trials, folds in zip(test, test_folds, strict=True)
            ]
    return concatenate_outcomes(outcomes)


def _select_for_task(task: FitTask, curves: Sequence[pd.DataFrame]) -> Selection:
    rows = pd.concat(curves, ignore_index=True)
    rows = rows[(rows.window == task.window.name) & (task.outer is None or rows.outer == task.outer)]
    selection = select_setting(rows)
    return selection if task.augmented else selection.remove_augmentation()


def run_fits(
    tasks: Sequence[FitTask],
    load_trials: Callable[[str, str], Trials],
    curves: Sequence[pd.DataFrame],
    provenance: Provenance,
    model_directories: Mapping[str, Path],
) -> tuple[Outcome, list[str]]:
    """Run one job's fits. Returns their predictions, and notices for the user.

    `load_trials` takes the cohort and the participant. `model_directories` is by window.
    """
    outcomes, notices = [], []
    for task in tasks:
        training, test = ([load_trials(task.cohort, name) for name in names] for names in (task.training, task.test))
        selection = _select_for_task(task, curves) if task.needs_search else None
        if task.outer is not None:
            outcomes.append(evaluate_model(task, training, test, selection))
            continue
        directory = model_directories[task.window.name]
        try:
            fit_model(task, training, selection).save(directory, provenance, training[0])
        except UnpicklableModelError as error:
            notices = [f"{task.model} was scored, but not saved for `semrepro predict`. {error}"]
            (directory / "not-saved.txt").write_text(f"{notices[0]}\n", encoding="utf-8")
    return concatenate_outcomes(outcomes), notices
