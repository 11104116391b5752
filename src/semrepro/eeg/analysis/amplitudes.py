"""The classical ERP analysis: mean amplitudes in a window that was fixed in advance, and their paired t test."""

from collections.abc import Sequence
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from scipy import stats

from semrepro.eeg.analysis.erp import Erps
from semrepro.eeg.analysis.power import compute_effect_size
from semrepro.eeg.analysis.settings import ErpSettings
from semrepro.eeg.io.channels import match_channels
from semrepro.eeg.io.settings import CLASSES
from semrepro.eeg.preprocessing.scalp import has_position
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError
from semrepro.text import format_list

AMPLITUDE_COLUMNS = ["participant", "condition", "amplitude_uv"]
TEST_COLUMNS = ["channels", "start", "end", "difference_uv", "low", "high", "t", "df", "p", "dz", "dz_low", "dz_high"]
GRAND_AVERAGE = "grand-average"
_TOLERANCE = 1e-6  # seconds


def _find_channels(erps: Erps, requested: Sequence[str]) -> list[int]:
    indices = [erps.channels.index(name) for name in match_channels(erps.channels, requested)]
    if not indices:
        raise InputError(
            f"None of eeg.erp.channels ({format_list(requested)}) is among the channels that all participants have "
            f"({format_list(erps.channels)}). Name the channels of the amplitude test there."
        )
    return indices


def _find_samples(erps: Erps, window: tuple[float, float], rate: float) -> np.ndarray:
    (start, end), times = window, erps.times
    inside = (times >= start - _TOLERANCE) & (times < end - _TOLERANCE)
    if not inside.any() or start < times[0] - 1 / rate or end > times[-1] + 1 / rate + _TOLERANCE:
        raise InputError(
            f"eeg.erp.window is {start:g} to {end:g} s, but the averages have samples every {1 / rate:g} s from "
            f"{times[0]:g} to {times[-1]:g} s. Choose a window that lies within them and holds a sample."
        )
    return inside


def measure_amplitudes(erps: Erps, cohort: Sequence[Trials], settings: ErpSettings) -> dict[str, pd.DataFrame]:
    """The tables erp_amplitudes and erp_test. The test is two-sided, of incongruent minus congruent."""
    rows, inside = _find_channels(erps, settings.channels), _find_samples(erps, settings.window, cohort[0].rate)
    amplitudes = erps.values[:, :, rows][..., inside].mean(axis=(2, 3))
    index = pd.MultiIndex.from_product(
        [[trials.participant for trials in cohort], CLASSES], names=AMPLITUDE_COLUMNS[:2]
    )
    differences = amplitudes[:, 1] - amplitudes[:, 0]
    test = stats.ttest_1samp(differences, 0)
    channels = ", ".join(erps.channels[row] for row in rows)
    estimate = differences.mean(), *test.confidence_interval()
    row = channels, *settings.window, *estimate, test.statistic, test.df, test.pvalue, *compute_effect_size(differences)
    return {
        "erp_amplitudes": pd.DataFrame({"amplitude_uv": amplitudes.ravel()}, index).reset_index(),
        "erp_test": pd.DataFrame([row], columns=TEST_COLUMNS),
    }


def make_empty_tables() -> dict[str, pd.DataFrame]:
    """The tables of `measure_amplitudes`, for data that allow no measurement."""
    return {"erp_amplitudes": pd.DataFrame(columns=AMPLITUDE_COLUMNS), "erp_test": pd.DataFrame(columns=TEST_COLUMNS)}


def write_evoked(erps: Erps, cohort: Sequence[Trials], stems: Sequence[str], directory: Path) -> None:
    """Write both classes' averages as `<stem>-ave.fif` for each participant, and the grand averages."""
    info = mne.create_info(erps.channels, cohort[0].rate, "eeg")
    if (known := has_position(erps.positions)).any():
        positions = {erps.channels[row]: erps.positions[row] for row in np.flatnonzero(known)}
        info.set_montage(mne.channels.make_dig_montage(positions, coord_frame="head"), on_missing="ignore")
    averages = [
        (stem, values, np.bincount(trials.label))
        for stem, values, trials in zip(stems, erps.values, cohort, strict=True)
    ]
    averages.append((GRAND_AVERAGE, erps.values.mean(axis=0), np.full(2, len(cohort))))
    directory.mkdir()
    with mne.use_log_level("error"):
        for stem, values, counts in averages:
            evokeds = [
                mne.EvokedArray(1e-6 * values[label], info, erps.times[0], condition, int(counts[label]))
                for label, condition in enumerate(CLASSES)
            ]
            if cohort[0].reference is not None:
                for evoked in evokeds:
                    evoked.set_eeg_reference([])  # marks the reference as applied
            mne.write_evokeds(directory / f"{stem}-ave.fif", evokeds)
