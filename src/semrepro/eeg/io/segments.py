"""The parts of a continuous recording that can give trials: without a break, and not marked bad."""

import re
from collections.abc import Set

import numpy as np

from semrepro.eeg.io.formats.base import BAD_NAME, BAD_REASON, BREAK_NAME, BREAK_REASON
from semrepro.eeg.io.markers import EVENT_COLUMNS, convert_onsets
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.tables import find_column, parse_seconds
from semrepro.eeg.preprocessing.timing import Timing

_SKIP_NAME = re.compile(r".*acq_skip", re.IGNORECASE)
"""MNE's mark of samples that were not acquired and are stored as zeros. Both of its ends are breaks."""


def _find_marks(recording: Recording, pattern: re.Pattern[str], ignored: Set[str] = frozenset()) -> np.ndarray:
    """(marks, 2): the first sample, and the sample after the last, of the annotations and events with such a name."""

    def is_mark(name: str) -> bool:
        return name not in ignored and bool(pattern.fullmatch(name))

    annotations = recording.annotations
    rows = annotations[annotations["description"].map(is_mark).astype(bool)]
    marks = np.column_stack([rows["sample"], rows["sample"] + rows["duration"] * recording.rate]).astype(float)
    if (table := recording.events_table) is not None:
        source = str(recording.find_sidecar("events.tsv"))
        columns = [column for name in (*EVENT_COLUMNS, "type", "event_type") if (column := find_column(table, name))]
        rows = table[table[columns].map(is_mark).any(axis=1)]
        onsets = parse_seconds(rows, "onset", source)
        durations = np.nan_to_num(parse_seconds(rows, "duration", source)) if "duration" in rows else 0
        marks = np.vstack(
            [marks, np.column_stack([convert_onsets(recording, times) for times in (onsets, onsets + durations)])]
        )
    # EEGLAB puts a boundary halfway between two samples, which must round up.
    return np.floor(marks[np.isfinite(marks[:, 0])] + 0.6)


def find_segment_bounds(recording: Recording) -> np.ndarray:
    """The limits of the segments: the first sample, the first sample after each pause or join, and the end."""
    end = recording.signals.n_times
    breaks = np.append(_find_marks(recording, BREAK_NAME)[:, 0], _find_marks(recording, _SKIP_NAME)[:, 1])
    return np.unique([0, *breaks.clip(0, end), end]).astype(int)


def compute_sample_ranges(
    recording: Recording, sample_indices: np.ndarray, durations: np.ndarray, timing: Timing
) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's first and last source sample. The start of a recording may shorten a baseline, not remove it."""
    start = min(timing.window.start, timing.baseline.stop) if timing.baseline else timing.window.start
    ends = np.minimum(durations, (timing.extent.stop - 1) / timing.rate)
    return sample_indices + round(start / timing.rate * recording.rate), sample_indices + np.round(
        ends * recording.rate
    )


def find_drop_reasons(
    recording: Recording, sample_indices: np.ndarray, durations: np.ndarray, timing: Timing, condition_names: Set[str]
) -> np.ndarray:
    """Why each trial cannot be extracted, or "".

    `durations` are the sentences' lengths in seconds, inf if there are none. A name in `condition_names`, such as
    "bad_ending", marks nothing as bad.
    """
    conditions = {"sentence ends before the window": durations <= max(0, timing.window.start / timing.rate)}
    if not recording.epoched:
        bounds = find_segment_bounds(recording)
        bad_starts, bad_stops = np.sort(_find_marks(recording, BAD_NAME, condition_names), axis=0).T
        first, last = compute_sample_ranges(recording, sample_indices, durations, timing)
        # A mark on the event itself counts, even if the window starts later.
        earliest, latest = np.minimum(first, sample_indices), np.maximum(last, sample_indices)
        conditions |= {
            "too near the start of the recording": earliest < 0,
            "too near the end of the recording": last >= recording.signals.n_times,
            BREAK_REASON: bounds.searchsorted(earliest, "right") != bounds.searchsorted(latest, "right"),
            # More bad segments have begun by the trial's end than had ended by its start.
            BAD_REASON: bad_starts.searchsorted(latest, "right") > bad_stops.searchsorted(earliest),
        }
    return np.select(list(conditions.values()), list(conditions), "").astype(object)
