"""Resource requests for a cluster, which double on each retry."""

import math
from collections.abc import Callable
from typing import Any

SLOWEST_NODE_FACTOR = 4
"""How many times its estimate a job may take on its first attempt."""
MIN_JOB_SECONDS = 3
STARTUP_MINUTES = 2
"""For compilation, and for imports from a shared file system."""


def evaluate(value: Any, wildcards: Any) -> Any:
    """A value of a rule, which may be a function of the wildcards."""
    return value(wildcards) if callable(value) else value


def request_memory(megabytes: float | Callable[[Any], float]) -> Callable[[Any, int], int]:
    """The resource `mem_mb`, from a number or a function of the wildcards."""
    return lambda wildcards, attempt: math.ceil(evaluate(megabytes, wildcards)) * 2 ** (attempt - 1)


def request_runtime(seconds: float | Callable[[Any], float]) -> Callable[[Any, int], int]:
    """The resource `runtime` in minutes, from the estimated seconds on one core."""
    return lambda wildcards, attempt: (
        (STARTUP_MINUTES + math.ceil(SLOWEST_NODE_FACTOR * evaluate(seconds, wildcards) / 60)) * 2 ** (attempt - 1)
    )


def estimate_job_seconds(rule: Any, wildcards: Any) -> float:
    """The estimate behind a job's `request_runtime`, to within the rounding to minutes. A rule without one is short."""
    runtime = rule.resources.get("runtime")
    minutes = runtime.evaluate(wildcards, attempt=1).value if runtime and runtime.is_evaluable() else 0
    return max(MIN_JOB_SECONDS, (minutes - STARTUP_MINUTES - 1) * 60 / SLOWEST_NODE_FACTOR + MIN_JOB_SECONDS)
