"""Score the decoders on real recordings in five folds by participant, as docs/decoders.md does.

python benchmarks/decoders.py DIRECTORY CLASS_0 CLASS_1 [--models lda recommended]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import brier_score_loss, roc_auc_score

from semrepro.eeg import AttentionGRUClassifier
from semrepro.eeg.cohort import TERMINAL_WINDOW
from semrepro.eeg.evaluation.splits import make_folds
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings

MODELS = ["lda", "mlp", "xdawn", "recommended", "recommended_aligned"]
FOLD_COUNT = 5


def load_cohort(directory, classes):
    """The trials of each sub-*-epo.fif in `directory` after the default preprocessing, by participant."""
    settings = PreprocessingSettings(congruent=classes[0], incongruent=classes[1])
    paths = {path.name.removesuffix("-epo.fif"): path for path in sorted(directory.glob("*-epo.fif"))}
    return {name: preprocess_recordings(name, [path], settings) for name, path in paths.items()}


def score_models(models, training, test, window="whole"):
    """One row per model and test participant."""
    channels = find_common_channels(training)
    X = np.concatenate([extract_window(trials, channels, window, TERMINAL_WINDOW) for trials in training])
    y = np.concatenate([trials.label for trials in training])
    groups = np.concatenate([[trials.participant] * len(trials.label) for trials in training])
    for name in models:
        model = AttentionGRUClassifier() if name == "attention_gru" else build_estimator(name, training[0].rate, 0)
        start = time.process_time()
        model.fit(X, y, groups)
        seconds = time.process_time() - start
        for trials in test:
            probability = model.predict_proba(extract_window(trials, channels, window, TERMINAL_WINDOW))[:, 1]
            yield {
                "model": name,
                "participant": trials.participant,
                "auc": roc_auc_score(trials.label, probability),
                "accuracy": np.mean((probability > 0.5) == trials.label),
                "brier": brier_score_loss(trials.label, probability),
                "fit_seconds": seconds,
            }


def cross_validate(models, cohort, test_sets):
    """The rows of `score_models` with each of `test_sets`, lists of participants, held out in turn."""
    splits = (([cohort[name] for name in cohort if name not in test], map(cohort.get, test)) for test in test_sets)
    return pd.DataFrame([row for training, test in splits for row in score_models(models, training, list(test))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("classes", nargs=2)
    parser.add_argument("--models", nargs="+", default=[*MODELS, "eegnet", "attention_gru"])
    arguments = parser.parse_args()
    cohort = load_cohort(arguments.directory, arguments.classes)
    partitions = {
        "Round-robin folds": [list(cohort)[start::FOLD_COUNT] for start in range(FOLD_COUNT)],
        "The folds of a run with seed 0": [fold.test for fold in make_folds(list(cohort), FOLD_COUNT, 2, 0)],
    }
    for title, test_sets in partitions.items():
        rows = cross_validate(arguments.models, cohort, test_sets)
        aucs, by_model = (
            rows.pivot(index="participant", columns="model", values="auc"),
            rows.groupby("model", sort=False),
        )
        table = by_model[["auc", "accuracy"]].mean().assign(fit_seconds=by_model["fit_seconds"].median())
        table["se_of_difference"] = aucs.sub(aucs["recommended"], axis=0).sem() if "recommended" in aucs else np.nan
        print(title, table.round(4).to_string(), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
