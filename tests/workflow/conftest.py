"""Real runs of the whole workflow, at sizes smaller still than the quick preset's."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pybv
import pytest
import yaml
from filelock import FileLock

CHECKOUT = Path(__file__).parents[2]
CHANNELS = ["Fz", "Cz", "Pz", "C3", "C4", "Oz"]
CONFIG = {
    "dementia": {"seeds": 8},
    "perirhinal": {"seeds": 2},
    "eeg": {
        "data": {"path": "données", "congruent": ["fits"], "incongruent": ["=odd <b>one</b>"], "window": [-0.2, 0.8]},
        "models": ["attention_gru", "lda"],
        "outer_folds": 2,
        "inner_folds": 2,
        "epochs": 1,
        "grid": {"hidden": [5], "augmentation": [2], "l2": [0]},
    },
    "robustness": {"mode": "off"},
}


@dataclass
class Workspace:
    """A user's directory: a config, simulated recordings in BIDS form, and results."""

    directory: Path
    environment: dict = field(default_factory=dict)

    @property
    def results(self):
        return self.directory / "my results"

    @property
    def config(self):
        return self.directory / "config.yaml"

    def get_recording_path(self, number, suffix):
        return self.directory / "données" / f"sub-{number:02}" / "eeg" / f"sub-{number:02}_task-a_{suffix}"

    def add_participant(self, number):
        random, onsets = np.random.default_rng(number), 2 + 1.5 * np.arange(24)
        signals = random.normal(scale=8e-6, size=(len(CHANNELS), 4000))
        for onset in onsets[1::2]:
            signals[1:3, int(onset * 100) + 30 : int(onset * 100) + 50] -= 6e-6
        header = self.get_recording_path(number, "eeg.vhdr")
        header.parent.mkdir(parents=True)
        pybv.write_brainvision(
            data=signals, sfreq=100, ch_names=CHANNELS, fname_base=header.stem, folder_out=header.parent
        )
        names = [*CONFIG["eeg"]["data"]["congruent"], *CONFIG["eeg"]["data"]["incongruent"]]
        rows = [f"{onset}\t0\t{names[trial % 2]}\n" for trial, onset in enumerate(onsets)]
        self.get_recording_path(number, "events.tsv").write_text("onset\tduration\ttrial_type\n" + "".join(rows))

    def set_config(self, key, value):
        settings = section = yaml.safe_load(self.config.read_bytes())
        *path, last = key.split(".")
        for part in path:
            section = section.setdefault(part, {})
        section[last] = value
        self.config.write_text(yaml.safe_dump(settings))

    def copy_checkout(self):
        """From now on run a copy of the checkout, which the test may edit."""
        copy = self.directory / "checkout"
        for name in ("src", "workflow", "config", "profiles"):
            shutil.copytree(CHECKOUT / name, copy / name, copy_function=shutil.copy)
        shutil.copy(CHECKOUT / "Snakefile", copy)
        self.environment["PYTHONPATH"] = str(copy / "src")
        return copy

    def start(self, *arguments, module="semrepro"):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=self.directory,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
        )

    def start_run(self, *arguments):
        return self.start("run", "--config", self.config, "--out", self.results, *arguments)

    def wait_for_output(self, process, succeeds=True):
        output, _ = process.communicate(timeout=900)
        assert (process.returncode == 0) == succeeds, output
        assert "Traceback" not in output, output
        return output

    def run(self, *arguments, succeeds=True):
        return self.wait_for_output(self.start_run(*arguments), succeeds)

    def get_records(self):
        return {record.parent: record.stat().st_mtime_ns for record in self.results.glob("steps/**/record.json")}

    def record_jobs(self, action):
        """The (rule, wildcards) of each job that finished during `action`."""
        before = self.get_records()
        action()
        written = [directory for directory, mtime in self.get_records().items() if before.get(directory) != mtime]
        jobs = [directory.relative_to(self.results / "steps").parts for directory in written]
        return {(rule, "/".join(wildcards)) for rule, *wildcards, _ in jobs if rule != "provenance"}

    def run_snakemake(self, *arguments, snakefile=CHECKOUT / "Snakefile", succeeds=True):
        options = ["-s", snakefile, "-c1", "--configfile", self.config, "--config", f"results={self.results.name}"]
        return self.wait_for_output(self.start(*arguments, *options, module="snakemake"), succeeds)

    def run_command(self, *arguments, succeeds=True):
        return self.wait_for_output(self.start(*arguments), succeeds)

    def get_snapshot(self):
        files = (file for file in self.results.rglob("*") if file.is_file())
        return {file: (file.stat().st_mtime_ns, file.stat().st_size) for file in files}

    def record_rules(self, *arguments):
        return {rule for rule, _ in self.record_jobs(lambda: self.run(*arguments))}

    def read_tables(self):
        files = [*self.results.glob("*.csv"), *self.results.glob("*/*.csv")]
        return {file.relative_to(self.results).as_posix(): file.read_text() for file in files}


@pytest.fixture(scope="session")
def completed(tmp_path_factory, worker_id):
    """All three studies, run once on one core for all tests. Do not change it."""
    shared = tmp_path_factory.getbasetemp()
    workspace = Workspace((shared if worker_id == "master" else shared.parent) / "completed workspace")
    with FileLock(workspace.directory.with_suffix(".lock")):
        if not workspace.directory.exists():
            for number in range(1, 5):
                workspace.add_participant(number)
            (workspace.directory / "données" / "dataset_description.json").write_text('{"Name": "simulated"}')
            workspace.config.write_text(yaml.safe_dump(CONFIG, sort_keys=False))
            workspace.run("--cores", 1)
    assert (workspace.results / "report.html").exists()
    return workspace


@pytest.fixture
def workspace(completed, tmp_path):
    """A copy of `completed` in another directory, with new file times and without Snakemake's hidden state."""
    skipped = shutil.ignore_patterns(".snakemake")
    return Workspace(
        shutil.copytree(completed.directory, tmp_path / "moved workspace", copy_function=shutil.copy, ignore=skipped)
    )


@pytest.fixture
def empty_workspace(workspace):
    """The same data and config, with no results yet."""
    shutil.rmtree(workspace.results)
    return workspace
