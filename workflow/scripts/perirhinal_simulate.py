"""Run a batch of seeds of some experiments."""

from semrepro.io.frames import load_frame, save_frame
from semrepro.perirhinal.experiments import ExperimentRunner
from semrepro.perirhinal.settings import SimulationSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    runner = ExperimentRunner(
        job.params.seed, SimulationSettings(**job.params.settings), *map(load_frame, job.input.lists)
    )
    seeds = {experiment: range(*bounds) for experiment, bounds in job.params.seed_ranges.items()}
    save_frame(runner.run(seeds), job.output.rows)
