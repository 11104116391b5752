"""Read and validate the user's stimulus lists."""

from semrepro.io.frames import save_frame
from semrepro.perirhinal.stimulus_lists import read_stimuli
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    (path,) = job.input.table
    lists, notes = read_stimuli(path)
    save_frame(lists, job.output.lists)
    job.notices.extend(f"{path.name}: {note}" for note in notes)
