"""Fit one model at its chosen settings, and predict the test participants or save it."""

from urllib.parse import quote_plus

from semrepro.eeg.evaluation.fitting import Provenance, run_fits
from semrepro.eeg.evaluation.tasks import FitTask, list_trial_keys
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.io.frames import load_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    tasks = [FitTask(**task) for task in job.params.tasks]
    keys = list_trial_keys(tasks, "training") + list_trial_keys(tasks, "test")
    trial_files = dict(zip(keys, job.input.training + job.input.test, strict=True))

    def load_trials(cohort: str, participant: str) -> Trials:
        path = trial_files[cohort, participant]
        path = path / f"{quote_plus(participant)}.npz" if path.is_dir() else path
        return Trials.load(path).select_contrast(job.params.contrast)

    curves = [load_frame(path) for path in job.input.curves]
    model_directories = {"whole": job.output.whole, "terminal": job.output.terminal}
    for directory in model_directories.values():
        directory.mkdir()
    outcome, notices = run_fits(tasks, load_trials, curves, Provenance(**job.params.provenance), model_directories)
    outcome.save(job.output.predictions, job.output.attention)
    job.notices.extend(notices)
