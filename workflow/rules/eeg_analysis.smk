# The analyses that eeg.analyses selects, for each contrast.
#
#   eeg_cohort ─┬> eeg_time_resolved, eeg_patterns, eeg_within_participant ─┬> eeg_figures
#               └> eeg_erp ─────┬> eeg_power ───────────────────────────────┘
#               eeg_statistics ─┘


include: "common/eeg_analysis.smk"


rule eeg_erp:
    """Average each class, test the mean amplitudes that eeg.erp defines, and write the Evoked files."""
    input:
        trials=get_cohort_trials,
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        frames=directory("<results>/steps/eeg_erp/{contrast}/{key}/frames"),
        tables=expand_tables("<results>/steps/eeg_erp/{contrast}/{key}/", TABLE_NAMES["erp"]),
        evoked=directory("<results>/steps/eeg_erp/{contrast}/{key}/evoked"),
    log:
        "<results>/logs/eeg_erp/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_erp/{contrast}/{key}.tsv"
    priority: 18 if settings.eeg.simulated else 100
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_analysis_seconds),
    params:
        contrast=get_contrast_name,
        terminal=settings.eeg.resolved_data.terminal,
        erp=settings.eeg.erp.model_dump(),
        is_required=is_erp_required,
        stems=get_participant_slugs,
    script:
        "../scripts/eeg_erp.py"


rule eeg_time_resolved:
    """Decode at each time point in the outer folds, generalise across time, and test the clusters."""
    input:
        trials=get_cohort_trials,
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        frames=directory("<results>/steps/eeg_time_resolved/{contrast}/{key}/frames"),
        tables=expand_tables(
            "<results>/steps/eeg_time_resolved/{contrast}/{key}/", ANALYSIS_TABLES["eeg_time_resolved"]
        ),
    log:
        "<results>/logs/eeg_time_resolved/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_time_resolved/{contrast}/{key}.tsv"
    priority: 16
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_analysis_seconds),
    params:
        contrast=get_contrast_name,
        terminal=settings.eeg.resolved_data.terminal,
        analyses=TIME_ANALYSES,
        folds=get_folds,
        seed=settings.seed,
    script:
        "../scripts/eeg_time_resolved.py"


rule eeg_patterns:
    """Fit the linear decoders on all participants, and compute their activation patterns."""
    input:
        trials=get_cohort_trials,
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        frames=directory("<results>/steps/eeg_patterns/{contrast}/{key}/frames"),
        tables=expand_tables("<results>/steps/eeg_patterns/{contrast}/{key}/", TABLE_NAMES["patterns"]),
    log:
        "<results>/logs/eeg_patterns/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_patterns/{contrast}/{key}.tsv"
    priority: 14
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_analysis_seconds),
    params:
        contrast=get_contrast_name,
        models=PATTERN_MODELS,
        windows=get_windows,
        seed=settings.seed,
        modules=list(map(get_module_name, PATTERN_MODELS)),
    script:
        "../scripts/eeg_patterns.py"


rule eeg_within_participant:
    """Cross-validate the decoders within each participant, by run or in blocks of consecutive trials."""
    input:
        trials=get_cohort_trials,
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        frames=directory("<results>/steps/eeg_within_participant/{contrast}/{key}/frames"),
        tables=expand_tables(
            "<results>/steps/eeg_within_participant/{contrast}/{key}/", TABLE_NAMES["within_participant"]
        ),
    log:
        "<results>/logs/eeg_within_participant/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_within_participant/{contrast}/{key}.tsv"
    priority: 14
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_analysis_seconds),
    params:
        contrast=get_contrast_name,
        models=WITHIN_MODELS,
        windows=get_windows,
        seed=settings.seed,
        modules=list(map(get_module_name, WITHIN_MODELS)),
    script:
        "../scripts/eeg_within_participant.py"


rule eeg_power:
    """Estimate the power of the amplitude test and of the primary model, by the number of participants."""
    input:
        erp=stored(rules.eeg_erp, "frames"),
        statistics=stored(rules.eeg_statistics, "frames"),
    output:
        frames=directory("<results>/steps/eeg_power/{contrast}/{key}/frames"),
        tables=expand_tables("<results>/steps/eeg_power/{contrast}/{key}/", TABLE_NAMES["power"]),
    log:
        "<results>/logs/eeg_power/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_power/{contrast}/{key}.tsv"
    priority: 19
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(300),
        runtime=request_runtime(3),
    params:
        model=settings.eeg.resolved_primary_model,
        cross_validated=is_cross_validated,
    script:
        "../scripts/eeg_power.py"
