"""Simulate and preprocess the cohort again, with another effect size or low-pass filter."""

from semrepro.eeg.cohort import SimulationSettings
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.simulate import simulate_cohort
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    preprocessing = PreprocessingSettings(**job.params.preprocessing)
    participants = [path.stem for path in job.output.trials]
    cohort = simulate_cohort(SimulationSettings(**job.params.simulation), job.params.seed, participants)
    for (participant, epochs), path in zip(cohort, job.output.trials, strict=True):
        preprocess_epochs(participant, epochs, preprocessing).save(path)
