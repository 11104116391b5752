"""Wall time of whole commands, on all cores and from an empty cache of kernels: `python benchmarks/commands.py`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
QUICK = ["semrepro", "run", "--config", "quick"]


def time_command(name, command, results=None):
    """Print a row, with the largest job's memory if the command wrote `results`."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, command)], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    steps = json.loads(Path(results, "provenance/steps.json").read_bytes()) if results else []
    print(f"| {name} | {seconds:.3g} | {max((step['peak_memory_mb'] for step in steps), default='')} |", flush=True)


def main():
    print("| Command | Seconds | Largest job, MB |\n|---|--:|--:|")
    time_command("`semrepro --help`", ["semrepro", "--help"])
    time_command("`semrepro check`", ["semrepro", "check"])
    time_command("Quick preset, with compilation", [*QUICK, "--out", "first"], "first")
    time_command("Quick preset", QUICK, "results")
    time_command("… again, with nothing to do", QUICK)
    shutil.rmtree("results/steps/report")
    time_command("… again, with only the report to write", QUICK)
    recording = next(Path("results/steps/eeg_simulate").glob("*/*.fif"))
    model = "results/eeg/models/attention_gru-whole"
    time_command(
        "`semrepro predict`, one participant", ["semrepro", "predict", model, recording, "--out", "scores.csv"]
    )
    plain = ["snakemake", "--snakefile", CHECKOUT / "Snakefile", "--cores", "all", "--config", "results=plain"]
    plain += ["--configfile", CHECKOUT / "config/quick.yaml"]
    time_command("Quick preset through plain `snakemake`", plain, "plain")
    time_command("… again, with nothing to do", plain)
    for factor in (1, 10):
        cohort = {"training": 13 * factor, "test": factor, "further": 3 * factor, "trials": 80}
        Path("cohort.yaml").write_text(json.dumps({"eeg": {"simulation": cohort}}))
        out = f"cohort{factor}"
        command = [*QUICK, "eeg", "--config", "cohort.yaml", "--out", out]
        time_command(f"Quick EEG study, {17 * factor} simulated participants of 80 trials", command, out)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ["NUMBA_CACHE_DIR"] = str(Path("kernels").absolute())
        main()
