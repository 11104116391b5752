import pandas as pd

from semrepro.io.frames import load_frame, save_frame, write_csv
from semrepro.report.catalog import StudyClaims
from semrepro.report.claims import decide_claims
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    catalog = {study: StudyClaims(**fields) for study, fields in job.params.claims.items()}
    evidence = {study: pd.concat(map(load_frame, getattr(job.input, study))) for study in catalog}
    claims, robustness = decide_claims(catalog, evidence)
    save_frame(claims, job.output.claims)
    save_frame(robustness, job.output.robustness)
    write_csv(claims, job.output.claims_table)
    write_csv(robustness, job.output.robustness_table)
