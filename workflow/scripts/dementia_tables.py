"""Gather all seeds into the result tables."""

import pandas as pd

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.tables import SUMMARIES, load_arrays, make_tables, make_therapy_tables
from semrepro.io.frames import load_frame, save_frame, write_csv
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    dataset, doses = FeatureDataset.load(job.input.dataset), pd.concat(map(load_frame, job.input.doses))
    tables = make_tables(dataset, job.params.relearn_epochs, load_arrays(job.input.traces), doses)
    if job.input.therapy:
        tables |= make_therapy_tables(dataset, load_arrays(job.input.therapy))
    for path in job.output.tables:
        write_csv(tables[path.stem], path)
    job.output.summaries.mkdir(exist_ok=True)
    for name in tables.keys() & SUMMARIES:
        save_frame(tables[name], job.output.summaries / f"{name}.npz")
