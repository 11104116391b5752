import os
import subprocess
import sys

import mne
import numpy as np
import pandas as pd
import pytest
from scipy import signal

from semrepro.eeg import simulate
from semrepro.eeg.cohort import SENTENCE_SECONDS, TERMINAL_WINDOW
from semrepro.eeg.simulate import CHANNELS, N400_CHANNELS, RATE, simulate_participant
from semrepro.errors import InputError

LAGS = np.arange(round(RATE)) / RATE


def compute_added_signal(participant, **settings):
    """What the settings add to a participant, in µV, with the epochs that hold it."""
    epochs = simulate_participant(participant, 0, **{"effect": 0} | settings)
    without = simulate_participant(participant, 0, effect=0, trials=len(epochs))
    return (epochs.get_data() - without.get_data()) * 1e6, epochs


def extract_terminal(data, epochs):
    starts = epochs.time_as_index(epochs.metadata["terminal_onset"], use_rounding=True)
    return np.stack([trial[:, start : start + len(LAGS)] for trial, start in zip(data, starts, strict=True)])


def is_incongruent(epochs):
    return epochs.events[:, 2] == epochs.event_id["incongruent"]


def test_follows_the_published_design():
    epochs = simulate_participant("sub-01", 0, effect=4)
    assert (len(epochs["congruent"]), len(epochs["incongruent"]), len(epochs.ch_names)) == (40, 40, 31)
    assert (epochs.tmin, epochs.tmax) == (-0.2, SENTENCE_SECONDS)
    assert epochs.metadata["terminal_onset"].nunique() > 20
    assert "Simulated" in epochs.info["description"]
    np.testing.assert_allclose(epochs.get_data().mean(axis=1), 0, atol=1e-10)


def test_depends_on_the_seed_and_the_participant_alone():
    first, again, other_seed, other_participant = (
        simulate_participant(name, seed, effect=4, trials=4).get_data()
        for name, seed in [("sub-01", 0), ("sub-01", 0), ("sub-01", 1), ("sub-02", 0)]
    )
    np.testing.assert_array_equal(first, again)
    assert abs(np.corrcoef([first.ravel(), other_seed.ravel(), other_participant.ravel()]) - np.eye(3)).max() < 0.3


def test_the_effect_lies_after_incongruent_last_phrases_alone():
    added, epochs = compute_added_signal("sub-01", effect=10, trials=20)
    assert not added[~is_incongruent(epochs)].any()
    assert abs(added[..., epochs.times < epochs.metadata["terminal_onset"].min()]).max() < 1e-4
    assert abs(added[is_incongruent(epochs)]).max(axis=(1, 2)).min() > 3


def test_the_grand_average_has_the_stated_size_and_the_shape_of_public_data():
    picks = [CHANNELS.index(name) for name in N400_CHANNELS]
    waves = []
    for index in range(100):
        added, epochs = compute_added_signal(f"sub-{index}", effect=2, trials=6)
        waves.append(extract_terminal(added, epochs)[is_incongruent(epochs)][:, picks].mean(axis=(0, 1)))
    grand = np.mean(waves, axis=0)
    assert grand[(LAGS >= 0.4) & (LAGS <= 0.6)].mean() == pytest.approx(-2, abs=0.2)
    assert grand.min() == pytest.approx(-2.7, abs=0.3)
    assert LAGS[grand.argmin()] == pytest.approx(0.504, abs=0.02)
    assert (grand < grand.min() / 2).sum() / RATE == pytest.approx(0.184, abs=0.02)
    assert np.std(np.min(waves, axis=1)) > 0.5
    assert np.std(LAGS[np.argmin(waves, axis=1)]) > 0.02


def test_the_noise_falls_with_frequency_has_alpha_and_is_shared_by_neighbours():
    data = simulate_participant("sub-01", 0, effect=0).get_data() * 1e6
    frequencies, power = signal.welch(data, RATE, nperseg=100)
    power = power.mean(axis=0)
    background = power[CHANNELS.index("Fz")]
    fitted = ((frequencies >= 2) & (frequencies <= 6)) | ((frequencies >= 15) & (frequencies <= 45))
    assert np.polyfit(np.log(frequencies[fitted]), np.log(background[fitted]), 1)[0] == pytest.approx(-1, abs=0.15)
    assert power[CHANNELS.index("Oz"), 9:12].max() > 1.5 * power[CHANNELS.index("Oz"), 6]
    assert 5 < data.std() < 16
    assert np.corrcoef(data[:, CHANNELS.index("CPz")].ravel(), data[:, CHANNELS.index("Pz")].ravel())[0, 1] > 0.4


def test_a_graded_effect_follows_cloze_probability():
    added, epochs = compute_added_signal("sub-01", effect=5, graded=True)
    negativity = extract_terminal(added, epochs)[:, CHANNELS.index("CPz")].sum(axis=1)
    assert np.corrcoef(negativity, epochs.metadata["cloze"])[0, 1] > 0.999


def test_a_power_effect_cancels_in_the_average():
    added, epochs = compute_added_signal("sub-01", power_effect=10, trials=200)
    bursts = extract_terminal(added, epochs)[is_incongruent(epochs), CHANNELS.index("Fz")]
    assert np.mean(bursts.mean(axis=0) ** 2) < 0.05 * np.mean(bursts**2)


def test_varied_lengths_hold_the_terminal_window_and_say_nothing_of_the_class():
    epochs = simulate_participant("sub-01", 0, effect=0, trials=400, varied_lengths=True)
    sentences = epochs.metadata
    assert np.ptp(sentences["duration"]) > 0.9
    assert (sentences["terminal_onset"] + TERMINAL_WINDOW[1] < sentences["duration"]).all()
    for column in ("duration", "terminal_onset"):
        assert abs(np.corrcoef(sentences[column], is_incongruent(epochs))[0, 1]) < 0.15


def test_round_trips_through_a_fif_file(tmp_path):
    epochs = simulate_participant("sub-01", 0, effect=4, trials=4)
    epochs.save(tmp_path / "sub-01-epo.fif", verbose="error")
    read = mne.read_epochs(tmp_path / "sub-01-epo.fif", verbose="error")
    np.testing.assert_allclose(read.get_data(), epochs.get_data(), rtol=1e-6)
    pd.testing.assert_frame_equal(read.metadata, epochs.metadata, check_dtype=False)


def test_refuses_a_single_trial():
    with pytest.raises(InputError, match="at least 2 trials"):
        simulate_participant("sub-01", 0, effect=4, trials=1)


def test_another_processors_blas_gives_the_same_participant(tmp_path):
    code = "from semrepro.eeg.simulate import *; np.save('data', simulate_participant('a', 0, effect=8).get_data())"
    environment = os.environ | {"OPENBLAS_CORETYPE": "Nehalem"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    expected = simulate_participant("a", 0, effect=8).get_data()
    np.testing.assert_allclose(np.load(tmp_path / "data.npy"), expected, atol=1e-4 * expected.std())


def test_the_fixed_head_model_agrees_with_mnes_own_fit(monkeypatch):
    _, lead_field = simulate._compute_forward_model()
    monkeypatch.setattr(simulate, "BERG_PARAMETERS", {})
    _, expected = simulate._compute_forward_model.__wrapped__()
    assert (lead_field - expected).std() < 0.01 * expected.std()
