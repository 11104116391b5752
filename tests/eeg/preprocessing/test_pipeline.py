import tracemalloc

import mne
import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from semrepro.eeg.io import plan
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs, preprocess_recordings
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError

EVENTS = ["onset trial_type", "2 congruent", "4 incongruent", "6 congruent", "8 incongruent"]


def overwrite_channels(raw, channels, value, start=0.0, stop=np.inf):
    """Set channels to `value` volts between two times."""
    inside = (raw.times >= start) & (raw.times < stop)
    return raw.apply_function(lambda signal: np.where(inside, value, signal), picks=list(channels))


def make_sine(raw, microvolts):
    return microvolts * 1e-6 * np.sin(2 * np.pi * 3 * raw.times)


def test_the_average_reference_and_baseline_are_zero(workspace):
    raw = workspace.make_raw()
    workspace.save_signals(raw.apply_function(lambda signal: signal + 1e-5 * raw.times, picks=["Fz"]))
    trials = workspace.preprocess_participant(reference="average")
    np.testing.assert_allclose(trials.data.mean(axis=1), 0, atol=1e-5)
    np.testing.assert_allclose(trials.data[..., trials.times < 0].mean(axis=2), 0, atol=1e-5)
    assert (trials.baseline, trials.span, trials.data.dtype) == ([-0.2, 0], [-0.2, 0.8], np.float32)


def test_reference_channels_are_subtracted_and_left_out(workspace):
    raw = workspace.make_raw()
    workspace.save_signals(raw.apply_function(lambda signal: signal + make_sine(raw, 20)))
    trials = workspace.preprocess_participant(reference=["cz", "Oz"], exclude_channels=["FZ"])
    assert set(workspace.CHANNELS) - set(trials.channels) == {"Cz", "Oz", "Fz"}
    np.testing.assert_allclose(trials.data[:, 0].min(axis=1), [-5, -10, -15, -20], atol=0.1)


def test_a_stated_baseline_may_lie_outside_the_window(workspace):
    raw = workspace.make_raw()
    workspace.save_signals(raw.apply_function(lambda signal: signal + 1e-5 * raw.times))
    trials = workspace.preprocess_participant(window=[0.2, 0.6], baseline=[-1.0, -0.5])
    np.testing.assert_allclose(trials.data[0, 0], 10 * (trials.times + 0.76), atol=0.05)


def test_epochs_without_time_before_the_event_get_no_baseline(workspace):
    workspace.save_signals(workspace.make_epochs(tmin=0), "sub-01-epo.fif")
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.baseline, trials.times[0]) == ([10, 20, 30, 40], None, 0)
    assert any("no baseline" in note for note in trials.notes)


@pytest.mark.parametrize("eye", ["EOG1", "VEOG_lower", "hEOG", "EEG VEOG", "IO1", "LOC", "EXG3", "ECG"])
def test_eye_channels_typed_as_eeg_are_left_out(workspace, eye):
    workspace.save_signals(workspace.make_raw(channels=[*workspace.CHANNELS, eye]))
    trials = workspace.preprocess_participant()
    assert trials.channels == list(workspace.CHANNELS)
    assert any(eye in note for note in trials.notes)


def test_no_standard_electrode_is_taken_for_an_eye(workspace):
    names = mne.channels.make_standard_montage("colin27_1005").ch_names
    workspace.save_signals(workspace.make_raw(channels=names, seconds=10))
    assert workspace.preprocess_participant().channels == names


def test_channels_tsv_gives_types_and_bad_marks_and_may_say_n_a(workspace):
    raw = workspace.make_raw(names=None, channels=[*workspace.CHANNELS, "Left", "VEOG", "Pulse"]).set_channel_types(
        {"Pulse": "misc"}
    )
    others = [f"{name.upper()} n/a n/a" for name in (*workspace.CHANNELS[1:], "VEOG", "Pulse")]
    workspace.write_bids(EVENTS, raw, channels=["name type status", "Fz EEG bad", "Left HEOG good", *others])
    trials = workspace.preprocess_participant()
    assert (trials.channels, trials.bad_channels) == (list(workspace.CHANNELS), {"Fz": "marked bad; interpolated"})


def test_channels_tsv_may_spell_names_another_way_if_it_keeps_their_order(workspace):
    table = ["name type", *(f"{name} EEG" for name in workspace.CHANNELS), "Left EOG"]
    workspace.write_bids(EVENTS, workspace.make_raw(names=None, channels=[*workspace.CHANNELS, "Ch13"]), channels=table)
    assert workspace.preprocess_participant().channels == list(workspace.CHANNELS)
    workspace.write_bids(
        EVENTS,
        workspace.make_raw(names=None, channels=["Ch13", *workspace.CHANNELS]),
        channels=table,
        name="sub-02/eeg/sub-02",
    )
    with pytest.raises(InputError, match="describes a channel 'Left' that the recording lacks, and omits Ch13"):
        workspace.preprocess_cohort()


@pytest.mark.parametrize("defect", ["flat", "missing samples", "noisy", "marked bad"])
def test_a_bad_channel_is_interpolated_and_costs_no_trial(workspace, defect):
    raw = workspace.make_raw()
    raw.apply_function(lambda signal: signal + make_sine(raw, 20))
    overwrite_channels(
        raw,
        ["P3"],
        {"flat": 0.003, "missing samples": np.nan, "noisy": make_sine(raw, 900)}.get(defect, make_sine(raw, -40)),
    )
    raw.info["bads"] = ["P3"] * (defect == "marked bad")
    workspace.save_signals(raw)
    trials = workspace.preprocess_participant(window=[-0.2, 0.2], highpass=0.1)
    assert (trials.dropped, trials.bad_channels) == ([], {"P3": f"{defect}; interpolated"})
    np.testing.assert_allclose(trials.data[:, trials.channels.index("P3")], trials.data[:, 0], atol=0.2)


def test_interpolation_follows_the_neighbours(workspace):
    raw = workspace.make_raw()
    raw.apply_function(lambda signal: signal + make_sine(raw, 20), picks=["O1", "O2", "Oz", "P3", "P4", "Pz"])
    workspace.save_signals(overwrite_channels(raw, ["Oz"], 0))
    trials = workspace.preprocess_participant(window=[-0.2, 0.2])
    np.testing.assert_allclose(trials.data[:, -1], trials.data[:, -2], rtol=0.15, atol=0.1)


def test_bad_channels_may_differ_between_runs(workspace):
    for run, bad in enumerate(["P3", "F4"]):
        raw = workspace.make_raw(first=10 + 40 * run, channels=workspace.CHANNELS[:: 1 - 2 * run])
        raw.info["bads"] = [bad]
        workspace.save_signals(overwrite_channels(raw, [bad], make_sine(raw, 5000)), f"sub-01_run-{run}_raw.fif")
    trials = workspace.preprocess_participant()
    assert workspace.get_peak_amplitudes(trials) == [10, 20, 30, 40, 50, 60, 70, 80]
    assert trials.bad_channels == dict.fromkeys(["F4", "P3"], "marked bad in 4 of 8 trials; interpolated")


@pytest.mark.parametrize("epoched", [False, True])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_missing_samples_cost_only_their_own_trial(workspace, epoched, value):
    raw = overwrite_channels(
        overwrite_channels(workspace.make_raw(), ["Cz"], value, 4.3, 4.31), workspace.CHANNELS, value, 6.9, 7.7
    )
    workspace.save_signals(mne.Epochs(raw, tmin=-0.2, tmax=0.8, baseline=None) if epoched else raw, "sub-01.fif")
    trials = workspace.preprocess_participant(highpass=0.1)
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == ([10, 30, 40], [(1, "missing samples")])
    assert np.isfinite(trials.data).all()


def test_a_trial_with_many_flat_channels_is_dropped(workspace):
    workspace.save_signals(overwrite_channels(workspace.make_raw(), workspace.CHANNELS[:6], 0, 5.5, 7.5))
    assert workspace.preprocess_participant().dropped == [(2, "too many flat or bad channels")]


def test_extreme_trials_are_dropped_unless_rejection_is_off(workspace):
    workspace.save_signals(overwrite_channels(workspace.make_raw(), ["Fz"], 3e-4, 6.2, 6.5))
    trials = workspace.preprocess_participant()
    assert (trials.dropped, trials.trial.tolist()) == ([(2, "over 200 µV")], [0, 1, 3])
    assert workspace.preprocess_participant(reject=None).dropped == []


def test_a_participant_who_would_lose_every_trial_stops_the_run(simulation):
    with pytest.raises(InputError, match=r"(?s)every trial was dropped \(over 10 µV × 60\).*eeg.preprocess.reject"):
        simulation.preprocess(reject=10)


def test_labels_affect_no_signal(workspace):
    workspace.save_signals(overwrite_channels(workspace.make_raw(), ["P3"], 0))
    swapped = workspace.preprocess_participant(congruent="incongruent", incongruent="congruent", reference="average")
    np.testing.assert_array_equal(swapped.data, workspace.preprocess_participant(reference="average").data)


def test_padding_after_a_sentence_changes_nothing_and_the_epochs_are_left_alone(workspace):
    epochs = workspace.make_epochs(metadata=pd.DataFrame({"length": [0.6, 0.7, 0.6, 0.7]}))
    before = epochs.get_data()
    trials = preprocess_epochs("a", epochs, workspace.make_settings(duration="length"))
    np.testing.assert_array_equal(epochs.get_data(), before)
    assert np.isfinite(trials.data[:, 0]).sum(axis=1).tolist() == [40, 45, 40, 45]
    for padding in (1.0, np.nan):
        padded = epochs.copy().apply_function(lambda signal, v=padding: np.where(epochs.times > 0.699, v, signal))
        np.testing.assert_array_equal(
            preprocess_epochs("a", padded, workspace.make_settings(duration="length")).data, trials.data
        )


def test_trials_round_trip_and_resolve_their_settings(workspace):
    path = workspace.save_signals(
        overwrite_channels(workspace.make_epochs(tmin=0, tmax=0.7), ["P3"], 0), "sub-01-epo.fif"
    )
    trials = preprocess_recordings("sub-01", [path], workspace.make_settings())
    trials.dropped.append((9, "no onset"))
    trials.save(workspace.directory / "saved")
    np.testing.assert_equal(vars(Trials.load(workspace.directory / "saved")), vars(trials))

    new = preprocess_recordings(
        "new",
        [workspace.save_signals(workspace.make_raw(rate=333.0), "new_raw.fif")],
        trials.resolve_settings(workspace.make_settings()),
        labelled=False,
    )
    np.testing.assert_array_equal(new.times, trials.times)
    assert new.baseline is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"window": [0, 2]},
            "eeg.data.window is 0 to 2 s, but the epochs of .*sub-01-epo.fif run from -0.200 to 0.800",
        ),
        ({"baseline": [-0.5, 0]}, "eeg.preprocess.baseline is -0.5 to 0 s"),
        ({"window": [0, 0.04]}, "holds 2 samples"),
        ({"reference": ["M1"]}, r"no channel 'M1' to use as the reference \(found: Fz"),
        ({"target": "cloze"}, "sub-01-epo.fif has no column 'cloze'"),
    ],
)
def test_settings_that_do_not_fit_the_file_are_refused(workspace, settings, message):
    workspace.save_signals(workspace.make_epochs(), "sub-01-epo.fif")
    with pytest.raises(InputError, match=message):
        workspace.preprocess_participant(**settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": [-200, 800]}, "not milliseconds"),
        ({"window": [1, 0]}, "start must come before"),
        ({"baseline": [None, 200]}, "not milliseconds"),
        ({"baseline": [0]}, r"is not auto, null or \[start, end\]"),
        ({"lowpass": 30}, "rate of at least 75"),
        ({"congruent": [1], "incongruent": [1]}, "both congruent and incongruent"),
    ],
)
def test_impossible_settings_are_refused(workspace, settings, message):
    with pytest.raises(ValidationError, match=message):
        workspace.make_settings(**settings)


@pytest.mark.parametrize("limit", ["MAX_VALUE_COUNT", "MAX_TRIAL_VALUE_COUNT"])
def test_size_limits(workspace, monkeypatch, limit):
    monkeypatch.setattr(plan, limit, 2000)
    workspace.save_signals(workspace.make_raw())
    with pytest.raises(InputError, match="over the limit of 2,000"):
        workspace.preprocess_participant()


def test_memory_does_not_grow_with_the_length_of_the_recording(workspace):
    """Ten minutes of 64 channels at 1024 Hz are 315 MB once MNE has loaded them."""
    onsets = np.arange(120) * 5.0 + 1
    raw = workspace.make_raw(names=None, rate=1024.0, channels=[f"E{number}" for number in range(64)])
    raw.set_annotations(None).apply_function(lambda signal: signal + make_sine(raw, 20))
    header = workspace.save_signals(raw, "sub-01_eeg.vhdr")
    signals = header.with_suffix(".eeg")
    signals.write_bytes(signals.read_bytes() * 50)
    events = pd.DataFrame({"onset": onsets, "trial_type": workspace.NAMES * 30})
    events.to_csv(workspace.directory / "sub-01_events.tsv", sep="\t", index=False)
    tracemalloc.start()
    trials = workspace.preprocess_participant(highpass=0.1, reference="average")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert trials.data.shape == (120, 64, 50)
    assert peak < 100e6


@pytest.mark.parametrize(
    ("baseline", "expected"), [([None, 0], [-0.4, 0]), ([0.2, None], [0.2, 0.6]), ([None, None], [-0.4, 0.6])]
)
def test_a_null_limit_of_the_baseline_is_the_windows(workspace, baseline, expected):
    workspace.save_signals(workspace.make_raw())
    assert workspace.preprocess_participant(window=[-0.4, 0.6], baseline=baseline).baseline == expected


def test_a_rejection_names_its_channels_the_largest_first(workspace):
    raw = overwrite_channels(workspace.make_raw(), ["Fz"], 3e-4, 6.2, 6.5)
    workspace.save_signals(
        overwrite_channels(overwrite_channels(raw, ["P4"], 6e-4, 6.2, 6.5), ["O1"], np.nan, 4.1, 4.2)
    )
    assert workspace.preprocess_participant().rejections == [(1, "O1"), (2, "P4, Fz")]


def test_contrasts_share_one_preprocessing(workspace):
    names = ["congruent", "incongruent", "related"] * 2
    raw = workspace.make_raw(np.arange(1, 7) * 1.5, names)
    workspace.save_signals(overwrite_channels(raw, ["Fz"], 3e-4, 9.2, 9.4))
    workspace.preprocess_participant(contrasts={"priming": [["related"], ["congruent"]]}).save(
        workspace.directory / "a.npz"
    )
    trials = Trials.load(workspace.directory / "a.npz")
    main, priming = trials.select_contrast(None), trials.select_contrast("priming")
    assert (workspace.get_peak_amplitudes(main), main.label.tolist(), main.dropped) == (
        [10, 20, 40, 50],
        [0, 1, 0, 1],
        [],
    )
    assert (workspace.get_peak_amplitudes(priming), priming.label.tolist()) == ([10, 30, 40], [1, 0, 1])
    assert (priming.event.tolist(), priming.onset.tolist()) == (["congruent", "related", "congruent"], [1.5, 4.5, 6])
    assert (priming.rejections, priming.conditions["congruent"]) == ([(5, "Fz")], ["related"])
