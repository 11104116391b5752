"""The ordinary ways to write events. The peaks' amplitudes show that each trial starts at its own event."""

import mne
import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.io.events import match_event
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.errors import InputError

CODES = {"congruent": [211], "incongruent": [221]}


def make_event_rows(header, *cells):
    return [f"onset {header}", *(f"{2 * (k + 1)} {cells[k % len(cells)]}" for k in range(4))]


@pytest.mark.parametrize(
    ("events", "settings"),
    [
        (make_event_rows("trial_type", "congruent", "incongruent"), {}),
        (make_event_rows("trial_type value", "stimulus 211", "stimulus 221"), CODES),
        (make_event_rows("trial_type value", "stimulus 211", "stimulus 221"), CODES | {"event_column": "value"}),
        (make_event_rows("trial_type value", "n/a 211", "n/a 221"), CODES),
        (make_event_rows("duration value", "n/a 211", "n/a 221"), CODES),
        (
            make_event_rows("trial_type Ending", "word good", "word bad_one"),
            {"congruent": "good", "incongruent": "bad_one", "event_column": "ending"},
        ),
        (
            make_event_rows("duration trial_type", "1 good", "1 bad_ending"),
            {"congruent": "good", "incongruent": "bad_ending"},
        ),
        (make_event_rows("value", "211.0", "221.0"), CODES),
        (make_event_rows("value", '"211"', '"221"'), CODES),
        (make_event_rows("value", "211", "221"), {"congruent": ["211"], "incongruent": [221.0]}),
        (make_event_rows("trial_type", "None", "NA"), {"congruent": "None", "incongruent": "NA"}),
        (
            make_event_rows("trial_type", "word/related/1", "word/unrelated/2"),
            {"congruent": "related", "incongruent": "unrelated"},
        ),
        (["onset value", "8 221", "2 211", "6 211", "4 221"], CODES),
        (["onset value", "2,0 211", "4,000 221", "6 211", "8,0 221"], CODES),
        (["onset value", "2.000 211", "4.000 221", "6.000 211", "8.000 221"], CODES),
    ],
)
def test_forms_of_events_tsv(workspace, events, settings):
    workspace.write_bids(events)
    trials = workspace.preprocess_participant(**settings)
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist(), trials.dropped) == (
        [10, 20, 30, 40],
        [0, 1, 0, 1],
        [],
    )


def test_a_row_without_an_onset_is_dropped_and_counted(workspace):
    workspace.write_bids(["onset value", "2 211", "n/a 221", "n/a 5", "4 221", "6 211"])
    trials = workspace.preprocess_participant(**CODES)
    assert (workspace.get_peak_amplitudes(trials), trials.trial.tolist(), trials.dropped) == (
        [10, 20, 30],
        [0, 2, 3],
        [(1, "no onset")],
    )


def test_two_events_on_one_sample(workspace):
    workspace.write_bids(["onset value", "2 99", "2 211", "4 221", "4.001 221", "6 211", "6 221", "8 221"])
    trials = workspace.preprocess_participant(**CODES)
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 40], [0, 1, 1])
    both = "both conditions on one sample"
    assert trials.dropped == [(2, "second event on one sample"), (3, both), (4, both)]


def test_events_too_near_the_ends_are_dropped(workspace):
    workspace.write_bids(["onset value", "-1 211", "0.1 221", "2 211", "4 221", "11.5 211", "99 221"])
    trials = workspace.preprocess_participant(**CODES)
    start, end = "too near the start of the recording", "too near the end of the recording"
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == (
        [10, 20],
        [(0, start), (1, start), (4, end), (5, end)],
    )


def test_triggers_milliseconds_apart_stay_apart(workspace):
    raw = workspace.make_raw(names=None, rate=1000.0)
    triggers = np.zeros((1, raw.n_times))
    for sample, code in zip((2000, 4000, 6000, 8000), (211, 221, 211, 221), strict=True):
        triggers[0, sample - 2 : sample + 4] = 255, 255, code, code, 0, 7
    workspace.save_signals(raw.add_channels([mne.io.RawArray(triggers, mne.create_info(["STI"], 1000.0, "stim"))]))
    trials = workspace.preprocess_participant(**CODES)
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 30, 40], [0, 1, 0, 1])
    assert "255 × 4, 7 × 4" in trials.events


def test_selected_events_milliseconds_apart_give_two_trials(workspace):
    workspace.save_signals(workspace.make_raw([2.0, 2.004], workspace.NAMES[:2], rate=1000.0))
    trials = workspace.preprocess_participant()
    assert trials.label.tolist() == [0, 1]
    assert not np.allclose(*trials.data, atol=0.5)


@pytest.mark.parametrize("dated", [False, True])
def test_a_cropped_recording_keeps_its_events_aligned(workspace, dated):
    workspace.save_signals(workspace.make_raw().set_meas_date(1e9 if dated else None).crop(1.25))
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant()) == [10, 20, 30, 40]


def test_runs_and_sessions_join_in_order_and_a_run_may_lack_a_condition(workspace):
    runs = {"ses-1_task-words_run-2": ("211", "211"), "ses-1_task-words_run-10": ("221", "221")}
    for index, (name, codes) in enumerate((runs | {"ses-2_task-words_run-1": ("221", "211")}).items()):
        raw = workspace.make_raw(workspace.ONSETS[:2], None, first=10 + 20 * index)
        workspace.write_bids(
            ["onset value", f"2 {codes[0]}", f"4 {codes[1]}"], raw, name=f"sub-01/{name[:5]}/eeg/sub-01_{name}"
        )
    workspace.write_bids(["onset value"], name="sub-01/ses-2/eeg/sub-01_ses-2_task-words_run-2")
    trials = workspace.preprocess_participant(**CODES, event_column="value")
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == (
        [10, 20, 30, 40, 50, 60],
        [0, 0, 1, 1, 1, 0],
    )
    assert trials.trial.tolist() == list(range(6))
    assert "None of the chosen events is in sub-01_ses-2_task-words_run-2_eeg.fif." in trials.notes


def test_unequal_classes_are_kept_as_they_are(workspace):
    workspace.write_bids(make_event_rows("value", "211", "211", "211", "221"))
    assert workspace.preprocess_participant(**CODES).label.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("in_events_tsv", [False, True])
def test_trials_in_bad_segments_or_across_a_join_are_dropped(workspace, in_events_tsv):
    marks = [(1.0, 0.5, "BAD_blink"), (6.5, 0.1, "bad movement"), (8.3, 0, "boundary")]
    marks += [(onset, 0, name) for onset, name in zip(workspace.ONSETS, workspace.NAMES, strict=True)]
    if in_events_tsv:
        workspace.write_bids(
            ["onset duration trial_type", *(f"{a} {b} {name.replace(' ', '_')}" for a, b, name in marks)]
        )
    else:
        workspace.save_signals(workspace.make_raw().set_annotations(mne.Annotations(*zip(*marks, strict=True))))
    assert workspace.preprocess_participant().dropped == [
        (2, "in a segment marked bad"),
        (3, "spans a break in the recording"),
    ]


def test_a_jump_at_a_join_reaches_no_trial(workspace):
    raw = workspace.make_raw()
    raw.annotations.append(5.0, 0, "boundary")
    workspace.save_signals(raw.apply_function(lambda signal: signal + 0.01 * (raw.times >= 5)))
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant(highpass=0.1)) == [10, 20, 30, 40]


def test_labels_and_numbers_come_from_the_metadata_of_epochs(workspace):
    metadata = pd.DataFrame({"Fit": [True, False, False, True], "phrase": 0.1, "cloze": [0.9, 0.1, np.nan, 0.8]})
    workspace.save_signals(workspace.make_epochs(metadata=metadata), "sub-01-epo.fif")
    trials = workspace.preprocess_participant(
        congruent="True", incongruent="False", event_column="fit", terminal_onset="phrase", target="cloze"
    )
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 40], [0, 1, 0])
    assert (trials.target.tolist(), trials.terminal_onset.tolist()) == ([0.9, 0.1, 0.8], [0.1] * 3)
    assert trials.dropped == [(2, "no value in column cloze")]


@pytest.mark.parametrize(
    ("requested", "name", "expected"),
    [
        ("11", "Stimulus/S 11", True),
        ("S11", "Stimulus/S 11", True),
        ("Stimulus/S 11", "Stimulus/S 11", True),
        ("11", "Response/R 11", False),
        ("1", "Stimulus/S 11", False),
        ("congruent", "incongruent", False),
        ("0", "0.0", True),
        ("21", "210", False),
        ("related", "Word/RELATED", True),
        ("211", "211,0", True),
    ],
)
def test_names_match_whole_or_by_tag(requested, name, expected):
    assert match_event(requested, name) is expected


def test_new_recordings_need_no_labels(workspace):
    settings = workspace.make_settings(event_column="condition", target="cloze")
    continuous = workspace.write_bids(make_event_rows("trial_type", "word"))
    trials = preprocess_recordings("new", [continuous], settings, events=["word"], labelled=False)
    assert (workspace.get_peak_amplitudes(trials), trials.label.tolist()) == ([10, 20, 30, 40], [-1] * 4)
    with pytest.raises(InputError, match=r"(?s)word × 4.*--event"):
        preprocess_recordings("new", [continuous], settings, labelled=False)

    epoched = workspace.save_signals(workspace.make_epochs(names=["unknown"] * 4), "new-epo.fif")
    assert workspace.get_peak_amplitudes(preprocess_recordings("new", [epoched], settings, labelled=False)) == [
        10,
        20,
        30,
        40,
    ]
    with pytest.raises(InputError, match="unknown × 4"):
        preprocess_recordings("new", [epoched], settings, events=["word"], labelled=False)

    one_class = workspace.save_signals(workspace.make_raw(names=["incongruent", "other"] * 2), "one_raw.fif")
    assert preprocess_recordings("new", [one_class], settings, labelled=False).label.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("events", "settings", "message"),
    [
        (
            make_event_rows("value", "1", "2"),
            CODES,
            r"(?s)sub-01_task-words_eeg.fif.*no event '211' or '221'.*1 × 2, 2 × 2",
        ),
        (make_event_rows("value", "211"), CODES, r"(?s)sub-01.*no event '221'.*211 × 4.*one class only"),
        (make_event_rows("value code", "1 211", "1 221"), CODES, "set eeg.data.event_column to code"),
        (
            make_event_rows("value", "211"),
            {"event_column": "kind"},
            r"events.tsv has no column 'kind' \(found: onset, value\)",
        ),
        (["onset value", "2 211", "soon 221"], CODES, r"events.tsv, line 3, column 'onset': 'soon' is not a number"),
        (["onset word value", '2 "Come 211', '4 here" 221', "6 he 211"], CODES, "line 2: a quotation mark"),
        (["time value", "2 211"], CODES, "events.tsv has no column 'onset'"),
        (["onset value", "4 211", "9 221", "2000 211", "4000 221"], CODES, "median onset in .*events.tsv is 1004.5 s"),
        (["onset value", "2000 211", "4000 221"], CODES, r"(?s)too near the end of the recording × 2.*in seconds"),
        (make_event_rows("trial_type", "a/b", "b"), {"congruent": "a", "incongruent": "b"}, "'a/b' matches both"),
        (make_event_rows("value end", "211 900", "221 800"), CODES | {"duration": "end"}, "holds 900.*in seconds"),
    ],
)
def test_bad_events_name_the_file_the_cause_and_the_remedy(workspace, events, settings, message):
    workspace.write_bids(events)
    with pytest.raises(InputError, match=message):
        workspace.preprocess_participant(**settings)


def test_letter_case_is_ignored_unless_the_config_relies_on_it(workspace):
    workspace.write_bids(make_event_rows("trial_type", "Related", "UNRELATED", "related", "unrelated"))
    assert workspace.plan_recording(congruent="related", incongruent="unrelated").trials["label"].tolist() == [
        0,
        1,
        0,
        1,
    ]
    assert workspace.plan_recording(congruent="related", incongruent="Related").trials["label"].tolist() == [1, 0]


@pytest.mark.parametrize("offset", [0, 1])
def test_onsets_must_agree_with_samples(workspace, offset):
    name = "sub-01/eeg/sub-01_task-words_events.tsv"
    workspace.write_bids(["onset sample value", f"2.00 {400 + offset} 211", f"4.00 {801 + offset} 221", "6 n/a 211"])
    assert workspace.plan_recording(**CODES).trials["sample_index"].tolist() == [400, 800, 1200]
    workspace.write_table(name, ["onset sample value", "2 400 211", "4 880 221"])
    with pytest.raises(InputError, match=r"line 3: onset and sample disagree.*4 s, but sample 880 is at 4\.4 s"):
        workspace.plan_recording(**CODES)


def test_samples_from_before_resampling_are_ignored_if_annotations_confirm_the_onsets(workspace):
    workspace.write_bids(["onset sample value", "2 2000 211", "4 4000 221"], workspace.make_raw())
    assert workspace.plan_recording(**CODES).trials["sample_index"].tolist() == [400, 800]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("onset\ttrial_type\n2.5\tpassend\n4\tüber\n", "utf-16"),
        ("Onset;Trial Type\r\n2,5;Passend\r\n4;Über \r\n", "cp1252"),
        ("Onset (ms), TRIAL_TYPE\n2500, passend\n4000, über\n", "utf-8-sig"),
    ],
)
def test_events_saved_by_a_spreadsheet(workspace, text, encoding):
    workspace.save_signals(workspace.make_raw(names=None), "P01_raw.fif")
    (workspace.directory / "P01_events.tsv").write_bytes(text.encode(encoding))
    trials = workspace.plan_recording(congruent="passend", incongruent="über").trials
    assert (trials["sample_index"].tolist(), trials["label"].tolist()) == ([500, 800], [0, 1])


def test_sidecars_apply_to_a_recording_without_the_eeg_suffix(workspace):
    workspace.save_signals(workspace.make_raw(), "sub-01_run-1.vhdr")
    workspace.write_table("sub-01_run-1_events.tsv", ["onset value", "4 211", "8 221"])
    workspace.write_table("sub-01_run-1_channels.tsv", ["name status", "F4 bad"])
    trials = workspace.preprocess_participant(**CODES)
    assert (workspace.get_peak_amplitudes(trials), list(trials.bad_channels)) == ([20, 40], ["F4"])
