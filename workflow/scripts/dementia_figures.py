"""Draw the figures and write the dementia study's section of the report."""

import pandas as pd

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.report.inputs import ReportInputs
from semrepro.dementia.report.section import write_section
from semrepro.dementia.settings import ModelSettings, TherapySettings
from semrepro.dementia.tables import load_arrays
from semrepro.io.frames import load_frame
from semrepro.report.section import Section
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    inputs = ReportInputs(
        dataset=FeatureDataset.load(job.input.dataset),
        settings=ModelSettings(**job.params.model),
        tables={path.stem: load_frame(path) for path in job.input.summaries.glob("*.npz")},
        example=load_arrays([job.input.example]),
        evidence=pd.concat(map(load_frame, job.input.evidence)),
        untrained=pd.concat([pd.DataFrame(), *map(load_frame, job.input.untrained)]),
        source=job.params.source,
        threshold=job.params.threshold,
        therapy=job.params.therapy and TherapySettings(**job.params.therapy),
    )
    section = Section(job.output.figures)
    write_section(section, inputs)
    section.save(job.output.section)
