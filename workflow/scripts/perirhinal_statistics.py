"""Write the scores, the ANOVAs and each seed's evidence for the claims."""

from semrepro.evidence import make_evidence_table
from semrepro.io.frames import load_frame, save_frame, write_csv
from semrepro.perirhinal.evidence import compute_measures
from semrepro.perirhinal.scores import split_experiments
from semrepro.perirhinal.tables import load_rows, make_tables
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    rows = load_rows(job.input.rows + job.input.user_rows)
    experiments = split_experiments(rows, job.params.readout, *map(load_frame, job.input.animals))
    for name, table in make_tables(rows, experiments, job.params.readout).items():
        write_csv(table, getattr(job.output, name))
    save_frame(make_evidence_table(compute_measures(experiments), "paper"), job.output.evidence)
