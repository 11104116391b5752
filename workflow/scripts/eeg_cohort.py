"""Check that the participants can be trained and tested together, and tabulate their trials and the splits."""

import pandas as pd

from semrepro.eeg.evaluation.cohort import check_own_models, load_checked_cohort
from semrepro.eeg.evaluation.splits import Fold, list_split_rows
from semrepro.eeg.preprocessing.quality import list_quality_notices, make_quality_tables
from semrepro.io.frames import write_csv
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = load_checked_cohort(job.input.trials, job.params.terminal, job.params.contrasts)
    check_own_models(job.params.own_models)
    tables = make_quality_tables(cohort)
    split_rows = list_split_rows(Fold(**fold) for fold in job.params.folds)
    tables["splits"] = pd.DataFrame(split_rows, columns=["outer", "inner", "participant", "role"])
    for path in job.output.tables:
        write_csv(tables[path.stem], path)
    job.notices.extend(list_quality_notices(cohort))
