"""Estimates and test results as text in APA form."""

from math import isnan
from typing import Any

ALPHA = 0.05


def format_number(value: float, digits: int = 1) -> str:
    """A number with a typographic minus sign, and no sign on a zero."""
    return f"{value:z.{digits}f}".replace("-", "−")


def format_estimate(mean: float, low: float, high: float, *, scale: float = 1, digits: int = 1, unit: str = "") -> str:
    """An estimate as in "61.2% [58.0, 64.4]". The interval is omitted if `low` is NaN."""
    centre, *bounds = (format_number(scale * value, digits) for value in (mean, low, high))
    return centre + unit + ("" if isnan(low) else f" [{bounds[0]}, {bounds[1]}]")


def format_p(p: float) -> str:
    """A p value as in "p = .032" or "p < .001"."""
    if p < 0.001:
        return "p < .001"
    return "p > .999" if p > 0.999 else f"p = {_format_without_leading_zero(p, 3)}"


def format_p_cell(p: float) -> str:
    """A p value for a table column that is headed p."""
    return "–" if isnan(p) else format_p(p).removeprefix("p ").removeprefix("= ")


def format_anova(row: Any) -> str:
    """One effect of an ANOVA, as in "F(1, 10) = 5.20, p = .046, ηp² = .34".

    `row` is a mapping or Series with `df1, df2, F, p, p_corrected, partial_eta_squared`, and optionally `epsilon`.
    Where the correction for sphericity changes p, the corrected value is given, with the uncorrected df.
    """
    test = f"F({row['df1']:.0f}, {row['df2']:.0f})"
    if isnan(row["F"]):
        return f"{test} is undefined, because the error variance is zero"
    p = format_p(row["p"])
    if row["p_corrected"] != row["p"] and not isnan(row["p_corrected"]):
        epsilon = f", ε = {_format_without_leading_zero(row['epsilon'], 2)}" if "epsilon" in row else ""
        p = f"{format_p(row['p_corrected'])} (Greenhouse–Geisser corrected{epsilon})"
    return f"{test} = {row['F']:.2f}, {p}, ηp² = {_format_without_leading_zero(row['partial_eta_squared'], 2)}"


def _format_without_leading_zero(value: float, digits: int) -> str:
    return f"{value:.{digits}f}".removeprefix("0")
