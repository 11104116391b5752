import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.io.summary import summarize_recordings
from semrepro.eeg.preprocessing import arrays
from semrepro.eeg.preprocessing.arrays import check_cohort, check_length_confound, extract_window, find_common_channels
from semrepro.errors import InputError


def test_channel_order_case_sets_and_rates_change_nothing(workspace):
    workspace.save_signals(workspace.make_raw(), "sub-01_raw.fif")
    workspace.save_signals(
        workspace.make_raw(channels=[name.upper() for name in workspace.CHANNELS[::-1]], rate=256.0), "sub-02_raw.fif"
    )
    larger = workspace.make_raw(channels=["T7", *workspace.CHANNELS], rate=1000.0)
    workspace.save_signals(
        larger.apply_function(lambda _: 5e-5 * np.sin(20 * larger.times), picks=["T7"]), "sub-03_raw.fif"
    )
    workspace.save_signals(workspace.make_epochs(rate=500.0), "sub-04-epo.fif")
    cohort = workspace.preprocess_cohort(reference="average")
    check_cohort(cohort, None)
    channels = find_common_channels(cohort)
    assert len(channels) == 12
    assert channels == find_common_channels(cohort[::-1])
    first, *rest = (extract_window(trials, channels, "whole", None)[..., 3:-3] for trials in cohort)
    assert first.max() == pytest.approx(40 * 11 / 12, abs=0.2)
    for other in rest:
        np.testing.assert_allclose(other, first, atol=0.1)


def test_a_few_missing_channels_are_interpolated_and_many_are_refused(workspace):
    raw = workspace.make_raw(channels=workspace.CHANNELS[:-1])
    workspace.save_signals(raw.apply_function(lambda signal: signal + 2e-5 * np.sin(20 * raw.times)))
    trials = workspace.preprocess_participant(window=[-0.2, 0.2])
    data = extract_window(trials, workspace.CHANNELS, "whole", None)
    np.testing.assert_allclose(data[:, -1], data[:, -2], atol=0.2)
    with pytest.raises(InputError, match=r"sub-01 lacks 2 of the model's 3 channels \(T7, T8\)"):
        extract_window(trials, ["Cz", "T7", "T8"], "whole", None)


def test_the_terminal_window_counts_from_each_trials_onset(workspace):
    workspace.save_signals(
        workspace.make_epochs(metadata=pd.DataFrame({"phrase": [0.0, 0.1, 0.2, 0.3]})), "sub-01-epo.fif"
    )
    moving = extract_window(workspace.preprocess_participant(terminal_onset="phrase"), ["Cz"], "terminal", [0.0, 0.5])
    assert (moving.shape, moving[:, 0].argmax(axis=1).tolist()) == ((4, 1, 25), [20, 15, 10, 5])
    assert (
        extract_window(workspace.preprocess_participant(), ["Cz"], "terminal", [0.3, 0.5])[:, 0].argmax(axis=1).tolist()
        == [5] * 4
    )


def test_lengths_that_predict_the_label_are_refused():
    rng = np.random.default_rng(0)
    label = np.arange(400) % 2
    for size in (8, 40, 400):
        check_length_confound(rng.uniform(2, 3, size), label[:size])
    check_length_confound(np.full(400, 3.0), label)
    with pytest.raises(InputError, match="length alone tells the classes apart"):
        check_length_confound(rng.uniform(2, 3, 400) + 0.5 * label, label)


def iterate_checks(workspace, terminal=None, **settings):
    """The check of headers, and that of the preprocessed trials."""
    yield lambda: summarize_recordings(
        discover_recordings(workspace.directory), workspace.make_settings(**settings), terminal
    )
    yield lambda: check_cohort(workspace.preprocess_cohort(**settings), terminal)


@pytest.mark.parametrize(
    ("second", "settings", "message"),
    [
        ({}, {"terminal": [0.5, 1.5]}, r"terminal reaches from 0.5 to 1.5 s .* outside the epoch \(-0.2 to 0.8 s\)"),
        ({}, {"congruent": ["congruent", "typo"]}, r"(?s)names 'typo', which no recording has.*incongruent × "),
        ({}, {"exclude_channels": ["Fpp"]}, "exclude_channels names 'Fpp'"),
        ({"tmax": 0.6}, {}, "eeg.data.window comes out as .* for sub-01 but .* for sub-02"),
        ({"channels": ["Cz", "T7", "T8"]}, {"reference": "average"}, "share 1 EEG channels"),
        ({"channels": ["Cz", "Pz"]}, {}, "sub-02 lacks 10 of"),
        ({"names": ["congruent"] * 4}, {}, r"(?s)sub-02.*one class only"),
    ],
)
def test_participants_who_do_not_fit_together_are_refused(workspace, second, settings, message):
    workspace.save_signals(workspace.make_epochs(), "sub-01-epo.fif")
    workspace.save_signals(workspace.make_epochs(**second), "sub-02-epo.fif")
    for check in iterate_checks(workspace, **settings):
        with pytest.raises(InputError, match=message):
            check()


def test_both_checks_find_a_length_confound_and_too_many_values(workspace, monkeypatch):
    lengths = pd.DataFrame({"length": [0.5, 0.7] * 12})
    workspace.save_signals(
        workspace.make_epochs(metadata=lengths, onsets=np.arange(1.0, 25), names=workspace.NAMES * 6, seconds=26),
        "a-epo.fif",
    )
    for check in iterate_checks(workspace, duration="length", reject=None):
        with pytest.raises(InputError, match="length alone"):
            check()
    monkeypatch.setattr(arrays, "MAX_COHORT_VALUES", 100)
    for check in iterate_checks(workspace, reject=None):
        with pytest.raises(InputError, match="over the limit of 100"):
            check()
