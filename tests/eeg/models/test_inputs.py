"""MNE Epochs as the input of an estimator that is fitted from Python."""

import mne
import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

from semrepro.eeg import GradedRegressor, Recommended, ShrinkageLDA
from semrepro.eeg.models.store import load_model, save_model
from semrepro.errors import InputError

CHANNELS = ["Fz", "Cz", "Pz", "Oz", "C3", "C4"]
RATE = 100.0


@pytest.fixture(scope="module")
def cohort(make_cohort):
    return make_cohort(participants=3)


@pytest.fixture
def epochs(cohort):
    """The cohort in volts, with a stimulus channel that holds the label."""
    trigger = np.broadcast_to(cohort.y[:, None, None], cohort.X[:, :1].shape)
    info = mne.create_info([*CHANNELS, "STI"], RATE, ["eeg"] * 6 + ["stim"])
    events = np.column_stack([100 * np.arange(len(cohort.y)), 0 * cohort.y, cohort.y + 11])
    return mne.EpochsArray(np.concatenate([cohort.X * 1e-6, trigger], axis=1), info, events, -0.1, verbose="error")


def test_epochs_give_their_rate_channels_and_classes(name, make_model, epochs, tmp_path):
    X, y = epochs.get_data("eeg"), epochs.events[:, 2]
    expected = make_model(name, RATE).fit(X, y).predict_proba(X)
    save_model(make_model(name).fit(epochs), {}, tmp_path)
    model, _ = load_model(tmp_path, trust=True)
    reordered = epochs.copy().reorder_channels(CHANNELS[::-1]).rename_channels(str.upper)
    np.testing.assert_allclose(model.predict_proba(reordered), expected, atol=1e-6)
    assert model.classes_.tolist() == [11, 12]


def test_cross_validates_on_epochs(epochs, cohort):
    options = {"groups": cohort.groups, "cv": LeaveOneGroupOut(), "scoring": "roc_auc", "error_score": "raise"}
    scores = cross_val_score(Recommended(), epochs, cohort.y, params={"groups": cohort.groups}, **options)
    expected = cross_val_score(Recommended(RATE), cohort.X, cohort.y, params={"groups": cohort.groups}, **options)
    np.testing.assert_allclose(scores, expected, atol=0.01)
    assert scores.min() > 0.9


def test_the_regressor_takes_epochs(epochs, cohort):
    assert GradedRegressor().fit(epochs, cohort.y, cohort.groups).score(epochs, cohort.y) > 0.5


def test_epochs_that_start_earlier_are_cropped(epochs):
    cropped = epochs.copy().crop(0, 0.15)
    model = ShrinkageLDA().fit(cropped)
    np.testing.assert_array_equal(model.predict_proba(epochs), model.predict_proba(cropped))


def test_a_channel_that_is_bad_in_any_training_epochs_is_excluded(epochs):
    first, second = epochs[:60], epochs[60:]
    second.info["bads"] = ["Oz"]
    assert ShrinkageLDA().fit([first, second]).input_spec_.channel_names == ["Fz", "Cz", "Pz", "C3", "C4"]


@pytest.mark.parametrize(
    ("modify", "message"),
    [
        (lambda epochs: epochs.drop_channels("Pz"), "lack channels.*Pz"),
        (lambda epochs: epochs.info["bads"].append("Pz"), "mark them as bad: Pz"),
        (lambda epochs: epochs.resample(50), "at 100 Hz from -0.1 s, but these are at 50 Hz"),
        (lambda epochs: epochs.crop(0), "from -0.1 s, but these are at 100 Hz from 0 s"),
    ],
)
def test_refuses_incompatible_epochs(epochs, modify, message):
    model = ShrinkageLDA().fit(epochs)
    modify(epochs)
    with pytest.raises(InputError, match=message):
        model.predict_proba(epochs)


def test_a_model_of_microvolts_refuses_epochs_in_volts(epochs, cohort):
    with pytest.raises(InputError, match="same unit"):
        ShrinkageLDA(RATE).fit(*cohort).predict_proba(epochs)
