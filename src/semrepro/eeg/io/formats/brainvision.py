"""BrainVision files: continuous recordings, and segments exported by Analyzer."""

from pathlib import Path

import mne
import numpy as np
import pandas as pd

from semrepro.eeg.io.formats import base
from semrepro.eeg.io.parts import find_brainvision_parts, read_brainvision_header
from semrepro.errors import InputError

_BYTES_PER_VALUE = {"short": 2, "int": 4, "single": 4}
_MAX_MARKER_OVERRUN_SECONDS = 1
"""Recorder may write a marker while it stops. One further past the end shows that samples are missing."""


def _check_complete(path: Path, header: dict[str, str], raw: mne.io.BaseRaw, markers: pd.DataFrame) -> None:
    data_file = Path(raw.filenames[0])
    frame_size = _BYTES_PER_VALUE[raw.orig_format] * len(raw.ch_names)
    if header["dataformat"] == "BINARY" and data_file.stat().st_size % frame_size:
        raise base.make_truncation_error(path, f"{data_file.name} ends in the middle of a sample")
    if (stated_count := int(header.get("datapoints") or 0)) > raw.n_times:
        raise base.make_truncation_error(path, f"{data_file.name} is shorter than the header says")
    if not stated_count and markers["onset"].max() > raw.duration + _MAX_MARKER_OVERRUN_SECONDS:
        raise base.make_truncation_error(path, f"it has markers beyond the end of {data_file.name}")


def _read_units(header: dict[str, str], names: list[str]) -> dict[str, float | None]:
    """An entry is "name,reference,resolution,unit", and the default unit is µV."""
    units = ([*header[f"ch{number}"].split(","), "", "", ""][3] for number in range(1, len(names) + 1))
    return {name: base.parse_unit(unit or "uV") for name, unit in zip(names, units, strict=True)}


def _convert_to_epochs(
    path: Path, header: dict[str, str], raw: mne.io.BaseRaw, markers: pd.DataFrame, details: base.FileDetails
) -> mne.Epochs:
    """The equally long segments as epochs, each named by the markers at its "Time 0". Fills `details`."""
    samples, descriptions = markers["sample"].round().to_numpy(dtype=int), markers["description"]
    is_start, is_zero = (descriptions.str.startswith(name).to_numpy() for name in ("New Segment/", "Time 0/"))
    length = int(header.get("segmentdatapoints") or min(samples[is_start & (samples > 0)], default=raw.n_times))
    offsets = set(samples[is_zero] % length)
    if raw.n_times % length or len(offsets) != 1:
        raise InputError(
            f"{path} is segmented, but its segments differ in length or do not share a 'Time 0' marker. "
            "Export it with its markers, or export the continuous recording."
        )
    zero, count = offsets.pop(), raw.n_times // length
    markers = markers.assign(epoch=samples // length, is_locking=samples % length == zero)[~is_start & ~is_zero]
    details.epoch_names, details.epoch_reasons = [""] * count, np.full(count, "", dtype=object)
    for index, epoch_markers in markers[markers["epoch"] < count].groupby("epoch"):
        details.epoch_names[index] = "/".join(epoch_markers["description"][epoch_markers["is_locking"]])
        details.epoch_reasons[index] = base.find_epoch_reason(
            epoch_markers["description"], {details.epoch_names[index]}
        )
    events = np.column_stack([zero + length * np.arange(count), np.zeros(count, int), np.ones(count, int)])
    times = np.array([-zero, length - zero - 1]) / raw.info["sfreq"]
    return mne.Epochs(raw, events, None, *times, baseline=None).drop_bad()


def read_brainvision(path: Path) -> tuple[base.Signals, base.FileDetails]:
    header, parts = read_brainvision_header(path), find_brainvision_parts(path)
    if header.get("averaged", "").upper() == "YES":
        raise InputError(f"{path} holds an average, not single trials. Export the segments before averaging.")
    with base.capture_read_errors(str(path)):
        # The markers are read apart, since the reader of signals omits those outside them.
        raw = mne.io.read_raw_brainvision(path, overrides={"data_fname": parts["datafile"], "marker_fname": False})
        rate = raw.info["sfreq"]
        annotations = mne.read_annotations(parts["markerfile"], rate) if "markerfile" in parts else raw.annotations
        markers = base.make_annotation_table(annotations, rate)
        _check_complete(path, header, raw, markers)
        details = base.FileDetails(
            annotations=markers,
            stated_units=_read_units(header, raw.ch_names),
            applied_units={channel["ch_name"]: channel["range"] for channel in raw.info["chs"]},
        )
        # MNE types a channel as misc if it has no coordinates, or an unusual spelling of a voltage.
        misc_names = [raw.ch_names[index] for index in mne.pick_types(raw.info, misc=True)]
        raw.set_channel_types({name: "eeg" for name in misc_names if details.stated_units[name]})
        if header.get("segmentationtype", "").upper() == "MARKERBASED" or "Time 0/" in set(markers["description"]):
            return _convert_to_epochs(path, header, raw, markers, details), details
    return raw, details
