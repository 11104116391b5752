"""Queries, items, contrasts, and the columns that join a trial to behaviour."""

import pandas as pd
import pytest
from pydantic import ValidationError

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.io.plan import plan_participant
from semrepro.eeg.io.query import evaluate_query
from semrepro.eeg.io.recording import open_recordings
from semrepro.eeg.io.settings import QUERY_REASON, DataSettings
from semrepro.errors import InputError

EVENTS = [
    "onset trial_type correct stim_file sentence",
    "2.001 congruent 1 a.wav 7",
    "4 incongruent 0 b.wav 8",
    "6 related 1 c.wav 9",
    "8 incongruent 1 n/a 10",
]
TABLE = pd.DataFrame(
    {
        "Correct": ["1", "0", "", "1.0"],
        "seen": ["TRUE", "False", "true", ""],
        "Response Time": ["0,5", "1,25", "", "0,75"],
        "key": ["1", "space", "2", "1"],
        "block": ["Practice", "main", "main", ""],
    },
    dtype=object,
)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("correct == 1", [0, 3]),
        ("correct != 0", [0, 3]),
        ("correct", [0, 3]),
        ("not seen", [1]),
        ("seen == True", [0, 2]),
        ("0.4 < `Response Time` < 1", [0, 3]),
        ("response_time * 1000 > 600 & correct == 1", [3]),
        ("block != 'practice' or correct == 1", [0, 1, 2, 3]),
        ("block in ['Main']", [1, 2]),
        ("block.str.startswith('pr')", [0]),
        ("correct.isna()", [2]),
        ("response_time == '0.50'", [0]),
        ("seen.str.startswith('true')", [0, 2]),
        ("correct == '1'", [0, 3]),
        ("key == correct", [0, 3]),
        ("key != correct", [1]),
        ("correct == seen", [0, 1]),
        ("correct == 0 or correct == 'true'", [0, 1, 3]),
    ],
)
def test_a_query_selects_rows(query, expected):
    assert evaluate_query(query, TABLE, "events.tsv").nonzero()[0].tolist() == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("accuracy == 1", "no column 'accuracy'"),
        ("block != 1", "'practice' is not a number"),
        ("response_time", "not true"),
        ("key == 1 or key == 'space'", "'space' is not a number"),
        ("block.str.contains('(')", "cannot be evaluated"),
    ],
)
def test_a_query_that_does_not_fit_the_table_is_refused(query, message):
    with pytest.raises(InputError, match=message):
        evaluate_query(query, TABLE, "events.tsv")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"query": "correct = 1"}, "is not a condition"),
        ({"query": "correct.to_csv('out.csv')"}, "may hold only"),
        ({"query": "'prac' not in block"}, "str.contains"),
        ({"query": "open('out.csv')"}, "may hold only"),
        ({"contrasts": {"../out": [1, 2]}}, "directory name"),
        ({"contrasts": {"same": [[1], [1, 2]]}}, "both classes"),
        ({"participant_pattern": r"P\d+"}, "group called participant"),
        ({"participant_pattern": "("}, "not a regular expression"),
    ],
)
def test_invalid_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        DataSettings(**settings)


def test_trials_of_all_contrasts_are_selected_once_with_their_origin(workspace):
    for run in (1, 2):
        workspace.write_bids(EVENTS, name=f"sub-01/eeg/sub-01_run-{run}")
    settings = workspace.make_settings(contrasts={"relatedness": [["congruent"], ["related"]]}, query="correct == 1")
    recordings = open_recordings(discover_recordings(workspace.directory)["sub-01"].recordings)
    trials = plan_participant("sub-01", recordings, settings)[1].trials
    assert trials.drop(columns="sample_index").to_dict("list") == {
        "recording": ["sub-01_run-2_eeg.fif"] * 4,
        "run": [1] * 4,
        "onset": [2.001, 4, 6, 8],
        "event": ["congruent", "incongruent", "related", "incongruent"],
        "item": ["a.wav", "b.wav", "c.wav", ""],
        "label": [0, 1, -1, 1],
        "label:relatedness": [0, -1, 1, -1],
        "reason": ["", QUERY_REASON, "", ""],
    }


def test_two_names_of_one_event_give_one_trial_with_both_labels(workspace):
    workspace.write_bids(["onset value", "2 congruent", "2 short", "4 incongruent", "4 long"])
    trials = workspace.plan_recording(contrasts={"length": ["long", "short"]}).trials.query("reason == ''")
    assert (trials["label"].tolist(), trials["label:length"].tolist()) == ([0, 1], [1, 0])


def test_the_item_column_may_be_named(workspace):
    workspace.write_bids(EVENTS)
    assert workspace.plan_recording(item_column="Sentence").trials["item"].tolist() == ["7", "8", "10"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"item_column": "word"}, "no column 'word'"),
        ({"query": "sentence > 7"}, r"(?s)every congruent trial was dropped.*Correct eeg.data.query"),
        ({"contrasts": {"other": ["congruent", "filler"]}}, r"(?s)no event 'filler'.*eeg.data.contrasts.other\[1\]"),
    ],
)
def test_a_selection_that_leaves_a_class_empty_is_refused(workspace, settings, message):
    workspace.write_bids(EVENTS)
    with pytest.raises(InputError, match=message):
        workspace.plan_recording(**settings)


def test_a_recording_to_score_needs_no_column_of_the_analysis(workspace):
    recordings = open_recordings([workspace.save_signals(workspace.make_raw())])
    settings = workspace.make_settings(query="correct == 1", item_column="sentence", contrasts={"other": ["a", "b"]})
    (plan,) = plan_participant("new", recordings, settings, labelled=False)
    assert plan.usable_indices.tolist() == [400, 800, 1200, 1600]


def test_onsets_of_decimated_epochs_are_in_seconds(workspace):
    workspace.save_signals(workspace.make_epochs().decimate(2), "sub-01-epo.fif")
    assert workspace.plan_recording().trials["onset"].tolist() == list(workspace.ONSETS)
