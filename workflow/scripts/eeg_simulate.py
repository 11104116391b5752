"""Simulate each participant's unfiltered epochs."""

from semrepro.eeg.cohort import SimulationSettings
from semrepro.eeg.simulate import simulate_cohort
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = simulate_cohort(SimulationSettings(**job.params.simulation), job.params.seed)
    for (_, epochs), path in zip(cohort, job.output.epochs, strict=True):
        epochs.save(path, verbose="error")
