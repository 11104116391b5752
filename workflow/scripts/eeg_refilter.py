"""Preprocess some participants' recordings again, with another low-pass filter."""

from urllib.parse import quote_plus

from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    preprocessing = PreprocessingSettings(**job.params.preprocessing)
    recordings = list(zip(job.params.participants, job.input.recordings, strict=True))
    job.output.trials.mkdir()
    for participant in dict.fromkeys(job.params.participants):
        trials = preprocess_recordings(
            participant, [path for name, path in recordings if name == participant], preprocessing
        )
        trials.save(job.output.trials / f"{quote_plus(participant)}.npz")
