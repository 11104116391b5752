"""Print the UCI and simulated scores of docs/decoders.md: `python benchmarks/decoders_uci.py UCI_DIRECTORY`."""

import argparse
from pathlib import Path

import pandas as pd
from decoders import MODELS, cross_validate, load_cohort, score_models

from semrepro.eeg.cohort import SENTENCE_SECONDS
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.simulate import simulate_participant

SEEDS, EFFECTS, TRAINING_COUNT, TEST_COUNT = (1, 2, 3), (2, 4, 8), 13, 20


def score_uci(directory):
    cohort = load_cohort(directory, ("match", "nomatch"))
    trial_count = sum(len(trials.label) for trials in cohort.values())
    print(f"UCI: {len(cohort)} participants, {trial_count} trials, one left out")
    by_model = cross_validate(MODELS, cohort, [[name] for name in cohort]).groupby("model", sort=False)
    return by_model[["auc", "accuracy", "brier"]].mean().assign(auc_sd=by_model["auc"].std())


def score_simulation():
    print(
        f"Simulated: mean AUC over {len(SEEDS)} cohorts of {TRAINING_COUNT} training and {TEST_COUNT} test participants"
    )
    settings = PreprocessingSettings(window=(0, SENTENCE_SECONDS), terminal_onset="terminal_onset", ocular="none")
    names = [f"sub-{index + 1:02}" for index in range(TRAINING_COUNT + TEST_COUNT)]
    rows = []
    for effect in EFFECTS:
        for seed in SEEDS:
            cohort = [
                preprocess_epochs(name, simulate_participant(name, seed, effect=effect), settings) for name in names
            ]
            for window in ("terminal", "whole"):
                scores = score_models(MODELS, cohort[:TRAINING_COUNT], cohort[TRAINING_COUNT:], window)
                rows += [row | {"window": window, "effect": effect} for row in scores]
    return pd.DataFrame(rows).pivot_table("auc", "model", ["window", "effect"]).loc[MODELS]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    print(score_uci(parser.parse_args().directory).round(3).to_string(), end="\n\n")
    print(score_simulation().round(3).to_string())
