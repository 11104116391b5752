"""Measure the dementia claims again under other settings."""

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.experiments import simulate_variations
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import ModelSettings
from semrepro.io.frames import save_frame
from semrepro.robustness import Variation
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    dataset, settings = FeatureDataset.load(job.input.dataset), ModelSettings(**job.params.model)
    runner = ExperimentRunner(dataset, settings, range(job.params.seed_count), job.params.seed)
    evidence, untrained = simulate_variations(runner, [Variation(**fields) for fields in job.params.variations])
    save_frame(evidence, job.output.evidence)
    save_frame(untrained, job.output.untrained)
