"""Read, filter, epoch and clean one participant's recordings."""

from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    preprocessing = PreprocessingSettings(**job.params.preprocessing)
    preprocess_recordings(job.params.participant, job.input.recordings, preprocessing).save(job.output.trials)
