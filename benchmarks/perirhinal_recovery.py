"""How often the fit covers planted parameters: python benchmarks/perirhinal_recovery.py [COHORTS] [GRID_SIZE]

Every simulated animal is a network that the lookup table does not contain, with its own objects in each condition.
"""

import sys
import time

import numpy as np
import pandas as pd

from semrepro.perirhinal import RecognitionModel
from semrepro.perirhinal.dataset import draw_pairs
from semrepro.perirhinal.fit.estimation import fit_behaviour
from semrepro.perirhinal.fit.simulation import simulate_lookup_table
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import FIT_NETWORK_COUNT, FixedParameters, ModelSettings

GROUP_SIZE = 12
CONDITIONS = {"short": (0, 150), "medium": (200, 600), "long": (700, 2000)}
"""The range from which each condition's interferer count is drawn."""
NOISE = 0.03
"""The standard deviation of the measurement error in d."""


def simulate_animals(rng, cycles, interferers, fraction, grid_size):
    scores = []
    for lesion_fraction in np.repeat([0, fraction], GROUP_SIZE):
        model = RecognitionModel(1, rng.integers(2**32), lesion_fraction, grid_size=grid_size, encoding_cycles=cycles)
        for name, count in zip(CONDITIONS, interferers, strict=True):
            sample, novel = draw_pairs(rng, 1, 4)
            trial = model.copy().encode(sample).present_interference(count, stream=name)
            scores.append(trial.compute_discrimination(sample, novel)["d"].item() + rng.normal(0, NOISE))
    groups = np.repeat(["sham", "lesion"], GROUP_SIZE)
    return Scores(np.reshape(scores, (1, len(groups), -1)), groups, list(CONDITIONS))


def measure_recovery(table, cohort_count, grid_size):
    """One row per cohort and parameter, with the `planted` value and whether the interval `covered` it."""
    results = []
    for cohort in range(cohort_count):
        rng = np.random.default_rng(cohort)
        cycles, fraction = rng.integers(2, 21), rng.uniform()
        interferers = [rng.integers(*bounds) for bounds in CONDITIONS.values()]
        animals = simulate_animals(rng, cycles, interferers, fraction, grid_size)
        start_time = time.process_time()
        fit = fit_behaviour(animals, table, FixedParameters(), cohort)
        seconds, is_rejected = time.process_time() - start_time, fit.misfit_p < 0.05
        planted = [cycles, *interferers, fraction]
        results.append(fit.parameters.assign(cohort=cohort, planted=planted, seconds=seconds, rejected=is_rejected))
    rows = pd.concat(results, ignore_index=True)
    return rows.assign(covered=rows["planted"].between(rows["low"], rows["high"]), width=rows["high"] - rows["low"])


def main(cohort_count=50, grid_size=200):
    start_time = time.process_time()
    table = simulate_lookup_table(ModelSettings(grid_size=grid_size), "mean", 0, range(FIT_NETWORK_COUNT))
    table_seconds = time.process_time() - start_time
    rows = measure_recovery(table, cohort_count, grid_size)
    summary = {"covered": "mean", "identifiable": "mean", "width": "median"}
    print(rows.groupby("parameter", sort=False).agg(summary).round(2).to_string())
    print(f"All parameters covered in {rows.groupby('cohort')['covered'].all().sum()} of {cohort_count} cohorts.")
    print(f"The model was rejected in {rows.groupby('cohort')['rejected'].all().sum()}.")
    print(f"CPU seconds: {table_seconds:.0f} for the table, and {rows['seconds'].median():.1f} per fit.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
