"""Train one chunk of seeds, and follow each through atrophy in every condition."""

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.experiments import simulate_conditions
from semrepro.dementia.settings import ModelSettings
from semrepro.io.frames import save_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    dataset, settings = FeatureDataset.load(job.input.dataset), ModelSettings(**job.params.model)
    traces, example, evidence = simulate_conditions(dataset, settings, range(*job.params.seeds), job.params.seed)
    np.savez(job.output.traces, **traces)
    np.savez_compressed(job.output.example, **example)
    save_frame(evidence, job.output.evidence)
