"""No trial spans a break or a bad mark, and no filter crosses a break."""

import mne
import pytest

from semrepro.eeg.io.segments import find_segment_bounds

BREAK, BAD = "spans a break in the recording", "in a segment marked bad"
BREAK_NAMES = [
    "boundary",
    "BAD boundary",
    "EDGE boundary",
    "EDGE_pause",
    "-99",
    "-99.0",
    "DC Correction/",
    "New Segment/",
    "Comment/boundary",
]


@pytest.mark.parametrize("name", BREAK_NAMES)
def test_a_jump_at_any_kind_of_break_reaches_no_trial(workspace, name):
    raw = workspace.make_raw()
    raw.annotations.append([4.9975, 8.3], 0, name)  # halfway between two samples, as in EEGLAB
    workspace.save_signals(raw.apply_function(lambda signal: signal + 0.01 * (raw.times >= 5)))
    trials = workspace.preprocess_participant(highpass=0.1)
    assert (workspace.get_peak_amplitudes(trials), trials.dropped) == ([10, 20, 30], [(3, BREAK)])


def test_both_ends_of_an_acquisition_skip_are_breaks(workspace):
    raw = workspace.make_raw()
    raw.annotations.append(5, 2, "BAD_ACQ_SKIP")
    workspace.save_signals(raw)
    plan = workspace.plan_recording()
    assert find_segment_bounds(plan.recording).tolist() == [0, 1000, 1400, 2400]
    assert plan.trials["reason"].tolist() == ["", "", BAD, ""]


@pytest.mark.parametrize("row", ["8.3 n/a boundary", "8.3 n/a -99", "8.3 boundary n/a"])
def test_a_break_in_any_column_of_event_names(workspace, row):
    workspace.write_bids(["onset trial_type value", "2 word 1", "4 word 2", "8 word 2", row])
    assert workspace.plan_recording(congruent=1, incongruent=2).trials["reason"].tolist() == ["", "", BREAK]


@pytest.mark.parametrize("name", ["bad_response", "Bad Interval/", "BAD", "Comment/bad blink"])
@pytest.mark.parametrize("window", [None, [0.3, 0.5]])
def test_a_bad_mark_that_starts_on_the_event_drops_its_trial(workspace, name, window):
    raw = workspace.make_raw()
    raw.annotations.append(6, 0, name)
    workspace.save_signals(raw)
    assert workspace.plan_recording(window=window, baseline=None).trials["reason"].tolist() == ["", "", BAD, ""]


def test_a_condition_called_bad_is_no_bad_mark(workspace):
    rows = ["2 good 1", "4 bad_ending 2", "6 bad_response 1", "8 bad_ending 2"]
    workspace.write_bids(["onset trial_type value", *rows], workspace.make_raw(names=["good", "bad_ending"] * 2))
    assert workspace.plan_recording(congruent=1, incongruent=2).trials["reason"].tolist() == ["", "", BAD, ""]


def test_a_bad_mark_that_is_stored_with_epochs_drops_its_epoch(workspace):
    workspace.save_signals(
        workspace.make_epochs().set_annotations(mne.Annotations(6.3, 0.1, "BAD_blink")), "sub-01-epo.fif"
    )
    assert workspace.plan_recording().trials["reason"].tolist() == ["", "", BAD, ""]
