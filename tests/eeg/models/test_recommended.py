import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import balanced_accuracy_score

from semrepro.eeg.models.calibration import fit_log_odds
from semrepro.eeg.models.linear import center_within_groups
from semrepro.eeg.models.offset import estimate_offset
from semrepro.eeg.models.template import Sources
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError

RECOMMENDED_DECODERS = ["recommended", "recommended_aligned"]
for_both_decoders = pytest.mark.parametrize("decoder", RECOMMENDED_DECODERS)


@pytest.mark.parametrize(
    ("dataset", "classes", "reference", "min_gain"),
    [("uci", ("match", "nomatch"), "average", 0.08), ("erp-core-n400-cpz", ("related", "unrelated"), None, 0.01)],
)
def test_beats_lda_on_real_recordings(reference_data, stack_trials, fit_model, dataset, classes, reference, min_gain):
    settings = PreprocessingSettings(congruent=classes[0], incongruent=classes[1], reference=reference)
    paths = sorted((reference_data / "eeg" / dataset).glob("*.fif"))
    cohort = stack_trials([preprocess_recordings(path.name, [path], settings) for path in paths])
    folds = [[cohort.select_trials((cohort.groups % 5 == k) == is_test) for is_test in (0, 1)] for k in range(5)]
    lda, *recommended = (
        np.mean([test.compute_auc(fit_model(name, training)) for training, test in folds])
        for name in ["lda", *RECOMMENDED_DECODERS]
    )
    assert min(recommended) > lda + min_gain


@pytest.mark.parametrize("window", ["whole", "terminal"])
def test_no_baseline_is_better_on_the_simulated_cohort(simulate_cohort, fit_model, window):
    training, test = simulate_cohort(25, effect=4)[window].split_participants(13)
    scores = {
        name: test.compute_auc(fit_model(name, training)) for name in [*RECOMMENDED_DECODERS, "lda", "mlp", "xdawn"]
    }
    assert set(sorted(scores, key=scores.get)[-2:]) == set(RECOMMENDED_DECODERS), scores


@for_both_decoders
@pytest.mark.parametrize("effect", [0, 0.4])
def test_probabilities_are_calibrated(make_cohort, fit_model, decoder, effect):
    """Over several cohorts, since each calibration has a sampling error of its own."""
    splits = [
        make_cohort(effect, participants=24, channels=20, offset=0.1, seed=seed).split_participants(12)
        for seed in range(16)
    ]
    probability = np.concatenate(
        [test.predict_probabilities(fit_model(decoder, training)) for training, test in splits]
    )
    y = np.concatenate([test.y for _, test in splits])
    for part in np.array_split(probability.argsort(), 4):
        assert y[part].mean() == pytest.approx(probability[part].mean(), abs=0.06)


@for_both_decoders
def test_finds_a_wave_of_unknown_latency(make_cohort, fit_model, decoder):
    cohort = make_cohort(effect=1.0, participants=16, times=50)
    X = np.concatenate([cohort.X, make_cohort(effect=0, participants=16, times=50, seed=1).X], axis=2)
    shifts = np.random.default_rng(0).integers(0, 50, len(X))
    shifted = np.stack([np.roll(trial, shift, axis=1) for trial, shift in zip(X, shifts, strict=True)])
    training, test = cohort._replace(X=shifted).split_participants(10)
    model = fit_model(decoder, training)
    with_every_feature = test.compute_auc(model)
    model.weights_ = np.eye(5)[0]
    assert 1 - with_every_feature < (1 - test.compute_auc(model)) / 2


def test_the_kernel_model_finds_a_class_with_two_different_responses(make_cohort, fit_model):
    """Class 1 has a peak on one channel at either of two times, and class 0 has neither or both."""
    cohort = make_cohort(effect=0, participants=20, channels=1, times=50)
    peaks = np.exp(-0.5 * ((np.arange(50) - np.array([[15], [35]])) / 3) ** 2)
    has_first = np.random.default_rng(1).random(len(cohort.y)) < 0.25
    cohort.X[:, 0] += 2 * np.column_stack([has_first, has_first != cohort.y]) @ peaks
    training, test = cohort.split_participants(14)
    model = fit_model("recommended", training)
    with_kernel = test.compute_auc(model)
    model.weights_[2] = 0
    assert with_kernel > max(0.87, test.compute_auc(model) + 0.08)


@for_both_decoders
def test_finds_a_change_in_power(simulate_cohort, fit_model, decoder):
    training, test = simulate_cohort(12, effect=0, power_effect=15)["terminal"].split_participants(7)
    assert test.compute_auc(fit_model(decoder, training)) > 0.8


@for_both_decoders
def test_neither_units_nor_one_huge_artefact_matter(make_cohort, fit_model, decoder):
    training, test = make_cohort(effect=0.8).split_participants(5)
    clean = fit_model(decoder, training)
    in_volts = test._replace(X=test.X * 1e-6).predict_probabilities(
        fit_model(decoder, training._replace(X=training.X * 1e-6))
    )
    np.testing.assert_allclose(in_volts, test.predict_probabilities(clean), atol=1e-3)
    expected = test.compute_auc(clean)
    training.X[0, :2] += 1e4
    test.X[0, :2] += 1e4
    assert test.compute_auc(fit_model(decoder, training)) == pytest.approx(expected, abs=0.02)


@for_both_decoders
def test_works_at_a_high_rate_and_from_one_participant(make_cohort, fit_model, decoder):
    training, test = make_cohort(effect=0.4, participants=3, trials=80, times=253).split_participants(1)
    assert test.compute_auc(fit_model(decoder, training, rate=256)) > 0.9


@for_both_decoders
def test_the_order_of_training_trials_changes_nothing(make_cohort, fit_model, decoder):
    training, test = make_cohort(effect=0.8).split_participants(5)
    shuffled = training.select_trials(np.random.default_rng(0).permutation(len(training.y)))
    expected = test.predict_probabilities(fit_model(decoder, training))
    np.testing.assert_allclose(test.predict_probabilities(fit_model(decoder, shuffled)), expected, atol=1e-4)


@for_both_decoders
def test_learns_from_unequal_classes(make_cohort, fit_model, decoder):
    cohort = make_cohort(effect=0.7, participants=30, trials=80, offset=0.2)
    training, test = cohort.select_trials((cohort.y == 0) | (np.arange(len(cohort.y)) % 4 == 0)).split_participants(12)
    model = fit_model(decoder, training)
    assert test.compute_auc(model) > 0.9
    assert test.predict_probabilities(model).mean() == pytest.approx(test.y.mean(), abs=0.03)


def test_refuses_classes_that_only_differ_between_participants(make_cohort, fit_model):
    cohort = make_cohort()
    with pytest.raises(InputError, match="No training participant"):
        fit_model("recommended", cohort._replace(y=cohort.groups % 2))


def test_alignment_removes_offsets_between_participants(make_cohort, fit_model):
    training, test = make_cohort(effect=1, participants=24, offset=1).split_participants(12)
    plain, aligned = (
        np.mean((test.predict_probabilities(fit_model(name, training)) > 0.5) == test.y)
        for name in RECOMMENDED_DECODERS
    )
    assert aligned > max(0.87, plain + 0.1)


def test_alignment_removes_a_source_of_noise_that_training_never_saw(make_cohort, fit_model):
    training, test = make_cohort(effect=0.8, participants=16).split_participants(8)
    test.X[:, 0] += 5 * np.random.default_rng(0).standard_normal(test.X[:, 0].shape)
    plain, aligned = (test.compute_auc(fit_model(name, training)) for name in RECOMMENDED_DECODERS)
    assert aligned > plain + 0.03


@pytest.mark.parametrize("counts", [(40, 8), (8, 40), (40, 0), (0, 40), (1, 0), (1, 1), (0, 3)], ids=str)
def test_alignment_is_sound_with_unequal_classes_and_few_trials(make_cohort, fit_model, counts):
    """Subtracting the batch's mean would put about half of a batch of one class on the wrong side."""
    training, test = make_cohort(effect=1, participants=50, trials=80, offset=0.2).split_participants(10)
    model = fit_model("recommended_aligned", training)
    batches = [
        participant.select_trials(
            np.concatenate([np.flatnonzero(participant.y == label)[:n] for label, n in enumerate(counts)])
        )
        for participant in test.list_participants()
    ]
    y, predicted = np.concatenate([b.y for b in batches]), np.concatenate([model.predict(b.X) for b in batches])
    assert (balanced_accuracy_score(y, predicted) if all(counts) else np.mean(y == predicted)) > 0.85


def test_denoising_recovers_a_pattern_that_noise_hides():
    rng = np.random.default_rng(0)
    pattern = np.outer(rng.standard_normal(40), np.exp(-0.5 * ((np.arange(100) - 60) / 4) ** 2))
    pattern /= np.linalg.norm(pattern)
    average = 20 * pattern + rng.standard_normal(pattern.shape)
    assert np.vdot(average, pattern) / np.linalg.norm(average) < 0.4
    assert np.vdot(Sources.decompose_average(average, 50.0).denoise_average(), pattern) > 0.88


@pytest.mark.parametrize("truth", [[0.8, 0.3, 0, 0, 0], [0, 0, 0.8, -0.5, 0]], ids=str)
def test_calibration_recovers_true_weights_and_drops_a_useless_amplitude(truth):
    rng = np.random.default_rng(0)
    features = rng.normal(1, 2, (5000, 5))
    y = (rng.random(5000) < expit(features @ truth - 1)).astype(int)
    weights, intercept = fit_log_odds(features, y, np.arange(5000) % 10)
    np.testing.assert_allclose([*weights, intercept], [*truth, -1], atol=0.08)
    assert weights[4] == 0


def test_calibration_never_inverts_a_predictor():
    features = np.random.default_rng(0).standard_normal((200, 5))
    weights, _ = fit_log_odds(features, (features[:, :3].sum(axis=1) < 0).astype(int), np.zeros(200, int))
    assert ((weights[:3] > 0) & (weights[:3] < 0.02)).all()


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(-9, 9)), min_size=1))
def test_centring_subtracts_each_groups_mean(pairs):
    groups, values = map(np.array, zip(*pairs, strict=True))
    expected = [value - values[groups == group].mean() for group, value in pairs]
    np.testing.assert_allclose(center_within_groups(values[:, None], groups)[:, 0], expected, atol=1e-12)


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=30))
def test_mirrored_scores_have_the_mirrored_offset(scores):
    (mean, variance), (mirrored, same) = (
        estimate_offset(sign * np.array(scores), 2.0, np.ones(2), 0.5, 1.0) for sign in (1, -1)
    )
    assert (mean, variance) == pytest.approx((-mirrored, same), abs=1e-6)
