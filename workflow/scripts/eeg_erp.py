"""Test the mean amplitudes, and write the Evoked files."""

from semrepro.eeg.analysis.amplitudes import make_empty_tables, measure_amplitudes, write_evoked
from semrepro.eeg.analysis.erp import compute_erps
from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.settings import ErpSettings
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    cohort = [Trials.load(path).select_contrast(job.params.contrast) for path in job.input.trials]
    erps = compute_erps(cohort, job.params.terminal)
    write_evoked(erps, cohort, job.params.stems, job.output.evoked)
    try:
        tables = measure_amplitudes(erps, cohort, ErpSettings(**job.params.erp))
    except InputError as error:
        if job.params.is_required:
            raise
        tables = make_empty_tables()
        job.notices.append(f"The amplitude test was not run. {error}")
    write_tables(tables, job.output.tables, job.output.frames)
