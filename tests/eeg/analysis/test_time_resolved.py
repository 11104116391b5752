import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mne.decoding import GeneralizingEstimator, SlidingEstimator
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from semrepro.eeg.analysis.clusters import find_clusters
from semrepro.eeg.analysis.time_resolved import compute_auc, decode_over_time, fit_sliding_lda, make_time_tables
from semrepro.eeg.evaluation.splits import make_folds

ANALYSES = ["time_resolved", "temporal_generalization"]


def decode(cohort, generalize=True):
    folds = make_folds([trials.participant for trials in cohort], 4, 2, 0)
    return folds, decode_over_time(cohort, folds, None, generalize=generalize)


@pytest.mark.parametrize("channel_count", [1, 6])
def test_scores_equal_mnes(make_cohort, channel_count):
    cohort = make_cohort(8, participant_count=4, trial_count=21)
    for trials in cohort:
        trials.data, trials.channels = trials.data[:, -channel_count:, 12:18], trials.channels[-channel_count:]
        trials.times = trials.times[12:18]
    folds, courses = decode(cohort)
    training = [trials for trials in cohort if trials.participant in folds[0].training]
    index = courses.participants.index(folds[0].test[0])
    X, y = (np.concatenate([getattr(trials, name) for trials in training]) for name in ("data", "label"))
    for wrapper, actual in ((SlidingEstimator, courses.sliding), (GeneralizingEstimator, courses.generalization)):
        classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
        peer = wrapper(classifier, scoring="roc_auc", verbose="error").fit(X.astype(float), y)
        np.testing.assert_allclose(actual[index], peer.score(cohort[index].data, cohort[index].label), atol=1e-12)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=12))
def test_the_auc_with_ties_equals_scikit_learns(scores):
    label = np.arange(len(scores)) % 2
    assert compute_auc(np.array([scores]), label) == pytest.approx([roc_auc_score(label, scores)])


def test_a_constant_time_point_gets_zero_weights(make_cohort):
    (trials,) = make_cohort(participant_count=1)
    trials.data[..., 0] = 0
    assert not fit_sliding_lda([trials.data], [trials.label])[0].any()


def test_the_cluster_covers_the_effect(make_cohort):
    tables = make_time_tables(decode(make_cohort(8))[1], ANALYSES, True, 0)
    clusters = tables["clusters"].query("p < 0.05")
    assert clusters["analysis"].tolist() == ANALYSES
    assert (clusters["start"].between(0.2, 0.4) & clusters["end"].between(0.4, 0.6)).all()
    assert tables["time_resolved"].groupby("time")["auc"].mean().idxmax() == pytest.approx(0.4, abs=0.05)


def test_a_test_participant_affects_no_other_score_of_the_fold(make_cohort):
    cohort = make_cohort(8)
    folds, before = decode(cohort, generalize=False)
    changed, other = map(before.participants.index, folds[0].test)
    cohort[changed].data *= -100
    np.testing.assert_array_equal(decode(cohort, generalize=False)[1].sliding[other], before.sliding[other])


def test_times_end_with_the_shortest_sentence(make_cohort):
    cohort = make_cohort()
    cohort[2].data[3, :, 20:] = np.nan
    courses = decode(cohort)[1]
    assert courses.generalization.shape == (8, 20, 20)
    assert np.isfinite(courses.sliding).all()


@pytest.mark.parametrize("shape", [(30,), (6, 6)])
def test_clusters_of_independent_scores_equal_mnes(shape):
    scores = np.random.default_rng(0).normal(0.5, 1, (7, *shape))
    _, masks, expected, _ = mne.stats.permutation_cluster_1samp_test(
        scores, stats.t.ppf(0.95, 6), "all", tail=1, verbose="error"
    )
    assert len(masks) > 2
    assert sorted(p for _, p in find_clusters(scores, False, 0)) == pytest.approx(sorted(expected))


def test_null_cohorts_rarely_have_a_cluster_and_often_without_the_correction(make_cohort):
    scores = [decode(make_cohort(trial_count=20, seed=seed), generalize=False)[1].sliding - 0.5 for seed in range(100)]
    corrected, uncorrected = (
        np.mean([any(p < 0.05 for _, p in find_clusters(cohort, cross_validated, 0)) for cohort in scores])
        for cross_validated in (True, False)
    )
    assert corrected <= 0.08 < uncorrected
