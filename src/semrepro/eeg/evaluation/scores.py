"""Scores by participant. "Incongruent" is the positive class."""

import numpy as np
import pandas as pd

SCORES = ["accuracy", "recall", "precision", "auc", "balanced_accuracy"]


def is_predicted_positive(predictions: pd.DataFrame) -> pd.Series:
    """Whether each trial's more probable class is "incongruent"."""
    return predictions.probability > 0.5


def compute_scores(predictions: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """`SCORES` for each participant within each combination of the columns `by`.

    They equal scikit-learn's, including a precision of 0 where no trial is predicted positive, but take one pass over
    the thousands of groups that a run scores. AUC is Mann and Whitney's U over the product of the class sizes.
    """
    keys = [predictions[column] for column in (*by, "participant")]
    positive, predicted = predictions.label == 1, is_predicted_positive(predictions)
    trials = pd.DataFrame(
        {
            "positives": positive,
            "negatives": ~positive,
            "predicted_positives": predicted,
            "true_positives": positive & predicted,
            "true_negatives": ~positive & ~predicted,
            "positive_ranks": predictions.probability.groupby(keys).rank() * positive,
        }
    )
    counts = trials.groupby(keys, sort=False).sum()
    scores = {
        "accuracy": (counts.true_positives + counts.true_negatives) / (counts.positives + counts.negatives),
        "recall": counts.true_positives / counts.positives,
        "precision": counts.true_positives / np.maximum(counts.predicted_positives, 1),
        "auc": (counts.positive_ranks - counts.positives * (counts.positives + 1) / 2)
        / (counts.positives * counts.negatives),
        "balanced_accuracy": (counts.true_positives / counts.positives + counts.true_negatives / counts.negatives) / 2,
    }
    return pd.DataFrame(scores).reset_index()


def compute_correlations(estimates: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r of `estimate` with `target` within each window and participant; NaN where either is constant."""
    pairs = estimates.groupby(["window", "participant"], sort=False)[["target", "estimate"]].corr()
    return pairs.xs("target", level=-1).estimate.rename("r").reset_index()
