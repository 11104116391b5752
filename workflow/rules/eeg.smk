# Detecting semantic incongruity in single-trial EEG (Motomura, Tanaka & Nakamura).
#
#   eeg_simulate -> eeg_preprocess_simulated ─┬> eeg_cohort ─┬> eeg_search -> eeg_fit ─┬> eeg_statistics -> eeg_figures
#   eeg_check -> eeg_preprocess ──────────────┘              └> eeg_controls ──────────┘
#
# Each participant's trials are one file, so the inputs of a job name the participants that it reads. Standardisation,
# noisy copies and the choice of settings happen inside eeg_search and eeg_fit, on the input `training` alone.


include: "common/eeg.smk"


rule eeg_simulate:
    """Simulate each participant's unfiltered epochs, as a FIF file."""
    output:
        epochs=expand_simulated("<results>/steps/eeg_simulate/{key}/", "-epo.fif"),
    log:
        "<results>/logs/eeg_simulate/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_simulate/{key}.tsv"
    priority: 18
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_simulation_memory),
        runtime=request_runtime(estimate_simulation_seconds),
    params:
        simulation=settings.eeg.simulation.model_dump(),
        seed=settings.seed,
    script:
        "../scripts/eeg_simulate.py"


rule eeg_preprocess_simulated:
    """Read, filter and clean the simulated files, exactly as a user's."""
    input:
        epochs=stored(rules.eeg_simulate, "epochs"),
    output:
        trials=expand_simulated("<results>/steps/eeg_preprocess_simulated/{key}/", ".npz"),
    log:
        "<results>/logs/eeg_preprocess_simulated/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_preprocess_simulated/{key}.tsv"
    priority: 18
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_simulation_memory),
        runtime=request_runtime(estimate_simulation_seconds),
    params:
        preprocessing=get_preprocessing_settings,
    script:
        "../scripts/eeg_preprocess_simulated.py"


rule eeg_resimulate:
    """Simulate and preprocess the cohort again, with another effect size or low-pass filter."""
    output:
        trials=expand_simulated(
            "<results>/steps/eeg_resimulate/{cohort}/{key}/", ".npz", settings.eeg.figure_participants
        ),
    log:
        "<results>/logs/eeg_resimulate/{cohort}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_resimulate/{cohort}/{key}.tsv"
    priority: 12
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_simulation_memory),
        runtime=request_runtime(estimate_simulation_seconds),
    params:
        simulation=get_simulation_settings,
        preprocessing=get_preprocessing_settings,
        seed=settings.seed,
    script:
        "../scripts/eeg_resimulate.py"


rule eeg_check:
    """Refuse recordings that cannot give a valid result, from their headers, their events and a few seconds of signal."""
    input:
        recordings=user_files(get_recordings),
        sidecars=user_files(get_sidecars),
    output:
        notices="<results>/steps/eeg_check/{key}/notices.txt",
    log:
        "<results>/logs/eeg_check/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_check/{key}.tsv"
    priority: 100
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(1000),
        runtime=request_runtime(estimate_cohort_seconds),
    params:
        participants=get_recording_participants,
        preprocessing=get_preprocessing_settings,
        terminal=settings.eeg.data.terminal,
    script:
        "../scripts/eeg_check.py"


rule eeg_preprocess:
    """Read, filter, epoch and clean one participant's recordings."""
    input:
        recordings=user_files(get_recordings),
        sidecars=user_files(get_sidecars),
        after=wait_for(get_recording_check),
    output:
        trials="<results>/steps/eeg_preprocess/{participant}/{key}/trials.npz",
    log:
        "<results>/logs/eeg_preprocess/{participant}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_preprocess/{participant}/{key}.tsv"
    priority: 100
    group:
        "preprocess"
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_preprocessing_memory),
        runtime=request_runtime(estimate_preprocessing_seconds),
    params:
        participant=get_participant_name,
        preprocessing=get_preprocessing_settings,
    script:
        "../scripts/eeg_preprocess.py"


rule eeg_cohort:
    """Check that the participants can be trained and tested together, and tabulate their trials and the splits."""
    input:
        trials=get_cohort_trials,
        check=get_recording_check,
    output:
        tables=expand_tables("<results>/steps/eeg_cohort/{key}/", COHORT_TABLES),
    log:
        "<results>/logs/eeg_cohort/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_cohort/{key}.tsv"
    priority: 18 if settings.eeg.simulated else 100
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_cohort_seconds),
    params:
        terminal=settings.eeg.resolved_data.terminal,
        folds=get_folds,
        contrasts=list(settings.eeg.data.contrasts),
        own_models=get_own_models,
    script:
        "../scripts/eeg_cohort.py"


rule eeg_refilter:
    """Preprocess some participants' recordings again, with another low-pass filter."""
    input:
        recordings=user_files(get_recordings),
        sidecars=user_files(get_sidecars),
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        trials=directory("<results>/steps/eeg_refilter/{cohort}/{participants}/{key}/trials"),
    log:
        "<results>/logs/eeg_refilter/{cohort}/{participants}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_refilter/{cohort}/{participants}/{key}.tsv"
    priority: 12
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_preprocessing_memory),
        runtime=request_runtime(estimate_preprocessing_seconds),
    params:
        participants=get_recording_participants,
        preprocessing=get_preprocessing_settings,
    script:
        "../scripts/eeg_refilter.py"


rule eeg_search:
    """Inner cross-validation: train one GRU at every setting of the grid, in some inner folds."""
    input:
        training=get_search_trials,
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        curves="<results>/steps/eeg_search/{contrast}/{model}/{window}/{part}/{key}/curves.npz",
    log:
        "<results>/logs/eeg_search/{contrast}/{model}/{window}/{part}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_search/{contrast}/{model}/{window}/{part}/{key}.tsv"
    priority: 5
    conda:
        "../envs/semrepro.yaml"
    resources:
        gpu=request_gpu,
        mem_mb=request_memory(estimate_search_memory),
        runtime=request_runtime(estimate_search_seconds),
    params:
        task=get_search_task,
        contrast=get_contrast_name,
    script:
        "../scripts/eeg_search.py"


rule eeg_fit:
    """Outer cross-validation: fit one model at its chosen settings and predict the test participants, or save it."""
    input:
        training=get_fit_trials("training"),
        test=get_fit_trials("test"),
        curves=stored(rules.eeg_search, "curves", each=list_fit_searches),
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        predictions="<results>/steps/eeg_fit/{contrast}/{model}/{part}/{key}/predictions.npz",
        attention="<results>/steps/eeg_fit/{contrast}/{model}/{part}/{key}/attention.npz",
        whole=directory("<results>/steps/eeg_fit/{contrast}/{model}/{part}/{key}/{model}-whole"),
        terminal=directory("<results>/steps/eeg_fit/{contrast}/{model}/{part}/{key}/{model}-terminal"),
    log:
        "<results>/logs/eeg_fit/{contrast}/{model}/{part}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_fit/{contrast}/{model}/{part}/{key}.tsv"
    priority: get_fit_priority
    conda:
        "../envs/semrepro.yaml"
    resources:
        gpu=request_gpu,
        mem_mb=request_memory(estimate_fit_memory),
        runtime=request_runtime(estimate_fit_seconds),
    params:
        tasks=get_fit_tasks,
        contrast=get_contrast_name,
        provenance=get_model_provenance,
        modules=get_model_modules,
    script:
        "../scripts/eeg_fit.py"


rule eeg_controls:
    """Predict the class from the eye signals alone, and from the order of trials, in the same outer folds."""
    input:
        training=get_control_trials("training"),
        test=get_control_trials("test"),
        after=wait_for(stored(rules.eeg_cohort, "tables")),
    output:
        predictions="<results>/steps/eeg_controls/{contrast}/{key}/predictions.npz",
    log:
        "<results>/logs/eeg_controls/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_controls/{contrast}/{key}.tsv"
    priority: 17
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_control_seconds),
    params:
        tasks=get_control_tasks,
        contrast=get_contrast_name,
        modules=[get_module_name(OCULAR_CONTROL_MODEL)],
    script:
        "../scripts/eeg_controls.py"


rule eeg_statistics:
    """Score the predictions, test the scores, run the ANOVA, and measure the evidence for the claims."""
    input:
        predictions=stored(rules.eeg_fit, "predictions", each=list_fit_jobs),
        attention=stored(rules.eeg_fit, "attention", each=list_fit_jobs),
        controls=stored(rules.eeg_controls, "predictions"),
        curves=stored(rules.eeg_search, "curves", each=list_search_jobs),
    output:
        tables=expand_tables("<results>/steps/eeg_statistics/{contrast}/{key}/", STATISTICS_TABLES),
        frames=directory("<results>/steps/eeg_statistics/{contrast}/{key}/frames"),
        evidence="<results>/steps/eeg_statistics/{contrast}/{key}/evidence.npz",
    log:
        "<results>/logs/eeg_statistics/{contrast}/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_statistics/{contrast}/{key}.tsv"
    priority: 19
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_cohort_seconds),
    params:
        statistics=get_statistics_settings,
        holds_out_items=bool(settings.eeg.item_folds),
    script:
        "../scripts/eeg_statistics.py"


include: "eeg_analysis.smk"


rule eeg_figures:
    """Draw the figures, and write the study's section of the report."""
    input:
        frames=get_result_frames,
        trials=get_cohort_trials,
    output:
        section="<results>/steps/eeg_figures/{key}/section.json",
        figures=directory("<results>/steps/eeg_figures/{key}/figures"),
    log:
        "<results>/logs/eeg_figures/{key}.log",
    benchmark:
        "<results>/benchmarks/eeg_figures/{key}.tsv"
    priority: 19
    conda:
        "../envs/semrepro.yaml"
    resources:
        mem_mb=request_memory(estimate_cohort_memory),
        runtime=request_runtime(estimate_cohort_seconds),
    params:
        description=get_run_description,
        contrasts=list(settings.eeg.data.contrasts),
    script:
        "../scripts/eeg_figures.py"


use rule export as eeg_export_cohort with:
    input:
        export_to("eeg", stored(rules.eeg_cohort, "tables")),
    output:
        published("eeg", *expand_tables("", COHORT_TABLES)),
    localrule: True


use rule export as eeg_export_tables with:
    input:
        export_to("eeg", stored(rules.eeg_statistics, "tables", contrast="main")),
    output:
        published("eeg", *expand_tables("", STATISTICS_TABLES)),
    localrule: True


use rule export as eeg_export_figures with:
    input:
        export_to("eeg", stored(rules.eeg_figures, "figures")),
    output:
        published("eeg", "figures/"),
    localrule: True


# Each saved model and each further contrast is a target that needs no other. `use rule` cannot be named in a loop.
for named_export in list_named_exports():

    rule:
        name:
            named_export.rule_name
        input:
            export_to(named_export.parent, named_export.source),
        output:
            published(named_export.parent, *named_export.names),
        log:
            "<results>/logs/export.log",
        priority: 1000
        localrule: True
        conda:
            "../envs/semrepro.yaml"
        script:
            "../scripts/export.py"


EEG_EVIDENCE = [stored(rules.eeg_statistics, "evidence", contrast="main")]


rule eeg:
    """The study's tables, figures and saved models."""
    input:
        rules.eeg_export_cohort.output,
        rules.eeg_export_tables.output,
        rules.eeg_export_figures.output,
        [getattr(rules, named_export.rule_name).output for named_export in list_named_exports()],
