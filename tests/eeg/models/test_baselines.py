"""The baselines against the field's own implementations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mne.time_frequency import tfr_array_morlet
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from semrepro.eeg.models.linear import compute_bin_means, solve_shrunk_covariance
from semrepro.eeg.models.time_frequency import FREQUENCIES, make_wavelet_matrix


@given(trials=st.integers(5, 60), features=st.integers(2, 60))
def test_the_shrunk_solution_is_that_of_scikit_learn(trials, features):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((trials, features)) @ rng.standard_normal((features, features))
    rows -= rows.mean(axis=0)
    target = rng.standard_normal(features)
    np.testing.assert_allclose(
        solve_shrunk_covariance(rows, target), np.linalg.solve(ledoit_wolf(rows)[0], target), atol=1e-9
    )


def test_the_last_bin_may_be_short():
    np.testing.assert_array_equal(compute_bin_means(np.arange(8.0), rate=50), [1, 4, 6.5])


def test_xdawn_is_the_standard_pipeline_of_pyriemann(make_cohort, fit_model):
    from pyriemann.estimation import XdawnCovariances
    from pyriemann.tangentspace import TangentSpace

    training, test = make_cohort(effect=1, channels=32, times=50).split_participants(5)
    standard = make_pipeline(XdawnCovariances(4, estimator="scm"), TangentSpace(), LogisticRegression(max_iter=1000))
    expected = standard.fit(training.X.astype(float), training.y).decision_function(test.X.astype(float))
    assert np.corrcoef(fit_model("xdawn", training).decision_function(test.X), expected)[0, 1] > 0.99


def test_the_wavelets_give_the_transform_of_mne():
    X = np.random.default_rng(0).standard_normal((2, 3, 100))
    expected = tfr_array_morlet(X, 50.0, FREQUENCIES, FREQUENCIES / 2, zero_mean=True, decim=6, output="complex")
    np.testing.assert_allclose((X @ make_wavelet_matrix(100, 50.0)).reshape(expected.shape), expected, atol=1e-5)


def test_lda_scores_about_60_percent_at_4_microvolts(simulate_cohort, fit_model):
    training, test = simulate_cohort(25, effect=4)["terminal"].split_participants(13)
    assert fit_model("lda", training).score(test.X, test.y) == pytest.approx(0.6, abs=0.04)


def test_a_change_in_power_is_found_by_time_frequency_and_not_by_amplitudes(simulate_cohort, fit_model):
    training, test = simulate_cohort(12, effect=0, power_effect=15)["terminal"].split_participants(7)
    assert test.compute_auc(fit_model("time_frequency", training)) > 0.8
    assert test.compute_auc(fit_model("lda", training)) == pytest.approx(0.5, abs=0.09)
