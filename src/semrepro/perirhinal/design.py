"""How the study's seeds and variations are divided among jobs, and what each job costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from semrepro.batching import split_work
from semrepro.perirhinal.settings import (
    CONTROLS,
    FIT_NETWORK_COUNT,
    LIST_COUNT,
    LIST_LENGTHS,
    PARTIAL_LESIONS,
    SESSION_DELAY,
    SESSION_TRIAL_COUNT,
    PerirhinalSettings,
    SimulationSettings,
)
from semrepro.robustness import RobustnessSettings, list_variations

ALTERNATIVES: dict[str, list[object]] = {
    "grid_size": [20, 100, 200],
    "encoding_cycles": [5, 100, 20],
    "width": [1.0, 4.0, 2.085],
    "interference_rate": [0.01, 0.1, 0.05],
    "levels": [3, 5, 4],
    "shared_stimuli": [False, True],
    "readout": ["highest", "pooled", "best", "mean"],
}
"""The values that robustness tries. Each list ends with the default, for a config that overrides it."""
_EXPERIMENT_GROUPS = {
    "delay": ("delay", "delay_control"),
    "immediate": ("difficulty", "difficulty_control", "list_length", "cowell"),
    "sessions": ("repetition",),
}
"""Experiments that read the same settings, and so share the main run's jobs."""
EXPERIMENTS = tuple(name for names in _EXPERIMENT_GROUPS.values() for name in names)
_BYTES_PER_PAIR = 40
"""In a compact stimulus table. The design reads only the file's size."""


@dataclass(frozen=True)
class Batch:
    """One simulation job. `seed_ranges` gives each experiment's first seed, and its last plus one."""

    name: str
    settings: dict[str, object]
    seed_ranges: dict[str, list[int]]
    seconds: float


@dataclass(frozen=True)
class VariationRun:
    """A variation's `batches` simulate the experiments that its changes affect. The others are the main run's."""

    parameter: str
    value: str
    readout: str
    batches: list[Batch]


def list_main_batches(settings: PerirhinalSettings) -> list[Batch]:
    """The jobs of the built-in experiments."""
    seed_counts = _count_seeds(settings.seeds)
    return [
        batch
        for name, experiments in _EXPERIMENT_GROUPS.items()
        for batch in _split_seeds(name, settings, {experiment: seed_counts[experiment] for experiment in experiments})
    ]


def list_user_batches(settings: PerirhinalSettings) -> list[Batch]:
    """The jobs of the experiments that the config adds."""
    batches = _split_seeds("own", settings, {"own": settings.seeds}) if settings.stimuli else []
    if settings.lesion_fractions:
        batches += _split_seeds("lesions", settings, dict.fromkeys(PARTIAL_LESIONS, settings.seeds))
    return batches


def list_fit_batches(settings: PerirhinalSettings) -> list[Sequence[int]]:
    """The networks of each job that simulates the fit's lookup table."""
    return split_work(range(FIT_NETWORK_COUNT), estimate_fit_table_seconds(settings))


def estimate_fit_table_seconds(settings: PerirhinalSettings) -> float:
    return FIT_NETWORK_COUNT * (0.3 + 0.7 * (settings.grid_size / 200) ** 2)


def list_variation_runs(settings: PerirhinalSettings, robustness: RobustnessSettings, seed: int) -> list[VariationRun]:
    """Batches are named by the settings that they change, so variations that differ in the readout share them."""
    max_seed_count = min(settings.seeds, robustness.seeds)
    seed_counts = _count_seeds(min(max_seed_count, settings.variation_seeds)) | {"difficulty": max_seed_count}
    options = {name: [v for v in values if v != getattr(settings, name)] for name, values in ALTERNATIVES.items()}
    runs = []
    for variation in list_variations(options, robustness, seed, "perirhinal"):
        varied = settings.model_copy(update=variation.changes)
        changed = [key for key in SimulationSettings.model_fields if getattr(varied, key) != getattr(settings, key)]
        affected = {key: seed_counts[key] for key in EXPERIMENTS if _list_setting_names(key) & set(changed)}
        name = "+".join(f"{key}={getattr(varied, key)}" for key in changed)
        batches = _split_seeds(name, varied, affected) if affected else []
        runs.append(VariationRun(variation.parameter, variation.value, varied.readout, batches))
    return runs


def _count_seeds(seed_count: int) -> dict[str, int]:
    return dict.fromkeys(EXPERIMENTS, seed_count) | {"repetition": ceil(seed_count / 2)}


def _list_setting_names(experiment: str) -> set[str]:
    """The fields of `SimulationSettings` on which an experiment depends."""
    design = PARTIAL_LESIONS.get(experiment, experiment)
    is_used = {
        "delays": design in _EXPERIMENT_GROUPS["delay"],
        "interference_rate": design not in _EXPERIMENT_GROUPS["immediate"],
        "lesion_fractions": experiment in PARTIAL_LESIONS,
    }
    return {name for name in SimulationSettings.model_fields if is_used.get(name, True)}


def _split_seeds(name: str, settings: PerirhinalSettings, seed_counts: Mapping[str, int]) -> list[Batch]:
    """Batches that each get the same share of every experiment's seeds."""
    seconds = sum(count * estimate_seed_seconds(experiment, settings) for experiment, count in seed_counts.items())
    batch_count = len(split_work(range(max(seed_counts.values())), seconds))
    values = settings.model_dump(include=set().union(*map(_list_setting_names, seed_counts)))
    return [
        Batch(
            f"{name}-{index + 1}of{batch_count}",
            values,
            {
                key: [ceil(count * end / batch_count) for end in (index, index + 1)]
                for key, count in seed_counts.items()
            },
            seconds / batch_count,
        )
        for index in range(batch_count)
    ]


def estimate_seed_seconds(experiment: str, settings: PerirhinalSettings) -> float:
    """The approximate time of one seed of an experiment on one core."""
    own_pair_count = 0
    if experiment == "own" and settings.stimuli and settings.stimuli.is_file():
        own_pair_count = settings.stimuli.stat().st_size // _BYTES_PER_PAIR
    pair_count, interferer_count = {
        "delay": (len(settings.delays), sum(settings.delays)),
        "difficulty": (4, 0),
        "list_length": (LIST_COUNT * sum(LIST_LENGTHS), 0),
        "cowell": (28, 0),
        "repetition": (2 * SESSION_TRIAL_COUNT, 2 * SESSION_TRIAL_COUNT * SESSION_DELAY),
        "own": (own_pair_count, 2000),
    }[(CONTROLS | PARTIAL_LESIONS).get(experiment, experiment)]
    repeat_count = len(settings.lesion_fractions) if experiment in PARTIAL_LESIONS else 1
    # For one network of each group: the search grows with the grid, and the update with the neighbourhood.
    search = (settings.grid_size / 200) ** 2 * (5e-3 + 5e-4 * pair_count + 5e-6 * interferer_count)
    update = 3e-3 + 3e-4 * pair_count + 2.5e-6 * interferer_count * min(settings.width, settings.grid_size / 4)
    return repeat_count * settings.networks * (search + update)
