"""Train one GRU at every setting of the grid, in some inner folds."""

from semrepro.eeg.evaluation.search import run_search
from semrepro.eeg.evaluation.tasks import SearchTask
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.io.frames import save_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = [Trials.load(path).select_contrast(job.params.contrast) for path in job.input.training]
    save_frame(run_search(SearchTask(**job.params.task), cohort), job.output.curves)
