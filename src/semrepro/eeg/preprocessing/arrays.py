"""Participants' trials as arrays that one model can read: the same channels, and the same window."""

from collections.abc import Mapping, Sequence

import numpy as np

from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError
from semrepro.text import format_list

MAX_COHORT_VALUES = 150_000_000
"""Trials × channels × samples over all participants."""
_CONFOUND_AUC_MARGIN = 0.2
_CONFOUND_Z = 3.3


def intersect_channel_names(channel_lists: Sequence[Sequence[str]]) -> list[str]:
    """The names in every list, ignoring case, in alphabetical order and in one spelling whatever the lists' order."""
    common = set.intersection(*({name.lower() for name in names} for names in channel_lists))
    spelling = {name.lower(): name for name in sorted(name for names in channel_lists for name in names)}
    return [spelling[name] for name in sorted(common)]


def find_common_channels(cohort: Sequence[Trials]) -> list[str]:
    """The channels that all of these participants have. Give it training participants only."""
    return intersect_channel_names([trials.channels for trials in cohort])


def _find_missing_channels(participant: str, available: Sequence[str], channels: Sequence[str]) -> list[str]:
    """The `channels` that a participant lacks, which may be at most a third of them."""
    present = {name.lower() for name in available}
    missing = [name for name in channels if name.lower() not in present]
    if len(missing) > len(channels) // 3:
        raise InputError(
            f"{participant} lacks {len(missing)} of the model's {len(channels)} channels ({format_list(missing)}), "
            "too many to interpolate. Rename its channels to match, train without those "
            "(eeg.preprocess.exclude_channels), or exclude the participant."
        )
    return missing


def _select_channels(trials: Trials, data: np.ndarray, channels: Sequence[str]) -> np.ndarray:
    names = list(trials.channels)
    if missing := _find_missing_channels(trials.participant, names, channels):
        from semrepro.eeg.preprocessing.scalp import (  # imports MNE
            compute_interpolation_weights,
            get_standard_positions,
        )

        names += missing
        weights = compute_interpolation_weights(
            get_standard_positions(names), np.arange(len(names)) >= len(trials.channels)
        )
        data = np.concatenate([data, weights.astype(np.float32) @ data], axis=1)
    row_by_name = {name.lower(): index for index, name in enumerate(names)}
    data = data.take([row_by_name[name.lower()] for name in channels], axis=1)
    if trials.reference == "average" and (missing or len(channels) < len(names)):
        data -= data.mean(axis=1, keepdims=True)
    return data


def find_terminal_samples(
    participant: str, span: Sequence[float], rate: float, onsets: np.ndarray, terminal: Sequence[float]
) -> np.ndarray:
    """(trials, samples): the indices of `terminal`, counted from each onset, in a window that covers `span`."""
    length, sample_count = round((terminal[1] - terminal[0]) * rate), round((span[1] - span[0]) * rate)
    if length < 2:
        raise InputError(f"eeg.data.terminal holds fewer than two samples at {rate:g} Hz. Widen it.")
    first = np.round((onsets + terminal[0]) * rate).astype(int) - round(span[0] * rate)
    # Rounding the start and the length apart can put the window one sample outside the epoch.
    if (outside := (first < -1) | (first + length > sample_count + 1) | (length > sample_count)).any():
        onset = onsets[outside.argmax()]
        raise InputError(
            f"eeg.data.terminal reaches from {onset + terminal[0]:g} to {onset + terminal[1]:g} s in "
            f"{outside.sum()} trials of {participant}, outside the epoch ({span[0]:g} to {span[1]:g} s). "
            "Shorten it, or widen eeg.data.window."
        )
    return first.clip(0, sample_count - length)[:, None] + np.arange(length)


def _extract_terminal(trials: Trials, terminal: Sequence[float]) -> np.ndarray:
    onsets = np.zeros(len(trials.data)) if trials.terminal_onset is None else trials.terminal_onset
    samples = find_terminal_samples(trials.participant, trials.span, trials.rate, onsets, terminal)
    data = np.stack(
        [trial[:, indices[0] : indices[-1] + 1] for trial, indices in zip(trials.data, samples, strict=True)]
    )
    if (ended := np.isnan(data[:, 0, 0])).any():
        raise InputError(
            f"In trial {trials.trial[ended.argmax()]} of {trials.participant} the sentence ends before "
            "eeg.data.terminal starts. Correct the columns named by eeg.data.duration and eeg.data.terminal_onset."
        )
    return data


def extract_window(
    trials: Trials, channels: Sequence[str], window: str, terminal: Sequence[float] | None
) -> np.ndarray:
    """A new float32 array (trials, channels, times) in µV, of the window "whole" or "terminal".

    Channels are matched by name, ignoring case, and a few missing ones are interpolated. An average reference is taken
    again over `channels`, so that a participant's other channels leave no trace. `terminal` is [start, end) in seconds
    from each trial's terminal onset, or from the event if there is none.
    """
    if window == "whole":
        return _select_channels(trials, trials.data, channels)
    if window != "terminal" or terminal is None:
        raise InputError(f"There is no window '{window}'. The windows are whole and, with eeg.data.terminal, terminal.")
    return _select_channels(trials, _extract_terminal(trials, terminal), channels)


def check_common_channels(channels: Mapping[str, Sequence[str]], average_reference: bool) -> None:
    """Refuse participants who share too few channels, or of whom one could not be tested on the others' channels."""
    shared = intersect_channel_names(list(channels.values()))
    if len(shared) < (2 if average_reference else 1):
        first, *rest = channels
        least_similar = min(
            rest or [first], key=lambda name: len(intersect_channel_names([channels[first], channels[name]]))
        )
        raise InputError(
            f"The participants share {len(shared)} EEG channels, too few to decode: {first} has "
            f"{format_list(channels[first], 8)} and {least_similar} has {format_list(channels[least_similar], 8)}. "
            "Name the channels alike, or use eeg.data.exclude_participants."
        )
    for participant, available in channels.items():
        if others := [names for name, names in channels.items() if name != participant]:
            _find_missing_channels(participant, available, intersect_channel_names(others))


def check_unmatched_names(unmatched: Sequence[Mapping[str, list[str]]], events: str) -> None:
    """Refuse an event or channel in the config that no participant has. Some may lack one, as with two lists."""
    for key, names in unmatched[0].items():
        if absent := [name for name in names if all(name in other.get(key, ()) for other in unmatched)]:
            found = f"\nFound: {events}." if key.startswith("eeg.data") else ""
            raise InputError(f"{key} names '{absent[0]}', which no recording has. Correct or remove it.{found}")


def check_length_confound(lengths: np.ndarray, label: np.ndarray) -> None:
    """Refuse sentence lengths that predict the label: a Mann-Whitney AUC that is both large and significant.

    Masking hides the padding, but a model that reads a sentence to its end still knows how long it was.
    """
    congruent, incongruent = np.sort(lengths[label == 0]), lengths[label == 1]
    below = congruent.searchsorted(incongruent, "left") + congruent.searchsorted(incongruent, "right")
    auc = below.mean() / 2 / len(congruent)
    standard_error = np.sqrt((len(lengths) + 1) / (12 * len(congruent) * len(incongruent)))
    if abs(auc - 0.5) > max(_CONFOUND_AUC_MARGIN, _CONFOUND_Z * standard_error):
        raise InputError(
            f"Sentence length alone tells the classes apart (AUC {max(auc, 1 - auc):.2f}; means of "
            f"{congruent.mean():.2f} s and {incongruent.mean():.2f} s), so a model could score well without reading "
            "the EEG. Match the lengths, or unset eeg.data.duration and use a window that every sentence fills."
        )


def check_cohort_size(value_count: int) -> None:
    """Refuse a cohort that exceeds the memory limit of a training job."""
    if value_count > MAX_COHORT_VALUES:
        raise InputError(
            f"The trials hold {value_count:,} values in all, over the limit of {MAX_COHORT_VALUES:,}. Lower "
            "eeg.preprocess.rate, shorten eeg.data.window, or use fewer channels or participants."
        )


def check_time_axes(axes: Mapping[str, tuple[list[float], list[float] | None]]) -> None:
    """Refuse participants whose (window, baseline) differ."""
    first, *rest = axes
    for participant in rest:
        for part, key in enumerate(("eeg.data.window", "eeg.preprocess.baseline")):
            if axes[participant][part] != axes[first][part]:
                raise InputError(
                    f"The epochs differ in span: {key} comes out as {axes[first][part] or 'none'} for {first} but "
                    f"{axes[participant][part] or 'none'} for {participant}. Set it to times that all epochs hold."
                )


def check_references(references: Mapping[str, str | list[str] | None]) -> None:
    """Refuse participants for whom `reference: auto` resolves differently."""
    averaged = [participant for participant, reference in references.items() if reference == "average"]
    if averaged and (sparse := [participant for participant in references if participant not in averaged]):
        raise InputError(
            f"eeg.preprocess.reference: auto differs between {averaged[0]} and {sparse[0]}, who has too few channels "
            "for the average. Set it to average, null or a list of channels."
        )


def check_cohort(cohort: Sequence[Trials], terminal: Sequence[float] | None) -> None:
    """Raise InputError if these participants cannot be trained and tested together."""
    for trials in cohort:
        if not {0, 1} <= set(trials.label.tolist()):
            raise InputError(
                f"{trials.participant} has one class only. Correct eeg.data.congruent and eeg.data.incongruent, or "
                "list the participant in eeg.data.exclude_participants."
            )
    check_unmatched_names([trials.unmatched for trials in cohort], cohort[0].events)
    check_time_axes({trials.participant: (trials.span, trials.baseline) for trials in cohort})
    check_common_channels({trials.participant: trials.channels for trials in cohort}, cohort[0].reference == "average")
    check_references({trials.participant: trials.reference for trials in cohort})
    check_cohort_size(sum(trials.data.size for trials in cohort))
    label = np.concatenate([trials.label for trials in cohort])
    windows = [lambda trials: trials.data] + ([lambda trials: _extract_terminal(trials, terminal)] if terminal else [])
    for window in windows:
        lengths = [np.isfinite(window(trials)[:, 0]).sum(axis=1) / trials.rate for trials in cohort]
        check_length_confound(np.concatenate(lengths), label)
