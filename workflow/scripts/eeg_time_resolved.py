"""Decode at each time point, generalise across time, and test the clusters."""

from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.time_resolved import decode_over_time, make_time_tables
from semrepro.eeg.evaluation.splits import Fold
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = [Trials.load(path).select_contrast(job.params.contrast) for path in job.input.trials]
    folds, analyses = [Fold(**fold) for fold in job.params.folds], job.params.analyses
    courses = decode_over_time(cohort, folds, job.params.terminal, generalize="temporal_generalization" in analyses)
    tables = make_time_tables(courses, analyses, len(folds) > 1, job.params.seed)
    write_tables(tables, job.output.tables, job.output.frames)
