import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from semrepro.bundled_files import CONFIG, ROOT
from semrepro.eeg.preprocessing.trials import Trials


@pytest.fixture(scope="session")
def make_trials():
    """Noise of SD 1, with `effect` added to the last third of the incongruent trials."""

    def make(name, rng, *, effect=0.0, trials=24, channels=4, samples=18):
        label = rng.permutation(np.arange(trials) % 2)
        data = rng.normal(size=(trials, channels, samples)).astype(np.float32)
        data[label == 1, 0, -samples // 3 :] += effect
        names, positions = [f"E{index}" for index in range(channels)], np.full((channels, 3), np.nan)
        return Trials(name, data, np.arange(samples) / 50, 50.0, names, positions, label, np.arange(trials))

    return make


@dataclass
class Workflow:
    """The Snakefile in one working directory."""

    directory: Path

    @property
    def results(self):
        return self.directory / "results"

    def run(self, eeg, *arguments, preset="quick", robustness=None):
        config = self.directory / "config.yaml"
        config.write_text(yaml.safe_dump({"eeg": eeg, "robustness": robustness or {"mode": "off"}}))
        presets = ["--configfile", CONFIG / f"{preset}.yaml", config]
        command = [sys.executable, "-m", "snakemake", *arguments, "-s", ROOT / "Snakefile", "-c1", *presets]
        process = subprocess.run(command, cwd=self.directory, capture_output=True, text=True)
        logs = "".join(log.read_text() for log in self.results.glob("logs/**/*.log"))
        assert process.returncode == 0, process.stdout[-2000:] + process.stderr[-2000:] + logs
        return process.stdout + process.stderr

    def list_jobs(self, eeg, **options):
        """The input paths of each job that would run, by its directory under steps/."""
        blocks = re.split(r"\n *rule ", self.run(eeg, "eeg", "--dry-run", **options))
        return {
            output[1]: re.findall(r"steps/([^,\n]+)", "".join(re.findall(r"\n +input: .*", block)[:1]))
            for block in blocks
            if (output := re.search(r"\n +output: \S*?steps/(\S+?/[0-9a-f]{16})/", block))
        }

    def read_table(self, name):
        return pd.read_csv(self.results / "eeg" / f"{name}.csv", keep_default_na=False, na_values=[""])

    def read_section(self):
        (path,) = self.results.glob("steps/eeg_figures/*/section.json")
        return json.loads(path.read_text())["blocks"]


@pytest.fixture(scope="session")
def make_workflow(tmp_path_factory):
    return lambda: Workflow(tmp_path_factory.mktemp("workflow"))
