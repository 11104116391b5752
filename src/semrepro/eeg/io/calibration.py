"""Making a recording read as scalp potentials in volts: its units, its projectors, and its channels of codes."""

from dataclasses import dataclass, replace

import numpy as np

from semrepro.eeg.io.channel_names import is_standard_name
from semrepro.eeg.io.channels import Channels
from semrepro.eeg.io.formats.base import capture_read_errors, parse_unit
from semrepro.eeg.io.probes import BAND, Probe, select_evenly
from semrepro.eeg.io.recording import Recording
from semrepro.errors import InputError

MIN_AMPLITUDE, MAX_AMPLITUDE = 0.05, 700.0
"""µV: bounds on the median channel's SD in `BAND`. EEG has 2 to 30 µV, so an error of 1,000 times lies outside."""
_MIN_LARGEST_AMPLITUDE = 0.3  # a noise-free simulation may have a signal in one channel only
_PROBE_COUNT = 8
_MIN_CONSTANT_SHARE = 0.95


@dataclass
class Calibration:
    recording: Recording
    channels: Channels
    amplitude: float
    """The median channel's SD in `BAND`, in µV; NaN if it is unknown."""
    notes: list[str]


def _find_code_channels(names: list[str], excerpts: np.ndarray) -> list[str]:
    """The channels without a 10-05 name that change in steps, as a trigger does, unless most do."""
    is_stepwise = (np.diff(excerpts) == 0).mean(axis=(0, 2)) >= _MIN_CONSTANT_SHARE
    is_stepwise &= np.ptp(excerpts, axis=(0, 2)) > 0
    found = [name for name, stepwise in zip(names, is_stepwise, strict=True) if stepwise and not is_standard_name(name)]
    return found if 2 * len(found) < len(names) else []


def _list_gains(recording: Recording, channels: Channels, unit: str | None) -> dict[str, np.ndarray]:
    """The gains (channels,) under each statement of the units, most trusted first, by the statement's source."""
    names, details = recording.signals.ch_names, recording.details
    applied = np.array([details.applied_units.get(name, 1.0) for name in names])
    statements = {
        "the file": [details.stated_units.get(name, default) for name, default in zip(names, applied, strict=True)],
        "its channels.tsv": [parse_unit(channels.declared_units[name]) for name in names],
        "eeg.data.unit": [parse_unit(unit or "")] * len(names),
    }
    units = np.array([*statements.values(), applied], dtype=float)
    # Where a source names no unit, the most trusted that does is used.
    default = units[np.isfinite(units).argmax(axis=0), np.arange(len(names))]
    return {
        source: np.where(np.isnan(source_units), default, source_units) / applied
        for source, source_units in zip(statements, units, strict=False)
    }


def _is_plausible(amplitudes: np.ndarray) -> bool:
    median = np.median(amplitudes)
    return median <= MAX_AMPLITUDE and (median >= MIN_AMPLITUDE or amplitudes.max() >= _MIN_LARGEST_AMPLITUDE)


def _make_unit_error(recording: Recording, amplitudes: np.ndarray, stored_amplitudes: np.ndarray) -> InputError:
    units = [unit for unit in ("uV", "mV", "V") if _is_plausible(stored_amplitudes * parse_unit(unit))]
    remedy = (
        f"If its values are in {units[0]}, set eeg.data.unit to {units[0]}. Otherwise export" if units else "Export"
    )
    return InputError(
        f"{recording.name} has the wrong unit: its SD from {BAND[0]:g} to {BAND[1]:g} Hz is "
        f"{np.median(amplitudes):.2g} µV, and that of EEG is about 2 to 30. {remedy} it again with the right scale."
    )


def _apply_projectors(recording: Recording, channels: Channels) -> Recording:
    """Apply the file's SSP projectors as `mne.Epochs` does. Unused channels, such as a trigger, take no part."""
    if all(projector["active"] for projector in recording.signals.info["projs"]):
        return recording
    signals = recording.signals.copy()
    unused = set(signals.ch_names) - {*channels.scalp, *channels.reference, *channels.eog}
    signals.info["bads"] = sorted({*signals.info["bads"], *channels.marked_bad, *unused})
    with capture_read_errors(recording.name):
        return replace(recording, signals=signals.apply_proj())


def calibrate_recording(
    recording: Recording, channels: Channels, trials: dict[float, float], span: list[float], unit: str | None
) -> Calibration:
    """Read the window `span` of a few `trials` (sample index → duration), and choose the first plausible unit."""
    if not trials:
        return Calibration(recording, channels, np.nan, [])
    probe = Probe.from_window(recording, span)
    indices = select_evenly(np.array(list(trials)), _PROBE_COUNT)
    excerpts = np.array([probe.read(channels.scalp, index, trials[index]) for index in indices])
    code_channels = _find_code_channels(channels.scalp, excerpts)
    is_scalp = ~np.isin(channels.scalp, code_channels)
    scalp = [name for name in channels.scalp if name not in code_channels]
    channels = replace(channels, scalp=scalp, non_scalp=channels.non_scalp + code_channels)
    recording, candidates = _apply_projectors(recording, channels), _list_gains(recording, channels, unit)

    # Flat channels and trials are bad whatever the unit.
    is_varying = is_scalp & np.ptp(excerpts, axis=2).any(axis=0)
    coefficients = excerpts[:, is_varying] @ probe.make_basis()
    if not coefficients.size:
        return Calibration(replace(recording, gains=candidates["the file"]), channels, np.nan, [])
    picks = np.array(recording.get_picks(scalp))[is_varying[is_scalp]]
    amplitudes = np.sqrt(np.quantile((coefficients**2).sum(axis=2), 0.75, axis=0))
    for source, gains in candidates.items():
        if _is_plausible(amplitudes * gains[picks]):
            notes = [f"The unit of {recording.name} is taken from {source}, since its own gives impossible amplitudes."]
            calibrated = replace(recording, gains=None if (gains == 1).all() else gains)
            return Calibration(
                calibrated, channels, np.median(amplitudes * gains[picks]), notes if source != "the file" else []
            )
    applied = np.array([recording.details.applied_units.get(recording.signals.ch_names[pick], 1.0) for pick in picks])
    raise _make_unit_error(recording, amplitudes * candidates["the file"][picks], amplitudes / applied)
