"""Damaged files, commands that only read, inputs inside the results directory, and format version 1."""

import json
import shutil
from pathlib import Path

import pytest

from semrepro.io.files import FileCache
from semrepro.workflow.publication import Publication

FORMAT_1 = Path(__file__).with_name("format1")


def truncate(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def test_damaged_files_are_rebuilt_and_never_published(workspace, completed):
    for pattern in ("dementia_tables/*/errors.csv", "claims/*/claims.npz", "eeg_statistics/**/record.json", "*.json"):
        for file in [*workspace.results.glob(f"steps/{pattern}")] or pytest.fail(f"no file matches {pattern}"):
            truncate(file)
    (workspace.results / "dementia/errors.csv").unlink()
    assert {"dementia_tables", "claims", "eeg_statistics"} <= workspace.record_rules()
    assert workspace.read_tables() == completed.read_tables()
    workspace.run_command("clean", "--out", workspace.results)
    assert "Nothing to" in workspace.run("--dry-run")


def test_commands_that_only_read_change_nothing(workspace):
    next(workspace.results.glob("steps/eeg_preprocess/**/trials.npz")).unlink()
    workspace.set_config("dementia.seeds", 3)
    snapshot = workspace.get_snapshot()
    assert "would run" in workspace.run("--", "-np")
    assert "dementia_simulate" in workspace.run("--", "--rulegraph")
    assert "eeg_preprocess" in workspace.run_snakemake("--dry-run")
    assert workspace.get_snapshot() == snapshot


def test_an_input_at_an_output_path_is_refused(empty_workspace):
    workspace = empty_workspace
    table = workspace.results / "perirhinal/behaviour.csv"
    table.parent.mkdir(parents=True)
    table.write_text("subject,group,condition,d\n")
    workspace.set_config("perirhinal.behaviour", str(table))
    assert "is an input" in workspace.run("perirhinal", succeeds=False)
    assert list(table.parent.iterdir()) == [table]
    assert table.read_text() == "subject,group,condition,d\n"


def test_a_format_1_directory_can_be_cleaned_and_run_into(workspace, completed):
    def run_clean():
        return workspace.run_command("clean", "--out", workspace.results)

    # The stored steps of this version stay, so that the run has little to compute.
    for path in [*workspace.results.glob("steps/*.json"), *workspace.results.glob("*.*")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name in ("dementia", "perirhinal", "eeg", "provenance"):
        shutil.rmtree(workspace.results / name)
    stored_steps = (workspace.results / "steps").rename(workspace.directory / "steps")
    shutil.copytree(FORMAT_1, workspace.results, dirs_exist_ok=True)
    assert "Deleted 0 stored steps" in run_clean()

    shutil.copytree(stored_steps, workspace.results / "steps", dirs_exist_ok=True)
    workspace.run()
    assert workspace.read_tables() == completed.read_tables()
    assert json.loads((workspace.results / "provenance/manifest.json").read_bytes())["format_version"] == 2
    run_clean()
    assert not list(workspace.results.glob("steps/**/done.json"))


def test_a_later_format_is_refused(empty_workspace):
    manifest = empty_workspace.results / "provenance/manifest.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"format_version": 99}')
    assert "Upgrade semrepro" in empty_workspace.run("dementia", succeeds=False)


def test_a_manifest_cannot_name_a_file_outside_its_directory(tmp_path):
    results, outside = tmp_path / "results", tmp_path / "notes.txt"
    outside.write_text("mine")
    (results / "provenance").mkdir(parents=True)
    (results / "provenance/manifest.json").write_text(json.dumps({"files": {"../notes.txt": "", str(outside): ""}}))
    assert Publication(results, FileCache(results / "cache.json")).remove_outdated({}) == []
    assert outside.read_text() == "mine"
