"""Cross-validate the decoders within each participant."""

from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.within import score_within_participants
from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.text import format_count
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = (Trials.load(path).select_contrast(job.params.contrast) for path in job.input.trials)
    windows = [Window(**window) for window in job.params.windows]
    scores = score_within_participants(cohort, job.params.models, windows, job.params.seed)
    write_tables({"within_scores": scores}, job.output.tables, job.output.frames)
    if omitted_count := len(job.input.trials) - scores["participant"].nunique():
        job.notices.append(
            f"There is no within-participant score for {format_count(omitted_count, 'participant')}: their trials are "
            "too few, or cannot be divided into runs or consecutive blocks that each hold both classes."
        )
