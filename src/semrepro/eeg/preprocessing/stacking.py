"""One participant's recordings as a single array of trials, with each channel's defects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from semrepro.eeg.io.channels import match_channels
from semrepro.eeg.io.plan import RecordingPlan
from semrepro.eeg.preprocessing.cleaning import FLAT_MICROVOLTS, find_bad_channels, find_dead_channels
from semrepro.eeg.preprocessing.epoching import extract_trials
from semrepro.eeg.preprocessing.settings import PreprocessingSettings

ONLINE_REFERENCE = "online reference"


@dataclass
class StackedTrials:
    """Filtered signals in µV. The first axis of each array is the trials that could be extracted."""

    channels: list[str]
    data: np.ndarray
    defects: np.ndarray
    """(trials, channels): the channel's defect in that trial's recording, or ""."""
    is_flat: np.ndarray
    """(trials, channels): whether the channel is flat in that trial."""
    has_gap: np.ndarray
    """(trials, channels): whether the channel or the reference lacks a sample in that trial."""
    eog_channels: list[str]
    eog: np.ndarray
    """(trials, EOG channels, times)."""

    def select_channels(self, keep: np.ndarray) -> Self:
        arrays = {name: getattr(self, name)[:, keep] for name in ("data", "defects", "is_flat", "has_gap")}
        return replace(self, channels=[name for name, kept in zip(self.channels, keep, strict=True) if kept], **arrays)


def _match_name(names: Sequence[str], name: str | None) -> np.ndarray:
    """Which of `names` are the channel `name`."""
    matches = match_channels(names, [name]) if name else []
    return np.array([candidate in matches for candidate in names], bool)


def _is_online_reference_absent(plan: RecordingPlan, settings: PreprocessingSettings) -> bool:
    names = plan.recording.signals.ch_names
    return bool(settings.online_reference) and not _match_name(names, settings.online_reference).any()


def _is_online_reference_listed(settings: PreprocessingSettings) -> bool:
    return isinstance(settings.reference, list) and any(_match_name(settings.reference, settings.online_reference))


def list_restored_channels(plans: Sequence[RecordingPlan], settings: PreprocessingSettings) -> list[str]:
    """The online reference, if no recording stores it and re-referencing gives it a signal."""
    is_restored = (
        settings.reference is not None
        and not _is_online_reference_listed(settings)
        and not _match_name(settings.exclude_channels, settings.online_reference).any()
        and all(_is_online_reference_absent(plan, settings) for plan in plans)
    )
    return [settings.online_reference] if is_restored and settings.online_reference else []


def _read_recording(
    plan: RecordingPlan, restored: list[str], periocular: set[str], settings: PreprocessingSettings
) -> StackedTrials:
    """Read one recording's trials, find its bad channels, and subtract the reference channels if there are any."""
    usable = (plan.trials["reason"] == "").to_numpy()
    scalp, reference, eog = plan.channels.scalp, plan.channels.reference, plan.channels.eog
    event_indices = plan.usable_indices.astype(int)
    signals = extract_trials(
        plan.recording, scalp + reference + eog, event_indices, plan.durations[usable], plan.timing, settings
    )
    bounds = [len(scalp), len(scalp) + len(reference)]
    data, reference_data, eog_data = np.split(signals.data, bounds, axis=1)
    amplitudes, reference_amplitudes, eog_amplitudes = np.split(signals.raw_peak_to_peak, bounds, axis=1)

    defects = find_dead_channels(amplitudes, np.isin(scalp, plan.channels.marked_bad))
    defects = find_bad_channels(data, defects, np.isin([name.lower() for name in scalp], list(periocular)), settings)
    is_flat = amplitudes < FLAT_MICROVOLTS
    online_reference = settings.online_reference or (
        plan.channels.declared_reference if settings.infer_online_reference else None
    )
    # The online reference is zero by definition. Re-referencing gives it a signal, and without that it has none.
    is_zero_reference = _match_name(scalp, online_reference) & is_flat.all(axis=0)
    defects[is_zero_reference] = "" if settings.reference else ONLINE_REFERENCE
    is_flat[:, is_zero_reference] = False
    has_gap = ~np.isfinite(amplitudes) | ~np.isfinite(reference_amplitudes).all(axis=1, keepdims=True)
    if restored:
        data = np.concatenate([data, 0 * data[:, :1]], axis=1)  # zeros with the same NaN padding
        defects, is_flat, has_gap = np.append(defects, ""), *np.pad([is_flat, has_gap], [(0, 0), (0, 0), (0, 1)])
    if reference:
        zero_count = _is_online_reference_listed(settings) and _is_online_reference_absent(plan, settings)
        data -= reference_data.sum(axis=1, keepdims=True) / np.float32(len(reference) + zero_count)
    eog_indices = np.flatnonzero(find_dead_channels(eog_amplitudes, np.zeros(len(eog), bool)) == "")
    return StackedTrials(
        scalp + restored,
        data,
        np.tile(defects, (len(data), 1)),
        is_flat,
        has_gap,
        [eog[index] for index in eog_indices],
        eog_data[:, eog_indices],
    )


def stack_recordings(
    plans: Sequence[RecordingPlan], channels: list[str], periocular: np.ndarray, settings: PreprocessingSettings
) -> StackedTrials:
    """Read every recording onto `channels`, matched by name. `periocular` flags those near the eyes.

    A channel that a recording lacks is bad in that recording. An EOG channel is kept if it works in every recording.
    """
    row_by_name = {name.lower(): index for index, name in enumerate(channels)}
    periocular_names = {name for name, row in row_by_name.items() if periocular[row]}
    shape = sum(len(plan.usable_indices) for plan in plans), len(channels)
    data = np.zeros((*shape, len(plans[0].timing.window)), np.float32)
    defects, (is_flat, has_gap) = np.full(shape, "not recorded", dtype=object), np.zeros((2, *shape), bool)
    eog_parts: dict[str, list[np.ndarray]] = {}
    restored, start = list_restored_channels(plans, settings), 0
    for plan in plans:
        part = _read_recording(plan, restored, periocular_names, settings)
        index = slice(start, start + len(part.data)), [row_by_name[name.lower()] for name in part.channels]
        data[index], defects[index], is_flat[index], has_gap[index] = (
            part.data,
            part.defects,
            part.is_flat,
            part.has_gap,
        )
        for name, signal in zip(part.eog_channels, part.eog.swapaxes(0, 1), strict=True):
            eog_parts.setdefault(name.upper(), []).append(signal)
        start += len(part.data)
    eog = {name: np.concatenate(parts) for name, parts in eog_parts.items() if len(parts) == len(plans)}
    eog_data = np.stack(list(eog.values()), axis=1) if eog else data[:, :0]
    return StackedTrials(channels, data, defects, is_flat, has_gap, list(eog), eog_data)
