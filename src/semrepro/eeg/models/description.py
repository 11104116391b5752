"""How a saved model's input is prepared from recordings or epochs."""

import logging
from collections import Counter
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import ValidationInfo, field_validator

from semrepro.config.base import Settings
from semrepro.eeg.preprocessing.arrays import extract_window
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.text import format_list

if TYPE_CHECKING:
    from mne import BaseEpochs

log = logging.getLogger(__name__)


class ModelDescription(Settings):
    """What a model was trained on."""

    model: str
    """Its name in `eeg.models`."""
    simulated: bool = False
    task: str | None = None
    participant_pattern: str | None = None
    channels: list[str]
    """In the order of the estimator's input."""
    window: Literal["whole", "terminal"] = "whole"
    terminal: tuple[float, float] | None = None
    preprocessing: PreprocessingSettings
    """With the window, baseline and every other automatic setting resolved as in training."""

    @field_validator("preprocessing")
    @classmethod
    def _clear_unused_onset(cls, settings: PreprocessingSettings, info: ValidationInfo) -> PreprocessingSettings:
        # New recordings need not have a column that the model never reads.
        return settings.model_copy(update={"terminal_onset": None}) if info.data.get("window") == "whole" else settings

    def __getitem__(self, key: str) -> Any:
        """A field as in model.json, so that it is read like the dict of a model that was saved from Python."""
        return self.model_dump(mode="json")[key]

    def extract_signals(self, trials: Trials) -> np.ndarray:
        """The estimator's input (trials, channels, times) in µV. Warns of what preprocessing lost or skipped."""
        signals = extract_window(trials, self.channels, self.window, self.terminal)
        if dropped_count := len(trials.dropped):
            reasons = Counter(reason for _, reason in trials.dropped)
            summary = format_list(f"{reason} × {count}" for reason, count in reasons.most_common())
            trial_count = len(signals) + dropped_count
            log.warning(
                "%s: %d of %d trials were dropped (%s).", trials.participant, dropped_count, trial_count, summary
            )
        if trials.ocular.status == "impossible":
            log.warning("%s: the channels and trials are too few to correct ocular activity.", trials.participant)
        recorded = {name.lower() for name in trials.channels}
        if missing := format_list(name for name in self.channels if name.lower() not in recorded):
            log.warning("%s lacks the channels %s; they were estimated from the others.", trials.participant, missing)
        return signals

    def preprocess_epochs(self, epochs_list: list[BaseEpochs]) -> tuple[np.ndarray, np.ndarray]:
        """The estimator's input from one participant's epochs, and a mask (epochs,) of those that were retained."""
        from mne import concatenate_epochs

        from semrepro.eeg.preprocessing.pipeline import preprocess_epochs

        epochs = epochs_list[0] if len(epochs_list) == 1 else concatenate_epochs(epochs_list, verbose="error")
        trials = preprocess_epochs("The participant", epochs, self.preprocessing, labelled=False)
        return self.extract_signals(trials), np.isin(np.arange(len(trials.trial) + len(trials.dropped)), trials.trial)
