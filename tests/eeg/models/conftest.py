from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import semrepro.eeg
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.models.registry import DECODERS
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.simulate import simulate_participant

GRU_ATTENTION = {"attention_gru": True, "gru": False}


class Cohort(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    def select_trials(self, selection):
        return Cohort(*(array[selection] for array in self))

    def split_participants(self, training_count):
        return self.select_trials(self.groups < training_count), self.select_trials(self.groups >= training_count)

    def list_participants(self):
        return [self.select_trials(self.groups == group) for group in np.unique(self.groups)]

    def predict_probabilities(self, model):
        return np.concatenate([model.predict_proba(part.X)[:, 1] for part in self.list_participants()])

    def compute_auc(self, model):
        return np.mean([roc_auc_score(part.y, model.predict_proba(part.X)[:, 1]) for part in self.list_participants()])


def _make_cohort(effect=1.5, participants=8, trials=40, channels=6, times=30, offset=0.0, seed=0):
    """A Gaussian peak on half the channels in class 1, in white noise. `offset` is its SD between participants."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(participants), trials)
    y = np.concatenate([rng.permutation(np.arange(trials) % 2) for _ in range(participants)])
    pattern = np.outer(np.arange(channels) % 2 == 0, np.exp(-0.5 * (12 * (np.arange(times) / times - 0.6)) ** 2))
    amplitude = effect * y + offset * rng.standard_normal(participants)[groups]
    X = rng.standard_normal((len(y), channels, times)) + amplitude[:, None, None] * pattern
    return Cohort(X.astype(np.float32), y, groups)


def _stack_trials(cohort, window="whole"):
    channels = find_common_channels(cohort)
    return Cohort(
        np.concatenate([extract_window(trials, channels, window, (0, 1)) for trials in cohort]),
        np.concatenate([trials.label for trials in cohort]),
        np.repeat(np.arange(len(cohort)), [len(trials.label) for trials in cohort]),
    )


@cache
def _simulate_cohort(participants, **simulation):
    """Each window of a preprocessed simulated cohort, and the cloze probabilities."""
    settings = PreprocessingSettings(window=(0, 4), terminal_onset="terminal_onset", target="cloze", ocular="none")
    names = [f"sub-{index:02}" for index in range(participants)]
    cohort = [preprocess_epochs(name, simulate_participant(name, 7, **simulation), settings) for name in names]
    windows = {window: _stack_trials(cohort, window) for window in ("whole", "terminal")}
    return windows | {"cloze": np.concatenate([trials.target for trials in cohort])}


def _make_model(name, rate=50.0):
    if name in GRU_ATTENTION:
        return semrepro.eeg.AttentionGRUClassifier(hidden=5, attention=GRU_ATTENTION[name], augmentation=5, epochs=6)
    if name == "eegnet":
        return semrepro.eeg.EEGNet(rate, step_count=25, learning_rate=0.02)
    return build_estimator("sklearn.linear_model:LogisticRegression" if name == "own" else name, rate, 0)


@pytest.fixture(scope="session", params=[*DECODERS, "own", *GRU_ATTENTION])
def name(request):
    """Every classifier in turn."""
    return request.param


@pytest.fixture(scope="session")
def make_cohort():
    return _make_cohort


@pytest.fixture(scope="session")
def stack_trials():
    return _stack_trials


@pytest.fixture(scope="session")
def simulate_cohort():
    return _simulate_cohort


@pytest.fixture(scope="session")
def make_model():
    return _make_model


@pytest.fixture(scope="session")
def fit_model():
    return lambda name, cohort, rate=50.0: _make_model(name, rate).fit(*cohort)
