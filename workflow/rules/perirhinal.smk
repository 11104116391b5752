include: "common/perirhinal.smk"


rule perirhinal_stimuli:
    """Read and validate the user's stimulus lists."""
    input:
        table=user_files(settings.perirhinal.stimuli or []),
    output:
        lists="<results>/steps/perirhinal_stimuli/{key}/lists.npz",
    log:
        "<results>/logs/perirhinal_stimuli/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_stimuli/{key}.tsv"
    priority: 100
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(600),
        runtime=request_runtime(2),
    script:
        "../scripts/perirhinal_stimuli.py"


rule perirhinal_behaviour:
    """Read the scores of the user's animals, and test them for the deficit."""
    input:
        table=user_files(settings.perirhinal.behaviour or []),
    output:
        cells="<results>/steps/perirhinal_behaviour/{key}/cells.npz",
        notes="<results>/steps/perirhinal_behaviour/{key}/notes.json",
        evidence="<results>/steps/perirhinal_behaviour/{key}/evidence.npz",
        behaviour="<results>/steps/perirhinal_behaviour/{key}/behaviour.csv",
        excluded="<results>/steps/perirhinal_behaviour/{key}/behaviour_excluded.csv",
    log:
        "<results>/logs/perirhinal_behaviour/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_behaviour/{key}.tsv"
    priority: 100
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(600),
        runtime=request_runtime(5),
    params:
        control_group=settings.perirhinal.control_group,
        condition_order=settings.perirhinal.condition_order,
        columns=settings.perirhinal.columns,
        fit_fixed=settings.perirhinal.fit_fixed.model_dump() if settings.perirhinal.fit else None,
        robustness=settings.robustness.mode != "off",
    script:
        "../scripts/perirhinal_behaviour.py"


rule perirhinal_simulate:
    """Run a batch of seeds of some experiments: pretraining, encoding, interference and test."""
    input:
        lists=get_perirhinal_lists,
    output:
        rows="<results>/steps/perirhinal_simulate/{batch}/{key}/rows.npz",
    log:
        "<results>/logs/perirhinal_simulate/{batch}/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_simulate/{batch}/{key}.tsv"
    priority: get_perirhinal_priority
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(600),
        runtime=request_runtime(lambda wildcards: get_perirhinal_batch(wildcards).seconds),
    params:
        seed=settings.seed,
        settings=lambda wildcards: get_perirhinal_batch(wildcards).settings,
        seed_ranges=lambda wildcards: get_perirhinal_batch(wildcards).seed_ranges,
    script:
        "../scripts/perirhinal_simulate.py"


rule perirhinal_statistics:
    """Write the scores, the ANOVAs and each seed's evidence for the claims."""
    input:
        rows=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_main_batches),
        user_rows=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_user_batches),
        animals=get_perirhinal_behaviour("cells"),
    output:
        scores="<results>/steps/perirhinal_statistics/{key}/scores.csv",
        anova="<results>/steps/perirhinal_statistics/{key}/anova.csv",
        scores_all_seeds="<results>/steps/perirhinal_statistics/{key}/scores_all_seeds.csv",
        anova_all_seeds="<results>/steps/perirhinal_statistics/{key}/anova_all_seeds.csv",
        interferers="<results>/steps/perirhinal_statistics/{key}/interferers.csv",
        evidence="<results>/steps/perirhinal_statistics/{key}/evidence.npz",
    log:
        "<results>/logs/perirhinal_statistics/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_statistics/{key}.tsv"
    priority: 35
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_perirhinal_table_memory),
        runtime=request_runtime(estimate_perirhinal_table_seconds),
    params:
        readout=settings.perirhinal.readout,
    script:
        "../scripts/perirhinal_statistics.py"


rule perirhinal_robustness:
    """Compute the evidence for each claim under each variation of the settings."""
    input:
        rows=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_main_batches),
        variations=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_variation_batches),
    output:
        evidence="<results>/steps/perirhinal_robustness/{key}/evidence.npz",
    log:
        "<results>/logs/perirhinal_robustness/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_robustness/{key}.tsv"
    priority: 35
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_perirhinal_table_memory),
        runtime=request_runtime(estimate_perirhinal_table_seconds),
    params:
        variations=get_perirhinal_variations,
        seed_count=min(settings.perirhinal.seeds, settings.robustness.seeds),
    script:
        "../scripts/perirhinal_robustness.py"


rule perirhinal_fit_table:
    """Simulate some networks over the range of the fitted parameters. No animal's score enters this table."""
    output:
        table="<results>/steps/perirhinal_fit_table/{networks}/{key}/table.npy",
    log:
        "<results>/logs/perirhinal_fit_table/{networks}/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_fit_table/{networks}/{key}.tsv"
    priority: 25
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(600),
        runtime=request_runtime(estimate_perirhinal_fit_table_seconds),
    params:
        seed=settings.seed,
        settings=get_perirhinal_model_settings,
        readout=settings.perirhinal.readout,
        networks=lambda wildcards: [int(bound) for bound in wildcards.networks.split("-")],
    script:
        "../scripts/perirhinal_fit_table.py"


rule perirhinal_fit:
    """Fit the model to the user's animals, with bootstrap intervals."""
    input:
        animals=stored(rules.perirhinal_behaviour, "cells"),
        tables=stored(rules.perirhinal_fit_table, "table", networks=list_perirhinal_fit_batches),
    output:
        result="<results>/steps/perirhinal_fit/{key}/fit.json",
        parameters="<results>/steps/perirhinal_fit/{key}/fit.csv",
        means="<results>/steps/perirhinal_fit/{key}/fit_means.csv",
    log:
        "<results>/logs/perirhinal_fit/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_fit/{key}.tsv"
    priority: 35
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(1000),
        runtime=request_runtime(60),
    params:
        seed=settings.seed,
        fixed=settings.perirhinal.fit_fixed.model_dump(),
    script:
        "../scripts/perirhinal_fit.py"


rule perirhinal_figures:
    """Draw the figures and write the study's section of the report."""
    input:
        rows=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_main_batches),
        user_rows=stored(rules.perirhinal_simulate, "rows", batch=list_perirhinal_user_batches),
        animals=get_perirhinal_behaviour("cells"),
        notes=get_perirhinal_behaviour("notes"),
        fit=stored(rules.perirhinal_fit, "result") if settings.perirhinal.fit else [],
    output:
        section="<results>/steps/perirhinal_figures/{key}/section.json",
        figures=directory("<results>/steps/perirhinal_figures/{key}/figures"),
    log:
        "<results>/logs/perirhinal_figures/{key}.log",
    benchmark:
        "<results>/benchmarks/perirhinal_figures/{key}.tsv"
    priority: 35
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_perirhinal_table_memory),
        runtime=request_runtime(estimate_perirhinal_table_seconds),
    params:
        seed=settings.seed,
        settings=get_perirhinal_experiment_settings,
    script:
        "../scripts/perirhinal_figures.py"


PERIRHINAL_TABLES = ["scores", "anova", "scores_all_seeds", "anova_all_seeds", "interferers"]


use rule export as perirhinal_export_tables with:
    input:
        export_to("perirhinal", stored(rules.perirhinal_statistics, *PERIRHINAL_TABLES)),
    output:
        published("perirhinal", *(f"{name}.csv" for name in PERIRHINAL_TABLES)),
    localrule: True


if settings.perirhinal.behaviour:

    use rule export as perirhinal_export_behaviour with:
        input:
            export_to("perirhinal", stored(rules.perirhinal_behaviour, "behaviour", "excluded")),
        output:
            published("perirhinal", "behaviour.csv", "behaviour_excluded.csv"),
        localrule: True


if settings.perirhinal.fit:

    use rule export as perirhinal_export_fit with:
        input:
            export_to("perirhinal", stored(rules.perirhinal_fit, "parameters", "means")),
        output:
            published("perirhinal", "fit.csv", "fit_means.csv"),
        localrule: True


use rule export as perirhinal_export_figures with:
    input:
        export_to("perirhinal", stored(rules.perirhinal_figures, "figures")),
    output:
        published("perirhinal", "figures/"),
    localrule: True


rule perirhinal:
    """The tables and figures of the perirhinal study."""
    input:
        rules.perirhinal_export_tables.output,
        rules.perirhinal_export_figures.output,
        rules.perirhinal_export_fit.output if settings.perirhinal.fit else [],
        rules.perirhinal_export_behaviour.output if settings.perirhinal.behaviour else [],


PERIRHINAL_EVIDENCE = [
    stored(rules.perirhinal_statistics, "evidence"),
    get_perirhinal_behaviour("evidence"),
    stored(
        rules.perirhinal_robustness,
        "evidence",
        each=lambda wildcards: [{}] if list_perirhinal_variation_runs() else [],
    ),
]
