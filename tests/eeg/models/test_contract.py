"""What every classifier promises."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags

from semrepro.eeg.models.store import load_model, save_model


@pytest.fixture(scope="module")
def cohorts(make_cohort):
    return make_cohort(effect=2).split_participants(5)


@pytest.fixture(scope="module")
def model(name, fit_model, cohorts):
    return fit_model(name, cohorts[0])


@pytest.fixture(scope="module")
def X(cohorts):
    return cohorts[1].list_participants()[0].X


def pad_with_nan(X, lengths, times):
    longer = np.pad(X, [(0, 0), (0, 0), (0, times - X.shape[2])])
    return np.where(np.arange(times) < np.reshape(lengths, (-1, 1, 1)), longer, np.nan)


def test_finds_an_effect_in_new_participants(model, cohorts):
    assert cohorts[1].compute_auc(model) > 0.8


@pytest.mark.parametrize("channel_count", [1, 2, 3])
def test_finds_an_effect_on_a_sparse_montage(name, fit_model, make_cohort, channel_count):
    training, test = make_cohort(effect=3, channels=channel_count).split_participants(5)
    assert test.compute_auc(fit_model(name, training)) > 0.8


def test_is_at_chance_without_an_effect(name, fit_model, make_cohort):
    training, test = make_cohort(effect=0, participants=25).split_participants(5)
    assert test.compute_auc(fit_model(name, training)) == pytest.approx(0.5, abs=0.065)  # three standard errors


def test_gives_probabilities_and_their_classes(model, X):
    probabilities = model.predict_proba(X)
    assert is_classifier(model)
    assert probabilities.shape == (len(X), 2)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(model.predict(X), model.classes_[probabilities.argmax(axis=1)])


def test_fits_the_same_again_and_changes_no_input(name, fit_model, model, cohorts, X):
    before = cohorts[0].X.copy(), X.copy()
    np.testing.assert_array_equal(fit_model(name, cohorts[0]).predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(cohorts[0].X, before[0])
    np.testing.assert_array_equal(X, before[1])


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
    ],
)
def test_passes_the_checks_of_scikit_learn_that_need_no_2d_input(name, make_model, check):
    getattr(estimator_checks, check)(name, make_model(name))


def test_declares_its_input(model):
    tags = get_tags(model)
    assert (tags.input_tags.three_d_array, tags.input_tags.two_d_array) == (True, False)
    assert not tags.classifier_tags.multi_class


def test_refuses_another_unit(model, X):
    with pytest.raises(ValueError, match="same unit"):
        model.predict_proba(X * 1e-6)


def test_a_clone_is_unfitted(model, X):
    with pytest.raises(NotFittedError):
        clone(model).predict_proba(X)


def test_the_order_of_trials_changes_nothing(model, X):
    order = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_allclose(model.predict_proba(X[order]), model.predict_proba(X)[order], atol=1e-6)


def test_predicting_changes_no_state(model, X):
    before = model.predict_proba(X)
    model.predict_proba(100 * X[::-1] + 5)
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_only_the_aligned_decoder_reads_other_trials(name, model, X):
    alone = np.concatenate([model.predict_proba(trial[None]) for trial in X])
    assert np.allclose(alone, model.predict_proba(X), atol=1e-5) == (name != "recommended_aligned")


def test_padding_changes_no_prediction(name, fit_model, cohorts, X):
    rng = np.random.default_rng(0)
    training, times = cohorts[0], X.shape[2]
    lengths, new_lengths = (rng.integers(times - 8, times + 1, len(trials)) for trials in (training.X, X))
    exact, overpadded = (
        fit_model(name, training._replace(X=pad_with_nan(training.X, lengths, end))) for end in (times, times + 9)
    )
    expected = exact.predict_proba(pad_with_nan(X, new_lengths, times))
    np.testing.assert_allclose(exact.predict_proba(pad_with_nan(X, new_lengths, times + 20)), expected, atol=1e-6)
    np.testing.assert_allclose(overpadded.predict_proba(pad_with_nan(X, new_lengths, times)), expected, atol=1e-4)


def test_padding_reveals_no_label(name, fit_model, make_cohort):
    """All of class 1 is shorter, and the signals have a mean that differs from a constant padding value."""
    noise = make_cohort(effect=0, participants=25)
    training, test = noise._replace(X=pad_with_nan(noise.X + 3, 30 - 5 * noise.y, 30)).split_participants(5)
    assert test.compute_auc(fit_model(name, training)) == pytest.approx(0.5, abs=0.065)


def test_handles_an_average_reference_and_a_flat_channel(name, fit_model, make_cohort):
    cohort = make_cohort(effect=3)
    cohort.X[:] -= cohort.X.mean(axis=1, keepdims=True)
    cohort.X[:, 1] = 0
    training, test = cohort.split_participants(5)
    assert test.compute_auc(fit_model(name, training)) > 0.8


@pytest.mark.parametrize(
    "size",
    [
        {"participants": 1, "trials": 2},
        {"participants": 2, "trials": 4, "channels": 1},
        {"participants": 2, "trials": 4, "times": 2},
        {"participants": 2, "trials": 4, "channels": 40, "times": 5},
    ],
    ids=str,
)
def test_handles_little_data(name, fit_model, make_cohort, size):
    cohort = make_cohort(**size)
    assert np.isfinite(cohort.predict_probabilities(fit_model(name, cohort))).all()


def test_refuses_bad_input(name, fit_model, model, cohorts, X):
    training = cohorts[0]
    with pytest.raises(ValueError, match="class"):
        fit_model(name, training._replace(y=training.y * 0))
    with pytest.raises(ValueError, match="channels"):
        model.predict_proba(X[:, :3])
    with pytest.raises(ValueError, match="times"):
        model.predict_proba(X[0])
    gap = X.copy()
    gap[0, 0, 3] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.predict_proba(gap)


def test_predicts_the_same_after_saving(name, model, X, tmp_path):
    save_model(model, {"window": "whole"}, tmp_path)
    loaded, description = load_model(tmp_path, trust=name == "own")
    assert description == {"window": "whole"}
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
