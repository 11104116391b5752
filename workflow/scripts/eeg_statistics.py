"""Score the predictions, test the scores, and measure the evidence for the claims."""

from semrepro.eeg.evaluation.outcome import Outcome
from semrepro.eeg.evaluation.tables import StatisticsSettings, list_item_notices, make_tables, write_table
from semrepro.io.frames import load_frame, save_frame
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    outcomes = list(map(Outcome.load, job.input.predictions, job.input.attention, strict=True))
    curves = [load_frame(path) for path in job.input.curves]
    tables = make_tables(StatisticsSettings(**job.params.statistics), outcomes, load_frame(job.input.controls), curves)
    job.notices.extend(list_item_notices(tables) if job.params.holds_out_items else [])
    save_frame(tables["evidence"], job.output.evidence)
    job.output.frames.mkdir()
    for path in job.output.tables:
        write_table(tables[path.stem], path)
        save_frame(tables[path.stem], job.output.frames / f"{path.stem}.npz")
