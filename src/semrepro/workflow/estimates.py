"""The time that a run has left, from each rule's estimate and the measured duration of its finished jobs."""

from collections import defaultdict
from collections.abc import Iterable

from semrepro.text import format_count


def estimate_remaining_seconds(
    pending: Iterable[tuple[str, float]], finished: Iterable[tuple[str, float, float]]
) -> float:
    """The seconds of one core that the `pending` jobs need. Each is (rule, estimated seconds).

    `finished` holds (rule, estimated seconds, measured seconds). A rule's estimates are scaled by the ratio of measured
    to estimated time in its own finished jobs.
    """
    estimated: defaultdict[str, float] = defaultdict(float)
    measured: defaultdict[str, float] = defaultdict(float)
    for rule, estimate, seconds in finished:
        estimated[rule] += estimate
        measured[rule] += seconds
    return sum(estimate * (measured[rule] / estimated[rule] if estimated[rule] else 1) for rule, estimate in pending)


def format_duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    minutes = round(seconds / 60)
    return f"about {format_count(minutes, 'minute') if minutes < 120 else format_count(round(minutes / 60), 'hour')}"
