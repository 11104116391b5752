import mne
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.eeg.preprocessing import epoching
from semrepro.eeg.preprocessing.filtering import Lowpass, apply_lowpass


@pytest.mark.parametrize("rate", [100.0, 256.0, 1000.0, 1024.0])
@pytest.mark.parametrize("epoched", [False, True])
def test_the_default_filter_passes_10_hz_stops_30_hz_and_moves_no_peak(workspace, rate, epoched):
    times = np.arange(round(60 * rate)) / rate - 30
    peaks = np.exp(-0.5 * (((times + 5) % 10 - 5.4) / 0.03) ** 2)
    waves = [np.sin(2 * np.pi * 10 * times), np.sin(2 * np.pi * 30 * times), peaks]
    raw = mne.io.RawArray(np.array(waves) * 1e-5, mne.create_info(["slow", "fast", "peak"], rate, "eeg"))
    raw.set_annotations(mne.Annotations([30, 40], 0, ["congruent", "incongruent"]))
    workspace.save_signals(mne.Epochs(raw, tmin=-1, tmax=2, baseline=None) if epoched else raw, "sub-01.fif")

    trials = workspace.preprocess_participant(highpass=0.1, baseline=None, window=[0, 0.82])
    slow, fast, peak = trials.data[0]
    np.testing.assert_allclose(slow, 10 * np.sin(2 * np.pi * 10 * trials.times), atol=0.1)
    assert np.abs(fast).max() < 0.05
    assert trials.times[peak.argmax()] == pytest.approx(0.4)
    np.testing.assert_allclose(peak, peak[::-1], atol=1e-3)


@given(
    rate=st.sampled_from([100.0, 250.0, 512.0]),
    lowpass=st.floats(5, 39),
    samples=st.integers(5, 400),
    seed=st.integers(0, 99),
)
def test_the_lowpass_is_mnes(rate, lowpass, samples, seed):
    signals = np.random.default_rng(seed).normal(100, 1, (2, 3, samples))
    expected = mne.filter.filter_data(signals, rate, None, lowpass, pad="edge", verbose="error")
    actual = apply_lowpass(signals, Lowpass(rate, lowpass, max(lowpass / 4, 2)), np.arange(samples, dtype=float))
    half_length = round(3.3 * rate / max(lowpass / 4, 2)) // 2
    # MNE pads a signal that is shorter than the filter with zeros after its edge values.
    if samples > 2 * half_length:
        np.testing.assert_allclose(actual, expected, atol=1e-9)
    assert actual.shape == signals.shape
    assert np.abs(actual - 100).max() < 6


@pytest.mark.parametrize("highpass", [0.1, 0.5, 2.0])
def test_the_bandpass_is_mnes_on_drifting_signals_with_an_offset(workspace, highpass):
    onsets = np.arange(20, 60, 2.5)
    raw = workspace.make_raw(onsets, workspace.NAMES * 4, rate=500.0, seconds=80)
    rng = np.random.default_rng(0)
    raw.apply_function(
        lambda signal: signal + 0.02 + np.cumsum(rng.normal(0, 5e-7, len(signal))) + rng.normal(0, 1e-5, len(signal))
    )
    plain = mne.io.read_raw(workspace.save_signals(raw), preload=True).filter(highpass, 20)
    expected = mne.Epochs(plain, tmin=-0.2, tmax=0.78, baseline=None).get_data()[..., ::10] * 1e6

    actual = workspace.preprocess_participant(highpass=highpass, baseline=None).data
    assert np.abs(actual - expected).max() < 0.02 * expected.std()


@pytest.mark.parametrize("highpass", [None, 0.1])
def test_the_size_of_the_blocks_changes_nothing(workspace, monkeypatch, highpass):
    workspace.save_signals(workspace.make_raw([0.3, 0.9, 6.0, 11.2], seconds=12.037))
    whole = workspace.preprocess_participant(highpass=highpass)
    monkeypatch.setattr(epoching, "BLOCK_VALUE_COUNT", 1)
    assert len(whole.data) == 4
    np.testing.assert_allclose(workspace.preprocess_participant(highpass=highpass).data, whole.data, atol=1e-5)


def test_a_recording_slower_than_the_analysis_is_interpolated(workspace):
    raw = workspace.make_raw(rate=32.0)
    workspace.save_signals(raw.apply_function(lambda _: 1e-5 * np.sin(2 * np.pi * 2 * raw.times)))
    trials = workspace.preprocess_participant(baseline=None)
    np.testing.assert_allclose(trials.data[0, 0], 10 * np.sin(2 * np.pi * 2 * trials.times), atol=0.01)


@pytest.mark.parametrize(("lowpass", "rate"), [(4, 10), (1, 10), (6, 15), (20, 50)])
def test_nothing_above_half_the_rate_aliases(workspace, lowpass, rate):
    raw = workspace.make_raw(seconds=14)
    workspace.save_signals(raw.apply_function(lambda _: 1e-4 * np.sin(2 * np.pi * 0.51 * rate * raw.times)))
    assert np.abs(workspace.preprocess_participant(lowpass=lowpass, rate=rate, baseline=None).data).max() < 1
