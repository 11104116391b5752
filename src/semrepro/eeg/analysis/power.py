"""Statistical power for a new study, from the noncentral t distribution at the observed effect size."""

import numpy as np
import pandas as pd
from scipy import special

from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import ALPHA
from semrepro.stats.participants import compute_variance_factor

PARTICIPANT_COUNTS = np.array([*range(2, 201), *range(210, 501, 10), *range(550, 1001, 50)])
COLUMNS = ["test", "participant_count", "power", "low", "high"]
TARGET_POWER = 0.8


def compute_effect_size(values: np.ndarray, cross_validated: bool = False) -> tuple[float, float, float]:
    """Cohen's dz = mean / SD, and its 95% interval from the noncentral t."""
    if len(values) < 2 or not (sd := values.std(ddof=1)):
        return np.nan, np.nan, np.nan
    effect, scale = values.mean() / sd, np.sqrt(len(values) / compute_variance_factor(len(values), cross_validated))
    low, high = special.nctdtrinc(len(values) - 1, [1 - ALPHA / 2, ALPHA / 2], effect * scale) / scale
    return effect, low, high


def _compute_upper_power(effect: float, cross_validated: bool = False) -> np.ndarray:
    """The probability that the mean's 95% interval lies above 0, at each n of PARTICIPANT_COUNTS.

    t is noncentral with n − 1 degrees of freedom and noncentrality dz √n.
    """
    df, noncentrality = PARTICIPANT_COUNTS - 1, effect * np.sqrt(PARTICIPANT_COUNTS)
    factors = [compute_variance_factor(count, cross_validated) for count in PARTICIPANT_COUNTS]
    critical = np.sqrt(factors) * special.stdtrit(df, 1 - ALPHA / 2)
    probabilities = special.nctdtr(df, noncentrality, critical)  # NaN far out in either tail
    return np.where(np.isnan(probabilities), noncentrality > critical, 1 - probabilities)


def compute_amplitude_power(differences: np.ndarray) -> list[np.ndarray]:
    """The power of the two-sided paired t test at dz, and its least and greatest over the interval of dz."""
    effect, low, high = compute_effect_size(differences)
    sizes = abs(effect), max(0, low, -high), max(-low, high)
    return [_compute_upper_power(size) + _compute_upper_power(-size) for size in sizes]


def compute_decoding_power(aucs: np.ndarray, cross_validated: bool) -> list[np.ndarray]:
    """The power to find the mean AUC above 0.5, at dz and at the limits of its interval."""
    return [_compute_upper_power(size, cross_validated) for size in compute_effect_size(aucs - 0.5, cross_validated)]


def make_power_table(amplitudes: pd.DataFrame, aucs: np.ndarray, cross_validated: bool) -> pd.DataFrame:
    """The rows of power.csv, from those of erp_amplitudes.csv and each participant's AUC. A test needs variance."""
    differences = np.diff(amplitudes["amplitude_uv"].to_numpy(float).reshape(-1, 2)).ravel()
    curves = {}
    if len(set(differences)) > 1:
        curves["amplitude"] = compute_amplitude_power(differences)
    if len(set(aucs)) > 1:
        curves["decoding"] = compute_decoding_power(aucs, cross_validated)
    rows = [(test, *row) for test, curve in curves.items() for row in zip(PARTICIPANT_COUNTS, *curve, strict=True)]
    table = pd.DataFrame(rows, columns=COLUMNS)
    # A decoding study with fewer participants gets no verdict, whatever its interval.
    return table[(table["test"] != "decoding") | (table["participant_count"] >= MIN_PARTICIPANT_COUNT)]


def find_sample_size(curve: pd.DataFrame, column: str) -> int | None:
    """The least participant count at which `column` of one test's rows reaches TARGET_POWER."""
    sufficient = curve.loc[curve[column] >= TARGET_POWER, "participant_count"]
    return int(sufficient.min()) if len(sufficient) else None
