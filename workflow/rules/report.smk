rule claims:
    """Decide every claim, in the main run and in each variation."""
    input:
        dementia=if_selected("dementia", DEMENTIA_EVIDENCE),
        perirhinal=if_selected("perirhinal", PERIRHINAL_EVIDENCE),
        eeg=if_selected("eeg", EEG_EVIDENCE),
    output:
        claims="<results>/steps/claims/{key}/claims.npz",
        robustness="<results>/steps/claims/{key}/robustness.npz",
        claims_table="<results>/steps/claims/{key}/claims.csv",
        robustness_table="<results>/steps/claims/{key}/robustness.csv",
    log:
        "<results>/logs/claims/{key}.log",
    benchmark:
        "<results>/benchmarks/claims/{key}.tsv"
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    params:
        claims={study: catalog[study].model_dump() for study in settings.studies},
    script:
        "../scripts/claims.py"


rule report:
    """Put the verdicts and the studies' sections on one page, and summarise them for the terminal."""
    input:
        claims=stored(rules.claims, "claims"),
        robustness=stored(rules.claims, "robustness"),
        sections=get_section_files("section"),
        figures=get_section_files("figures"),
        extra_sections=get_sweep_files("section"),
        extra_figures=get_sweep_files("figures"),
        templates=user_files(sorted(TEMPLATES.iterdir())),
    output:
        page="<results>/steps/report/{key}/report.html",
        summary="<results>/steps/report/{key}/summary.txt",
    log:
        "<results>/logs/report/{key}.log",
    benchmark:
        "<results>/benchmarks/report/{key}.tsv"
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    params:
        studies={study: catalog[study].model_dump(exclude={"claims", "controls"}) for study in settings.studies},
        seed=settings.seed,
        note=lambda wildcards: settings.note,
    script:
        "../scripts/report.py"


use rule export as export_claims with:
    input:
        export_to("", stored(rules.claims, "claims_table", "robustness_table")),
    output:
        published("", "claims.csv", "robustness.csv"),
    localrule: True


use rule export as export_report with:
    input:
        export_to("", stored(rules.report, "page", "summary")),
    output:
        published("", "report.html", "summary.txt"),
    localrule: True
