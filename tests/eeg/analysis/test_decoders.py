"""Activation patterns, and decoding within participants."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.eeg.analysis.patterns import compute_patterns
from semrepro.eeg.analysis.settings import WITHIN_DECODERS
from semrepro.eeg.analysis.within import assign_folds, score_within_participants
from semrepro.eeg.evaluation.tasks import Window

WHOLE = [Window(name="whole")]


def test_patterns_show_the_source_and_not_the_channel_that_cancels_noise(make_cohort):
    windows = [*WHOLE, Window(name="terminal", terminal=(0.2, 0.6))]
    table = compute_patterns(make_cohort(15), ["lda", "recommended"], windows, 0)
    for _, rows in table.groupby(["model", "window"]):
        peak = rows.loc[rows["activation"].idxmin()]
        assert (peak["channel"], peak["time"]) == ("Pz", pytest.approx(0.4, abs=0.05))
        assert rows.query("channel == 'Fz'")["activation"].abs().max() < 0.2 * -peak["activation"]


def test_an_effect_whose_sign_varies_by_participant_is_decoded_within_each(make_cohort):
    cohort = make_cohort(20, participant_count=2)
    cohort[1].data *= -1
    cohort[1].run = np.arange(40) // 10
    scores = score_within_participants(cohort, WITHIN_DECODERS, WHOLE, 0)
    assert scores.query("model != 'time_frequency'")["auc"].min() > 0.8
    assert set(zip(scores["split"], scores["fold_count"], strict=True)) == {("blocks", 5), ("runs", 4)}


def test_drift_does_not_predict_classes_that_come_in_series(make_cohort):
    cohort, rng = make_cohort(participant_count=20, trial_count=100), np.random.default_rng(0)
    for trials in cohort:
        trials.label = np.arange(100) // 10 % 2
        trials.data += 3 * rng.standard_normal(trials.data.shape).cumsum(axis=0)  # shuffled folds would score near 1
    assert score_within_participants(cohort, ["lda"], WHOLE, 0)["auc"].mean() < 0.65


@pytest.mark.parametrize("run", [None, np.arange(40) // 20])
def test_classes_that_were_recorded_one_after_the_other_have_no_split(run):
    assert assign_folds(np.arange(40) // 20, run) is None


@given(st.lists(st.integers(0, 1), min_size=1, max_size=80), st.integers(1, 40))
def test_folds_are_contiguous_and_hold_both_classes(labels, run_length):
    label, run = np.array(labels), np.arange(len(labels)) // run_length
    if assignment := assign_folds(label, run):
        split, folds = assignment
        assert (np.diff(folds) >= 0).all()
        assert all(set(label[folds == fold]) == {0, 1} for fold in range(folds.max() + 1))
        assert split == "blocks" or not np.diff(folds)[np.diff(run) == 0].any()
