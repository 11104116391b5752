"""Calibrate the effect size of the default simulated cohort.

The default is the smallest of `EFFECTS` at which the GRU with attention, at the classifier's defaults, is above chance
on the whole sentence in every cohort of `SEEDS`: its 95% interval over the 20 test participants lies above 50%, as
the claim `above_chance` requires. The default run uses none of these seeds.

    python benchmarks/eeg_calibration.py
"""

from semrepro.eeg.design import resolve_design
from semrepro.eeg.evaluation.fitting import fit_model
from semrepro.eeg.evaluation.scores import compute_scores
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.settings import EegSettings
from semrepro.eeg.simulate import simulate_cohort
from semrepro.robustness import RobustnessSettings
from semrepro.stats.participants import compute_t_interval

EFFECTS = (2, 4, 8, 15, 25)
SEEDS = (101, 102, 103)


def measure_accuracy(effect: float, seed: int) -> tuple[float, float, float]:
    """The mean balanced accuracy in percent, and its 95% interval."""
    design = resolve_design(EegSettings(simulation={"effect": effect}), RobustnessSettings(), seed)
    cohort = {
        name: preprocess_epochs(name, epochs, design.preprocessing)
        for name, epochs in simulate_cohort(design.settings.simulation, seed)
    }
    task = design.list_fits("attention_gru", "whole")["main"][0]
    outcome = fit_model(task, [cohort[name] for name in task.training]).predict(cohort[name] for name in design.judged)
    return compute_t_interval(100 * compute_scores(outcome.predictions, []).balanced_accuracy)


def main() -> None:
    for effect in EFFECTS:
        results = [measure_accuracy(effect, seed) for seed in SEEDS]
        print(f"| {effect} µV |", *(f"{mean:.1f} [{low:.1f}, {high:.1f}] |" for mean, low, high in results))
        if all(low > 50 for _, low, _ in results):
            print(f"The calibrated effect is {effect} µV.")
            return


if __name__ == "__main__":
    main()
