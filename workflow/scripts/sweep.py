from semrepro.io.frames import load_frame, write_csv
from semrepro.report.section import Section
from semrepro.report.sweep import make_sweep_table, write_section
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    claims, grids = load_frame(job.input.claims), {study: dict(axes) for study, axes in job.params.grids.items()}
    sweep = make_sweep_table(claims, load_frame(job.input.robustness), grids)
    write_csv(sweep, job.output.table)
    section = Section(job.output.figures)
    write_section(section, sweep, claims, grids)
    section.save(job.output.section)
