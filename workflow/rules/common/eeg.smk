# Input, params and resource functions of the EEG rules. semrepro.eeg.design and semrepro.eeg.workload hold the logic.

from dataclasses import asdict
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from semrepro.eeg.design import OCULAR_CONTROL_MODEL, list_table_names, resolve_design
from semrepro.eeg.evaluation.tasks import MAIN_COHORT, list_trial_keys
from semrepro.eeg.models.registry import get_module_name
from semrepro.eeg.settings import GRU_MODELS
from semrepro.eeg.workload import Workload, make_contrast_slug, make_model_slug, make_slug

COHORT_TABLES = ["trials", "dropped_trials", "bad_channels", "artifacts", "splits"]
STATISTICS_TABLES = list_table_names(settings.eeg)
CONTRAST_SLUGS = [make_contrast_slug(name) for name in (None, *settings.eeg.data.contrasts)]


@cache
def get_design():
    return resolve_design(settings.eeg, settings.robustness, settings.seed)


@cache
def get_workload():
    return Workload(get_design())


def expand_simulated(prefix, suffix, exclude=()):
    return [f"{prefix}{name}{suffix}" for name in settings.eeg.simulation.participants if name not in exclude]


def expand_tables(prefix, names):
    return [f"{prefix}{name}.csv" for name in names]


# Simulation and preprocessing


def get_simulation_settings(wildcards):
    return get_design().get_simulation(wildcards.cohort).model_dump()


def get_preprocessing_settings(wildcards):
    return get_design().get_preprocessing(getattr(wildcards, "cohort", MAIN_COHORT)).model_dump(mode="json")


def get_participant_name(wildcards):
    return get_workload().participants[wildcards.participant]


def get_sources(wildcards):
    """The files of the job's one participant, of its chunk of participants, or else of all."""
    sources = get_design().sources
    if hasattr(wildcards, "participant"):
        names = [get_participant_name(wildcards)]
    else:
        names = get_workload().chunks[wildcards.participants] if hasattr(wildcards, "participants") else sources
    return {name: sources[name] for name in names}


def get_recordings(wildcards):
    return [path for source in get_sources(wildcards).values() for path in source.recordings]


def get_sidecars(wildcards):
    return [path for own in get_sources(wildcards).values() for path in own.files if path not in own.recordings]


def get_recording_participants(wildcards):
    return [name for name, source in get_sources(wildcards).items() for _ in source.recordings]


def get_recording_check(wildcards):
    return [] if settings.eeg.simulated else stored(rules.eeg_check, "notices")(wildcards)


def get_user_trials(wildcards, cohort, name):
    if cohort == MAIN_COHORT:
        return stored(rules.eeg_preprocess, "trials", participant=make_slug(name))(wildcards)
    chunk = next(chunk for chunk, names in get_workload().chunks.items() if name in names)
    return stored(rules.eeg_refilter, "trials", cohort=cohort, participants=chunk)(wildcards)


def get_trials(wildcards, keys):
    """The file of each (cohort, participant) in `keys` or, if a user's trials were refiltered, its directory."""
    if not settings.eeg.simulated:
        return [get_user_trials(wildcards, *key) for key in keys]
    paths = {}
    for cohort in {cohort for cohort, _ in keys}:
        producer = rules.eeg_preprocess_simulated if cohort == MAIN_COHORT else rules.eeg_resimulate
        paths |= {(cohort, Path(path).stem): path for path in stored(producer, "trials", cohort=cohort)(wildcards)}
    return [paths[key] for key in keys]


def get_cohort_trials(wildcards):
    return get_trials(wildcards, [(MAIN_COHORT, name) for name in get_design().participants])


def get_folds(wildcards):
    return [asdict(fold) for fold in get_design().folds]


def get_own_models(wildcards):
    return get_design().own_models


# Searches and fits


def get_contrast_name(wildcards):
    return get_workload().contrasts[wildcards.contrast]


def find_search(wildcards):
    return get_workload().searches[wildcards.model, wildcards.window, wildcards.part]


def find_fits(wildcards):
    return get_workload().fits[wildcards.contrast, wildcards.model, wildcards.part]


def get_search_trials(wildcards):
    return get_trials(wildcards, [(MAIN_COHORT, name) for name in find_search(wildcards).participants])


def get_search_task(wildcards):
    return find_search(wildcards).model_dump(mode="json")


def get_fit_trials(role):
    return lambda wildcards: get_trials(wildcards, list_trial_keys(find_fits(wildcards), role))


def get_fit_tasks(wildcards):
    return [task.model_dump(mode="json") for task in find_fits(wildcards)]


def get_fit_priority(wildcards):
    """The main fits run first, the cheapest first, and their variations after them."""
    tasks = find_fits(wildcards)
    return 10 if tasks[0].parameter else 17 - min(int(get_workload().estimate_fit_seconds(tasks) / 5), 6)


def get_control_trials(role):
    return lambda wildcards: get_trials(wildcards, list_trial_keys(get_design().list_control_fits(), role))


def get_control_tasks(wildcards):
    return [task.model_dump(mode="json") for task in get_design().list_control_fits()]


def get_model_provenance(wildcards):
    naming = settings.eeg.data.model_dump(include={"task", "participant_pattern"})
    return {"simulated": settings.eeg.simulated, "preprocessing": get_preprocessing_settings(None), **naming}


def get_model_modules(wildcards):
    return [get_module_name(find_fits(wildcards)[0].model)]


def list_search_jobs(wildcards):
    return [dict(zip(("model", "window", "part"), job)) for job in get_workload().searches]


def list_fit_searches(wildcards):
    return [dict(zip(("model", "window", "part"), job)) for job in get_workload().find_searches(find_fits(wildcards))]


def list_fit_jobs(wildcards):
    return [{"model": model, "part": part} for slug, model, part in get_workload().fits if slug == wildcards.contrast]


def get_saved_models(model):
    def get_paths(wildcards):
        parts = {window: get_workload().find_refit(model, window) for window in settings.eeg.windows}
        return [
            stored(rules.eeg_fit, window, contrast="main", model=model, part=part)(wildcards)
            for window, part in parts.items()
        ]

    return get_paths


# Statistics and figures


def get_statistics_settings(wildcards):
    design, eeg = get_design(), settings.eeg
    return {
        "seed": settings.seed,
        "data": "simulated" if eeg.simulated else "user",
        "judged": design.judged,
        "cross_validated": len(design.folds) > 1,
        "primary_model": eeg.resolved_primary_model,
        "terminal": eeg.resolved_data.terminal,
        "effect": eeg.simulation.effect if eeg.curve_effects else None,
    }


def get_run_description(wildcards):
    return get_design().description.model_dump(mode="json")


def list_named_exports():
    """The exports whose number follows from the config: per model, per further contrast and per analysis."""
    yield from list_analysis_exports()
    for model in map(make_model_slug, settings.eeg.models):
        yield SimpleNamespace(
            rule_name=f"eeg_export_model_{model}",
            parent="eeg/models",
            source=get_saved_models(model),
            names=[f"{model}-{window}/" for window in settings.eeg.windows],
        )
    for name in settings.eeg.data.contrasts:
        yield SimpleNamespace(
            rule_name=f"eeg_export_contrast_{name}",
            parent=f"eeg/contrasts/{name}",
            source=stored(rules.eeg_statistics, "tables", contrast=make_contrast_slug(name)),
            names=expand_tables("", STATISTICS_TABLES),
        )


# Resources: MB, and seconds on one core


def request_gpu(wildcards):
    return int(settings.eeg.device == "cuda" and wildcards.model in GRU_MODELS)


def estimate_simulation_memory(wildcards):
    return int(500 + 40 * get_workload().trial_megabytes)


def estimate_simulation_seconds(wildcards):
    return 3 + 0.1 * get_workload().trial_megabytes * len(get_design().participants)


def estimate_preprocessing_memory(wildcards):
    return int(min(700 + 4 * max(map(get_workload().get_file_megabytes, get_sources(wildcards))), 2000))


def estimate_preprocessing_seconds(wildcards):
    return 3 + get_workload().estimate_preprocessing_seconds(get_sources(wildcards))


def estimate_cohort_memory(wildcards):
    return get_workload().estimate_memory(len(get_design().participants))


def estimate_cohort_seconds(wildcards):
    return 15 + len(get_design().participants) / 5


def estimate_search_memory(wildcards):
    return get_workload().estimate_memory(len(find_search(wildcards).participants))


def estimate_search_seconds(wildcards):
    return 3 + get_workload().estimate_search_seconds(find_search(wildcards))


def estimate_fit_memory(wildcards):
    return get_workload().estimate_memory(max(len(task.training) for task in find_fits(wildcards)))


def estimate_fit_seconds(wildcards):
    # Only the job can tell whether items are known, so this allows for their folds.
    tasks = [task for task in find_fits(wildcards) for _ in range(task.items.fold_count if task.items else 1)]
    return 3 + get_workload().estimate_fit_seconds(tasks)


def estimate_control_seconds(wildcards):
    return 3 + get_workload().estimate_fit_seconds(get_design().list_control_fits()) / 5
