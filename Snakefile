# semrepro: three studies, their claims and a report. docs/architecture.md describes the design.
#
#   snakemake --cores all                                   the full reproduction, into results/
#   snakemake --cores all --configfile config/quick.yaml    every rule, at small sizes
#   snakemake --cores all dementia                          one study's tables and figures
#   snakemake --cores all results/perirhinal/anova.csv      one file
from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/export.smk"
include: "workflow/rules/dementia.smk"
include: "workflow/rules/perirhinal.smk"
include: "workflow/rules/eeg.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/sweep.smk"
include: "workflow/rules/provenance.smk"


rule all:
    default_target: True
    input:
        [getattr(rules, study).input for study in settings.studies],
        rules.export_claims.output,
        rules.export_report.output,
        rules.export_sweep.output if settings.grids else [],
        rules.export_provenance.output,


if workflow.is_main_process:
    session.check()


onstart:
    session.start()


onsuccess:
    session.finish()
