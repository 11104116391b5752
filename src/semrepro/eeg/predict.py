"""Score new recordings with a saved model."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from semrepro.eeg.io.discovery import group_recordings
from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.store import load_model
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.errors import InputError

log = logging.getLogger(__name__)

type StrPath = str | PathLike[str]


def predict(
    model: StrPath,
    recordings: StrPath | Sequence[StrPath],
    events: str | int | Sequence[str | int] | None = None,
    *,
    trust: bool = False,
) -> pd.DataFrame:
    """The probability that each trial is incongruent: `participant`, `trial`, `probability` and the trial's origin.

    `model` is a directory under `eeg/models/`. The recordings are preprocessed as its training data were, and their
    channels are matched to its own by name. Trials are epoched at `events` or, if there are none, at the events that it
    was trained on. A trial that preprocessing drops has no row, and a warning says why. `trust` allows a user's own
    estimator to be unpickled.
    """
    paths = [Path(recordings)] if isinstance(recordings, str | PathLike) else [Path(path) for path in recordings]
    event_names = [str(events)] if isinstance(events, str | int) else [str(event) for event in events or ()]
    if not paths:
        raise InputError("There is no recording to score. Name a file, a directory or a BIDS root.")
    estimator, description = load_model(model, trust=trust)
    if not isinstance(description, ModelDescription):
        raise InputError(f"{model} does not say how to prepare recordings. Name a model that `semrepro run` saved.")
    if description.simulated:
        log.warning("%s was trained on simulated data.", model)
    tables = []
    for participant, files in group_recordings(paths, description.task, description.participant_pattern).items():
        trials = preprocess_recordings(
            participant, files.recordings, description.preprocessing, events=event_names or None, labelled=False
        )
        if not event_names and (is_trained_event := trials.label >= 0).any():
            # The trials of further contrasts are preprocessed as in training, but this model does not apply to them.
            trials = trials.select(is_trained_event)
        # One call per participant: an aligning model must not mix two people's trials.
        probability = estimator.predict_proba(description.extract_signals(trials))[:, 1].astype(float)
        columns = {"participant": participant, "trial": trials.trial, "probability": probability}
        tables.append(pd.DataFrame(columns | trials.get_origin_columns()))
    return pd.concat(tables, ignore_index=True)
