"""Every format is read, and a damaged file is refused."""

import shutil

import edfio
import mne
import numpy as np
import pytest
from scipy.io import loadmat, savemat

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.preprocessing import epoching
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.errors import InputError

FORMATS = ["sub-01.vhdr", "sub-01.edf", "sub-01.bdf", "sub-01.set", "sub-01_raw.fif", "sub-01_raw.fif.gz"]
EPOCHED = ["sub-01-epo.fif", "sub-01-epo.fif.gz", "sub-01-epo.set"]


def save_recording(workspace, name):
    return workspace.save_signals(workspace.make_epochs() if name in EPOCHED else workspace.make_raw(), name)


@pytest.mark.parametrize("name", FORMATS + EPOCHED)
def test_every_format_gives_the_same_trials_and_is_left_unchanged(workspace, name):
    save_recording(workspace, name)
    before = {path: path.read_bytes() for path in workspace.directory.iterdir()}
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 30, 40], [0, 1, 0, 1])
    assert {path: path.read_bytes() for path in workspace.directory.iterdir()} == before


def test_a_dataset_written_by_mne_bids(workspace):
    import mne_bids

    raw = workspace.make_raw(
        channels=[f"E{number}" if name != "Cz" else name for number, name in enumerate(workspace.CHANNELS)]
    )
    positions = mne.channels.make_standard_montage("colin27_1020").get_positions()["ch_pos"]
    montage = dict(zip(raw.ch_names, (positions[name] for name in workspace.CHANNELS), strict=True))
    fiducials = {"nasion": (0, 0.1, 0), "lpa": (-0.08, 0, 0), "rpa": (0.08, 0, 0)}
    raw.set_montage(mne.channels.make_dig_montage(montage, coord_frame="head", **fiducials))
    raw.info["bads"] = ["E1"]
    raw.annotations.append(6.2, 0.1, "BAD_blink")
    path = mne_bids.BIDSPath("01", "a", "words", root=workspace.directory)
    mne_bids.write_raw_bids(raw, path, format="BrainVision", allow_preload=True)
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == ([10, 20, 40], [(2, "in a segment marked bad")])
    assert trials.bad_channels == {"E1": "marked bad; interpolated"}
    assert np.isfinite(trials.positions).all()


@pytest.mark.parametrize(
    ("path", "congruent", "incongruent", "counts", "channels", "others"),
    [
        ("brainvision/test.vhdr", "Stimulus/S253", 255, (2, 5), 26, "Stimulus/S253 × 2, Stimulus/S255 × 5"),
        ("edf/test.edf", "type A", "type B", (3, 1), 136, "type A × 3, type B × 1"),
        ("bdf/test_bdf_stim_channel.bdf", 1, [2, 4], (7, 2), 3, "channel Status: 1 × 7, 2 × 1, 4 × 1"),
        ("fif/test_bin_raw.fif", [253, 254], 255, (5, 5), 32, "channel STI 014: 253 × 2, 254 × 3, 255 × 5"),
        ("eeglab/eeglab_data.set", "square", "rt", (80, 74), 30, "rt × 74, square × 80"),
        ("tiny_bids", "start_experiment", "show_stimulus", (1, 1), 64, "show_stimulus × 1, start_experiment × 1"),
    ],
)
def test_vendor_files_are_read(workspace, reference_data, path, congruent, incongruent, counts, channels, others):
    ((name, source),) = discover_recordings(reference_data / "eeg/vendor" / path).items()
    settings = workspace.make_settings(
        congruent=congruent, incongruent=incongruent, window=[0, 0.1], baseline=None, reject=None, highpass=0.1
    )
    trials = preprocess_recordings(name, source.recordings, settings)
    assert (tuple(np.bincount(trials.label)), trials.dropped) == (counts, [])
    assert others in trials.events
    assert len(trials.channels) == channels
    assert np.isfinite(trials.data).all()


@pytest.mark.parametrize("name", FORMATS + EPOCHED)
@pytest.mark.parametrize("share", [0.01, 0.9])
def test_a_truncated_file_is_refused(workspace, name, share):
    path = save_recording(workspace, name)
    data_file = path.with_suffix(".eeg") if path.suffix == ".vhdr" else path
    data_file.write_bytes(data_file.read_bytes()[: int(share * data_file.stat().st_size) | 1])
    with pytest.raises(InputError, match=rf"{name}.* truncated.*again"):
        workspace.preprocess_participant()


@pytest.mark.parametrize("damage", ["truncated", "missing"])
def test_a_damaged_eeglab_signal_file_is_refused(workspace, reference_data, damage):
    source = reference_data / "eeg/vendor/eeglab"
    shutil.copyfile(source / "eeglab_data.set", workspace.directory / "eeglab_data.set")
    if damage == "truncated":
        (workspace.directory / "eeglab_data.fdt").write_bytes((source / "eeglab_data.fdt").read_bytes()[:128_000])
    with pytest.raises(InputError, match=rf"eeglab_data.*{damage}"):
        workspace.preprocess_participant()


def test_brainvision_cut_between_samples_is_noticed_by_its_markers(workspace):
    signals = save_recording(workspace, "sub-01.vhdr").with_suffix(".eeg")
    signals.write_bytes(signals.read_bytes()[: signals.stat().st_size // 2])
    with pytest.raises(InputError, match="truncated: it has markers beyond the end"):
        workspace.preprocess_participant()


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("recording.MAX_CHANNEL_COUNT", 5, "12 channels; the limit is 5"),
        ("formats.base.MAX_WHOLE_FILE_MB", 0.01, "loaded whole"),
    ],
)
def test_a_file_over_a_limit_is_refused(workspace, monkeypatch, limit, value, message):
    monkeypatch.setattr(f"semrepro.eeg.io.{limit}", value)
    save_recording(workspace, "sub-01.set")
    with pytest.raises(InputError, match=message):
        workspace.preprocess_participant()


@pytest.mark.parametrize("rate", [100, 800])
def test_edf_channels_at_other_rates_move_neither_the_eeg_nor_its_triggers(workspace, monkeypatch, rate):
    monkeypatch.setattr(epoching, "BLOCK_VALUE_COUNT", 1)
    edf = edfio.read_edf(save_recording(workspace, "sub-01.edf"), lazy_load_data=False)
    codes = np.zeros(12 * rate)
    codes[2 * rate : 9 * rate : 2 * rate] = 1, 2, 1, 2
    exact = {"physical_range": (-32768, 32767)}
    edf.append_signals([edfio.EdfSignal(codes, rate, label=name, **exact) for name in ("Pulse", "Trigger")])
    edf.write(workspace.directory / "sub-01.edf")
    trials = workspace.preprocess_participant(congruent=1, incongruent=2)
    assert (workspace.get_peak_amplitudes(trials), trials.channels) == ([10, 20, 30, 40], list(workspace.CHANNELS))


def test_eeglab_epochs_are_named_by_their_own_event_and_not_a_neighbour(workspace):
    path = save_recording(workspace, "sub-01-epo.set")
    content = {key: value for key, value in loadmat(path).items() if not key.startswith("__")}
    pairs = [(name, workspace.NAMES[1 - index % 2]) for index, name in enumerate(workspace.NAMES)]
    content["epoch"] = np.array(
        [
            (np.array([2 * k + 1, 2 * k + 2]), np.array(pair, dtype=object), np.array([0.0, 700.0], dtype=object))
            for k, pair in enumerate(pairs)
        ],
        dtype=[("event", "O"), ("eventtype", "O"), ("eventlatency", "O")],
    )
    content["event"] = np.array(
        [
            (name, 201.0 * k + 41 + 140 * second, k + 1)
            for k, pair in enumerate(pairs)
            for second, name in enumerate(pair)
        ],
        dtype=[("type", "O"), ("latency", "O"), ("epoch", "O")],
    )
    savemat(path, content)
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 30, 40], [0, 1, 0, 1])


def test_a_recording_beside_its_own_epochs_is_not_counted_twice(workspace):
    save_recording(workspace, "sub-01_raw.fif")
    save_recording(workspace, "sub-01-epo.fif")
    with pytest.raises(InputError, match=r"named as copies of one recording of sub-01"):
        workspace.preprocess_participant()
