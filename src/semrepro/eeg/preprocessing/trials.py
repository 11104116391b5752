"""One participant's preprocessed trials, and their form on disk."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from semrepro.eeg.preprocessing.settings import PreprocessingSettings

MAIN_CONTRAST = ""
_PER_TRIAL_FIELDS = (
    "data",
    "label",
    "trial",
    "terminal_onset",
    "target",
    "recording",
    "onset",
    "event",
    "item",
    "run",
    "eye_signals",
)


class OcularResult(NamedTuple):
    """What ocular correction did to one participant's trials."""

    method: Literal["ica", "regression", "none"] = "none"
    status: Literal["corrected", "unnecessary", "impossible", "disabled"] = "disabled"
    component_count: int = 0
    """The independent components or eye signals that were subtracted."""


@dataclass(eq=False)
class Trials:
    """The kept trials of one participant, with a record of what was dropped or repaired."""

    participant: str
    data: np.ndarray
    """(trials, channels, times), float32, in µV; NaN past a sentence's end when `duration` is set."""
    times: np.ndarray
    """Seconds from the event: consecutive multiples of 1 / rate."""
    rate: float
    channels: list[str]
    positions: np.ndarray
    """(channels, 3), in metres in MNE's head frame; NaN where unknown."""
    label: np.ndarray
    """0 congruent, 1 incongruent, -1 unknown."""
    trial: np.ndarray
    """Each trial's index among the participant's selected events in recording order, dropped ones included."""
    terminal_onset: np.ndarray | None = None
    """Seconds from the event."""
    target: np.ndarray | None = None
    recording: np.ndarray | None = None
    """The name of each trial's file."""
    onset: np.ndarray | None = None
    """Seconds from the start of that file."""
    event: np.ndarray | None = None
    item: np.ndarray | None = None
    run: np.ndarray | None = None
    """The index of each trial's file among the participant's."""
    eye_signals: np.ndarray | None = None
    """(trials, eye channels, times), float32, in µV, before ocular correction."""
    eye_channels: list[str] = field(default_factory=list)
    """The EOG channels, then the proxies "vertical" and "horizontal" where the montage allows them."""
    blink_trials: list[int] | None = None
    """The kept and the rejected trials that hold a blink; None if no signal shows blinks."""
    ocular: OcularResult = field(default_factory=OcularResult)
    source_rates: list[float] = field(default_factory=list)
    """The sampling rates of the recordings, in Hz."""
    epoched: bool = False
    """Whether the recordings were epochs, which get no high-pass."""
    dropped: list[tuple[int, str]] = field(default_factory=list)
    """(trial, reason)."""
    rejections: list[tuple[int, str]] = field(default_factory=list)
    """(trial, channels) for the dropped trials that were screened: the channels that caused it, the largest first."""
    bad_channels: dict[str, str] = field(default_factory=dict)
    """Channel → its defect and its treatment."""
    notes: list[str] = field(default_factory=list)
    reference: str | list[str] | None = None
    """The word average, the reference channels, or None for the recording's own."""
    baseline: list[float] | None = None
    """The interval whose mean was subtracted, in seconds."""
    events: str = ""
    """The event names that the recordings hold, with their counts, as a line for messages."""
    conditions: dict[str, list[str]] = field(default_factory=dict)
    """congruent and incongruent → the events that were taken as such."""
    unmatched: dict[str, list[str]] = field(default_factory=dict)
    """Config key → the names under it that this participant's recordings lack."""
    contrast_labels: dict[str, list[int]] = field(default_factory=dict)
    """Contrast → the label of every selected event, dropped ones included; -1 if the contrast does not use it."""
    contrast_conditions: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """Further contrast → its `conditions`."""

    @property
    def blink(self) -> np.ndarray | None:
        """Whether each trial held a blink before correction."""
        return None if self.blink_trials is None else np.isin(self.trial, self.blink_trials)

    def get_origin_columns(self) -> dict[str, np.ndarray]:
        """The known fields by which a trial's prediction joins to the user's own tables."""
        names = ("recording", "onset", "event", "item")
        return {name: values for name in names if (values := getattr(self, name)) is not None}

    def select(self, selection: np.ndarray) -> Self:
        """The trials that a mask or an array of indices selects."""
        arrays = {name: getattr(self, name) for name in _PER_TRIAL_FIELDS}
        return replace(self, **{name: array[selection] for name, array in arrays.items() if array is not None})

    def select_contrast(self, name: str | None) -> Self:
        """The trials and labels of one contrast. None is the main one."""
        if not (name or self.contrast_conditions):
            return self
        labels = self.contrast_labels[name or MAIN_CONTRAST]
        label = np.array(labels)[self.trial]
        return replace(
            self,
            label=label,
            dropped=[entry for entry in self.dropped if labels[entry[0]] >= 0],
            rejections=[entry for entry in self.rejections if labels[entry[0]] >= 0],
            conditions=self.contrast_conditions[name] if name else self.conditions,
            contrast_labels={MAIN_CONTRAST: labels},
            contrast_conditions={},
        ).select(label >= 0)

    def to_eye_trials(self) -> Self:
        """These trials with the uncorrected eye signals as their channels."""
        if self.eye_signals is None:
            raise ValueError(f"{self.participant} has no eye signals")
        positions = np.full((len(self.eye_channels), 3), np.nan)
        return replace(self, data=self.eye_signals, channels=self.eye_channels, positions=positions, reference=None)

    @property
    def span(self) -> list[float]:
        """[start, end) of the window "whole", in seconds."""
        first = round(self.times[0] * self.rate)
        return [first / self.rate, (first + len(self.times)) / self.rate]

    def resolve_settings(self, settings: PreprocessingSettings) -> PreprocessingSettings:
        """`settings` with the window, baseline and reference that these trials got, for new recordings."""
        baseline = self.baseline and tuple(self.baseline)
        return settings.model_copy(
            update={"window": tuple(self.span), "baseline": baseline, "reference": self.reference}
        )

    def save(self, path: Path) -> None:
        """Write one .npz file: the arrays, and the other fields as JSON."""
        arrays: dict[str, Any] = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        metadata = {name: value for name, value in vars(self).items() if name not in arrays}
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, metadata=json.dumps(metadata), **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as archive:
            arrays = dict(archive)
        metadata = json.loads(arrays.pop("metadata").item())
        for name in ("dropped", "rejections"):
            metadata[name] = [tuple(entry) for entry in metadata[name]]
        metadata["ocular"] = OcularResult(*metadata["ocular"])
        return cls(**arrays, **metadata)
