"""Estimate power by the number of participants."""

from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.power import make_power_table
from semrepro.io.frames import load_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    amplitudes, scores = (
        load_frame(job.input.erp / "erp_amplitudes.npz"),
        load_frame(job.input.statistics / "scores.npz"),
    )
    aucs = scores.auc[scores.judged & (scores.model == job.params.model) & (scores.window == "whole")].to_numpy()
    power = make_power_table(amplitudes, aucs, job.params.cross_validated)
    write_tables({"power": power}, job.output.tables, job.output.frames)
