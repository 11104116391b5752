# Relearning in semantic dementia (Jarvis et al., 2023). docs/dementia.md describes the study.
include: "common/dementia.smk"


rule dementia_data:
    """Generate the tree or read the user's feature norms, and check that the learning rate is stable on them."""
    input:
        norms=user_files(settings.dementia.data.path or []),
        item_table=user_files(settings.dementia.data.items or []),
    output:
        dataset="<results>/steps/dementia_data/{key}/dataset.npz",
    log:
        "<results>/logs/dementia_data/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_data/{key}.tsv"
    priority: 100
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(10),
    params:
        settings=settings.dementia.dump_dataset_settings(),
    script:
        "../scripts/dementia_data.py"


rule dementia_simulate:
    """Train one chunk of seeds, and follow each through atrophy in every condition."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
    output:
        traces="<results>/steps/dementia_simulate/{seeds}/{key}/traces.npz",
        example="<results>/steps/dementia_simulate/{seeds}/{key}/example.npz",
        evidence="<results>/steps/dementia_simulate/{seeds}/{key}/evidence.npz",
    log:
        "<results>/logs/dementia_simulate/{seeds}/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_simulate/{seeds}/{key}.tsv"
    priority: 30
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(estimate_dementia_seconds),
    params:
        model=DEMENTIA_MODEL,
        seeds=get_dementia_seed_range,
        seed=settings.seed,
    script:
        "../scripts/dementia_simulate.py"


rule dementia_dose:
    """Find how many epochs of relearning order the loss."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
    output:
        doses="<results>/steps/dementia_dose/{seeds}/{key}/doses.npz",
        evidence="<results>/steps/dementia_dose/{seeds}/{key}/evidence.npz",
    log:
        "<results>/logs/dementia_dose/{seeds}/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_dose/{seeds}/{key}.tsv"
    priority: 30
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(estimate_dementia_seconds),
    params:
        model=DEMENTIA_MODEL,
        doses=list(DOSES),
        seeds=get_dementia_seed_range,
        seed=settings.seed,
    script:
        "../scripts/dementia_dose.py"


rule dementia_therapy:
    """Follow one chunk of seeds through atrophy, with and without naming therapy."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
    output:
        traces="<results>/steps/dementia_therapy/{seeds}/{key}/traces.npz",
    log:
        "<results>/logs/dementia_therapy/{seeds}/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_therapy/{seeds}/{key}.tsv"
    priority: 40
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(estimate_dementia_seconds),
    params:
        model=DEMENTIA_MODEL,
        therapy=DEMENTIA_THERAPY,
        seeds=get_dementia_seed_range,
        seed=settings.seed,
    script:
        "../scripts/dementia_therapy.py"


rule dementia_robustness:
    """Measure the claims again under other settings, or at one cell of a sweep."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
    output:
        evidence="<results>/steps/dementia_robustness/{variations}/{key}/evidence.npz",
        untrained="<results>/steps/dementia_robustness/{variations}/{key}/untrained.npz",
    log:
        "<results>/logs/dementia_robustness/{variations}/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_robustness/{variations}/{key}.tsv"
    priority: 30
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(estimate_dementia_variation_seconds),
    params:
        model=DEMENTIA_MODEL,
        variations=get_dementia_variations,
        seed_count=dementia_design.variation_seed_count,
        seed=settings.seed,
    script:
        "../scripts/dementia_robustness.py"


DEMENTIA_EVIDENCE = [
    stored(rules.dementia_simulate, "evidence", seeds=list_dementia_seed_chunks),
    stored(rules.dementia_dose, "evidence", seeds=list_dementia_dose_chunks),
    stored(rules.dementia_robustness, "evidence", variations=list_dementia_variation_chunks),
]


rule dementia_tables:
    """Gather all seeds into the result tables."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
        traces=stored(rules.dementia_simulate, "traces", seeds=list_dementia_seed_chunks),
        doses=stored(rules.dementia_dose, "doses", seeds=list_dementia_dose_chunks),
        therapy=stored(rules.dementia_therapy, "traces", seeds=list_dementia_therapy_chunks),
    output:
        tables=[f"<results>/steps/dementia_tables/{{key}}/{name}" for name in DEMENTIA_TABLES],
        summaries=directory("<results>/steps/dementia_tables/{key}/summaries"),
    log:
        "<results>/logs/dementia_tables/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_tables/{key}.tsv"
    priority: 40
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb + dementia_design.error_row_count / 1e4),
        runtime=request_runtime(5 + dementia_design.error_row_count / 1e5),
    params:
        relearn_epochs=settings.dementia.relearn_epochs,
    script:
        "../scripts/dementia_tables.py"


rule dementia_figures:
    """Draw the figures and write the study's section of the report."""
    input:
        dataset=stored(rules.dementia_data, "dataset"),
        summaries=stored(rules.dementia_tables, "summaries"),
        example=stored(rules.dementia_simulate, "example", seeds=get_dementia_first_chunk),
        evidence=get_dementia_evidence,
        untrained=stored(
            rules.dementia_robustness,
            "untrained",
            variations=list_dementia_variation_chunks,
        ),
    output:
        section="<results>/steps/dementia_figures/{key}/section.json",
        figures=directory("<results>/steps/dementia_figures/{key}/figures"),
    log:
        "<results>/logs/dementia_figures/{key}.log",
    benchmark:
        "<results>/benchmarks/dementia_figures/{key}.tsv"
    priority: 40
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(dementia_design.memory_mb),
        runtime=request_runtime(10),
    params:
        model=DEMENTIA_MODEL,
        source=settings.dementia.data.path and settings.dementia.data.path.name,
        threshold=settings.dementia.data.threshold,
        therapy=DEMENTIA_THERAPY,
    script:
        "../scripts/dementia_figures.py"


use rule export as dementia_export_tables with:
    input:
        export_to("dementia", stored(rules.dementia_tables, "tables")),
    output:
        published("dementia", *DEMENTIA_TABLES),
    localrule: True


use rule export as dementia_export_figures with:
    input:
        export_to("dementia", stored(rules.dementia_figures, "figures")),
    output:
        published("dementia", "figures/"),
    localrule: True


rule dementia:
    """The study's tables and figures."""
    input:
        rules.dementia_export_tables.output,
        rules.dementia_export_figures.output,
