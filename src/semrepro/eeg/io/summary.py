"""The checks of a whole cohort of recordings, and the description of it that `semrepro check` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semrepro.eeg.io.calibration import MIN_AMPLITUDE
from semrepro.eeg.io.channel_names import is_non_scalp_name
from semrepro.eeg.io.discovery import ParticipantFiles
from semrepro.eeg.io.duplicates import Signature, check_distinct_signals, compute_signature
from semrepro.eeg.io.events import count_events, format_counts, list_requested, match_event
from semrepro.eeg.io.plan import EXCLUSION_REMEDY, find_unmatched_names, list_scalp_channels, plan_participant
from semrepro.eeg.io.recording import Recording, open_recordings
from semrepro.eeg.preprocessing import arrays
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.timing import Timing
from semrepro.errors import InputError
from semrepro.io.tables import normalize_name
from semrepro.text import format_count, format_list

MAX_AMPLITUDE_RATIO = 20
NOTICE_AMPLITUDE_RATIO = 5
"""Of a recording's amplitude to the cohort's median, or the inverse."""
_LIST_LIMIT = 40


@dataclass
class _ParticipantSummary:
    """What is kept of one participant. It holds no recording, since some formats load their signals."""

    trials: pd.DataFrame
    channels: list[str]
    eog_channels: list[str]
    unused_channels: list[str]
    unidentified_channels: list[str]
    marked_bad: list[str]
    rates: list[float]
    timing: Timing
    events: dict[str, Counter[str]]
    unmatched: dict[str, list[str]]
    amplitudes: dict[str, float]
    signatures: list[Signature]
    notes: list[str]

    @property
    def usable(self) -> pd.DataFrame:
        return self.trials[self.trials["reason"] == ""]


type _Cohort = dict[str, _ParticipantSummary]


def _describe_encoding(recording: Recording) -> list[str]:
    table = recording.events_table
    if table is None or table.attrs.get("encoding") != "windows-1252":
        return []
    return [f"{recording.find_sidecar('events.tsv')} is not UTF-8, and was read as Windows-1252."]


def _summarize_participant(
    participant: str, files: ParticipantFiles, settings: PreprocessingSettings
) -> _ParticipantSummary:
    plans = plan_participant(participant, open_recordings(files.recordings), settings)
    roles = [plan.channels for plan in plans]
    used = {name.lower() for channels in roles for name in channels.scalp + channels.reference + channels.eog}
    return _ParticipantSummary(
        trials=pd.concat([plan.trials for plan in plans]),
        channels=list_scalp_channels(plans),
        eog_channels=[name for channels in roles for name in channels.eog],
        unused_channels=[
            name for plan in plans for name in plan.recording.signals.ch_names if name.lower() not in used
        ],
        unidentified_channels=[
            name for channels in roles for name in channels.non_scalp if not is_non_scalp_name(name)
        ],
        marked_bad=sorted({name for channels in roles for name in channels.marked_bad}),
        rates=sorted({plan.recording.rate for plan in plans}),
        timing=plans[0].timing,
        events=count_events([plan.selection for plan in plans]),
        unmatched=find_unmatched_names(plans, settings),
        amplitudes={plan.recording.name: plan.amplitude for plan in plans if np.isfinite(plan.amplitude)},
        signatures=[compute_signature(participant, plan) for plan in plans if len(plan.usable_indices)],
        notes=[note for plan in plans for note in (*plan.notes, *_describe_encoding(plan.recording))],
    )


def _describe_events(cohort: _Cohort) -> list[str]:
    totals: dict[str, Counter[str]] = {}
    for summary in cohort.values():
        for origin, counts in summary.events.items():
            totals.setdefault(origin, Counter()).update(counts)
    return [f"{origin}: {format_counts(counts)}" for origin, counts in totals.items()]


def _check_amplitudes(cohort: _Cohort) -> list[str]:
    """Refuse a recording whose scale is far from the others'. Returns notices on those that are merely unusual."""
    amplitudes = {
        name: max(value, MIN_AMPLITUDE) for summary in cohort.values() for name, value in summary.amplitudes.items()
    }
    notices = []
    median = np.median(list(amplitudes.values()) or [np.nan])
    for name, amplitude in amplitudes.items():
        ratio = max(amplitude / median, median / amplitude)
        finding = (
            f"The signals of {name} are {ratio:.0f} times {'larger' if amplitude > median else 'smaller'} than those "
            f"of the median recording (an SD of {amplitude:.2g} against {median:.2g} µV)."
        )
        if ratio > MAX_AMPLITUDE_RATIO:
            raise InputError(f"{finding} Export it again with the right unit and gain, or {EXCLUSION_REMEDY}.")
        if ratio > NOTICE_AMPLITUDE_RATIO:
            notices.append(f"{finding} Check its unit and gain.")
    return notices


def _describe_similar_events(cohort: _Cohort, settings: PreprocessingSettings) -> list[str]:
    """Notices on events that differ from a selected one only in punctuation, as a typing error may."""
    requested = list_requested(settings)
    by_key = {normalize_name(name): name for name in requested if any(map(str.isalpha, name))}
    names = {name for summary in cohort.values() for counts in summary.events.values() for name in counts}
    return [
        f"The event '{name}' is not selected, although '{by_key[key]}' is. List it too if they are one condition."
        for name in sorted(names)
        if (key := normalize_name(name)) in by_key and not any(match_event(request, name) for request in requested)
    ]


def _check_cohort(cohort: _Cohort, settings: PreprocessingSettings, terminal: Sequence[float] | None) -> list[str]:
    """Raise InputError if the participants cannot be analysed together. Returns notices."""
    summaries = cohort.values()
    arrays.check_unmatched_names([summary.unmatched for summary in summaries], "; ".join(_describe_events(cohort)))
    arrays.check_time_axes(
        {name: (summary.timing.span, summary.timing.baseline_span) for name, summary in cohort.items()}
    )
    arrays.check_common_channels(
        {name: summary.channels for name, summary in cohort.items()}, settings.reference == "average"
    )
    arrays.check_references(
        {name: settings.resolve_reference(len(summary.channels)) for name, summary in cohort.items()}
    )
    arrays.check_cohort_size(
        sum(len(summary.usable) * len(summary.channels) * len(summary.timing.window) for summary in summaries)
    )
    for name, summary in cohort.items() if terminal else ():
        onsets = summary.usable.reindex(columns=["terminal_onset"], fill_value=0.0).to_numpy()[:, 0]
        arrays.find_terminal_samples(name, summary.timing.span, summary.timing.rate, onsets, terminal or ())
    if settings.duration:
        trials = pd.concat([summary.usable for summary in summaries])
        lengths = trials["duration"].clip(upper=next(iter(summaries)).timing.span[1]).to_numpy()
        for column in settings.contrast_events:
            labels = trials[column].to_numpy()
            arrays.check_length_confound(lengths[labels >= 0], labels[labels >= 0])
    check_distinct_signals([signature for summary in summaries for signature in summary.signatures])

    notices = _check_amplitudes(cohort) + _describe_similar_events(cohort, settings)
    notices += [note for summary in summaries for note in summary.notes]
    if unidentified := dict.fromkeys(name for summary in summaries for name in summary.unidentified_channels):
        notices.append(
            f"Nothing identifies {format_list(unidentified)} as scalp EEG, so no decoder reads them. If they are, list "
            "them in eeg.data.scalp_channels."
        )
    return notices


def _summarize_cohort(sources: Mapping[str, ParticipantFiles], settings: PreprocessingSettings) -> _Cohort:
    return {participant: _summarize_participant(participant, files, settings) for participant, files in sources.items()}


def check_recordings(
    sources: Mapping[str, ParticipantFiles], settings: PreprocessingSettings, terminal: Sequence[float] | None = None
) -> list[str]:
    """Raise every InputError that can be found without preprocessing. Returns notices for the user."""
    return _check_cohort(_summarize_cohort(sources, settings), settings, terminal)


def _format_rates(rates: Sequence[float]) -> str:
    return ", ".join(f"{rate:g}" for rate in rates) + " Hz"


def _describe_participant(name: str, summary: _ParticipantSummary, recording_count: int) -> str:
    counts = summary.usable["label"].value_counts()
    line = f"  {name}: {counts[0]} congruent + {counts[1]} incongruent trials, "
    line += f"{format_count(len(summary.channels), 'EEG channel')}, {_format_rates(summary.rates)}"
    line += f", {recording_count} recordings" if recording_count > 1 else ""
    for column, labels in summary.usable.filter(like="label:").items():
        line += f"; {str(column).removeprefix('label:')}: {(labels == 0).sum()} + {(labels == 1).sum()}"
    if reasons := Counter(filter(None, summary.trials["reason"])):
        line += f"; dropped: {format_counts(reasons)}"
    return line + (f"; marked bad: {format_list(summary.marked_bad, _LIST_LIMIT)}" if summary.marked_bad else "")


def _describe_channels(cohort: _Cohort) -> list[str]:
    shared = arrays.intersect_channel_names([summary.channels for summary in cohort.values()])
    everywhere = {name.lower() for name in shared}
    groups = {
        f"EEG channels that all have ({len(shared)})": shared,
        "EEG channels that only some have": [
            name for summary in cohort.values() for name in summary.channels if name.lower() not in everywhere
        ],
        "EOG channels": [name for summary in cohort.values() for name in summary.eog_channels],
        "Channels left out": [name for summary in cohort.values() for name in summary.unused_channels],
    }
    return [f"{title}: {format_list(dict.fromkeys(names), _LIST_LIMIT)}." for title, names in groups.items() if names]


def summarize_recordings(
    sources: Mapping[str, ParticipantFiles], settings: PreprocessingSettings, terminal: Sequence[float] | None = None
) -> list[str]:
    """`check_recordings`, with lines on the participants, channels, rates, events and items before its notices."""
    cohort = _summarize_cohort(sources, settings)
    notices = _check_cohort(cohort, settings, terminal)
    rates, timing = (
        sorted({rate for summary in cohort.values() for rate in summary.rates}),
        next(iter(cohort.values())).timing,
    )
    items = {
        item
        for summary in cohort.values()
        if "item" in summary.usable
        for item in summary.usable["item"].dropna()
        if item
    }
    return [
        f"Participants: {len(cohort)}. Recordings: {sum(len(files.recordings) for files in sources.values())}.",
        *_describe_channels(cohort),
        f"Recorded at {_format_rates(rates)}, analysed at {settings.rate:g} Hz: {timing}.",
        *(f"Events in {line}." for line in _describe_events(cohort)),
        *([f"Items: {len(items):,}."] if items else []),
        "Trials, before their signals are screened:",
        *(_describe_participant(name, summary, len(sources[name].recordings)) for name, summary in cohort.items()),
        *notices,
    ]
