from functools import cache

from semrepro.perirhinal import design as perirhinal_design
from semrepro.perirhinal import settings as perirhinal_settings


@cache
def list_perirhinal_variation_runs():
    return perirhinal_design.list_variation_runs(settings.perirhinal, settings.robustness, settings.seed)


def list_perirhinal_main_batches(wildcards):
    return [batch.name for batch in perirhinal_design.list_main_batches(settings.perirhinal)]


def list_perirhinal_user_batches(wildcards):
    return [batch.name for batch in perirhinal_design.list_user_batches(settings.perirhinal)]


def list_perirhinal_variation_batches(wildcards):
    return list(dict.fromkeys(batch.name for run in list_perirhinal_variation_runs() for batch in run.batches))


@cache
def index_perirhinal_batches():
    batches = [
        *perirhinal_design.list_main_batches(settings.perirhinal),
        *perirhinal_design.list_user_batches(settings.perirhinal),
        *(batch for run in list_perirhinal_variation_runs() for batch in run.batches),
    ]
    return {batch.name: batch for batch in batches}


def get_perirhinal_batch(wildcards):
    return index_perirhinal_batches()[wildcards.batch]


def get_perirhinal_priority(wildcards):
    """Only the claims read the variations, so those run last, on the cores that the EEG study's serial end leaves idle."""
    is_main = wildcards.batch in list_perirhinal_main_batches(wildcards) + list_perirhinal_user_batches(wildcards)
    return 25 if is_main else 2


def get_perirhinal_lists(wildcards):
    """The user's stimulus lists, if the batch simulates them."""
    is_own = "own" in get_perirhinal_batch(wildcards).seed_ranges
    return [stored(rules.perirhinal_stimuli, "lists")(wildcards)] if is_own else []


def get_perirhinal_behaviour(name):
    """One output of perirhinal_behaviour as a list, which is empty without a behaviour table."""
    return stored(
        rules.perirhinal_behaviour,
        name,
        each=lambda wildcards: [{}] if settings.perirhinal.behaviour else [],
    )


def get_perirhinal_variations(wildcards):
    """Each variation's labels and readout, and the indices of its batches among the rule's `variations`."""
    indices = {name: index for index, name in enumerate(list_perirhinal_variation_batches(wildcards))}
    return [
        [
            run.parameter,
            run.value,
            run.readout,
            [indices[batch.name] for batch in run.batches],
        ]
        for run in list_perirhinal_variation_runs()
    ]


def list_perirhinal_fit_batches(wildcards):
    """The first and last network of each job."""
    return [f"{networks[0]}-{networks[-1]}" for networks in perirhinal_design.list_fit_batches(settings.perirhinal)]


def estimate_perirhinal_fit_table_seconds(wildcards):
    return perirhinal_design.estimate_fit_table_seconds(settings.perirhinal) / len(
        list_perirhinal_fit_batches(wildcards)
    )


def get_perirhinal_model_settings(wildcards):
    return perirhinal_settings.ModelSettings.select_from(settings.perirhinal).model_dump()


def get_perirhinal_experiment_settings(wildcards):
    return perirhinal_settings.ExperimentSettings.select_from(settings.perirhinal).model_dump()


def estimate_perirhinal_table_memory(wildcards):
    return 600 + settings.perirhinal.networks * settings.perirhinal.seeds // 10


def estimate_perirhinal_table_seconds(wildcards):
    return 10 + settings.perirhinal.networks * settings.perirhinal.seeds / 100
