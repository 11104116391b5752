"""The experiments. One seed is one whole experiment: its stimuli, its networks and one ANOVA."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semrepro.arguments import check_choice, check_integer, check_seed, validate_settings
from semrepro.perirhinal import limits, published
from semrepro.perirhinal.dataset import (
    FEATURE_COUNT,
    ROLES,
    VALUE_COLUMNS,
    VALUE_COUNT,
    Condition,
    Trial,
    draw_pairs,
    get_level_values,
    validate_interferers,
    validate_pairs,
)
from semrepro.perirhinal.layer import Layer, compute_readouts
from semrepro.perirhinal.model import DEFAULTS, RecognitionModel
from semrepro.perirhinal.settings import (
    CONTROLS,
    LIST_COUNT,
    LIST_LENGTHS,
    PARTIAL_LESIONS,
    SESSION_DELAY,
    SESSION_TRIAL_COUNT,
    ModelSettings,
    Readout,
    SimulationSettings,
)
from semrepro.seeds import derive_seed

PROBE_COUNT = 8

Design = Literal["delay", "difficulty", "list_length", "repetition", "cowell"]
Measures = dict[str, np.ndarray]
"""One layer's selectivity for each pair's `familiar` and `novel` objects at test. If the condition asks, also for its
sample `before` encoding, and for each probed interferer in the pretrained network (`interferer_before`) and at test."""
SelectivityCache = dict[Layer, list[Measures]]
"""Results by condition. A control or a partial lesion shares all but its perirhinal layer with its experiment."""
ConditionSource = Callable[[int], list[Condition]]
"""From a network's seed to its conditions."""


def measure_condition(pretrained: RecognitionModel, condition: Condition) -> Measures:
    """Run a condition's trials on a model of one layer."""
    model, results = pretrained, defaultdict(list)
    for trial in condition.trials:
        if model is pretrained or condition.restore:
            model = pretrained.copy()
        if condition.measures_baseline:
            results["before"].append(model.compute_selectivity_array(trial.samples))
        model.encode(trial.samples)
        if trial.interferers is not None:
            model.present_interference(trial.interferers)
        model.present_interference(trial.delay, stream=condition.name)
        results["familiar"].append(model.compute_selectivity_array(trial.samples))
        results["novel"].append(model.compute_selectivity_array(trial.novels))
        if condition.probe_count:
            indices = np.linspace(0, trial.delay - 1, condition.probe_count).astype(int)
            probes = model.get_interferers(model.layers[0].network)[indices]
            results["interferer_before"].append(pretrained.compute_selectivity_array(probes))
            results["interferer"].append(model.compute_selectivity_array(probes))
    return {name: np.concatenate(values, axis=None) for name, values in results.items()}


def score_networks(
    models: Sequence[RecognitionModel], get_conditions: ConditionSource, cache: SelectivityCache
) -> Iterator[dict[str, object]]:
    """One row per network and condition, with the means over pairs of `d_<readout>` and `<layer>_<measure>`.

    Networks are numbered across `models`.
    """
    networks = [(model, list(layers)) for model in models for _, layers in groupby(model.layers, lambda x: x.network)]
    for network, (model, layers) in enumerate(networks):
        conditions = get_conditions(layers[0].network_seed)
        # One layer at a time stays in the processor's cache, and bounds the memory.
        for layer in layers:
            if layer not in cache:
                pretrained = model.select_layers([layer])
                cache[layer] = [measure_condition(pretrained, condition) for condition in conditions]
        for condition, *results in zip(conditions, *(cache[layer] for layer in layers), strict=True):
            familiar, novel = (np.array([measures[name] for measures in results]) for name in ("familiar", "novel"))
            row: dict[str, object] = {"group": model.group, "network": network, "condition": condition.name}
            row |= {
                f"d_{name}": d.mean() for name, d in compute_readouts(familiar, novel, model.lesion_fraction).items()
            }
            for layer, measures in zip(layers, results, strict=True):
                row |= {f"{layer.name}_{name}": values.mean() for name, values in measures.items()}
            yield row


class Experiment(NamedTuple):
    """One seed of an experiment: the `seed` of its `RecognitionModel`s, and the conditions that they share."""

    seed: int
    conditions: list[Condition]


@dataclass(frozen=True)
class ExperimentRunner:
    """Runs the named experiments. `seed` is the config's, and `lists` is the table from `read_stimuli`."""

    seed: int
    settings: SimulationSettings
    lists: pd.DataFrame | None = None

    def run(self, seeds: Mapping[str, Iterable[int]]) -> pd.DataFrame:
        """The given seeds of each experiment: the rows of `score_networks`, with their `experiment` and `seed`."""
        cache: SelectivityCache = {}
        tables = []
        for experiment, seed_indices in seeds.items():
            for seed_index in seed_indices:
                rows = score_networks(*self.build_groups(experiment, seed_index), cache)
                tables.append(pd.DataFrame(rows).assign(experiment=experiment, seed=seed_index))
        return pd.concat(tables, ignore_index=True)

    def make_experiment(self, design: str, seed_index: int) -> Experiment:
        seed = derive_seed(self.seed, "perirhinal", design, seed_index)
        return Experiment(seed, self._make_conditions(design, seed))

    def build_groups(self, experiment: str, seed_index: int) -> tuple[list[RecognitionModel], ConditionSource]:
        """One seed's groups, and their conditions."""
        design = (CONTROLS | PARTIAL_LESIONS).get(experiment, experiment)
        seed, shared = self.make_experiment(design, seed_index)
        options = ModelSettings.select_from(self.settings).model_dump()
        options["conjunctions"] = experiment not in CONTROLS
        fractions = self.settings.lesion_fractions if experiment in PARTIAL_LESIONS else [0, 1]
        models = [RecognitionModel(self.settings.networks, seed, fraction, **options) for fraction in fractions]
        return models, lambda own: shared if self.settings.shared_stimuli else self._make_conditions(design, own)

    def _make_conditions(self, design: str, seed: int) -> list[Condition]:
        """A design's conditions, from the easiest to the hardest."""

        def draw(stream: object, count: int, shared_features: int = 0) -> tuple[np.ndarray, np.ndarray]:
            rng = np.random.default_rng(derive_seed(seed, "stimuli", stream))
            return draw_pairs(rng, count, self.settings.levels, shared_features)

        match design:
            case "delay":
                *others, longest = (Condition(str(n), [Trial(*draw("pair", 1), n)]) for n in self.settings.delays)
                return [*others, longest._replace(probe_count=PROBE_COUNT)]
            case "difficulty":
                return [
                    Condition(str(shared), [Trial(*draw(shared, 1, shared))], measures_baseline=True)
                    for shared in range(FEATURE_COUNT)
                ]
            case "list_length":
                return [
                    Condition(str(length), [Trial(*draw((length, index), length)) for index in range(LIST_COUNT)])
                    for length in LIST_LENGTHS
                ]
            case "repetition":
                return _make_sessions(draw("repeated", 1), draw("unique", SESSION_TRIAL_COUNT))
            case "cowell":
                return [_decode_published_list(name) for name in published.LISTS]
        assert self.lists is not None
        return [_convert_user_list(str(name), rows) for name, rows in self.lists.groupby("condition", sort=False)]


def _make_sessions(pair: Sequence[np.ndarray], unique_pairs: Sequence[np.ndarray]) -> list[Condition]:
    """Sessions that never restore the weights: two objects that swap roles every trial, or new ones in each."""
    repeated = [Trial(pair[index % 2], pair[1 - index % 2], SESSION_DELAY) for index in range(SESSION_TRIAL_COUNT)]
    unique = [Trial(sample[None], novel[None], SESSION_DELAY) for sample, novel in zip(*unique_pairs, strict=True)]
    return [Condition("repeated", repeated, restore=False), Condition("trial-unique", unique, restore=False)]


def _decode_published_list(name: str) -> Condition:
    values = get_level_values(4)[[[int(digit) for digit in pair] for pair in published.LISTS[name]]]
    return Condition(name, [Trial(values[:, :VALUE_COUNT], values[:, VALUE_COUNT:])])


def _convert_user_list(name: str, rows: pd.DataFrame) -> Condition:
    samples, novels, interferers = (rows.loc[rows["role"] == role, VALUE_COLUMNS].to_numpy() for role in ROLES)
    return Condition(name, [Trial(samples, novels, int(rows["delay"].iloc[0]), interferers)])


def make_experiment(
    name: Design, seed_index: int = 0, *, seed: int = 0, delays: Sequence[int] = (0, 300, 600, 900), levels: int = 4
) -> Experiment:
    """The workflow's stimuli for one seed of an experiment. `seed`, `delays` and `levels` are the config's."""
    check_choice("name", name, get_args(Design))
    check_seed(seed)
    check_integer("seed_index", seed_index, 0, limits.MAX_SEED_COUNT - 1)
    settings = validate_settings(SimulationSettings, delays=delays, levels=levels)
    return ExperimentRunner(seed, settings).make_experiment(name, seed_index)


def recognition(
    samples: ArrayLike,
    novels: ArrayLike,
    *,
    delay: int = 0,
    interferers: ArrayLike | None = None,
    networks: int = 6,
    seed: int = 0,
    lesion_fraction: float = 1.0,
    grid_size: int = DEFAULTS.grid_size,
    encoding_cycles: int = DEFAULTS.encoding_cycles,
    width: float = DEFAULTS.width,
    interference_rate: float = DEFAULTS.interference_rate,
    levels: int = DEFAULTS.levels,
    readout: Readout = "mean",
    conjunctions: bool = True,
) -> pd.DataFrame:
    """Score one list with `networks` intact networks, and as many with a lesion of `lesion_fraction`.

    `samples` and `novels` are (pairs, 8), with values from 0 to 1. Each network encodes all samples in turn, sees
    `interferers` (objects, 8) and then `delay` random objects, and is tested on each pair. The other keywords are
    those of `RecognitionModel`.

    Returns one row per network: `group, network, d`, with d averaged over the pairs.
    """
    check_integer("delay", delay, 0, limits.MAX_INTERFERER_COUNT)
    if interferers is not None:
        interferers = validate_interferers("interferers", interferers)
    condition = Condition("list", [Trial(*validate_pairs(samples, novels), delay, interferers)])
    models = [
        RecognitionModel(
            networks,
            seed,
            fraction,
            grid_size=grid_size,
            encoding_cycles=encoding_cycles,
            width=width,
            interference_rate=interference_rate,
            levels=levels,
            readout=readout,
            conjunctions=conjunctions,
        )
        for fraction in (0, lesion_fraction)
    ]
    rows = score_networks(models, lambda _: [condition], {})
    return pd.DataFrame([{"group": row["group"], "network": row["network"], "d": row[f"d_{readout}"]} for row in rows])
