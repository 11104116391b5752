"""Follow one chunk of seeds through atrophy, with and without naming therapy."""

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.experiments import simulate_therapy
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import ModelSettings, TherapySettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    dataset, settings = FeatureDataset.load(job.input.dataset), ModelSettings(**job.params.model)
    runner = ExperimentRunner(dataset, settings, range(*job.params.seeds), job.params.seed)
    np.savez(job.output.traces, **simulate_therapy(runner, TherapySettings(**job.params.therapy)))
