"""What preprocessing will read for a participant, with every error that headers, events and a few trials reveal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semrepro.eeg.io.calibration import calibrate_recording
from semrepro.eeg.io.channels import Channels, match_channels, select_channels
from semrepro.eeg.io.events import (
    Selection,
    format_counts,
    get_class_key,
    make_missing_event_error,
    select_all_epochs,
    select_trials,
)
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.segments import find_drop_reasons
from semrepro.eeg.io.settings import CLASSES, QUERY_REASON
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.timing import Timing, resolve_timing
from semrepro.errors import InputError

MAX_VALUE_COUNT = 50_000_000
"""Trials × channels × samples of one participant."""
MAX_TRIAL_VALUE_COUNT = 20_000_000
"""Channels × samples of one trial, at the recording's own rate."""
MAX_SENTENCE_SECONDS = 120
_MAX_ONSET_RATIO = 10  # of the median onset to the recording's duration
EXCLUSION_REMEDY = "list the participant in eeg.data.exclude_participants"


@dataclass
class RecordingPlan:
    """One recording, calibrated, with its channels and trials selected."""

    recording: Recording
    channels: Channels
    selection: Selection
    timing: Timing
    amplitude: float
    """See `Calibration`."""
    notes: list[str]

    @property
    def trials(self) -> pd.DataFrame:
        """The table of `Selection`, with the column `run`: the recording's index among the participant's."""
        return self.selection.trials

    @property
    def durations(self) -> np.ndarray:
        """Each sentence's length in seconds, inf if lengths are not given."""
        return _get_durations(self.trials)

    @property
    def usable_indices(self) -> np.ndarray:
        """The `sample_index` of each trial that is not dropped."""
        return self.trials["sample_index"][self.trials["reason"] == ""].to_numpy()


def _get_durations(trials: pd.DataFrame) -> np.ndarray:
    return trials["duration"].to_numpy() if "duration" in trials else np.full(len(trials), np.inf)


def get_usable_durations(trials: pd.DataFrame) -> dict[float, float]:
    """The sentence's length by `sample_index`, of the trials that are not dropped."""
    usable = trials[trials["reason"] == ""]
    return dict(zip(usable["sample_index"], _get_durations(usable), strict=True))


def plan_recording(
    recording: Recording, settings: PreprocessingSettings, selection: Selection, run: int = 0
) -> RecordingPlan:
    """Select a recording's channels and unit, and give a reason to each trial that cannot be extracted."""
    channels, timing, trials = (
        select_channels(recording, settings),
        resolve_timing(recording, settings),
        selection.trials,
    )
    value_count = round(len(timing.extent) / timing.rate * recording.rate) * len(channels.scalp)
    if value_count > MAX_TRIAL_VALUE_COUNT:
        raise InputError(
            f"One trial of {recording.name} holds {value_count:,} values, over the limit of "
            f"{MAX_TRIAL_VALUE_COUNT:,}. Shorten eeg.data.window."
        )
    for key in ("terminal_onset", "duration"):
        if key in trials and (largest := trials[key].abs().max()) > MAX_SENTENCE_SECONDS:
            raise InputError(
                f"The column '{getattr(settings, key)}' of {selection.searched[0].source} holds {largest:g}, which is "
                "too long for a sentence. Give it in seconds from the trial's event."
            )
    indices = trials["sample_index"].to_numpy()
    reasons = find_drop_reasons(recording, indices, _get_durations(trials), timing, selection.condition_names)
    trials["reason"], trials["run"] = trials["reason"].where(trials["reason"] != "", reasons), run
    calibration = calibrate_recording(recording, channels, get_usable_durations(trials), timing.span, settings.unit)
    return RecordingPlan(
        calibration.recording, calibration.channels, selection, timing, calibration.amplitude, calibration.notes
    )


def describe_participant(participant: str, plans: Sequence[RecordingPlan]) -> str:
    """The participant and the first recording, to begin a message."""
    others = f" and {len(plans) - 1} more" if len(plans) > 1 else ""
    return f"{participant} ({plans[0].recording.name}{others})"


def check_retained_trials(participant_text: str, trials: pd.DataFrame, labelled: bool, remedy: str) -> None:
    """Refuse a participant who has no trial left or, if `labelled`, none in one class of a contrast."""
    groups = {"trial": trials}
    for column in trials.filter(regex="^label(:|$)") if labelled else ():
        for label in (0, 1):
            name = f"{CLASSES[label]} trial" if column == "label" else f"trial of {get_class_key(column, label)}"
            groups[name] = trials[trials[column] == label]
    for name, group in groups.items():
        if (group["reason"] != "").all():
            reasons = format_counts(group["reason"].value_counts().to_dict())
            if (group["reason"] == QUERY_REASON).all():
                remedy = f"Correct eeg.data.query, or {EXCLUSION_REMEDY}."
            cause = "no trials" if name == "trial" else "one class only"
            raise InputError(
                f"{participant_text} is left with {cause}: every {name} was dropped ({reasons}).\n{remedy}"
            )


def _check_events(
    participant_text: str,
    trials: pd.DataFrame,
    selections: Sequence[Selection],
    settings: PreprocessingSettings,
    labelled: bool,
) -> None:
    if trials.empty:
        remedy = "Name them in eeg.data.congruent and eeg.data.incongruent." if labelled else "Choose with --event."
        raise make_missing_event_error(participant_text, selections[0].requested, selections, remedy)
    for column, pair in settings.contrast_events.items() if labelled else ():
        for label, events in enumerate(pair):
            if label not in trials[column].to_numpy():
                remedy = f"That leaves one class only. Correct {get_class_key(column, label)}, or {EXCLUSION_REMEDY}."
                raise make_missing_event_error(participant_text, events, selections, remedy)


def list_scalp_channels(plans: Sequence[RecordingPlan]) -> list[str]:
    """The scalp channels of any recording, matched in any letter case and spelt as they first appear."""
    spellings: dict[str, str] = {}
    for plan in plans:
        for name in plan.channels.scalp:
            spellings.setdefault(name.lower(), name)
    return list(spellings.values())


def _check_plans(
    participant: str, plans: Sequence[RecordingPlan], settings: PreprocessingSettings, labelled: bool
) -> None:
    """Refuse a participant whose recordings, taken together, cannot give trials."""
    participant_text, first = describe_participant(participant, plans), plans[0]
    trials = pd.concat([plan.trials for plan in plans])
    _check_events(participant_text, trials, [plan.selection for plan in plans], settings, labelled)
    remedy = f" and that eeg.data.window fits, or {EXCLUSION_REMEDY}" if labelled else ""
    check_retained_trials(participant_text, trials, labelled, f"Check that the events' onsets are in seconds{remedy}.")
    for plan in plans:
        recording, median_sample = plan.recording, plan.trials["sample_index"].median()
        # The first few of onsets in milliseconds can lie inside a long recording, and would give wrong trials.
        if not recording.epoched and median_sample > _MAX_ONSET_RATIO * recording.signals.n_times:
            raise InputError(
                f"The median onset in {plan.selection.searched[0].source} is {median_sample / recording.rate:g} s, but "
                f"{recording.name} lasts {recording.signals.duration:g} s. Give the onsets in seconds."
            )
        if plan.timing != first.timing:
            raise InputError(
                f"{first.recording.name} gives {first.timing}, but {plan.recording.name} gives {plan.timing}. "
                "Set eeg.data.window and eeg.preprocess.baseline to times that both hold."
            )
    trial_count, channel_count, sample_count = len(trials), len(list_scalp_channels(plans)), len(first.timing.window)
    if trial_count * channel_count * sample_count > MAX_VALUE_COUNT:
        raise InputError(
            f"{participant_text} would give {trial_count:,} trials × {channel_count} channels × {sample_count:,} "
            f"samples, over the limit of {MAX_VALUE_COUNT:,} values. Lower eeg.preprocess.rate, shorten "
            "eeg.data.window, or select fewer events."
        )


def plan_participant(
    participant: str,
    recordings: Sequence[Recording],
    settings: PreprocessingSettings,
    events: Sequence[str] | None = None,
    labelled: bool = True,
) -> list[RecordingPlan]:
    """A plan for each of a participant's recordings, once it is known that they can give trials."""
    if len(names := {recording.epoched: recording.name for recording in recordings}) > 1:
        raise InputError(
            f"{participant} has both continuous data ({names[False]}) and epochs ({names[True]}), which may hold the "
            "same trials twice. Narrow the path to one kind, with a glob such as *-epo.fif."
        )
    selections = [select_trials(recording, settings, events, labelled) for recording in recordings]
    if not (labelled or events) and recordings[0].epoched and all(selection.trials.empty for selection in selections):
        selections = [select_all_epochs(recording, settings) for recording in recordings]
    plans = [plan_recording(recordings[run], settings, selection, run) for run, selection in enumerate(selections)]
    _check_plans(participant, plans, settings, labelled)
    return plans


def find_unmatched_names(plans: Sequence[RecordingPlan], settings: PreprocessingSettings) -> dict[str, list[str]]:
    """Config key → the names under it that occur in none of the recordings."""
    events = set().union(*(plan.selection.matched for plan in plans))
    channels = [name for plan in plans for name in plan.recording.signals.ch_names]
    absent = {
        get_class_key(column, label): [name for name in names if name not in events]
        for column, pair in settings.contrast_events.items()
        for label, names in enumerate(pair)
    }
    listed = {
        "eeg.preprocess.exclude_channels": settings.exclude_channels,
        "eeg.data.scalp_channels": settings.scalp_channels,
    }
    absent |= {key: [name for name in names if not match_channels(channels, [name])] for key, names in listed.items()}
    return {key: names for key, names in absent.items() if names}
