"""Find how many epochs of relearning order the loss."""

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.experiments import simulate_doses
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import ModelSettings
from semrepro.io.frames import save_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    dataset, settings = FeatureDataset.load(job.input.dataset), ModelSettings(**job.params.model)
    runner = ExperimentRunner(dataset, settings, range(*job.params.seeds), job.params.seed)
    doses, evidence = simulate_doses(runner, job.params.doses)
    save_frame(doses, job.output.doses)
    save_frame(evidence, job.output.evidence)
