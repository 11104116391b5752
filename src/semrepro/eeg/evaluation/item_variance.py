"""The part of a mean score's variance that comes from the sample of items, which all participants share.

If an item happens to resemble the other class, it lowers every participant's score alike, and the spread between
participants does not show it. A mean score's error is approximately the sum of its trials' influences t. With t_pi the
influence of participant p's trials of item i, items add Σ_i [(Σ_p t_pi)² − Σ_p t_pi²] to its variance.
"""

from typing import Literal

import pandas as pd

from semrepro.eeg.evaluation.items import normalize_item
from semrepro.eeg.evaluation.scores import is_predicted_positive
from semrepro.stats.participants import CROSS_VALIDATION_VARIANCE_FACTOR


def compute_influences(predictions: pd.DataFrame, score: Literal["auc", "balanced_accuracy"]) -> pd.Series:
    """t_pi for the mean `score` of one model in one window, indexed by item and participant."""
    participants, labels = predictions.participant, predictions.label
    by_class = predictions.probability.groupby([participants, labels])
    class_sizes = by_class.transform("size")
    if score == "auc":
        # The share of the other class's trials that this trial is correctly ordered against.
        by_participant = predictions.probability.groupby(participants)
        share_below = (by_participant.rank() - by_class.rank()) / (by_participant.transform("size") - class_sizes)
        values = share_below.where(labels == 1, 1 - share_below)
    else:
        values = (is_predicted_positive(predictions) == (labels == 1)) / 2
    centred = values - values.groupby([participants, labels]).transform("mean")
    influences = centred / class_sizes / participants.nunique()
    return influences.groupby([predictions["item"].map(normalize_item), participants]).sum()


def estimate_item_variance(influences: pd.Series) -> float:
    """The variance that items add. Each item also trains the others' models, which doubles it as for participants."""
    covariance_sum = (influences.groupby(level="item").sum() ** 2).sum() - (influences**2).sum()
    return CROSS_VALIDATION_VARIANCE_FACTOR * max(float(covariance_sum), 0)
