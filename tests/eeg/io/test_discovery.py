import subprocess
import sys

import pytest

from semrepro.eeg.io.discovery import discover_recordings, group_recordings
from semrepro.errors import InputError


def create_files(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("content")


@pytest.mark.parametrize(
    ("name", "participant"),
    [
        ("sub-007_task-a_eeg.set", "sub-007"),
        ("study_sub-Ab1-epo.fif", "sub-Ab1"),
        ("Zoë 1.edf", "Zoë 1"),
        ("p1_raw.fif.gz", "p1_raw"),
    ],
)
def test_a_participant_is_the_sub_label_or_the_stem(tmp_path, name, participant):
    create_files(tmp_path, name)
    assert list(discover_recordings(tmp_path)) == [participant]


def test_a_bids_root_with_tasks_and_exclusions(tmp_path):
    names = [
        f"sub-{participant}/eeg/sub-{participant}_task-{task}_eeg.edf"
        for participant in (1, 2, 10)
        for task in ("words", "rest")
    ]
    create_files(
        tmp_path, *names, "derivatives/sub-3/eeg/sub-3_task-words_eeg.edf", "sub-1/eeg/._sub-1_task-words_eeg.edf"
    )
    sources = discover_recordings(tmp_path, "words", ["2"])
    assert {name: source.recordings for name, source in sources.items()} == {
        "sub-1": [tmp_path / names[0]],
        "sub-10": [tmp_path / names[4]],
    }
    assert list(group_recordings([tmp_path / "sub-2", tmp_path / names[1]], "words")) == ["sub-1", "sub-2"]
    for arguments, message in [
        ((), "tasks rest, words. Choose one"),
        (("N400",), r"no task 'N400' \(found: rest, words\)"),
        (("words", ["sub-3"]), "names sub-3, but .* holds sub-1, sub-2, sub-10"),
    ]:
        with pytest.raises(InputError, match=message):
            discover_recordings(tmp_path, *arguments)


def test_a_glob_and_a_directory_with_brackets_in_its_name(tmp_path):
    create_files(tmp_path, "a.edf", "b.EDF", "notes.txt", "a-ica.fif", "set [1]/c.bdf")
    assert list(discover_recordings(tmp_path / "*.*")) == ["a", "b"]
    assert list(discover_recordings(tmp_path / "set [1]")) == ["c"]


def test_files_are_all_that_decides_the_trials(workspace):
    header = workspace.save_signals(workspace.make_raw(), "sub-01/eeg/sub-01_task-a_eeg.vhdr")
    sidecars = ["sub-01/eeg/sub-01_task-a_channels.tsv", "task-a_events.tsv"]
    create_files(workspace.directory, *sidecars, "task-b_events.tsv", "README")
    parts = {header.with_suffix(suffix) for suffix in (".vhdr", ".vmrk", ".eeg")}
    assert set(discover_recordings(workspace.directory)["sub-01"].files) == parts | {
        workspace.directory / name for name in sidecars
    }


def test_a_split_fif_file_is_one_recording(workspace):
    workspace.make_raw(seconds=200).save(workspace.directory / "anna_raw.fif", split_size="2MB")
    (source,) = discover_recordings(workspace.directory).values()
    assert (len(source.recordings), set(source.files)) == (1, set(workspace.directory.iterdir()))
    assert len(source.files) > 1
    assert workspace.get_peak_amplitudes(workspace.preprocess_participant()) == [10, 20, 30, 40]


@pytest.mark.parametrize("suffix", [".vhdr", ".vmrk", ".eeg"])
@pytest.mark.parametrize("form", ["link", "pointer"])
def test_content_that_git_annex_has_not_downloaded(workspace, suffix, form):
    path = workspace.save_signals(workspace.make_raw(), "sub-01.vhdr").with_suffix(suffix)
    path.unlink()
    if form == "link":
        path.symlink_to("../.git/annex/objects/ab/cd/MD5E-s1--0")
    else:
        path.write_text("/annex/objects/MD5E-s1--0\n")
    with pytest.raises(InputError, match=rf"sub-01{suffix} is a link to content that is not downloaded.*datalad get"):
        discover_recordings(workspace.directory)


def test_missing_and_doubled_files(workspace):
    with pytest.raises(InputError, match="nowhere does not exist"):
        discover_recordings(workspace.directory / "nowhere")
    with pytest.raises(InputError, match="holds no EEG recording"):
        discover_recordings(workspace.directory)
    workspace.save_signals(workspace.make_raw(), "sub-01.vhdr").with_suffix(".vmrk").unlink()
    with pytest.raises(InputError, match=r"names sub-01\.vmrk, which is missing"):
        discover_recordings(workspace.directory)
    create_files(workspace.directory, "copies/p1.edf", "copies/p1.set")
    with pytest.raises(InputError, match="named as copies"):
        discover_recordings(workspace.directory / "copies")


def test_planning_imports_no_heavy_library():
    imports = "import sys, semrepro.eeg.io.discovery, semrepro.eeg.preprocessing.settings"
    subprocess.run([sys.executable, "-c", f"{imports}; assert 'numpy' not in sys.modules"], check=True)
