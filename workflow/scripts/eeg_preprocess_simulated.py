"""Read, filter and clean the simulated participants' files."""

from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    preprocessing = PreprocessingSettings(**job.params.preprocessing)
    for source, path in zip(job.input.epochs, job.output.trials, strict=True):
        preprocess_recordings(source.name.removesuffix("-epo.fif"), [source], preprocessing).save(path)
