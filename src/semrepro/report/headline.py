"""Counts of verdicts in words, as the page and the terminal give them. Each `claims` holds rows of claims.csv."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from semrepro.text import format_count, format_list, format_series

VERDICT_LABELS = {
    "reproduced": "Reproduced",
    "not_reproduced": "Not reproduced",
    "inconclusive": "Inconclusive",
    "not_testable": "Not testable",
}
CATEGORY_TITLES = {
    "user": "Decided on your data",
    "headline": "Independent published claims",
    "simulated": "Decided on simulated data",
    "calibration": "Calibrations",
    "implied": "Implied by another claim, or true without the mechanism",
    "unasserted": "Not asserted by the source",
    "beyond": "Beyond the source",
    "not_testable": "Not testable in this run",
}
"""Each claim belongs to one category. Only `headline` enters the headline count."""
_SUBJECTS = {
    "headline": ("independent published claim", "on the original designs"),
    "user": ("claim", "on your data"),
    "simulated": ("claim", "on simulated data"),
}


def select_category(claims: Sequence[Any], category: str) -> list[Any]:
    return [claim for claim in claims if claim.category == category]


def count_verdicts(claims: Sequence[Any]) -> dict[str, int]:
    """The verdicts that occur, in the order of `VERDICT_LABELS`."""
    counts = Counter(claim.verdict for claim in claims)
    return {verdict: counts[verdict] for verdict in VERDICT_LABELS if counts[verdict]}


def format_tally(claims: Sequence[Any], category: str) -> str:
    """The sentence that counts the verdicts of one category, or "" if it has no claim."""
    if not (selected := select_category(claims, category)):
        return ""
    noun, data = _SUBJECTS[category]
    counts = [
        f"{count} {'is' if count == 1 else 'are'} {VERDICT_LABELS[verdict].lower()}"
        for verdict, count in count_verdicts(selected).items()
    ]
    return f"Of {format_count(len(selected), noun)} tested {data}, {format_series(counts)}."


def format_reversals(claims: Sequence[Any]) -> str:
    """The sentence that names the settings which reverse any of these verdicts, or "" if none does."""
    reversed_by = [claim.reversed_by.split("; ") for claim in claims if claim.reversed_by]
    labels = [label for label, _ in Counter(label for labels in reversed_by for label in labels).most_common()]
    if not labels:
        return ""
    verb = "reverses" if len(reversed_by) == 1 else "reverse"
    return f"{len(reversed_by)} of these verdicts {verb} under an unstated setting ({format_list(labels, 5)})."
