"""One person is never two participants, two are never one, and no recording is used twice."""

import shutil

import mne
import pytest

from semrepro.eeg.io.discovery import discover_recordings, group_recordings
from semrepro.eeg.io.identity import infer_participant
from semrepro.errors import InputError


def create_files(directory, names):
    for name in names.split():
        path = directory / (name if name.endswith((".fif", ".tsv")) else f"{name}.edf")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("content")


def count_recordings(directory, **options):
    return {name: len(files.recordings) for name, files in discover_recordings(directory / "**/*.*", **options).items()}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("P01_block1 P01_block2 P02_block1", {"P01": 2, "P02": 1}),
        ("P01Run1 P01Run2 P02Run1", {"P01": 2, "P02": 1}),
        ("anna-session-A anna-session-B ben-session-A", {"anna": 2, "ben": 1}),
        ("day1_P01 day2_P01 day1_P02", {"P01": 2, "P02": 1}),
        ("P01 P01_part2 P02", {"P01": 2, "P02": 1}),
        ("sub-01-run1 sub-01-run2 SUB-02", {"sub-01": 2, "sub-02": 1}),
        ("sub-01_a sub-01_b", {"sub-01": 2}),
        ("P01/block1 P01/block2 P02/block1", {"P01": 2, "P02": 1}),
        ("session1/P01 session2/P01 session1/P02", {"P01": 2, "P02": 1}),
        ("sub-01/first sub-01/second sub-02/first", {"sub-01": 2, "sub-02": 1}),
        ("sub-01/pre/task sub-01/post/task sub-02/pre/task", {"sub-01": 2, "sub-02": 1}),
        ("P01/pre/P01 P01/post/P01 P02/pre/P02", {"P01": 2, "P02": 1}),
        ("S1/P01 S1/P02 S2/P03", {"P01": 1, "P02": 1, "P03": 1}),
        ("P300/anna P300/ben", {"anna": 1, "ben": 1}),
        ("sub-1+a sub-1+b sub-2+a", {"sub-1+a": 1, "sub-1+b": 1, "sub-2+a": 1}),
        ("sub-ctl-01 sub-ctl-02 sub-pat-01", {"sub-ctl-01": 1, "sub-ctl-02": 1, "sub-pat-01": 1}),
        ("sub-1.1_task-a sub-1.2_task-a sub-2.1_task-a", {"sub-1.1": 1, "sub-1.2": 1, "sub-2.1": 1}),
        ("C01 C02 P01", {"C01": 1, "C02": 1, "P01": 1}),
        ("n400_01 n400_02 n400_10", {"n400_01": 1, "n400_02": 1, "n400_10": 1}),
        ("P01_listA P02_listB P03_listA", {"P01_listA": 1, "P02_listB": 1, "P03_listA": 1}),
        ("20240501_P01 20240501_P02 20240502_P03", {"20240501_P01": 1, "20240501_P02": 1, "20240502_P03": 1}),
        ("ctl_01 ctl_02 pat_03", {"ctl_01": 1, "ctl_02": 1, "pat_03": 1}),
        ("bruno part01 part02 sunday1", {"bruno": 1, "part01": 1, "part02": 1, "sunday1": 1}),
        ("sub-01/eeg/sub-01_eeg sourcedata/P01 derivatives/x/sub-01/eeg/sub-01_desc-x_eeg", {"sub-01": 1}),
    ],
)
def test_files_are_grouped_by_person(tmp_path, names, expected):
    create_files(tmp_path, names)
    assert count_recordings(tmp_path) == expected


@pytest.mark.parametrize(
    "names",
    [
        "P01_pre P01_post P02_pre",
        "P01_1 P01_2 P02_1",
        "P01a P01b P02a",
        "P01 P01_2 P02",
        "P01 new_P01 P02",
        "S001R04 S001R08 S002R04",
        "anna_1 anna_2 ben_1",
        "anna anna_again ben",
        "P01_20240501 P01_20240602 P02_20240703",
        "001_P01 002_P01 003_P02",
        "sub-01-pre sub-01-post sub-02-pre",
        "anna_raw anna_2_raw ben_run1_raw",
        "sub-01 sub-01b sub-02",
        "P01/rec0001 P01/rec0002 P02/rec0003",
        "subject_1/20240501 subject_1/20240602 subject_2/20240703",
        "sub-1 sub-01",
        "P01 p01_block2",
        "controls/P01 patients/P01",
        "siteA/sub-01_run-1 siteB/sub-01_run-2",
    ],
)
def test_ambiguous_names_are_refused(tmp_path, names):
    create_files(tmp_path, names)
    with pytest.raises(InputError, match=r"eeg\.data\.participant_pattern"):
        count_recordings(tmp_path)


def test_a_pattern_settles_the_names(tmp_path):
    create_files(tmp_path, "a/P01_pre a/P01_post b/P02_pre")
    assert count_recordings(tmp_path, participant_pattern="^(?P<participant>[^_]+)") == {"P01": 2, "P02": 1}
    assert count_recordings(tmp_path, participant_pattern=r"(?P<participant>\w+)/P0", exclude=["b"]) == {"a": 2}
    with pytest.raises(InputError, match=r"finds no participant in .*P01_post"):
        count_recordings(tmp_path, participant_pattern="(?P<participant>P..)_pre")
    assert list(group_recordings([tmp_path / "a"], participant_pattern=r"(?P<participant>P\d+)")) == ["P01"]


def test_a_pattern_joins_files_of_one_name_in_several_directories(tmp_path):
    create_files(tmp_path, "pre/P01 post/P01 pre/P02")
    assert count_recordings(tmp_path, participant_pattern=r"(?P<participant>P\d+)") == {"P01": 2, "P02": 1}


def test_names_may_be_ambiguous_if_they_are_excluded_or_only_scored(tmp_path):
    create_files(tmp_path, "P01 P01_practice P02")
    assert count_recordings(tmp_path, exclude=["P01_practice"]) == {"P01": 1, "P02": 1}
    assert list(group_recordings([tmp_path])) == ["P01", "P01_practice", "P02"]


@pytest.mark.parametrize(
    ("recording", "sidecar"),
    [("P01-block1", "P01_events.tsv"), ("P01.raw.fif", "P01_channels.tsv"), ("P01", "P01_Events.tsv")],
)
def test_a_sidecar_shares_the_start_of_the_name_up_to_any_separator(tmp_path, recording, sidecar):
    create_files(tmp_path, f"{recording} {sidecar}")
    (files,) = discover_recordings(tmp_path).values()
    assert files.files[-1].samefile(tmp_path / sidecar)


def test_derivatives_give_the_cleaned_copy_once(tmp_path):
    stages = ["epo", "proc-ica_epo", "proc-clean_epo", "run-01_proc-filt_raw", "run-01_proc-clean_raw", "ave"]
    create_files(tmp_path, " ".join(f"sub-01/eeg/sub-01_task-a_{stage}.fif" for stage in stages))
    for path in (tmp_path, tmp_path / "sub-*/eeg/*_epo.fif"):
        (recording,) = discover_recordings(path)["sub-01"].recordings
        assert recording.name == "sub-01_task-a_proc-clean_epo.fif"
    create_files(tmp_path, "sub-02/eeg/sub-02_task-a_epo.fif")
    with pytest.raises(InputError, match=r"sub-02_task-a_epo\.fif has no cleaned copy"):
        discover_recordings(tmp_path)


def test_each_run_gives_its_cleaned_copy(tmp_path):
    create_files(
        tmp_path, " ".join(f"sub-01_run-{run}_desc-{stage}_eeg" for run in (1, 2) for stage in ("filt", "clean"))
    )
    names = [path.stem for path in discover_recordings(tmp_path)["sub-01"].recordings]
    assert names == ["sub-01_run-1_desc-clean_eeg", "sub-01_run-2_desc-clean_eeg"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("sub-01_desc-filt_eeg sub-01_desc-ica_eeg", "named as copies"),
        ("sub-01 sub-01_filtered", "named as copies"),
        ("sub-02/eeg/sub-01_eeg", "lies in the directory of sub-02"),
        ("P01_block1 P01_block2 P01_events.tsv", "events of both P01_block1.edf and P01_block2.edf"),
        ("sub-1/eeg/sub-1_run-1_eeg sub-1/eeg/sub-1_run-2_eeg sub-1/sub-1_events.tsv", "events of both"),
    ],
)
def test_copies_and_shared_events_are_refused(tmp_path, names, message):
    create_files(tmp_path, names)
    with pytest.raises(InputError, match=message):
        count_recordings(tmp_path)


def make_epochs(raw):
    return mne.Epochs(raw, tmin=-0.2, tmax=0.8, baseline=None, preload=True)


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        pytest.param("sub-03_raw.fif", lambda raw: raw, id="identical"),
        pytest.param("sub-01_run-2_raw.fif", lambda raw: raw, id="as a further run"),
        pytest.param("sub-03.edf", lambda raw: raw.reorder_channels(raw.ch_names[::-1]), id="another format"),
        pytest.param("sub-03.vhdr", lambda raw: raw.filter(1, 30).resample(100).set_eeg_reference(), id="processed"),
        pytest.param("sub-03_raw.fif", lambda raw: raw.crop(9.3).apply_function(lambda x: 2 * x), id="cropped"),
        pytest.param("sub-03-epo.fif", make_epochs, id="epoched"),
        pytest.param(
            "sub-03_raw.fif",
            lambda raw: raw.set_annotations(mne.Annotations([3.1, 7.7], 0, ["congruent", "incongruent"])),
            id="other events",
        ),
    ],
)
def test_the_same_signals_under_two_names_are_refused(workspace, name, convert):
    for seed in (1, 2):
        workspace.save_signals(workspace.make_noise(seed), f"sub-0{seed}_run-1_raw.fif")
    workspace.save_signals(convert(workspace.make_noise(1)), name)
    with pytest.raises(InputError, match=rf"sub-01_run-1_raw.fif \(sub-01\) and .*{name} .* hold the same signals"):
        workspace.summarize_cohort()


def test_a_copied_header_that_names_another_participants_signals_is_refused(workspace):
    first, second = (workspace.save_signals(workspace.make_noise(seed), f"sub-0{seed}.vhdr") for seed in (1, 2))
    assert workspace.summarize_cohort()[0] == "Participants: 2. Recordings: 2."
    second.write_bytes(second.read_bytes().replace(b"sub-02.eeg", b"sub-01.eeg"))
    with pytest.raises(InputError, match="hold the same signals"):
        workspace.summarize_cohort()
    shutil.copyfile(first, second)
    with pytest.raises(InputError, match=r"sub-01\.vmrk would give the events of both"):
        workspace.summarize_cohort()


def test_a_large_response_that_participants_share_is_not_a_copy(workspace):
    for seed in range(3):
        noise = workspace.make_noise(seed, microvolts=0.5).get_data(stop=2400)
        workspace.save_signals(
            workspace.make_raw().apply_function(lambda x, noise=noise: 5 * x + noise, channel_wise=False),
            f"sub-{seed}_raw.fif",
        )
    assert workspace.summarize_cohort()[0] == "Participants: 3. Recordings: 3."


def test_a_directory_may_extend_the_label_of_its_files(tmp_path):
    assert infer_participant(tmp_path / "sub-01-raw" / "sub-01-epo.fif") == "sub-01"
