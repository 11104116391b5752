"""Predict the class from the eye signals alone, and from the order of trials."""

from semrepro.eeg.evaluation.controls import run_controls
from semrepro.eeg.evaluation.tasks import FitTask
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.io.frames import save_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = [Trials.load(path).select_contrast(job.params.contrast) for path in {*job.input.training, *job.input.test}]
    tasks = [FitTask(**task) for task in job.params.tasks]
    save_frame(run_controls(tasks, {trials.participant: trials for trials in cohort}), job.output.predictions)
