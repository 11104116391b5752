from pathlib import Path

import yaml

from semrepro.io.files import write_json
from semrepro.workflow.job import run_job
from semrepro.workflow.provenance import describe_steps

with run_job(snakemake) as job:
    steps, versions = describe_steps(Path(snakemake.output.steps).parents[3], job.params.directories)
    job.output.config.write_text(yaml.safe_dump(job.params.config, sort_keys=False, allow_unicode=True), "utf-8")
    write_json(job.output.versions, versions)
    write_json(job.output.inputs, dict(sorted(job.params.input_hashes.items())))
    write_json(job.output.steps, steps)
