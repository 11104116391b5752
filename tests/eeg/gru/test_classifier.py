import itertools
import subprocess
import sys
import tracemalloc

import mne
import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from semrepro.eeg import AttentionGRUClassifier
from semrepro.eeg.gru import training
from semrepro.eeg.gru.schedule import FitGroup, Schedule
from semrepro.eeg.gru.search import SearchFold, search_grid
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.trials import TrialSet
from semrepro.errors import InputError

EFFECT = slice(30, 40)


def simulate_trials(trials, seed, effect=1.5):
    """Simulated trials in volts, with an effect in a sixth of the time."""
    y = np.arange(trials) % 2
    X = np.random.default_rng(seed).normal(size=(trials, 6, 60))
    X[:, :3, EFFECT] += effect * y[:, None, None]
    return X * 1e-5, y


@pytest.mark.parametrize(("effect", "minimum", "maximum"), [(1.5, 0.95, 1), (0, 0.4, 0.6)])
def test_learns_a_planted_effect_and_attends_to_it(effect, minimum, maximum):
    model = AttentionGRUClassifier().fit(*simulate_trials(300, 0, effect))
    X, y = simulate_trials(400, 1, effect)
    assert minimum <= model.score(X, y) <= maximum
    weights = model.attention_weights(X)
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    assert (weights[y == 1][:, EFFECT].sum(axis=1).mean() > 0.5) == (effect > 0)


@pytest.mark.parametrize(
    ("hidden", "fold_count", "epochs", "has_gpu", "expected"),
    [
        (64, 10, 300, True, "cuda"),
        (20, 10, 300, False, "cpu"),
        (20, 10, 3, True, "cpu"),
        (20, 1, 3000, True, "cpu"),
        (256, 1, 30, True, "cuda"),
    ],
)
def test_auto_selects_a_gpu_only_for_long_and_parallel_work(monkeypatch, hidden, fold_count, epochs, has_gpu, expected):
    monkeypatch.setattr(training, "has_gpu", lambda: has_gpu)
    trials = TrialSet(np.zeros((1, 31, 200)), np.array([200]))
    group = FitGroup(0, None, None, Schedule(100, 5, 32, 0), 0.5, [Hyperparameters(hidden, 5, 0)])
    assert training.resolve_device("auto", trials, [group] * fold_count, epochs) == expected


def test_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(training, "has_gpu", lambda: False)
    with pytest.raises(InputError, match="no GPU"):
        AttentionGRUClassifier(device="cuda").fit(*simulate_trials(10, 0))


def test_the_search_scores_the_classifiers_own_networks():
    (X, y), (X_validation, y_validation) = simulate_trials(50, 0), simulate_trials(41, 1)
    grid = [Hyperparameters(*point) for point in itertools.product([3, 6], [0, 3], [0, 0.1])]
    fold = SearchFold(np.arange(50), np.arange(50, 91), seed=4)
    curves = search_grid(np.r_[X, X_validation], np.r_[y, y_validation], [fold], grid, TrainingSettings(True), 2)
    assert len(curves) == 8 * 8
    for row in curves.iloc[::7].itertuples():
        model = AttentionGRUClassifier(row.hidden, True, row.augmentation, row.l2, row.epoch, random_state=4).fit(X, y)
        likelihood = model.predict_proba(X_validation)[np.arange(41), y_validation]
        assert row.validation_loss == pytest.approx(-np.log(likelihood).mean())
        assert row.steps == model.n_steps_


@pytest.mark.parametrize("attention", [True, False])
def test_padding_and_neighbours_change_no_prediction(attention):
    X, y = simulate_trials(40, 0)
    model = AttentionGRUClassifier(attention=attention, epochs=1).fit(X, y)
    padded = np.pad(X, [(0, 0), (0, 0), (0, 9)], constant_values=np.nan)
    padded[3, :, 45:] = np.nan
    probabilities = model.predict_proba(padded)
    np.testing.assert_array_equal(probabilities[3], model.predict_proba(X[3:4, :, :45])[0])
    np.testing.assert_array_equal(probabilities[4:], model.predict_proba(X[::-1])[::-1][4:])


def test_works_in_scikit_learn_with_epochs_and_text_labels():
    X, y = simulate_trials(120, 0)
    names = np.array(["match", "violation"])[y]
    info = mne.create_info([*"abcdef", "STI"], 50, ["eeg"] * 6 + ["stim"])
    stimulus = np.ones((120, 1, 60)) * y[:, None, None]
    epochs = mne.EpochsArray(np.concatenate([X, stimulus], axis=1), info, verbose=False)
    pipeline = make_pipeline(FunctionTransformer(), AttentionGRUClassifier())
    best = GridSearchCV(pipeline, {"attentiongruclassifier__epochs": [0.01, 6]}, cv=2, error_score="raise")
    best.fit(epochs, names)
    assert best.best_params_ == {"attentiongruclassifier__epochs": 6}
    assert best.best_estimator_[-1].input_spec_.channel_names == [*"abcdef"]
    reordered = epochs.copy().reorder_channels([*"fedcba"])
    np.testing.assert_array_equal(best.predict_proba(reordered), best.predict_proba(X))
    assert set(best.predict(X)) == {"match", "violation"}


def test_cross_val_score_takes_epochs():
    X, y = simulate_trials(120, 0)
    epochs = mne.EpochsArray(X, mne.create_info(6, 50, "eeg"), verbose=False)
    scores = cross_val_score(AttentionGRUClassifier(), epochs, y, cv=2, scoring="roc_auc", error_score="raise")
    np.testing.assert_array_equal(scores, cross_val_score(AttentionGRUClassifier(), X, y, cv=2, scoring="roc_auc"))


def test_the_search_imports_neither_scikit_learn_nor_torch():
    code = "import sys, semrepro.eeg.gru.search; print(sorted({'sklearn', 'torch', 'mne'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_memory_does_not_grow_with_augmentation():
    X, y = simulate_trials(200, 0)

    def measure_peak_memory(augmentation):
        tracemalloc.start()
        AttentionGRUClassifier(augmentation=augmentation, epochs=0.1).fit(X, y)
        maximum = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return maximum

    measure_peak_memory(1)
    assert measure_peak_memory(50) < 1.1 * measure_peak_memory(5)


def test_bad_input_is_named():
    X, y = simulate_trials(10, 0)
    with pytest.raises(InputError, match="two classes"):
        AttentionGRUClassifier().fit(X, np.zeros(10))
    with pytest.raises(ValueError, match="hidden"):
        AttentionGRUClassifier(hidden=0).fit(X, y)
    with pytest.raises(InputError, match="fitted on 6 channels"):
        AttentionGRUClassifier().fit(X, y).predict(X[:, :5])
    X[2, 1, 7] = np.nan
    with pytest.raises(InputError, match="NaN"):
        AttentionGRUClassifier().fit(X, y)
