"""Simulate some networks over the range of the fitted parameters."""

import numpy as np

from semrepro.perirhinal.fit.simulation import simulate_lookup_table
from semrepro.perirhinal.settings import ModelSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    settings, (first, last) = ModelSettings(**job.params.settings), job.params.networks
    table = simulate_lookup_table(settings, job.params.readout, job.params.seed, range(first, last + 1))
    np.save(job.output.table, table)
