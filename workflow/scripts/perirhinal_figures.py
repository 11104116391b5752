"""Draw the figures and write the study's section of the report."""

import json

from semrepro.io.frames import load_frame
from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.report.section import write_section
from semrepro.perirhinal.scores import split_experiments
from semrepro.perirhinal.settings import ExperimentSettings
from semrepro.perirhinal.tables import load_rows
from semrepro.report.section import Section
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    settings = ExperimentSettings(**job.params.settings)
    rows = load_rows(job.input.rows + job.input.user_rows)
    experiments = split_experiments(rows, settings.readout, *map(load_frame, job.input.animals))
    notes = [note for path in job.input.notes for note in json.loads(path.read_bytes())]
    section = Section(job.output.figures)
    write_section(
        section, settings, job.params.seed, experiments, notes, Fit.load(job.input.fit) if job.input.fit else None
    )
    section.save(job.output.section)
