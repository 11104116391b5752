import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def slurm():
    """The environment of a real one-node Slurm."""
    if os.geteuid() or not all(map(shutil.which, ["sbatch", "slurmd", "slurmctld", "munged"])):
        pytest.skip("a real Slurm needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    script = Path(__file__).with_name("slurm.sh")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:  # short, since it holds a socket
        try:
            subprocess.run([script, "start", directory], check=True)
            yield {"SLURM_CONF": f"{directory}/slurm.conf", "PATH": f"{directory}/bin:{os.environ['PATH']}"}
        finally:
            subprocess.run([script, "stop", directory], check=True)


def test_an_installed_wheel_gives_the_local_tables_on_slurm(slurm, empty_workspace, completed):
    workspace, site = empty_workspace, empty_workspace.directory / "paquets installés"
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--target", site, CHECKOUT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    workspace.environment |= slurm | {"PYTHONPATH": str(site)}
    polling_flags = ["--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
    partition = ["--default-resources", "slurm_partition=other"]
    partition += ["--set-resources", "eeg_search:slurm_partition=gpu", "eeg_fit:slurm_partition=gpu"]

    workspace.set_config("eeg.analyses", [])  # each submission starts Snakemake twice
    workspace.run("eeg", "--profile", "slurm", "--", *polling_flags, *partition)

    tables = {name: table for name, table in workspace.read_tables().items() if name.startswith("eeg/")}
    assert "eeg/scores.csv" in tables
    assert tables.items() <= completed.read_tables().items()
    assert "bundled" in next(workspace.results.glob(".snakemake/log/*.log")).read_text()
    query = ["squeue", "--noheader", "--states", "all", "--format", "%T %P %c"]
    submitted = subprocess.run(query, env=os.environ | slurm, capture_output=True, text=True).stdout.splitlines()
    states = Counter(line.replace("COMPLETING", "COMPLETED") for line in submitted)
    rules = Counter(directory.relative_to(workspace.results).parts[1] for directory in workspace.get_records())
    assert states.keys() == {"COMPLETED other 1", "COMPLETED gpu 1"}
    assert states["COMPLETED gpu 1"] == rules["eeg_search"] + rules["eeg_fit"]
    # Preprocessing is one submission. The claims, the report, the provenance and the exports run locally.
    assert len(submitted) == rules.total() - (rules["eeg_preprocess"] - 1) - 3
