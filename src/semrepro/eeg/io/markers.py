"""The sources of a recording's events: events.tsv, annotations, stimulus channels, or its epochs."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semrepro.eeg.io.channel_names import is_trigger_name
from semrepro.eeg.io.channels import read_channel_rows
from semrepro.eeg.io.formats.base import find_epoch_reason
from semrepro.eeg.io.formats.edf import convert_clock_times
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.tables import convert_to_text, find_column, get_column, parse_seconds
from semrepro.eeg.io.triggers import TriggerStates, decode_triggers, find_states
from semrepro.errors import InputError

EVENT_COLUMNS = ("trial_type", "value", "stim_type")
_ONSET_TOLERANCE_SECONDS = 0.005  # onsets may be rounded to two decimals
_BLOCK_SAMPLE_COUNT = 100_000


@dataclass
class MarkerSet:
    """One way to name a recording's events. Each array has one element per event."""

    origin: str
    """Where the names are, such as "column value"."""
    source: str
    """The file that holds `table`."""
    names: list[str]
    sample_indices: np.ndarray
    """The sample at the recording's own rate (NaN without an onset), or the epoch's index."""
    onsets: np.ndarray
    """In seconds, as the source gives them."""
    table: pd.DataFrame
    """The events' other columns, as text."""
    reasons: np.ndarray | str = ""
    """Why the source marks an event as unusable, or ""."""


def _index_rows(table: pd.DataFrame, unit: str) -> pd.DataFrame:
    return convert_to_text(table).set_axis(pd.RangeIndex(1, len(table) + 1, name=unit))


def _matches_annotations(recording: Recording, samples: np.ndarray) -> bool:
    """Whether most of `samples` coincide with a marker inside the recording."""
    markers = np.sort([-np.inf, *recording.annotations["sample"].dropna(), np.inf])
    following = markers.searchsorted(samples)
    distances = np.minimum(markers[following] - samples, samples - markers[following - 1])
    return bool(np.mean(distances <= 1 + _ONSET_TOLERANCE_SECONDS * recording.rate) > 0.5)


def convert_onsets(recording: Recording, onsets: np.ndarray) -> np.ndarray:
    """The samples, not rounded, at the onsets of an events.tsv. An onset counts the pauses of a recording."""
    if (record_onsets := recording.details.record_onsets) is None:
        return onsets * recording.rate
    return convert_clock_times(onsets, record_onsets, recording.signals.n_times // len(record_onsets), recording.rate)


def _check_onsets(recording: Recording, table: pd.DataFrame, onsets: np.ndarray, source: str) -> None:
    """Refuse onsets that are in doubt, unless the recording's own markers confirm them."""
    samples, rate = convert_onsets(recording, onsets), recording.rate
    is_shifted = np.abs(samples - onsets * rate) > 1
    if is_shifted.any() and not _matches_annotations(recording, samples[is_shifted]):
        raise InputError(
            f"{recording.name} is discontinuous (EDF+D), and no annotation shows whether the onsets in {source} count "
            "its pauses. Convert it to a continuous file, with a boundary event at each pause."
        )
    if "sample" not in table:
        return
    stated = pd.to_numeric(table["sample"], errors="coerce").to_numpy(dtype=float)
    # Samples may count from 1, from the start of a cropped FIF file's acquisition, or with the pauses.
    readings = (samples, samples + recording.signals.first_samp, onsets * rate)
    is_wrong = np.all(
        [np.abs(stated - reading) > 1.5 + _ONSET_TOLERANCE_SECONDS * rate for reading in readings], axis=0
    )
    if is_wrong.any() and not _matches_annotations(recording, samples[is_wrong]):
        row = is_wrong.argmax()
        raise InputError(
            f"{source}, line {table.index[row]}: onset and sample disagree, as in {is_wrong.sum()} of {len(table)} "
            f"rows. The onset is {onsets[row]:g} s, but sample {stated[row]:.0f} is at {stated[row] / rate:g} s. "
            "Correct the onsets, which are in seconds, or remove the column sample if it is out of date."
        )


def _read_events_file(
    recording: Recording, table: pd.DataFrame, event_column: str | None, only_column: bool
) -> Iterator[MarkerSet]:
    source = str(recording.find_sidecar("events.tsv"))
    onsets = parse_seconds(table, "onset", source)
    _check_onsets(recording, table, onsets, source)
    samples = np.round(convert_onsets(recording, onsets))
    columns = [name for name in dict.fromkeys((event_column, *EVENT_COLUMNS)) if name and find_column(table, name)]
    for name in [event_column] if event_column and only_column else columns:
        yield MarkerSet(f"column {name}", source, list(get_column(table, name, source)), samples, onsets, table)
    if not columns:
        yield MarkerSet("events.tsv", source, [""] * len(table), samples, onsets, table)


def _iterate_stimulus_channels(recording: Recording) -> Iterator[tuple[str, TriggerStates]]:
    """Those that are typed so come before those that are only named so."""
    yield from recording.details.trigger_states.items()
    raw, rows = recording.signals, read_channel_rows(recording)
    types = dict(zip(raw.ch_names, raw.get_channel_types(), strict=True))
    typed = [name for name in raw.ch_names if types[name] == "stim" or rows[name]["type"] == "trig"]
    for name in dict.fromkeys([*typed, *filter(is_trigger_name, raw.ch_names)]):
        if name in recording.details.trigger_states:
            continue
        reader, unit = recording.make_transient(), recording.details.applied_units.get(name, 1.0)
        blocks = (
            reader.read_samples(recording.get_picks([name]), start, min(start + _BLOCK_SAMPLE_COUNT, raw.n_times))[0]
            / unit
            for start in range(0, raw.n_times, _BLOCK_SAMPLE_COUNT)
        )
        if states := find_states(blocks, recording.rate):
            yield name, states


def _read_continuous(recording: Recording, trigger_mask: int | None, codes: Set[int]) -> Iterator[MarkerSet]:
    annotations = recording.annotations
    samples, onsets = (annotations[name].to_numpy(dtype=float) for name in ("sample", "onset"))
    table = _index_rows(annotations.drop(columns=["description", "sample"]), "annotation")
    yield MarkerSet("annotations", recording.name, list(annotations["description"]), samples.round(), onsets, table)
    for name, states in _iterate_stimulus_channels(recording):
        events = decode_triggers(states, trigger_mask, codes)
        names, onsets = list(map(str, events["code"])), events["onset"].to_numpy()
        samples, table = np.round(onsets * recording.rate), _index_rows(events[["onset"]], "event")
        yield MarkerSet(f"channel {name}", recording.name, names, samples, onsets, table, events["reason"].to_numpy())


def _get_epoch_table(recording: Recording) -> tuple[pd.DataFrame, str]:
    epochs = recording.signals
    if epochs.metadata is not None:
        return _index_rows(epochs.metadata, "epoch"), f"the metadata of {recording.name}"
    if (table := recording.events_table) is not None and len(table) == len(epochs.events):
        return table, str(recording.find_sidecar("events.tsv"))
    return pd.DataFrame(index=range(len(epochs.events))), recording.name


def _find_epoch_reasons(recording: Recording, names: list[str]) -> np.ndarray:
    """From the file's flags, or from annotations that were added after the epochs were cut."""
    if recording.details.epoch_reasons is not None:
        return recording.details.epoch_reasons
    event_names, annotations = set(names), recording.signals.get_annotations_per_epoch()
    return np.array([find_epoch_reason((row[2] for row in rows), event_names) for rows in annotations], dtype=object)


def _read_epochs(recording: Recording, event_column: str | None, only_column: bool) -> Iterator[MarkerSet]:
    epochs, (table, source) = recording.signals, _get_epoch_table(recording)
    name_by_code = {code: str(name) for name, code in epochs.event_id.items()}
    names = recording.details.epoch_names or [name_by_code[code] for code in epochs.events[:, 2]]
    # Events count samples at the rate before any decimation, which MNE does not expose in public.
    onsets, reasons = epochs.events[:, 0] / epochs._raw_sfreq, _find_epoch_reasons(recording, names)

    name_sets = {}
    if event_column and (only_column or find_column(table, event_column)):
        name_sets[f"column {event_column}"] = list(get_column(table, event_column, source))
    if not (event_column and only_column):
        name_sets["epoch names"] = names
        # MNE makes up the codes of other formats' epochs, and of annotations that were numbers themselves.
        if not recording.details.epoch_names and not any(name.isdigit() for name in names):
            name_sets["epoch codes"] = list(map(str, epochs.events[:, 2]))
        name_sets |= {
            f"column {name}": list(get_column(table, name, source))
            for name in EVENT_COLUMNS
            if find_column(table, name)
        }
    for origin, set_names in name_sets.items():
        yield MarkerSet(origin, source, set_names, np.arange(len(names), dtype=float), onsets, table, reasons)


def iterate_marker_sets(
    recording: Recording, event_column: str | None, only_column: bool, trigger_mask: int | None, codes: Set[int]
) -> Iterator[MarkerSet]:
    """The recording's sets of event names, likeliest first. `codes` are the requested names that are integers.

    An events.tsv replaces the markers inside a continuous recording. Without one, `event_column` does not apply.
    Unless `only_column`, the column may be missing and the other sets follow it, as suits a new recording to score.
    """
    if recording.epoched:
        return _read_epochs(recording, event_column, only_column)
    if recording.events_table is not None:
        return _read_events_file(recording, recording.events_table, event_column, only_column)
    return _read_continuous(recording, trigger_mask, codes)
