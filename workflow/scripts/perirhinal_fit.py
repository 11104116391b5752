"""Fit the model to the user's animals."""

import numpy as np

from semrepro.io.frames import load_frame, write_csv
from semrepro.perirhinal.fit.estimation import fit_behaviour
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import FixedParameters
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    animals = Scores.from_animals(load_frame(job.input.animals))
    table = np.concatenate([np.load(path) for path in job.input.tables])
    fit = fit_behaviour(animals, table, FixedParameters(**job.params.fixed), job.params.seed)
    fit.save(job.output.result)
    write_csv(fit.parameters, job.output.parameters)
    write_csv(fit.means, job.output.means)
    job.notices.extend(f"perirhinal.fit: {warning}" for warning in fit.list_warnings())
