"""What EDF, BDF, BrainVision and EEGLAB files hold beyond what MNE reads from them."""

import re

import edfio
import mne
import numpy as np
import pytest
from scipy.io import loadmat, savemat

from semrepro.eeg.io.segments import find_segment_bounds
from semrepro.errors import InputError

BREAK, END = "spans a break in the recording", "too near the end of the recording"


def edit_bytes(path, pattern, replacement):
    path.write_bytes(re.sub(pattern, replacement, path.read_bytes()))


def write_paused_edf(workspace):
    """Records from 5 s on are stamped 4 s later. The events lie at 2, 4, 6 (in the pause), 10 and 12 s."""
    raw = workspace.make_raw()
    path = workspace.save_signals(raw.set_annotations(mne.Annotations(np.arange(12), 0, "x" * 40)), "sub-01.edf")
    events = {
        2: "2\x14congruent",
        4: "4\x14incongruent\x14\0+6\x14congruent",
        6: "10\x14congruent",
        8: "12\x14incongruent",
    }

    def rewrite_record(match):
        index = int(match[1])
        event = f"+{events[index]}\x14\0" if index in events else ""
        return f"+{index + 4 * (index >= 5)}\x14\x14\0{event}".encode().ljust(len(match[0]), b"\0")

    edit_bytes(path, rb"\+(\d+)\x14\x14\x00\+[^x]*x{40}\x14", rewrite_record)
    edit_bytes(path, rb"EDF\+C", b"EDF+D")


def test_events_after_a_pause_in_an_edf_file_stay_aligned(workspace):
    write_paused_edf(workspace)
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == ([10, 20, 30, 40], [(2, BREAK)])


def test_the_events_file_of_a_paused_edf_file_must_agree_with_its_annotations(workspace):
    write_paused_edf(workspace)
    workspace.write_table("sub-01_events.tsv", ["onset value", "2 congruent", "12 incongruent"])
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant()) == [10, 40]
    workspace.write_table("sub-01_events.tsv", ["onset value", "2 congruent", "8.5 incongruent", "11 incongruent"])
    with pytest.raises(InputError, match=r"discontinuous \(EDF\+D\)"):
        workspace.plan_recording()


def test_an_edf_annotation_may_be_latin_1_or_utf_8(workspace):
    path = workspace.save_signals(workspace.make_raw(names=["grün", "bl_d"] * 2), "sub-01.edf")
    edit_bytes(path, b"bl_d", "blöd".encode("latin-1"))
    assert workspace.plan_recording(congruent="grün", incongruent="blöd").trials["label"].tolist() == [0, 1, 0, 1]


def test_biosemi_status_gives_codes_without_idle_bits_and_a_break_where_recording_resumed(workspace):
    status = np.full(2400, 0xFF00 - 2**23)  # bit 23 is the sign
    for sample, code in zip((400, 800, 1200, 1600), (11, 12, 11, 12), strict=True):
        status[sample : sample + 5] |= code
    status[:50] |= 1 << 16
    status[1650:1700] |= 1 << 16
    status[1202:] |= 1 << 20
    raw = workspace.make_raw()
    signals = [
        edfio.BdfSignal(values * 1e6, 200, label=name, physical_dimension="uV")
        for name, values in zip(raw.ch_names, raw.get_data(), strict=True)
    ]
    signals.append(edfio.BdfSignal(status.astype(float), 200, label="Status", physical_range=(-(2**23), 2**23 - 1)))
    edfio.Bdf(signals).write(workspace.directory / "sub-01.bdf")
    plan = workspace.plan_recording(congruent=11, incongruent=12)
    assert plan.trials[["sample_index", "reason"]].to_numpy().tolist() == [
        [400, ""],
        [800, ""],
        [1200, ""],
        [1600, BREAK],
    ]
    assert find_segment_bounds(plan.recording).tolist() == [0, 1650, 2400]
    assert workspace.plan_recording(congruent=3, incongruent=4, trigger_mask=7).trials["label"].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        pytest.param(rb"=J..rg\.", b"=$b.", id="$b"),
        pytest.param(rb"=J..rg\.", "=Jürg.".encode("cp1252"), id="ANSI name"),
        pytest.param(rb"=J..rg\.", b"=before_renaming.", id="renamed"),
        pytest.param("µV".encode(), b"microV", id="microV"),
        pytest.param(
            rb"\[Comment\]",
            b"[Coordinates]\n"
            + b"".join(b"Ch%d=%d,45,%d\n" % (n, n != 5, 30 * n) for n in range(1, 13))
            + b"[Comment]",
            id="Cz without coordinates",
        ),
    ],
)
def test_forms_of_a_brainvision_header(workspace, pattern, replacement):
    edit_bytes(workspace.save_signals(workspace.make_raw(), "Jürg.vhdr"), pattern, replacement)
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant()) == [10, 20, 30, 40]


def test_a_brainvision_marker_just_past_the_end_is_counted(workspace):
    with workspace.save_signals(workspace.make_raw(), "sub-01.vhdr").with_suffix(".vmrk").open("ab") as file:
        file.write("Mk9=Comment,congruent,2403,1,0\nMk10=Comment,Schluß,2404,1,0\n".encode("cp1252"))
    assert workspace.plan_recording().trials["reason"].tolist() == ["", "", "", "", END]


def test_a_segmented_brainvision_export_is_read_as_epochs(workspace):
    raw = workspace.make_raw(onsets=(), names=None, seconds=4)
    raw["Cz", :] = raw.get_data("Cz") + 10e-6 * np.tile(np.arange(200) >= 60, 4)
    header = workspace.save_signals(raw, "sub-01.vhdr")
    edit_bytes(header, rb"DataFormat=", b"SegmentationType=MARKERBASED\nSegmentDataPoints=200\nDataFormat=")
    markers = [
        f"{name},{200 * index + offset}"
        for index in range(4)
        for name, offset in (
            ("New Segment,", 1),
            ("Time 0,", 41),
            (f"Stimulus,S  {1 + index % 2}", 41),
            ("Stimulus,S  1", 180),
        )
    ]
    lines = (f"Mk{number}={marker},1,0\n" for number, marker in enumerate([*markers, "Bad Interval,,700"], 1))
    edit_bytes(header.with_suffix(".vmrk"), rb"(?s)\[Marker Infos\].*", f"[Marker Infos]\n{''.join(lines)}".encode())
    trials = workspace.preprocess_participant(congruent=1, incongruent=2, highpass=0.1)
    assert (trials.label.tolist(), trials.dropped) == ([0, 1, 0], [(3, "in a segment marked bad")])
    np.testing.assert_allclose(trials.data[:, trials.channels.index("Cz"), -1], 10, atol=0.5)

    edit_bytes(header, rb"DataFormat=", b"Averaged=YES\nDataFormat=")
    with pytest.raises(InputError, match="holds an average"):
        workspace.plan_recording()


def edit_eeglab(path, **fields):
    savemat(path, {key: value for key, value in loadmat(path).items() if not key.startswith("__")} | fields)


@pytest.mark.parametrize("field", ["rejmanual", "rejthresh", "icarejkurt"])
def test_epochs_that_eeglab_flags_are_dropped(workspace, field):
    flags = {"rejjp": np.empty(0), "rejmanualE": np.ones((12, 4)), "rejmanualcol": np.ones(4), field: np.eye(4)[2]}
    edit_eeglab(workspace.save_signals(workspace.make_epochs(), "sub-01-epo.set"), reject=flags)
    trials = workspace.preprocess_participant()
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == (
        [10, 20, 40],
        [(2, "flagged for rejection in EEGLAB")],
    )


def test_eeglab_events_outside_the_signals_are_counted(workspace):
    rows = [("congruent", 401.0), ("incongruent", 801.0), ("congruent", np.nan), ("incongruent", 2500.0)]
    edit_eeglab(
        workspace.save_signals(workspace.make_raw(), "sub-01.set"),
        event=np.array(rows, [("type", "O"), ("latency", "O")]),
    )
    assert workspace.plan_recording().trials["reason"].tolist() == ["", "", "no onset", END]


def test_a_bad_mark_on_the_event_drops_an_eeglab_epoch_and_a_condition_called_bad_does_not(workspace):
    path = workspace.save_signals(workspace.make_epochs(), "sub-01-epo.set")
    names = [["good"], ["bad_ending"], ["good", "bad_response"], ["good"]]
    rows = [(np.array(types, object), np.zeros(len(types))) for types in names]
    events = np.array(
        [(name, 41.0 + 201 * k) for k, types in enumerate(names) for name in types], [("type", "O"), ("latency", "O")]
    )
    edit_eeglab(path, epoch=np.array(rows, [("eventtype", "O"), ("eventlatency", "O")]), event=events)
    trials = workspace.plan_recording(congruent="good", incongruent="bad_ending").trials
    assert trials["reason"].tolist() == ["", "", "in a segment marked bad", ""]
