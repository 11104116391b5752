"""Generate the tree, or read the user's feature norms."""

from semrepro.dementia.check import load_dataset
from semrepro.dementia.settings import DementiaSettings
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    files = {"path": next(iter(job.input.norms), None), "items": next(iter(job.input.item_table), None)}
    settings = DementiaSettings(**job.params.settings | {"data": job.params.settings["data"] | files})
    load_dataset(settings).save(job.output.dataset)
