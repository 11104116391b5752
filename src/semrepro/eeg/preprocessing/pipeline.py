"""From one participant's recordings to clean trials. No label and no other participant affects a signal."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from semrepro.eeg.io.electrodes import get_electrode_positions
from semrepro.eeg.io.events import describe_events, format_counts, select_all_epochs
from semrepro.eeg.io.plan import (
    EXCLUSION_REMEDY,
    RecordingPlan,
    check_retained_trials,
    describe_participant,
    find_unmatched_names,
    list_scalp_channels,
    plan_participant,
    plan_recording,
)
from semrepro.eeg.io.recording import Recording, open_recordings
from semrepro.eeg.io.settings import CLASSES
from semrepro.eeg.preprocessing.cleaning import (
    compute_peak_to_peak,
    get_max_interpolation_count,
    interpolate_channels,
)
from semrepro.eeg.preprocessing.eyes import derive_eye_signals, detect_blinks, find_periocular_channels
from semrepro.eeg.preprocessing.ocular import correct_ocular_activity
from semrepro.eeg.preprocessing.scalp import find_interpolable, has_position
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.stacking import (
    ONLINE_REFERENCE,
    StackedTrials,
    list_restored_channels,
    stack_recordings,
)
from semrepro.eeg.preprocessing.trials import MAIN_CONTRAST, Trials
from semrepro.errors import InputError
from semrepro.text import format_list


def _describe_defects(defects: np.ndarray) -> str:
    """Summarise one channel's defects (trials,)."""
    bad = defects[defects != ""]
    return ", ".join(sorted(set(bad))) + (
        "" if len(bad) == len(defects) else f" in {len(bad)} of {len(defects)} trials"
    )


def _remove_unusable_channels(
    participant_text: str, stack: StackedTrials, settings: PreprocessingSettings
) -> tuple[StackedTrials, dict[str, str]]:
    """Remove an unused online reference, and the channels that are bad throughout if too many to interpolate."""
    unusable = (stack.defects != "").all(axis=0)
    if (~unusable).sum() < (min_count := 2 if settings.reference == "average" else 1):
        defects = format_counts(Counter(stack.defects[0, unusable])) or "none"
        raise InputError(
            f"{participant_text} has {(~unusable).sum()} usable EEG channels (bad: {defects}), and at least "
            f"{min_count} must be. Check the file's units and eeg.preprocess.reference, or {EXCLUSION_REMEDY}."
        )
    if unusable.sum() <= get_max_interpolation_count(len(unusable)):
        unusable &= (stack.defects == ONLINE_REFERENCE).any(axis=0)
    removed = {
        stack.channels[i]: f"{_describe_defects(stack.defects[:, i])}; removed" for i in np.flatnonzero(unusable)
    }
    return stack.select_channels(~unusable) if removed else stack, removed


def _interpolate_bad_channels(stack: StackedTrials, positions: np.ndarray) -> tuple[pd.DataFrame, dict[str, str]]:
    """Interpolate in place. Returns each trial's drop reason and its channels, and each bad channel's treatment."""
    gaps = stack.has_gap & (stack.defects == "")
    defects = np.where((stack.defects == "") & stack.is_flat, "flat", stack.defects)
    has_gap = gaps.any(axis=1)
    has_too_many = (defects != "").sum(axis=1) > get_max_interpolation_count(len(stack.channels))
    screening = pd.DataFrame({"reason": "", "channel": ""}, index=range(len(defects)))
    _drop_trials(screening, gaps, stack.channels, "missing samples")
    _drop_trials(screening, (defects != "") & has_too_many[:, None], stack.channels, "too many flat or bad channels")
    defects[has_gap | has_too_many] = ""
    interpolate_channels(stack.data, defects != "", positions)

    kept = defects[~(has_gap | has_too_many)]
    actions = {}
    for index in np.flatnonzero((kept != "").any(axis=0)):
        by_spline = find_interpolable(positions, kept[(kept[:, index] != "").argmax()] != "")[index]
        action = "interpolated" if by_spline else "replaced by the mean of the others"
        actions[stack.channels[index]] = f"{_describe_defects(kept[:, index])}; {action}"
    return screening, actions


def _drop_trials(screening: pd.DataFrame, excess: np.ndarray, channels: list[str], reason: str) -> None:
    """Give `reason` to the kept trials with a positive `excess` (trials, channels), and name the largest channels."""
    indices = np.flatnonzero((excess > 0).any(axis=1) & (screening["reason"] == ""))
    order = np.argsort(-excess[indices].astype(float), axis=1, kind="stable")
    screening.loc[indices, "reason"] = reason
    for trial, rows in zip(indices, order, strict=True):
        screening.loc[trial, "channel"] = format_list([channels[row] for row in rows if excess[trial, row] > 0], 3)


def _reject_trials(stack: StackedTrials, screening: pd.DataFrame, reject: float | None) -> str:
    """Drop the trials over `reject` in `screening`. Returns a sentence on the channels that exceed it, or ""."""
    amplitudes = compute_peak_to_peak(stack.data)
    _drop_trials(screening, ~np.isfinite(amplitudes), stack.channels, "missing samples")
    exceeds = (amplitudes > (reject or np.inf)) & (screening["reason"] == "").to_numpy()[:, None]
    if not exceeds.any():
        return ""
    _drop_trials(screening, np.where(exceeds, amplitudes, 0), stack.channels, f"over {reject:g} µV")
    counts = {name: int(count) for name, count in zip(stack.channels, exceeds.sum(axis=0), strict=True) if count}
    typical = np.median(amplitudes[np.isfinite(amplitudes)])
    return f"The median peak-to-peak amplitude is {typical:.3g} µV; over the limit were {format_counts(counts, 5)}. "


def _get_column(trials: pd.DataFrame, name: str, dtype: type) -> np.ndarray | None:
    return np.array(trials[name].tolist(), dtype) if name in trials else None


def _collect_notes(plans: Sequence[RecordingPlan], positions: np.ndarray, settings: PreprocessingSettings) -> list[str]:
    notes = list(dict.fromkeys(note for plan in plans for note in plan.notes))
    if non_scalp := dict.fromkeys(name for plan in plans for name in plan.channels.non_scalp):
        notes.append(f"Typed as EEG but not identified as scalp channels: {', '.join(non_scalp)}.")
    if settings.highpass and any(plan.recording.epoched for plan in plans):
        notes.append("The trials came as epochs, so no high-pass was applied.")
    if settings.baseline == "auto" and not plans[0].timing.baseline:
        notes.append("The epochs hold no time before the event, so no baseline was subtracted.")
    if not has_position(positions).any():
        notes.append("Electrode positions are unknown.")
    if empty := [Path(plan.recording.name).name for plan in plans if plan.trials.empty]:
        notes.append(f"None of the chosen events is in {', '.join(empty)}.")
    return notes


def _preprocess_plans(
    participant: str, plans: Sequence[RecordingPlan], settings: PreprocessingSettings, labelled: bool
) -> Trials:
    participant_text, timing = describe_participant(participant, plans), plans[0].timing
    trials = pd.concat([plan.trials for plan in plans], ignore_index=True)

    usable_plans = [plan for plan in plans if (plan.trials["reason"] == "").any()]
    scalp = list_scalp_channels(usable_plans)
    settings = settings.model_copy(update={"reference": settings.resolve_reference(len(scalp))})
    channels = scalp + list_restored_channels(usable_plans, settings)
    positions = get_electrode_positions(usable_plans[0].recording, channels)
    stack = stack_recordings(usable_plans, channels, find_periocular_channels(positions), settings)
    stack, removed = _remove_unusable_channels(participant_text, stack, settings)
    if removed:
        positions = get_electrode_positions(usable_plans[0].recording, stack.channels)
    screening, interpolated = _interpolate_bad_channels(stack, positions)
    if settings.reference == "average":
        stack.data -= stack.data.mean(axis=1, keepdims=True)
    eyes = derive_eye_signals(stack.data, positions, stack.eog, stack.eog_channels)
    ocular = correct_ocular_activity(
        stack.data, eyes, positions, (screening["reason"] == "").to_numpy(), settings.ocular
    )
    rejection_summary = _reject_trials(stack, screening, settings.reject)

    screening.index = trials.index[trials["reason"] == ""]
    trials.loc[screening.index, "reason"] = screening["reason"]
    remedy = f"Check the file's units, change eeg.preprocess.reject or exclude_channels, or {EXCLUSION_REMEDY}."
    remedy = remedy if labelled else "Check the file's units, or clean it."
    check_retained_trials(participant_text, trials, labelled, rejection_summary + remedy)

    kept, is_kept, blinks = trials[trials["reason"] == ""], (screening["reason"] == "").to_numpy(), detect_blinks(eyes)
    contrasts = settings.contrasts if labelled else {}
    return Trials(
        participant=participant,
        data=stack.data[is_kept],
        times=np.array(timing.window) / timing.rate,
        rate=timing.rate,
        channels=stack.channels,
        positions=positions,
        label=kept["label"].to_numpy(dtype=int, copy=True),
        trial=kept.index.to_numpy(dtype=int, copy=True),
        terminal_onset=_get_column(kept, "terminal_onset", float),
        target=_get_column(kept, "target", float),
        recording=_get_column(kept, "recording", str),
        onset=_get_column(kept, "onset", float),
        event=_get_column(kept, "event", str),
        item=_get_column(kept.fillna({"item": ""}), "item", str),
        run=_get_column(kept, "run", int),
        eye_signals=eyes.data[is_kept] if eyes.names else None,
        eye_channels=eyes.names,
        blink_trials=None if blinks is None else screening.index[blinks].tolist(),
        ocular=ocular,
        source_rates=sorted({plan.recording.rate for plan in plans}),
        epoched=plans[0].recording.epoched,
        rejections=list(zip(screening.index[~is_kept].tolist(), screening["channel"][~is_kept], strict=True)),
        dropped=[(trial, str(reason)) for trial, reason in enumerate(trials["reason"]) if reason],
        bad_channels=removed | interpolated,
        notes=_collect_notes(plans, positions, settings),
        reference=settings.reference,
        baseline=timing.baseline_span,
        events=describe_events([plan.selection for plan in plans]),
        conditions={name: getattr(settings, name) for name in CLASSES},
        unmatched=find_unmatched_names(plans, settings),
        contrast_labels={MAIN_CONTRAST: trials["label"].tolist()}
        | {name: trials[f"label:{name}"].tolist() for name in contrasts},
        contrast_conditions={name: dict(zip(CLASSES, pair, strict=True)) for name, pair in contrasts.items()},
    )


def preprocess_recordings(
    participant: str,
    recordings: Sequence[Path],
    settings: PreprocessingSettings,
    *,
    events: Sequence[str] | None = None,
    labelled: bool = True,
) -> Trials:
    """Filter, epoch, interpolate, re-reference, correct for ocular activity and screen one participant's trials.

    `recordings` are in recording order. `events` replaces the events of `settings`, and their label is -1 unless
    `settings` names them. Unless `labelled`, one class or none is enough, the column `target` is not read, and epochs
    that hold none of the events of `settings` are all taken.
    """
    settings = settings if labelled else settings.model_copy(update={"target": None})
    plans = plan_participant(participant, open_recordings(recordings), settings, events, labelled)
    return _preprocess_plans(participant, plans, settings, labelled)


def preprocess_epochs(
    participant: str, epochs: mne.BaseEpochs, settings: PreprocessingSettings, *, labelled: bool = True
) -> Trials:
    """`preprocess_recordings` for epochs in memory, which are left unchanged. Unless `labelled`, all are taken."""
    recording = Recording("epochs in memory", epochs if epochs.preload else epochs.copy().drop_bad(verbose="error"))
    if labelled:
        return _preprocess_plans(participant, plan_participant(participant, [recording], settings), settings, labelled)
    settings = settings.model_copy(update={"target": None})
    plan = plan_recording(recording, settings, select_all_epochs(recording, settings))
    return _preprocess_plans(participant, [plan], settings, labelled)
