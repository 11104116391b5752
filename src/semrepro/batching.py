"""Dividing a study's work among jobs."""

import math
from collections.abc import Sequence

JOB_SECONDS = 40
"""The estimated duration of one job. Longer jobs amortise the imports; shorter ones spread over more cores."""


def split_work[Item](items: Sequence[Item], total_seconds: float) -> list[Sequence[Item]]:
    """`items` in contiguous chunks of near-equal length and about `JOB_SECONDS` each. A range gives ranges."""
    chunk_count = min(len(items), max(1, math.ceil(total_seconds / JOB_SECONDS)))
    return [
        items[index * len(items) // chunk_count : (index + 1) * len(items) // chunk_count]
        for index in range(chunk_count)
    ]
