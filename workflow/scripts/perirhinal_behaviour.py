"""Read the scores of the user's animals, and test them for the deficit."""

import json

from semrepro.io.frames import save_frame, write_csv
from semrepro.perirhinal.behaviour import read_behaviour
from semrepro.perirhinal.evidence import make_animal_evidence
from semrepro.perirhinal.fit.estimation import resolve_fixed
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import FixedParameters
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    (path,) = job.input.table
    cells, excluded, notes, notices = read_behaviour(
        path, job.params.control_group, job.params.condition_order, job.params.columns
    )
    if job.params.fit_fixed is not None:  # refuse an impossible fit before its simulations start
        resolve_fixed(Scores.from_animals(cells), FixedParameters(**job.params.fit_fixed))
    save_frame(cells, job.output.cells)
    save_frame(make_animal_evidence(cells, job.params.robustness), job.output.evidence)
    job.output.notes.write_text(json.dumps(notes), encoding="utf-8")
    write_csv(cells, job.output.behaviour)
    write_csv(excluded, job.output.excluded)
    job.notices.extend(f"{path.name}: {notice}" for notice in notices)
