import numpy as np
import pytest

from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.models.store import UnpicklableModelError, save_model
from semrepro.errors import InputError

LAB_MODULE = """
import torch
from mne.decoding import Vectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

pipeline_instance = make_pipeline(Vectorizer(), LogisticRegression())

def make_lambda_pipeline():
    return make_pipeline(FunctionTransformer(lambda X: X.mean(axis=2)), LogisticRegression())

def make_misconfigured_model():
    return LogisticRegression(C=-1)

class RefusesPickle(LogisticRegression):
    def __reduce__(self):
        raise RuntimeError("Serialization of parametrized modules is only supported through state_dict()")

class UsesGlobalGenerator(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X + torch.randn(X.shape).numpy(), y)

class FailsLikeTorch(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("Kernel size can't be greater than actual input size")

class NeedsGroups(LogisticRegression):
    def fit(self, X, y, groups):
        self.participants_ = len(set(groups))
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def lab_module(tmp_path, monkeypatch):
    (tmp_path / "lab_models.py").write_text(LAB_MODULE)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(
    ("path", "flattened"),
    [
        ("lab_models:pipeline_instance", False),
        ("lab_models.make_lambda_pipeline", False),
        ("sklearn.svm.LinearSVC", True),
    ],
)
def test_takes_an_instance_a_function_or_a_class(make_cohort, path, flattened):
    training, test = make_cohort().split_participants(5)
    model = build_estimator(path, 50, 0).fit(*training)
    assert model.flattened_ == flattened
    assert test.compute_auc(model) > 0.8


def test_passes_on_the_participants(make_cohort):
    assert (
        build_estimator("lab_models:NeedsGroups", 50, 0).fit(*make_cohort(participants=3)).estimator_.participants_ == 3
    )


@pytest.mark.parametrize("path", ["sklearn.tree:ExtraTreeClassifier", "lab_models:UsesGlobalGenerator"])
def test_the_seed_reaches_the_estimator(make_cohort, path):
    training, test = make_cohort(effect=0).split_participants(2)
    first, repeated, other = (build_estimator(path, 50, seed).fit(*training).predict(test.X) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, repeated)
    assert (first != other).any()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("no_such_lab:Model", "cannot be imported"),
        ("lab_models:Missing", "cannot be imported"),
        ("sklearn.pipeline:Pipeline", "cannot be constructed"),
        ("sklearn.preprocessing:StandardScaler", "not a classifier"),
        ("sklearn.linear_model:Ridge", "not a classifier"),
        ("lab_models:make_misconfigured_model", "could not be fitted"),
        ("lab_models:FailsLikeTorch", "could not be fitted.*\n.*Kernel size"),
    ],
)
def test_names_the_cause_of_an_unusable_model(make_cohort, path, message):
    with pytest.raises(InputError, match=message):
        build_estimator(path, 50, 0).fit(*make_cohort())


@pytest.mark.parametrize("path", ["lab_models:make_lambda_pipeline", "lab_models:RefusesPickle"])
def test_an_unpicklable_estimator_is_scored_and_not_saved(make_cohort, tmp_path, path):
    training, test = make_cohort().split_participants(5)
    model = build_estimator(path, 50, 0).fit(*training)
    with pytest.raises(UnpicklableModelError, match="not saved, because it cannot be pickled"):
        save_model(model, {}, tmp_path / "model")
    assert not (tmp_path / "model").exists()
    assert test.compute_auc(model) > 0.8
