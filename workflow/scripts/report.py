from semrepro.io.frames import load_frame
from semrepro.report.catalog import Source
from semrepro.report.page import SectionFiles, render_page
from semrepro.report.summary import format_summary
from semrepro.workflow.job import run_job

with run_job(snakemake) as job:
    claims, robustness = load_frame(job.input.claims), load_frame(job.input.robustness)
    sources = {study: Source(**fields) for study, fields in job.params.studies.items()}
    files = dict(zip(sources, map(SectionFiles, job.input.sections, job.input.figures, strict=True), strict=True))
    sweep = (
        {"sweep": SectionFiles(*job.input.extra_sections, *job.input.extra_figures)} if job.input.extra_sections else {}
    )
    page = render_page(claims, robustness, sources, files | sweep, job.params.seed, job.params.note)
    summary = format_summary(list(claims.itertuples()), {study: paths.section for study, paths in files.items()})
    job.output.page.write_text(page, encoding="utf-8")
    job.output.summary.write_text(summary, encoding="utf-8")
