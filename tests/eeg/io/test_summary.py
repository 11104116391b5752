import pytest

from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.io.summary import summarize_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError


def test_the_summary_says_what_was_found(workspace):
    workspace.save_signals(
        workspace.make_raw([2, 4, 6, 11.9], channels=[*workspace.CHANNELS, "T7", "VEOG"]), "sub-01_raw.fif"
    )
    second = workspace.make_raw(names=["congruent", "incongruent", "incongruent", "press"], rate=250.0)
    second.info["bads"] = ["Oz"]
    workspace.save_signals(second, "sub-02_raw.fif")
    assert summarize_recordings(discover_recordings(workspace.directory), workspace.make_settings()) == [
        "Participants: 2. Recordings: 2.",
        "EEG channels that all have (12): C3, C4, Cz, F3, F4, Fz, O1, O2, Oz, P3, P4, Pz.",
        "EEG channels that only some have: T7.",
        "EOG channels: VEOG.",
        "Recorded at 200, 250 Hz, analysed at 50 Hz: window -0.2 to 0.8 s, baseline -0.2 to 0 s.",
        "Events in annotations: congruent × 3, incongruent × 4, press × 1.",
        "Trials, before their signals are screened:",
        "  sub-01: 2 congruent + 1 incongruent trials, 13 EEG channels, 200 Hz; "
        "dropped: too near the end of the recording × 1",
        "  sub-02: 1 congruent + 2 incongruent trials, 12 EEG channels, 250 Hz; marked bad: Oz",
    ]


def test_an_event_that_may_be_a_typing_error_is_named(workspace):
    workspace.write_bids(["onset value", "2 congruent", "4 Incongruent", "6 in-congruent"])
    assert workspace.summarize_cohort()[-1].startswith(
        "The event 'in-congruent' is not selected, although 'incongruent' is."
    )


def test_the_summary_counts_contrasts_and_items(workspace):
    workspace.write_bids(["onset value item", "2 congruent a", "4 incongruent b", "6 related c", "8 related c"])
    lines = workspace.summarize_cohort(contrasts={"relatedness": ["congruent", "related"]})
    assert "Items: 3." in lines
    assert lines[-1].endswith("1 congruent + 1 incongruent trials, 12 EEG channels, 200 Hz; relatedness: 1 + 2")


@pytest.mark.parametrize(
    ("path", "events", "participant_count", "channel_count"),
    [
        ("erp-core-n400-cpz/sub-0[1-5]*", ("related", "unrelated"), 5, 1),
        ("reward/sub-0*", ("win", "loss"), 6, 7),
        ("gaze-cue", ("left", "right"), 10, 21),
    ],
)
def test_real_cohorts_need_only_a_path_and_events(reference_data, path, events, participant_count, channel_count):
    settings = PreprocessingSettings(congruent=events[0], incongruent=events[1])
    lines = summarize_recordings(discover_recordings(reference_data / "eeg" / path), settings)
    assert lines[0].startswith(f"Participants: {participant_count}.")
    assert lines[1].startswith(f"EEG channels that all have ({channel_count})")
    assert all(line.endswith(" Hz") for line in lines[-participant_count:])


def test_references_that_would_differ_are_refused_before_preprocessing(workspace):
    for count in (15, 16):
        raw = workspace.make_noise(count, trial_count=2, channels=[f"E{number + 1}" for number in range(count)])
        workspace.save_signals(raw, f"sub-{count}_raw.fif")
    with pytest.raises(InputError, match="auto differs between sub-16 and sub-15"):
        workspace.summarize_cohort(reference="auto")
