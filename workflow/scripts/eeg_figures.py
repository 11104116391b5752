"""Draw the figures, and write the EEG study's section of the report."""

from itertools import cycle

from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.eeg.report.section import write_section
from semrepro.io.frames import load_frame
from semrepro.report.section import Section
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    prefixes = ["", *(f"contrasts/{name}/" for name in job.params.contrasts)]
    tables = {
        prefix + path.stem: table
        for prefix, directory in zip(cycle(prefixes), job.input.frames)
        for path in directory.glob("*.npz")
        if len(table := load_frame(path))
    }
    cohort = [Trials.load(path).select_contrast(None) for path in job.input.trials]
    section = Section(job.output.figures)
    write_section(section, RunDescription(**job.params.description), tables, cohort)
    section.save(job.output.section)
