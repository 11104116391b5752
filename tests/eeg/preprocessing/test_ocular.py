import mne
import numpy as np
import pytest

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.preprocessing import ocular
from semrepro.eeg.preprocessing.eyes import EyeSignals
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.quality import list_quality_notices, summarize_artifacts
from semrepro.eeg.preprocessing.settings import PreprocessingSettings, get_format_1_settings
from semrepro.eeg.report.preprocessing import describe_preprocessing

SPARSE = ["Fp1", "Fp2", "Fz", "Cz", "Pz", "C3", "C4", "O1"]


def add_blinks(simulation, has_eog, microvolts=400):
    """A blink in 20 of the 30 incongruent trials and in 5 of the 30 congruent ones."""
    blinks = np.arange(60) < np.where(simulation.LABEL, 40, 10)
    waves = simulation.make_peaks(blinks * microvolts * simulation.rng.uniform(0.8, 1.2, 60))
    simulation.add_source(simulation.get_topography("Fpz"), waves)
    if has_eog:
        simulation.eog["VEOG"] = 1.5 * waves + simulation.rng.normal(0, 4, waves.shape)
    return blinks


def compute_difference(trials, channel, time=0.45):
    """Incongruent minus congruent at `time`, in µV."""
    values = trials.data[:, trials.channels.index(channel), np.abs(trials.times - time).argmin()]
    return values[trials.label == 1].mean() - values[trials.label == 0].mean()


@pytest.mark.parametrize(
    ("is_sparse", "has_eog", "requested", "method"),
    [
        (False, True, "auto", "ica"),
        (False, False, "auto", "ica"),
        (True, True, "auto", "regression"),
        (True, False, "auto", "ica"),
        (True, True, "ica", "ica"),
        (False, False, "regression", "regression"),
    ],
)
def test_blinks_are_removed_before_rejection_and_the_brain_effect_stays(
    simulation, is_sparse, has_eog, requested, method
):
    channels = SPARSE if is_sparse else simulation.CHANNELS
    simulation.add_source(simulation.get_topography("Pz"), simulation.make_peaks(-20 * simulation.LABEL, 0.2))
    expected = simulation.preprocess(channels, ocular="none")
    blinks = add_blinks(simulation, has_eog)
    uncorrected, trials = (simulation.preprocess(channels, ocular=name) for name in ("none", requested))
    assert len(uncorrected.dropped) > 5
    assert (trials.dropped, trials.ocular.method, trials.ocular.status) == ([], method, "corrected")
    assert abs(compute_difference(trials, "Fp1")) < 8  # of over 100 µV
    assert compute_difference(trials, "Pz", 0.2) == pytest.approx(compute_difference(expected, "Pz", 0.2), rel=0.2)
    np.testing.assert_array_equal(trials.blink, blinks)
    assert compute_difference(trials.to_eye_trials(), "vertical") > 50


def test_saccades_are_removed(simulation):
    steps = np.outer(np.where(simulation.LABEL, 1, -1) * simulation.rng.uniform(40, 80, 60), simulation.TIMES > 0.25)
    simulation.add_source(simulation.get_topography("AF7") - simulation.get_topography("AF8"), 1.5 * steps)
    before, after = (compute_difference(simulation.preprocess(ocular=name), "F7") for name in ("none", "auto"))
    assert abs(after) < 0.1 * abs(before)


def test_clean_trials_are_unchanged_and_cost_no_fit(simulation, monkeypatch):
    monkeypatch.delattr(ocular, "_fit_ica")
    trials = simulation.preprocess()
    assert (trials.ocular.status, trials.blink.any()) == ("unnecessary", False)
    np.testing.assert_array_equal(trials.data, simulation.preprocess(ocular="none").data)


def test_a_large_posterior_response_is_not_taken_for_the_eyes(simulation):
    simulation.add_source(simulation.get_topography("Pz"), simulation.make_peaks(150 * simulation.LABEL, 0.2))
    add_blinks(simulation, has_eog=False)
    trials = simulation.preprocess(reference=None)
    assert trials.data[trials.label == 1, trials.channels.index("Pz")].mean(axis=0).max() > 125


def test_the_result_says_when_no_correction_is_possible(simulation):
    add_blinks(simulation, has_eog=False)
    trials = simulation.preprocess(["Fz", "Cz", "Pz", "C3", "C4"])
    assert (trials.ocular.status, trials.eye_signals, trials.blink) == ("impossible", None, None)
    assert "No ocular correction was possible for any participant" in list_quality_notices([trials])[0]
    assert "allowed no ocular correction" in describe_preprocessing([trials], PreprocessingSettings())


def test_labels_do_not_affect_the_correction(simulation):
    add_blinks(simulation, has_eog=True)
    expected = simulation.preprocess().data
    simulation.LABEL = simulation.rng.permutation(simulation.LABEL)
    np.testing.assert_array_equal(simulation.preprocess().data, expected)


def test_masked_samples_stay_masked(simulation):
    add_blinks(simulation, has_eog=False)
    data = simulation.data.astype(np.float32)
    data[::3, :, 90:] = np.nan
    eyes = EyeSignals(["vertical"], data[:, :1] - data[:, 4:5], 0)
    positions = simulation.preprocess(ocular="none").positions
    assert ocular.correct_ocular_activity(data, eyes, positions, np.ones(60, bool), "auto").method == "ica"
    assert (np.isnan(data).sum(), np.nanmax(data) < 60) == (20 * 19 * 11, True)


def test_regression_equals_mnes_and_accepts_collinear_eog(simulation):
    add_blinks(simulation, has_eog=True)
    epochs = simulation.make_epochs().set_eeg_reference([])
    coefficients = mne.preprocessing.EOGRegression().fit(epochs).coef_
    eog = simulation.eog["VEOG"][:, None]
    expected = simulation.data - coefficients @ eog
    eyes = EyeSignals(["VEOG", "VEOG2"], np.concatenate([eog, -eog], axis=1), 2)
    ocular.correct_ocular_activity(simulation.data, eyes, np.full((19, 3), np.nan), np.ones(60, bool), "auto")
    np.testing.assert_allclose(simulation.data, expected, atol=1e-6)


def test_rates_by_class_count_the_rejected_trials(simulation):
    add_blinks(simulation, has_eog=True, microvolts=900)
    rates = summarize_artifacts([simulation.preprocess(ocular="none")])
    assert rates["blink_rate"].tolist() == rates["rejection_rate"].tolist() == [5 / 30, 20 / 30]


def test_the_methods_state_what_was_done(simulation):
    add_blinks(simulation, has_eog=True)
    simulation.get_channel("C4")[:] = 0
    text = describe_preprocessing([simulation.preprocess()], PreprocessingSettings())
    for expected in (
        "19 scalp channels, sampled at 100 Hz",
        "from −200 to 0 ms",
        "splines (1 per participant)",
        "FastICA",
        "the average of",
    ):
        assert expected in text
    assert "high-pass" not in text


def test_the_settings_of_format_1_turn_the_new_steps_off(simulation):
    add_blinks(simulation, has_eog=True, microvolts=200)
    simulation.get_channel("C4")[:] = simulation.rng.normal(0, 45, (60, 101))
    assert simulation.preprocess().bad_channels
    trials = simulation.preprocess(**get_format_1_settings({"lowpass": 20}))
    assert (trials.ocular.status, trials.bad_channels) == ("disabled", {})
    assert PreprocessingSettings(lowpass=4, rate=10, **get_format_1_settings({"lowpass": 4})).transition_bandwidth == 2


def test_real_gaze_shifts_are_removed_and_few_trials_are_lost(reference_data):
    def measure_gaze(**changes):
        settings = PreprocessingSettings(congruent="left", incongruent="right", **changes)
        sources = discover_recordings(reference_data / "eeg/gaze-cue")
        cohort = [preprocess_recordings(name, source.recordings, settings) for name, source in sources.items()]
        differences = []
        for trials in cohort:
            left, right = (trials.data[:, trials.channels.index(name), 25:40].mean(axis=1) for name in ("F7", "F8"))
            differences.append(np.polyfit(trials.label, left - right, 1)[0])
        return np.mean(differences), sum(len(trials.dropped) for trials in cohort) / 450

    (before, _), (after, loss_rate) = measure_gaze(ocular="none", reject=None), measure_gaze()
    assert before < -90
    assert abs(after) < 0.2 * abs(before)
    assert loss_rate < 0.15
