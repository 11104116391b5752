"""The rules that turn evidence into verdicts."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from scipy.special import betaincinv

from semrepro.stats.apa import ALPHA, format_p
from semrepro.stats.participants import compute_t_interval
from semrepro.text import format_count

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTABLE = VERDICTS = (
    "reproduced",
    "not_reproduced",
    "inconclusive",
    "not_testable",
)
MIN_GAIN = 2.0
"""Percentage points. A difference whose interval lies below this is not reproduced."""
MIN_PARTICIPANT_COUNT = 6
"""With fewer, no two-sided permutation test can reach p < .05: its smallest p is 2 / 2ⁿ."""
MIN_SEED_COUNT = 40
"""With fewer, no published number can be rejected: its smallest two-sided rank p is 2 / (n + 1)."""


@dataclass(frozen=True)
class Decision:
    """A verdict, the sentences that justify it, and our value with its 95% interval."""

    verdict: str
    basis: str
    reproduced: float = math.nan
    low: float = math.nan
    high: float = math.nan
    percentile: float = math.nan


def decide_pattern(holds: np.ndarray, rare: np.ndarray | None = None) -> Decision:
    """Reproduced if it `holds` (0 or 1 per seed) in at least 90% of seeds, and not reproduced below 50%.

    It is also not reproduced unless `rare`, the same pattern in a control condition, holds in under half of the seeds.
    The value is the proportion of seeds, with its Clopper–Pearson interval.
    """
    count, total = int(holds.sum()), len(holds)
    verdict = REPRODUCED if 10 * count >= 9 * total else NOT_REPRODUCED if 2 * count < total else INCONCLUSIVE
    basis = f"It holds in {count} of {total} seeds."
    if total == 1:
        basis = f"It {'holds' if count else 'fails'} in the one test made."
    if rare is not None:
        basis += f" In the control condition, where it must be rare, it holds in {int(rare.sum())} of {len(rare)}."
        verdict = verdict if rare.mean() < 0.5 else NOT_REPRODUCED
    if total == 1:
        return Decision(verdict, basis, count)
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return Decision(verdict, basis, count / total, float(low), float(high))


def decide_number(values: np.ndarray, printed: str) -> Decision:
    """Reproduced inside the seeds' central 80%, and not reproduced if its rank among them has two-sided p < .05.

    If the model is right, the published run is one more seed, so p = 2 (k + 1) / (n + 1) when k of n seeds are at least
    as extreme on its side. A seed that rounds to the `printed` number counts on both sides.
    """
    published, tolerance = float(printed), 10.0 ** int(Decimal(printed).as_tuple().exponent) / 2
    low, lower, median, upper, high = np.percentile(values, [2.5, 10, 50, 90, 97.5])
    below, above = int((values < published - tolerance).sum()), int((values > published + tolerance).sum())
    equal = len(values) - below - above
    percentile = 100 * (below + equal / 2) / len(values)
    p = 2 * (min(below, above) + equal + 1) / (len(values) + 1)
    seeds = format_count(len(values), "seed")
    basis = f"The published value lies at percentile {percentile:.0f} of {seeds}."
    if 2 * equal > len(values):
        basis = f"The published value occurs in {equal} of {seeds}."
    if lower - tolerance <= published <= upper + tolerance:
        verdict = REPRODUCED
    else:
        verdict = NOT_REPRODUCED if p < ALPHA else INCONCLUSIVE
        too_few = len(values) < MIN_SEED_COUNT
        basis += f" Rejecting it takes at least {MIN_SEED_COUNT} seeds." if too_few else f" Its rank has {format_p(p)}."
    return Decision(verdict, basis, float(median), float(low), float(high), percentile)


def decide_difference(points: np.ndarray, *, cross_validated: bool = False, item_variance: float = 0) -> Decision:
    """Reproduced if the 95% interval over participants lies above zero, and not if it lies below `MIN_GAIN`."""
    mean, low, high = compute_t_interval(points, cross_validated=cross_validated, item_variance=item_variance)
    basis = f"The value is the mean over {format_count(len(points), 'test participant')}."
    if len(points) < MIN_PARTICIPANT_COUNT:
        return Decision(INCONCLUSIVE, f"{basis} A decision takes at least {MIN_PARTICIPANT_COUNT}.", mean, low, high)
    verdict = REPRODUCED if low > 0 else NOT_REPRODUCED if high < MIN_GAIN else INCONCLUSIVE
    return Decision(verdict, basis, mean, low, high)
