"""How often a null cohort has a significant cluster. Usage: python benchmarks/cluster_null.py [COHORTS]

The cohorts are simulated noise, correlated over channels and time, with no difference between the classes.
"""

import sys

import numpy as np
from scipy.ndimage import gaussian_filter

from semrepro.eeg.analysis.clusters import find_clusters
from semrepro.eeg.analysis.time_resolved import decode_over_time
from semrepro.eeg.evaluation.splits import make_folds
from semrepro.eeg.preprocessing.trials import Trials

DESIGNS = [(10, 8, 5), (10, 1, "loso"), (20, 1, 5)]
"""(participants, channels, outer folds)."""
TRIAL_COUNT, TIME_COUNT, RATE = 40, 25, 50.0


def simulate_cohort(participant_count: int, channel_count: int, seed: int) -> list[Trials]:
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal((participant_count, TRIAL_COUNT, channel_count, TIME_COUNT), np.float32)
    channels, positions = [f"E{index}" for index in range(channel_count)], np.full((channel_count, 3), np.nan)
    times, indices = np.arange(TIME_COUNT) / RATE, np.arange(TRIAL_COUNT)
    return [
        Trials(f"sub-{index}", data, times, RATE, channels, positions, indices % 2, indices)
        for index, data in enumerate(gaussian_filter(noise, (0, 0, 1, 2)))
    ]


def detect_clusters(participant_count: int, channel_count: int, outer_folds: int | str, seed: int) -> list[bool]:
    """Whether a cluster is significant: time-resolved, in generalisation, and time-resolved without the √2."""
    cohort = simulate_cohort(participant_count, channel_count, seed)
    folds = make_folds([trials.participant for trials in cohort], outer_folds, 2, seed)
    courses = decode_over_time(cohort, folds, None, generalize=True)
    tests = (courses.sliding, True), (courses.generalization, True), (courses.sliding, False)
    return [any(p < 0.05 for _, p in find_clusters(scores - 0.5, corrected, seed)) for scores, corrected in tests]


if __name__ == "__main__":
    cohort_count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    print("participants, channels, folds: time-resolved, generalisation, time-resolved without the correction")
    for design in DESIGNS:
        rates = np.mean([detect_clusters(*design, seed) for seed in range(cohort_count)], axis=0)
        print(f"{design}: {', '.join(f'{rate:.1%}' for rate in rates)}", flush=True)
