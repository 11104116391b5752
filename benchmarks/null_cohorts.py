"""Print the error rates of docs/verdicts.md: `python benchmarks/null_cohorts.py [COHORT_COUNT]`.

Each cohort is Gaussian noise. A nearest-mean classifier is cross-validated over its participants, and their scores go
through the same verdict rule, interval and ANOVA as an EEG run's.
"""

import sys

import numpy as np
import pandas as pd

from semrepro.report.verdicts import REPRODUCED, decide_difference
from semrepro.stats.participants import compute_t_interval, compute_two_by_two_anova

TRIALS_PER_CLASS, FEATURE_COUNT = 20, 10
DESIGNS = [(10, 5), (10, 10), (20, 5), (20, 20), (40, 5), (40, 40)]
"""(participants, folds). Equal counts leave one participant out at a time."""


def cross_validate(rng, cohort_count, participant_count, fold_count):
    """Accuracy and AUC, each (cohorts, participants), in percentage points above chance."""
    shape = (cohort_count, participant_count, 2, TRIALS_PER_CLASS, FEATURE_COUNT)
    trials = rng.standard_normal(shape, dtype=np.float32)
    folds = np.arange(participant_count) % fold_count
    trains = folds[:, None] != folds
    means = np.einsum("pq,cqkf->cpkf", trains / trains.sum(axis=1, keepdims=True), trials.mean(axis=3), optimize=True)
    weights, midpoints = means[:, :, 1] - means[:, :, 0], means.mean(axis=2)
    decisions = np.einsum("cpktf,cpf->cpkt", trials, weights) - (weights * midpoints).sum(axis=2)[..., None, None]
    negative, positive = decisions[:, :, 0], decisions[:, :, 1]
    accuracy = ((positive > 0).mean(axis=2) + (negative <= 0).mean(axis=2)) / 2
    auc = (positive[..., None] > negative[..., None, :]).mean(axis=(2, 3))
    return 100 * accuracy - 50, 100 * auc - 50


def measure_error_rates(scores, cross_validated):
    """The percentages of cohorts that are reproduced, and whose interval covers chance, for each of `scores`."""
    accuracy, auc = scores
    decisions = [decide_difference(points, cross_validated=cross_validated) for points in accuracy]
    auc_intervals = [compute_t_interval(points, cross_validated=cross_validated) for points in auc]
    outcomes = {
        "reproduced": [decision.verdict == REPRODUCED for decision in decisions],
        "accuracy covered": [decision.low <= 0 <= decision.high for decision in decisions],
        "AUC covered": [low <= 0 <= high for _, low, high in auc_intervals],
    }
    return {name: 100 * np.mean(values) for name, values in outcomes.items()}


def measure_anova_rate(accuracy, cross_validated):
    """The percentage of effects with p < .05, when each four cohorts' scores are the cells of one 2 × 2 design."""
    designs = accuracy[: len(accuracy) // 4 * 4].reshape(-1, 2, 2, accuracy.shape[1]).transpose(0, 3, 1, 2)
    tables = [compute_two_by_two_anova(cells, ("a", "b"), cross_validated=cross_validated) for cells in designs]
    return 100 * np.mean([table.p.to_numpy() < 0.05 for table in tables])


def main(cohort_count=2000):
    rng, rows = np.random.default_rng(0), []
    for participant_count, fold_count in DESIGNS:
        scores = cross_validate(rng, cohort_count, participant_count, fold_count)
        for corrected in (False, True):
            design = {"participants": participant_count, "folds": fold_count, "corrected": corrected}
            anova = {"ANOVA rejects": measure_anova_rate(scores[0], corrected)}
            rows.append(design | measure_error_rates(scores, corrected) | anova)
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.1f}".format))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
