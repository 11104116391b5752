"""What the readers of all formats share."""

import re
import warnings
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from semrepro.eeg.io.triggers import TriggerStates
from semrepro.errors import InputError

MAX_WHOLE_FILE_MB = 400
"""For the files that MNE can only load whole: a .set that holds its signals, and .fif.gz."""
MAX_EEGLAB_EPOCHS_MB = 250
"""Loading these takes five times their size."""
BREAK_REASON = "spans a break in the recording"
BAD_REASON = "in a segment marked bad"

# BrainVision writes a marker as "Type/Description", and exporters put other names after the type Comment or Stimulus.
_MARKER_TYPE = r"(?:(?:Comment|Stimulus|Event)/)?"
BREAK_NAME = re.compile(
    rf"{_MARKER_TYPE}((BAD|EDGE)[ _])?(boundary|edge([ _].*)?|new segment|dc ?correction|acq_skip|-99(\.0*)?)(/.*)?",
    re.IGNORECASE,
)
BAD_NAME = re.compile(rf"{_MARKER_TYPE}(?!bad[ _]boundary)bad.*", re.IGNORECASE)
"""As in MNE, any name that starts with "bad"."""

_VOLTS_PER_PREFIX = {"": 1.0, "m": 1e-3, "milli": 1e-3, "n": 1e-9, "nano": 1e-9}
# The micro sign in Latin-1, Greek, UTF-8 read as Latin-1, and Shift JIS read as Latin-1
_VOLTS_PER_PREFIX |= dict.fromkeys(("u", "micro", "µ", "μ", "âµ", "î¼", "\x83ê"), 1e-6)

type Signals = mne.io.BaseRaw | mne.BaseEpochs


@dataclass
class FileDetails:
    """What a file holds beyond MNE's object."""

    annotations: pd.DataFrame | None = None
    """Replaces MNE's annotations, which are cropped to the signals. See `make_annotation_table`."""
    stated_units: dict[str, float | None] = field(default_factory=dict)
    """Volts per stored value by channel, in the formats that name units; None where no voltage is named."""
    applied_units: dict[str, float] = field(default_factory=dict)
    """The factor by which MNE multiplies each channel's stored values, if it is not 1."""
    epoch_names: list[str] | None = None
    """Each epoch's event, in the formats whose event codes MNE makes up."""
    epoch_reasons: np.ndarray | None = None
    """Why the file marks each epoch as unusable, or ""."""
    trigger_states: dict[str, TriggerStates] = field(default_factory=dict)
    """The stimulus channels that are already read."""
    record_onsets: np.ndarray | None = None
    """The clock time in seconds of each data record, if an EDF file has pauses."""


def parse_unit(text: str) -> float | None:
    """Volts per unit, such as 1e-6 for "uV" or "microV". None if `text` names no voltage."""
    match = re.fullmatch(r"(.*?)\s*v(?:olts?)?", text.strip(" \0[]()").lower())
    return _VOLTS_PER_PREFIX.get(match[1]) if match else None


def make_annotation_table(annotations: mne.Annotations, rate: float, first_time: float = 0) -> pd.DataFrame:
    """Columns `description`, `onset` and `duration` in seconds, `sample` (not rounded), and MNE's extra fields."""
    onsets = annotations.onset - first_time
    return pd.DataFrame(list(map(dict, annotations.extras)), range(len(annotations))).assign(
        description=pd.Series(list(map(str, annotations.description)), dtype=object),
        onset=onsets,
        duration=np.nan_to_num(annotations.duration),
        sample=onsets * rate,
    )


def find_epoch_reason(descriptions: Iterable[str], event_names: Set[str]) -> str:
    """Why an epoch with these annotations is unusable, or "". `event_names`, such as "bad_ending", mark nothing."""
    for description in sorted(set(descriptions) - event_names):
        if BREAK_NAME.fullmatch(description):
            return BREAK_REASON
        if BAD_NAME.fullmatch(description):
            return BAD_REASON
    return ""


@contextmanager
def capture_read_errors(name: str) -> Iterator[list[warnings.WarningMessage]]:
    """Collect a reader's warnings, and convert its exception, which may be of any type, to InputError."""
    with warnings.catch_warnings(record=True) as caught, mne.use_log_level("warning"):
        warnings.simplefilter("always")
        try:
            yield caught
        except InputError, MemoryError:
            raise
        except FileNotFoundError as error:
            raise InputError(f"{name} needs a file that is missing ({error}). Put it beside it.") from error
        except Exception as error:
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            raise InputError(
                f"{name} cannot be read, and may be truncated or damaged ({cause}). Copy or export it again."
            ) from error


def has_warning(caught: Iterable[warnings.WarningMessage], pattern: str) -> bool:
    return any(re.search(pattern, str(warning.message)) for warning in caught)


def make_truncation_error(path: Path, evidence: str) -> InputError:
    return InputError(f"{path} is truncated: {evidence}. Copy or export it again.")


def check_loaded_size(subject: str | Path, byte_count: int, limit_mb: float) -> None:
    """Refuse signals that MNE can only load whole, if they are over the limit."""
    if byte_count > limit_mb * 1e6:
        raise InputError(
            f"{subject} can only be loaded whole, and is over the limit of {limit_mb} MB for that. "
            "Save it as uncompressed FIF, or as continuous EEGLAB in two files (.set and .fdt)."
        )
