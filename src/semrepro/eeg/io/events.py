"""Selecting a recording's trials from its events."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from semrepro.eeg.io.markers import MarkerSet, iterate_marker_sets
from semrepro.eeg.io.query import evaluate_query
from semrepro.eeg.io.query_syntax import parse_query
from semrepro.eeg.io.recording import Recording
from semrepro.eeg.io.settings import CLASSES, ITEM_COLUMNS, QUERY_REASON, TrialSettings
from semrepro.eeg.io.tables import find_column, get_column, parse_column, parse_seconds
from semrepro.errors import InputError
from semrepro.text import format_list

_NUMBER_COLUMNS = {"terminal_onset": parse_seconds, "duration": parse_seconds, "target": parse_column}
_TIME_COLUMNS = ("onset", "duration", "sample")
_MAX_LEVEL_COUNT = 12  # a column with more values than this is unlikely to name conditions


@dataclass
class Selection:
    """The selected events of one recording."""

    trials: pd.DataFrame
    """One row per event, in recording order: `sample_index`, `recording`, `onset`, `event`, a column of labels for
    each contrast (0, 1, or -1 if it is not in the contrast), `reason` (for dropping it, or ""), and, where they are
    known, `item`, `terminal_onset`, `duration` and `target`."""
    requested: list[str]
    matched: set[str]
    """The requested names that occur."""
    searched: list[MarkerSet]
    condition_names: set[str]
    """The events' names, and any other text that all events of one name share in a column."""


def _normalize_tag(tag: str) -> str:
    """One spelling for 211, "211" and 211.0, and for BrainVision's "S  1" and "S1"."""
    tag = "".join(unicodedata.normalize("NFKC", tag).split())
    integer = re.fullmatch(r"(-?)0*(\d+)(?:[.,]0*)?", tag)
    return integer[1] + integer[2] if integer else tag


def match_event(requested: str, name: str, *, ignore_case: bool = True) -> bool:
    """Whether `requested` is the event's name, some of its /-separated tags, or the code of a marker such as "S 11"."""
    requested_tags, tags = (
        {_normalize_tag(tag) for tag in (text.casefold() if ignore_case else text).split("/")}
        for text in (requested, name)
    )
    codes = {_normalize_tag(tag[1:]) for tag in tags if re.fullmatch(r"[Ss]\d+", tag)}
    return name != "" and requested_tags <= tags | codes


def list_requested(settings: TrialSettings) -> list[str]:
    return list(dict.fromkeys(name for pair in settings.contrast_events.values() for names in pair for name in names))


@dataclass(frozen=True)
class _Matcher:
    """Matches names in any letter case, except those that the config itself tells apart only by case."""

    known_names: Sequence[str]

    def find_matches(self, requested: Sequence[str], names: Iterable[str]) -> set[tuple[str, str]]:
        counts = Counter(name.casefold() for name in {*self.known_names, *requested})
        pairs = ((request, name) for name in set(names) for request in requested)
        return {pair for pair in pairs if match_event(*pair, ignore_case=counts[pair[0].casefold()] == 1)}

    def find_requests(self, requested: Sequence[str], names: Iterable[str]) -> set[str]:
        return {request for request, _ in self.find_matches(requested, names)}

    def match_rows(self, requested: Sequence[str], names: list[str]) -> np.ndarray:
        matched = {name for _, name in self.find_matches(requested, names)}
        return np.array([name in matched for name in names], dtype=bool)


def _label_events(markers: MarkerSet, is_selected: np.ndarray, settings: TrialSettings) -> dict[str, np.ndarray]:
    labels, matcher = {}, _Matcher(list_requested(settings))
    for column, pair in settings.contrast_events.items():
        first, second = (matcher.match_rows(events, markers.names) for events in pair)
        if (is_both := is_selected & first & second).any():
            keys = " and ".join(get_class_key(column, label) for label in (0, 1))
            raise InputError(
                f"In {markers.source}, the event '{markers.names[is_both.argmax()]}' matches both {keys}. "
                "Give its full name under one of them."
            )
        labels[column] = np.select([first, second], [0, 1], -1)
    return labels


def get_class_key(column: str, label: int) -> str:
    """The config key that lists the events of one class, given the contrast's column of labels."""
    return (
        f"eeg.data.{CLASSES[label]}"
        if column == "label"
        else f"eeg.data.contrasts.{column.removeprefix('label:')}[{label}]"
    )


def _read_columns(table: pd.DataFrame, source: str, settings: TrialSettings, labelled: bool) -> dict[str, np.ndarray]:
    """The further columns that `settings` name. A recording that is only scored need not have those of the analysis."""
    columns = {
        key: parse(table, name, source) for key, parse in _NUMBER_COLUMNS.items() if (name := getattr(settings, key))
    }
    for name in [settings.item_column] if settings.item_column else ITEM_COLUMNS:
        if find_column(table, name) or (settings.item_column and labelled):
            items = get_column(table, name, source).map(_remove_decimal_zeros).to_numpy()
            if (items != "").any():
                columns.setdefault("item", items)
    if settings.query and (
        labelled or all(find_column(table, name) for name in parse_query(settings.query)[1].values())
    ):
        columns["meets_query"] = evaluate_query(settings.query, table, source)
    return columns


def _assign_reasons(trials: pd.DataFrame, settings: TrialSettings) -> None:
    """Say, in place, why each trial cannot be used, as far as its event shows. Events on one sample share labels."""
    meets_query = trials.pop("meets_query") if "meets_query" in trials else pd.Series(True, trials.index)
    samples, label_columns = trials["sample_index"].where(meets_query), list(settings.contrast_events)
    labels = trials[label_columns].where(trials[label_columns] >= 0).groupby(samples)
    highest, lowest = labels.transform("max"), labels.transform("min")
    trials[label_columns] = trials[label_columns].mask(trials[label_columns] < 0, highest.fillna(-1)).astype(int)
    conditions = {
        QUERY_REASON: ~meets_query,
        "no onset": samples.isna(),
        "both conditions on one sample": (highest > lowest).any(axis=1),
        "second event on one sample": samples.duplicated(),
        **{
            f"no value in column {getattr(settings, key)}": trials[key].isna()
            for key in _NUMBER_COLUMNS
            if key in trials
        },
    }
    trials["reason"] = np.select(
        list(conditions.values()), list(conditions), trials["reason"].to_numpy(dtype=str)
    ).astype(object)


def _make_trials(
    recording: Recording, markers: MarkerSet, is_selected: np.ndarray, settings: TrialSettings, labelled: bool
) -> pd.DataFrame:
    events = {
        "sample_index": markers.sample_indices,
        "recording": Path(recording.name).name,
        "onset": markers.onsets,
        "event": np.array(list(map(_remove_decimal_zeros, markers.names)), dtype=object),
        "reason": markers.reasons,
    }
    trials = pd.DataFrame(events | _label_events(markers, is_selected, settings))[is_selected]
    if trials.empty:
        return trials
    trials = trials.assign(**_read_columns(markers.table[is_selected], markers.source, settings, labelled))
    # A row without an onset stays after the row above it.
    trials = trials.iloc[np.argsort(trials["sample_index"].ffill().fillna(-np.inf), kind="stable")].reset_index(
        drop=True
    )
    _assign_reasons(trials, settings)
    return trials


def _find_condition_names(markers: MarkerSet, is_selected: np.ndarray) -> set[str]:
    names, table = np.array(markers.names, dtype=object)[is_selected], markers.table[is_selected]
    shared = {cells.iloc[0] for name in set(names) for _, cells in table[names == name].items() if cells.nunique() == 1}
    return {*names, *(text for text in shared if not text.startswith("BAD"))}


def select_trials(
    recording: Recording, settings: TrialSettings, events: Sequence[str] | None = None, labelled: bool = True
) -> Selection:
    """The trials of all contrasts or, if given, at `events`, with a label wherever `settings` name the event.

    The names are taken from the first marker set that holds them all, or else from the one that holds most.
    """
    requested = list(events or (list_requested(settings) if labelled else settings.congruent + settings.incongruent))
    codes = {int(tag) for tag in map(_normalize_tag, requested) if tag.isdecimal()}
    matcher, searched = _Matcher(requested), []
    for markers in iterate_marker_sets(recording, settings.event_column, labelled, settings.trigger_mask, codes):
        searched.append(markers)
        if matcher.find_requests(requested, markers.names) == set(requested):
            break
    markers = max(searched, key=lambda markers: len(matcher.find_requests(requested, markers.names)))
    is_selected = matcher.match_rows(requested, markers.names)
    trials = _make_trials(recording, markers, is_selected, settings, labelled)
    matched = matcher.find_requests(requested, markers.names)
    return Selection(trials, requested, matched, searched, _find_condition_names(markers, is_selected))


def select_all_epochs(recording: Recording, settings: TrialSettings) -> Selection:
    """All of a file's epochs as trials, whatever they are called."""
    markers = next(iterate_marker_sets(recording, None, False, None, set()))
    is_selected, settings = np.ones(len(markers.names), dtype=bool), settings.model_copy(update={"query": None})
    return Selection(_make_trials(recording, markers, is_selected, settings, False), [], set(), [markers], set())


def _remove_decimal_zeros(name: str) -> str:
    """A column with empty cells is often saved as floats."""
    return re.sub(r"^(-?\d+)\.0*$", r"\1", name)


def _count_names(names: Iterable[str]) -> Counter[str]:
    return Counter(map(_remove_decimal_zeros, filter(None, names)))


def count_events(selections: Sequence[Selection]) -> dict[str, Counter[str]]:
    """Event names with their counts, by origin: the marker sets searched, then other columns of few values."""
    totals: dict[str, Counter[str]] = {}
    for selection in selections:
        counts = {markers.origin.lower(): (markers.origin, markers.names) for markers in selection.searched}
        for name, cells in selection.searched[0].table.items():
            if name not in _TIME_COLUMNS and cells.nunique() <= _MAX_LEVEL_COUNT:
                counts.setdefault(f"column {name}".lower(), (f"column {name}", list(cells)))
        for origin, names in counts.values():
            totals.setdefault(origin, Counter()).update(_count_names(names))
    return {origin: total for origin, total in totals.items() if total}


def format_counts(counts: Mapping[str, int], limit: int = 40) -> str:
    """The `limit` most frequent names with their counts, as one line."""
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return format_list([f"{name} × {counts[name]}" for name in sorted(ranked[:limit]) + ranked[limit:]], limit)


def describe_events(selections: Sequence[Selection]) -> str:
    """Every event found, as one line for a message."""
    lines = (f"{origin}: {format_counts(counts)}" for origin, counts in count_events(selections).items())
    return "; ".join(lines) or "none"


def make_missing_event_error(
    participant_text: str, requested: Sequence[str], selections: Sequence[Selection], remedy: str
) -> InputError:
    """The error for events that do not occur. It lists those that do, and names any other column that holds them."""
    origins = {markers.origin.lower() for selection in selections for markers in selection.searched}
    for name, cells in selections[0].searched[0].table.items():
        is_unsearched = f"column {name}".lower() not in origins and name not in _TIME_COLUMNS
        if is_unsearched and _Matcher(requested).find_requests(requested, cells):
            remedy = f"The column '{name}' holds it: set eeg.data.event_column to {name}."
    return InputError(
        f"{participant_text} has no event {' or '.join(map(repr, requested))}.\n"
        f"Found: {describe_events(selections)}.\n{remedy}"
    )
