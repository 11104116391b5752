"""EDF and BDF files, with their extensions for annotations and pauses (EDF+C, EDF+D).

MNE ignores the times of data records, and decodes every channel to read one. So annotations and stimulus channels are
read here, from their own bytes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from statistics import mode

import mne
import numpy as np
import pandas as pd

from semrepro.eeg.io.channel_names import is_standard_name, is_trigger_name
from semrepro.eeg.io.formats import base
from semrepro.eeg.io.triggers import TriggerStates, find_states

_FIELD_WIDTHS = {"label": 16, "transducer": 80, "unit": 8, "physical_min": 8, "physical_max": 8, "digital_min": 8}
_FIELD_WIDTHS |= {"digital_max": 8, "prefiltering": 80, "sample_count": 8}
_MNE_UNITS = {"µV": 1e-6, "\x83\xcaV": 1e-6, "uV": 1e-6, "mV": 1e-3}  # MNE reads any other unit as volts
_ANNOTATION_LIST = re.compile(rb"([+-]\d+\.?\d*)(?:\x15(\d+\.?\d*))?\x14([^\0]*)")
_BIOSEMI_TRIGGER_BITS = 0xFFFF  # the bits above these report the amplifier's state
_BIOSEMI_RESUME_BIT = 1 << 16
_BLOCK_RECORD_COUNT = 256


@dataclass
class _Header:
    path: Path
    record_count: int
    record_seconds: float
    is_discontinuous: bool
    signals: pd.DataFrame
    """One row per signal, with the fields of `_FIELD_WIDTHS`."""

    @property
    def value_size(self) -> int:
        return 3 if self.path.suffix.lower() == ".bdf" else 2

    def iterate_records(self, index: int) -> Iterator[bytes]:
        """The bytes of signal `index` in each data record."""
        sizes = self.signals["sample_count"].to_numpy() * self.value_size
        first, size, stride = 256 * (len(sizes) + 1) + sizes[:index].sum(), sizes[index], sizes.sum()
        with self.path.open("rb", buffering=0) as file:
            for offset in range(first, first + self.record_count * stride, stride):
                file.seek(offset)
                yield file.read(size)


def _read_header(path: Path) -> _Header:
    with path.open("rb") as file:
        fixed = file.read(256).decode("latin-1").replace("\0", " ")
        count = int(fixed[252:])
        fields = {
            name: [file.read(width).strip().decode("latin-1") for _ in range(count)]
            for name, width in _FIELD_WIDTHS.items()
        }
    signals = pd.DataFrame(fields)
    for name in ("physical_min", "physical_max", "digital_min", "digital_max", "sample_count"):
        signals[name] = pd.to_numeric([text.strip(" \0").replace(",", ".") for text in fields[name]])
    header = _Header(path, int(fixed[236:244]), float(fixed[244:252]) or 1.0, "DF+D" in fixed[192:236], signals)
    stored_count = (path.stat().st_size - 256 * (count + 1)) // (signals["sample_count"].sum() * header.value_size)
    if header.record_count not in (-1, stored_count):  # -1: the writer did not know the number
        raise base.make_truncation_error(path, "its size does not match its header")
    header.record_count = stored_count
    return header


def _iterate_values(header: _Header, index: int, is_status: bool) -> Iterator[np.ndarray]:
    """Blocks of a stimulus channel's physical values or, for BioSemi's Status, its digital values."""
    signal, size = header.signals.iloc[index], header.value_size
    gain = (signal["physical_max"] - signal["physical_min"]) / ((signal["digital_max"] - signal["digital_min"]) or 1)
    for records in batched(header.iterate_records(index), _BLOCK_RECORD_COUNT, strict=False):
        # Each value fills the high bytes of an int32, so that the shift extends its sign.
        padded = np.pad(np.frombuffer(b"".join(records), np.uint8).reshape(-1, size), ((0, 0), (4 - size, 0)))
        digital = padded.view("<i4")[:, 0] >> 8 * (4 - size)
        yield digital if is_status else (digital - signal["digital_min"]) * gain + signal["physical_min"]


def _read_triggers(header: _Header, record_length: int) -> tuple[dict[str, TriggerStates], np.ndarray]:
    """The stimulus channels, and the samples at which BioSemi's Status reports that a paused recording resumed."""
    triggers, resume_samples = {}, np.empty(0)
    for index, (label, sample_count) in enumerate(header.signals[["label", "sample_count"]].to_numpy()):
        if not is_trigger_name(label):
            continue
        is_status = header.value_size == 3 and label.lower() in ("status", "trigger")
        rate = sample_count / header.record_seconds
        if (states := find_states(_iterate_values(header, index, is_status), rate)) is None:
            continue
        if is_status and label.lower() == "status":
            resumes = states.apply_mask(_BIOSEMI_RESUME_BIT)
            resume_samples = resumes.starts[(resumes.values > 0) & (resumes.starts > 0)] * record_length / sample_count
        triggers[label] = states.apply_mask(_BIOSEMI_TRIGGER_BITS) if is_status or states.values.min() < 0 else states
    return triggers, resume_samples


def _decode_description(text: bytes) -> str:
    """EDF+ requires UTF-8, but some recorders write Latin-1. MNE appends "@@" and a channel's name."""
    try:
        return text.decode().partition("@@")[0]
    except UnicodeDecodeError:
        return text.decode("latin-1")


def _read_annotations(header: _Header, indices: list[int]) -> tuple[pd.DataFrame, np.ndarray]:
    """The annotations, and each record's onset, in seconds from the first record."""
    rows, onsets = [], np.full(header.record_count, np.nan)
    for index in indices:
        for record_index, record in enumerate(header.iterate_records(index)):
            for position, (onset, duration, text) in enumerate(_ANNOTATION_LIST.findall(record)):
                descriptions = text.split(b"\x14")
                # A record's first annotation has no description, and gives the record's time.
                if index == indices[0] and position == 0 and not descriptions[0]:
                    onsets[record_index] = float(onset)
                rows += [
                    (_decode_description(encoded), float(onset), float(duration or 0))
                    for encoded in descriptions
                    if encoded
                ]
    annotations = pd.DataFrame(rows, columns=["description", "onset", "duration"]).astype({"onset": float})
    first_onset = np.nan_to_num(onsets[0])
    return annotations.assign(onset=annotations["onset"] - first_onset), onsets - first_onset


def convert_clock_times(times: np.ndarray, record_onsets: np.ndarray, record_length: int, rate: float) -> np.ndarray:
    """The stored sample, not rounded, at each clock time. A time inside a pause gives the first sample after it."""
    records = (record_onsets.searchsorted(times + 0.5 / rate, "right") - 1).clip(0)
    offsets = (times - record_onsets[records]) * rate
    return records * record_length + np.where(
        records < len(record_onsets) - 1, offsets.clip(max=record_length), offsets
    )


def read_edf(path: Path) -> tuple[base.Signals, base.FileDetails]:
    with base.capture_read_errors(str(path)):
        header = _read_header(path)
        is_annotation = header.signals["label"].str.endswith("DF Annotations")
        channels = header.signals[~is_annotation]
        counts = channels["sample_count"]
        record_length = mode(list(counts[channels["label"].map(is_standard_name)]) or counts)
        # MNE misplaces samples when it reads channels of mixed rates in blocks.
        excluded = list(channels["label"][counts != record_length])
        raw = mne.io.read_raw(path, exclude=excluded, encoding="latin1")
        units = dict(zip(raw.ch_names, channels["unit"][~channels["label"].isin(excluded)], strict=True))
        details = base.FileDetails(
            stated_units={name: base.parse_unit(unit) for name, unit in units.items()},
            applied_units={name: _MNE_UNITS.get(unit, 1.0) for name, unit in units.items()},
        )
        details.trigger_states, break_samples = _read_triggers(header, record_length)
        annotations, record_onsets = _read_annotations(header, list(np.flatnonzero(is_annotation)))

    rate = raw.info["sfreq"]
    annotations["sample"] = annotations["onset"] * rate
    # A file that claims to be continuous may have rounded times, so only a long gap in it is a pause.
    tolerance = max(1 / rate, 1e-3) if header.is_discontinuous else 1.0
    if (is_paused := np.diff(record_onsets) > header.record_seconds + tolerance).any():
        details.record_onsets = record_onsets
        break_samples = np.append(break_samples, (np.flatnonzero(is_paused) + 1) * record_length)
        start, stop = (
            convert_clock_times(times.to_numpy(dtype=float), record_onsets, record_length, rate)
            for times in (annotations["onset"], annotations["onset"] + annotations["duration"])
        )
        annotations = annotations.assign(sample=start, duration=(stop - start) / rate)
    breaks = {"description": "boundary", "onset": break_samples / rate, "duration": 0.0, "sample": break_samples}
    details.annotations = pd.concat([annotations, pd.DataFrame(breaks)], ignore_index=True)
    return raw, details
