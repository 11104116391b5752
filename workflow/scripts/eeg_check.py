"""Refuse recordings that cannot give a valid result, before any of them is preprocessed."""

from collections import defaultdict

from semrepro.eeg.io.discovery import ParticipantFiles
from semrepro.eeg.io.summary import check_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    recordings = defaultdict(list)
    for participant, path in zip(job.params.participants, job.input.recordings, strict=True):
        recordings[participant].append(path)
    sources = {participant: ParticipantFiles(paths, paths) for participant, paths in recordings.items()}
    job.notices.extend(
        check_recordings(sources, PreprocessingSettings(**job.params.preprocessing), job.params.terminal)
    )
    job.output.notices.write_text("".join(f"{notice}\n" for notice in job.notices), encoding="utf-8")
