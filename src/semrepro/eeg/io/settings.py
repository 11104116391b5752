"""The config section `eeg.data`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from semrepro.config.base import Settings, UserPath
from semrepro.eeg.io.query_syntax import parse_query

MAX_SECONDS = 60
CLASSES = ("congruent", "incongruent")
ITEM_COLUMNS = ("item", "item_id", "stim_file")
QUERY_REASON = "excluded by query"
"""The reason of a trial that fails `query`. Such a trial is deselected, not lost."""


def _wrap_scalar(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def check_interval(interval: tuple[float, float]) -> tuple[float, float]:
    if interval[0] >= interval[1]:
        raise ValueError("the start must come before the end")
    if max(map(abs, interval)) > MAX_SECONDS:
        raise ValueError(f"times are in seconds, not milliseconds, and at most {MAX_SECONDS} s from the event")
    return interval


def _check_query(query: str) -> str:
    parse_query(query)
    return query


def _check_contrast_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise ValueError(f"'{name}' becomes a directory name: use up to 60 letters, digits, - and _")
    return name


def _check_participant_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groupindex
    except re.PatternError as error:
        raise ValueError(f"is not a regular expression ({error})") from None
    if "participant" not in groups:
        raise ValueError(r"needs a group called participant, as in '^(?P<participant>P\d+)_'")
    return pattern


def _normalize_unit(unit: Any) -> Any:
    return "uV" if unit in ("µV", "μV") else unit


Names = Annotated[list[str], BeforeValidator(_wrap_scalar)]
Interval = Annotated[tuple[float, float], AfterValidator(check_interval)]
ClassEvents = Annotated[Names, Field(min_length=1)]


class TrialSettings(Settings):
    """How recordings are read, and which events and times make a trial."""

    congruent: Names = Field(default=[])
    """Event names or codes of label 0; empty is the event called congruent."""
    incongruent: Names = Field(default=[])
    """Event names or codes of label 1, the positive class; empty is the event called incongruent."""
    contrasts: dict[Annotated[str, AfterValidator(_check_contrast_name)], tuple[ClassEvents, ClassEvents]] = Field(
        default={}
    )
    """Further named pairs, each [events of label 0, events of label 1]. All share one preprocessing."""
    event_column: str | None = None
    """The column of events.tsv or of the epochs' metadata that holds the events; null tries trial_type and value."""
    query: Annotated[str, AfterValidator(_check_query)] | None = None
    """A condition on the columns of events.tsv or of the metadata that a trial must meet, such as `correct == 1`."""
    item_column: str | None = None
    """The column that names each trial's sentence or stimulus; null recognises item, item_id and stim_file."""
    window: Interval | None = None
    """[start, end] in seconds from the event: the window "whole"; null is a whole epoch, else [-0.2, 0.8]."""
    terminal_onset: str | None = None
    """A column giving each trial's terminal-phrase onset in seconds from the event; `terminal` then counts from it."""
    duration: str | None = None
    """A column giving each sentence's length in seconds from the event; later samples are masked."""
    target: str | None = None
    """A graded column to regress on, such as cloze probability."""
    trigger_mask: int | None = Field(default=None, ge=1, lt=2**32)
    """The bits of the stimulus channel that hold the code, such as 255; null is all, without the amplifier's status."""
    unit: Annotated[Literal["V", "mV", "uV"], BeforeValidator(_normalize_unit)] | None = None
    """The unit of the stored values, for files that state none, or one that gives impossible amplitudes."""
    scalp_channels: Names = Field(default=[])
    """Channels to use as scalp EEG although no type, position or standard name identifies them."""

    @property
    def contrast_events(self) -> dict[str, tuple[list[str], list[str]]]:
        """The events of labels 0 and 1, by the column of the trials table that holds the contrast's labels."""
        further = {f"label:{name}": events for name, events in self.contrasts.items()}
        return {"label": (self.congruent, self.incongruent), **further}

    @model_validator(mode="after")
    def _check_classes_differ(self) -> Self:
        if both := sorted(set(self.congruent) & set(self.incongruent)):
            raise ValueError(f"'{both[0]}' is listed as both congruent and incongruent")
        for name, (first, second) in self.contrasts.items():
            if both := sorted(set(first) & set(second)):
                raise ValueError(f"'{both[0]}' is listed in both classes of the contrast {name}")
        return self


class SourceSettings(Settings):
    """Where the recordings are, and to whom they belong."""

    path: UserPath | None = None
    """A BIDS root, a directory, or a file or glob of recordings or epochs; null is the simulated cohort."""
    task: str | None = None
    """The BIDS task to read; needed when there are several."""
    participant_pattern: Annotated[str, AfterValidator(_check_participant_pattern)] | None = None
    """A regular expression on each file's name, with the group `participant`; null infers it from the names."""
    exclude_participants: Names = Field(default=[])
    """Participants to leave out, such as sub-07."""


class DataSettings(TrialSettings, SourceSettings):
    """Where the recordings are, and which events and times make a trial."""

    terminal: Interval | None = None
    """[start, end] in seconds: the window "terminal", if there is one."""
