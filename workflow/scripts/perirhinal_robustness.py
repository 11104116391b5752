"""Compute the evidence for each claim under each variation of the settings."""

from semrepro.io.frames import save_frame
from semrepro.perirhinal.evidence import make_variation_evidence
from semrepro.perirhinal.tables import load_rows
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    rows = load_rows(job.input.rows)
    variations = (
        (parameter, value, readout, load_rows(job.input.variations[index] for index in indices) if indices else None)
        for parameter, value, readout, indices in job.params.variations
    )
    save_frame(make_variation_evidence(rows[rows["seed"] < job.params.seed_count], variations), job.output.evidence)
