import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest


def wait_for_jobs(workspace, process, count):
    while len(workspace.get_records()) < count and process.poll() is None:
        time.sleep(0.02)


def get_finished_records(workspace):
    """A job that was killed can leave its record without its outputs."""
    return {
        directory: mtime
        for directory, mtime in workspace.get_records().items()
        if all((directory / name).exists() for name in json.loads((directory / "record.json").read_bytes())["outputs"])
    }


def test_runs_killed_at_ten_moments_resume_to_the_same_tables_on_two_cores(empty_workspace, completed):
    workspace, delays, kept = empty_workspace, random.Random(0), {}
    for kill_index, count in enumerate(sorted(delays.choices(range(len(completed.get_records()) - 2), k=10))):
        process = workspace.start_run("--cores", 2)
        wait_for_jobs(workspace, process, count)
        time.sleep(delays.uniform(0.2, 2.5))
        if kill_index % 3:
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()  # its jobs live on
        process.communicate()
        assert kept.items() <= workspace.get_records().items(), "a finished job was lost or run again"
        kept = {directory: mtime for directory, mtime in get_finished_records(workspace).items() if kill_index % 3}
    workspace.run("--cores", 2)
    assert workspace.read_tables() == completed.read_tables()


def test_a_second_run_is_refused_and_ctrl_c_resumes(workspace, completed):
    for directory in workspace.results.glob("steps/eeg_*"):
        shutil.rmtree(directory)
    process = workspace.start_run("--cores", 1)
    wait_for_jobs(workspace, process, len(workspace.get_records()) + 1)
    assert "another run is using this directory" in workspace.run(succeeds=False)
    os.killpg(process.pid, signal.SIGINT)
    assert "Interrupted" in workspace.wait_for_output(process, succeeds=False)
    workspace.run()
    assert workspace.read_tables() == completed.read_tables()


def test_a_full_disk_is_named_and_the_run_resumes(empty_workspace, completed):
    workspace = empty_workspace
    workspace.results.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", workspace.results]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk is not allowed here")
    try:
        (workspace.results / "padding").write_bytes(bytes(64 * 2**20 - 400_000))
        assert "disk is full" in workspace.run("dementia", succeeds=False)
        (workspace.results / "padding").unlink()
        workspace.run("dementia")
        assert workspace.read_tables()["dementia/errors.csv"] == completed.read_tables()["dementia/errors.csv"]
    finally:
        subprocess.run(["umount", workspace.results], check=True)
