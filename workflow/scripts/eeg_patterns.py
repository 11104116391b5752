"""Compute the activation patterns of the linear decoders."""

from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.patterns import compute_patterns
from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = [Trials.load(path).select_contrast(job.params.contrast) for path in job.input.trials]
    windows = [Window(**window) for window in job.params.windows]
    patterns = compute_patterns(cohort, job.params.models, windows, job.params.seed)
    write_tables({"patterns": patterns}, job.output.tables, job.output.frames)
