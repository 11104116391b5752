"""A channel is scalp EEG on positive evidence, and is read in volts."""

import edfio
import mne
import numpy as np
import pytest

from semrepro.errors import InputError

STANDARD = ["Fz", "Cz", "Pz", "Oz", "C3", "C4"]
OTHER = ["STIM", "Event", "TRG", "TTL", "DIN1", "StimTrak", "Diode", "EX1", "Lichtsensor", "X1", "Ch33", "E1"]


def number_channels(prefix, count):
    return [f"{prefix}{number}" for number in range(1, count + 1)]


@pytest.mark.parametrize(
    ("scalp", "others"),
    [
        (STANDARD, OTHER),
        (["CPz"], ["Knopf", "Taste"]),
        ([*number_channels("E", 8), "Cz"], ["DIN1", "X1", "AI1", "Knopf"]),
        (number_channels("A", 8) + number_channels("B", 8), ["EXG1", "Erg1", "S1"]),
        (number_channels("EEG 00", 5), ["Knopf"]),
        (number_channels("C", 8), ["Knopf"]),
        (number_channels("", 5), ["Knopf"]),
        (number_channels("Sensor_", 5), ["Knopf", "In1"]),
        (STANDARD, number_channels("AI", 8)),
        ([f"EEG {name}-CPz" for name in STANDARD], ["EEG Knopf-CPz"]),
        (["Fp1-F7", "F7-T7", "Cz.."], ["Knopf"]),
    ],
)
def test_names_identify_scalp_channels(workspace, scalp, others):
    workspace.save_signals(workspace.make_noise(0, trial_count=2, channels=[*others, *scalp]), "sub-01.vhdr")
    channels = workspace.plan_recording().channels
    assert (channels.scalp, channels.non_scalp) == (scalp, others)


def test_types_positions_and_the_config_identify_scalp_channels(workspace):
    names = [*STANDARD, "typed", "located", "listed", "configured", "unknown", "LEYE", "STIM", "lid", "VEOG"]
    raw = workspace.make_noise(0, trial_count=2, channels=names)
    positions = dict.fromkeys(["located", "LEYE"], (0.01, 0.05, 0.08))
    raw.set_montage(mne.channels.make_dig_montage(positions, coord_frame="head"), on_missing="ignore")
    workspace.save_signals(raw, "P01_raw.fif")
    rows = ["typed EEG good", "STIM EEG good", "Oz MISC good", "lid VEOG good", "VEOG n/a bad"]
    workspace.write_table("P01_channels.tsv", ["name type status", *rows])
    workspace.write_table("P01_electrodes.tsv", ["name x y z", "listed 0.1 0 0", "unknown n/a n/a n/a"])
    (workspace.directory / "P01_eeg.json").write_text('{"EEGReference": "FCz"}')
    channels = workspace.plan_recording(scalp_channels="Configured").channels
    assert channels.scalp == ["Fz", "Cz", "Pz", "C3", "C4", "typed", "located", "listed", "configured"]
    assert (channels.eog, channels.declared_reference) == (["LEYE", "lid"], "FCz")
    assert "Nothing identifies configured, unknown as scalp EEG" in workspace.summarize_cohort()[-1]


def test_unknown_names_are_scalp_channels_only_if_the_format_states_a_type(workspace):
    raw = workspace.make_noise(0, trial_count=2, channels=["MiPf", "MiCe", "A2", "HEOG"])
    path = workspace.save_signals(raw)
    assert workspace.plan_recording().channels.scalp == ["MiPf", "MiCe", "A2"]
    path.unlink()
    workspace.save_signals(raw.drop_channels("A2"), "sub-01.set")
    with pytest.raises(InputError, match=r"found: MiPf, MiCe, HEOG\). List them in eeg.data.scalp_channels"):
        workspace.plan_recording()


@pytest.mark.parametrize(("name", "file"), [("STIM", "sub-01.set"), ("Event", "sub-01.vhdr"), ("E9", "sub-01.edf")])
def test_a_trigger_typed_as_eeg_is_left_out_and_a_named_one_gives_the_events(workspace, name, file):
    raw = workspace.make_noise(0, trial_count=2, channels=[*number_channels("E", 8), name])
    raw[name, :] = np.zeros(raw.n_times)
    raw[name, 400:410], raw[name, 700:710] = 10e-6, 20e-6
    workspace.save_signals(raw, file)
    assert workspace.plan_recording().channels.non_scalp == [name]
    if name != "E9":
        assert workspace.plan_recording(congruent=10, incongruent=20).usable_indices.tolist() == [400, 700]


def test_names_with_a_reference_have_positions_and_match_the_config(workspace):
    raw = workspace.make_raw(channels=[*workspace.CHANNELS, "EOG"])
    raw["Pz", :] = 0
    workspace.save_signals(raw.rename_channels(lambda name: f"EEG {name}-CPz"), "sub-01.edf")
    trials = workspace.preprocess_participant(exclude_channels="Oz")
    assert (len(trials.channels), trials.bad_channels) == (11, {"EEG Pz-CPz": "flat; interpolated"})
    assert np.isfinite(trials.positions).all()


def write_edf(workspace, unit, scale):
    """The standard recording, with its values in µV times `scale` and `unit` in the header."""
    raw = workspace.make_raw()
    signals = [
        edfio.EdfSignal(values * 1e6 * scale, 200, label=name, physical_dimension=unit)
        for name, values in zip(raw.ch_names, raw.get_data(), strict=True)
    ]
    annotations = [
        edfio.EdfAnnotation(onset, None, name) for onset, name in zip(workspace.ONSETS, workspace.NAMES, strict=True)
    ]
    edfio.Edf(signals, annotations=annotations).write(workspace.directory / "sub-01.edf")


@pytest.mark.parametrize(
    ("stated", "scale", "declared", "configured"),
    [
        ("microV", 1, None, None),
        ("UV", 1, None, None),
        ("nV", 1e3, None, None),
        ("", 1, "uV", None),
        ("", 1e-3, "n/a", "mV"),
        ("uV", 1, "V", "mV"),
        ("uV", 1e-3, None, "mV"),
    ],
)
def test_the_unit_comes_from_the_file_its_sidecar_or_the_config(workspace, stated, scale, declared, configured):
    write_edf(workspace, stated, scale)
    if declared:
        workspace.write_table(
            "sub-01_channels.tsv", ["name units", *(f"{name} {declared}" for name in workspace.CHANNELS)]
        )
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant(unit=configured)) == [10, 20, 30, 40]


def test_microvolts_stored_as_volts_are_refused_until_the_config_names_the_unit(workspace):
    workspace.save_signals(workspace.make_noise(0).apply_function(lambda volts: volts * 1e6))
    with pytest.raises(InputError, match=r"sub-01_raw.fif has the wrong unit.*set eeg.data.unit to uV"):
        workspace.summarize_cohort()
    assert workspace.plan_recording(unit="µV").amplitude == pytest.approx(10 * np.sqrt(19 / 100), rel=0.2)


@pytest.mark.parametrize(
    ("scale", "message"),
    [(1e-3, "has the wrong unit.*unit to mV"), (1e3, "has the wrong unit"), (40, r"are \d\d times larger")],
)
def test_one_participant_on_another_scale_is_refused_despite_line_noise(workspace, scale, message):
    for seed, gain in enumerate([1, scale, 1]):
        raw = workspace.make_noise(seed, trial_count=4)
        line_noise = 400e-6 * np.sin(2 * np.pi * 50 * raw.times)
        raw[:, :] = (raw.get_data() + line_noise) * gain
        workspace.save_signals(raw, f"sub-{seed}.vhdr")
    with pytest.raises(InputError, match=f"sub-1.vhdr {message}"):
        workspace.summarize_cohort()


@pytest.mark.parametrize("is_epoched", [False, True])
def test_projectors_are_applied_as_mne_applies_them(workspace, is_epoched):
    raw = workspace.make_noise(0, trial_count=2)
    vector = {"nrow": 1, "ncol": 12, "row_names": None, "col_names": raw.ch_names, "data": np.arange(12.0)[None]}
    raw.add_proj(mne.Projection(data=vector, desc="blink"))
    expected = mne.Epochs(raw, tmin=-0.2, tmax=0.8, baseline=None).get_data()[0]
    if is_epoched:
        workspace.save_signals(mne.Epochs(raw, tmin=-0.2, tmax=0.8, baseline=None, proj=False), "sub-01-epo.fif")
        actual = workspace.plan_recording().recording.read_epochs(list(range(12)), np.array([0]))[0]
    else:
        workspace.save_signals(raw)
        actual = workspace.plan_recording().recording.read_samples(list(range(12)), 360, 561)
    np.testing.assert_allclose(actual, expected, atol=1e-10)
    assert np.abs(actual - raw.get_data(start=360, stop=561)).max() > 1e-6


@pytest.mark.parametrize(("declared_type", "excluded"), [("TRIG", []), ("n/a", ["STIM"])])
def test_a_projector_does_not_mix_an_unused_trigger_into_the_eeg(workspace, declared_type, excluded):
    raw = workspace.make_noise(0, trial_count=2, channels=[*STANDARD, "STIM"])
    expected = raw.get_data(STANDARD) - raw.get_data(STANDARD).mean(axis=0)
    raw["STIM", 400:410] = 1e-3
    workspace.save_signals(raw.set_eeg_reference(projection=True), "P01_raw.fif")
    workspace.write_table("P01_channels.tsv", ["name type", f"STIM {declared_type}"])
    recording = workspace.plan_recording(exclude_channels=excluded).recording
    np.testing.assert_allclose(recording.read_samples(list(range(6)), 0, raw.n_times), expected, atol=1e-10)


def test_a_missing_type_loses_no_channel_and_misc_may_be_eog(workspace):
    workspace.save_signals(workspace.make_raw(channels=["Fz", "Cz", "VEOG", "EyeX"]), "P01_raw.fif")
    workspace.write_table("P01_channels.tsv", ["name type", "Fz NA", "Cz -", "VEOG MISC", "EyeX MISC"])
    channels = workspace.plan_recording().channels
    assert (channels.scalp, channels.eog) == (["Fz", "Cz"], ["VEOG"])
