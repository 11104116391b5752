import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.evaluation.item_variance import compute_influences, estimate_item_variance
from semrepro.eeg.evaluation.scores import compute_scores
from semrepro.eeg.evaluation.statistics import Inference
from semrepro.stats.participants import compute_t_interval

PARTICIPANT_COUNT, ITEM_COUNT, FOLD_COUNT = 10, 80, 5


def predict_null_cohort(seed, item_sd):
    """A nearest-mean classifier on unseen participants and items. Items have responses, and the classes do not."""
    random = np.random.default_rng(seed)
    signals = random.normal(size=(PARTICIPANT_COUNT, ITEM_COUNT, 20)) + item_sd * random.normal(size=(ITEM_COUNT, 20))
    participants, items = np.indices(signals.shape[:2])
    labels, outputs = items % 2, np.empty(items.shape)
    for participant_fold, item_fold in np.ndindex(FOLD_COUNT, FOLD_COUNT):
        held_out = participants % FOLD_COUNT == participant_fold, items // 2 % FOLD_COUNT == item_fold
        training, test = ~held_out[0] & ~held_out[1], held_out[0] & held_out[1]
        negative, positive = (signals[training & (labels == label)].mean(axis=0) for label in (0, 1))
        outputs[test] = (signals[test] - (negative + positive) / 2) @ (positive - negative)
    columns = {"participant": participants, "item": items.astype(str), "label": labels, "probability": 0.5 + outputs}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def measure_coverage(score, item_sd, cohort_count):
    """The share of intervals that cover chance without the items' variance, and with it."""
    covered = []
    for seed in range(cohort_count):
        predictions = predict_null_cohort(seed, item_sd)
        values = compute_scores(predictions, [])[score]
        variances = 0, estimate_item_variance(compute_influences(predictions, score))
        intervals = (compute_t_interval(values, cross_validated=True, item_variance=v) for v in variances)
        covered.append([low <= 0.5 <= high for _, low, high in intervals])
    return np.mean(covered, axis=0)


@pytest.mark.parametrize("score", ["auc", "balanced_accuracy"])
def test_intervals_on_unseen_items_cover_chance_only_with_the_items_variance(score):
    without, with_items = measure_coverage(score, item_sd=1, cohort_count=100)
    assert without < 0.85
    assert with_items >= 0.93


def test_the_items_variance_raises_p_as_it_widens_the_interval():
    scores = pd.DataFrame({"model": "lda", "auc": np.linspace(0.55, 0.65, 12)})
    plain, widened = (
        Inference(0, cross_validated=False).summarise_auc(scores.assign(item_variance=variance), ["model"]).iloc[0]
        for variance in (0, 0.1**2)
    )
    assert plain.low > 0.5 > widened.low
    assert plain.p < 0.001
    assert widened.p == pytest.approx(0.17, abs=0.03)  # t = 0.1 / 0.1004 with 11 degrees of freedom
