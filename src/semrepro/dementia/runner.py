"""Runs the study's conditions on one range of seeds. Each runs once, when it is first needed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hyperparameters import resolve_hyperparameters
from semrepro.dementia.learning import LearningCurves, simulate_learning
from semrepro.dementia.model import DementiaModel
from semrepro.dementia.readout import SILENCE_THRESHOLD, Readout
from semrepro.dementia.settings import Activation, Deletion, Frequency, ModelSettings, NetworkSettings

Trace = dict[str, np.ndarray]
"""Measurements as (seeds, stages, …). Stage 0 is the intact network, and the last stage has no neurons."""
Probe = Callable[[DementiaModel], Trace]
"""Takes one stage's measurements, as (seeds, …)."""


@dataclass(frozen=True)
class AtrophySchedule:
    """The relearning that follows each deletion, and the order of deletion."""

    relearn_epochs: int
    frequency: Frequency = "uniform"
    deletion: Deletion = "random"


def record_trace(stages: Iterable[DementiaModel], probes: Sequence[Probe]) -> Trace:
    rows = [{name: values for probe in probes for name, values in probe(model).items()} for model in stages]
    return {name: np.stack([row[name] for row in rows], axis=1) for name in rows[0]}


class ExperimentRunner:
    """Caches the trained networks and the trace of each condition.

    Every trace has `errors` (seeds, stages, levels). The linear network's three main conditions also have what
    `probe_naming` and `extra_probes` measure.
    """

    def __init__(
        self,
        dataset: FeatureDataset,
        settings: ModelSettings,
        seeds: Sequence[int],
        seed: int,
        extra_probes: Sequence[Probe] = (),
    ) -> None:
        self.dataset, self.settings, self.seeds, self.seed = dataset, settings, seeds, seed
        self.relearning = AtrophySchedule(settings.relearn_epochs, deletion=settings.deletion)
        self.no_relearning = replace(self.relearning, relearn_epochs=0)
        self.skewed = replace(self.relearning, frequency="skewed")
        self._main_probes = [self.probe_naming, _probe_rescaling, *extra_probes]
        self._models: dict[Activation, DementiaModel] = {}
        self._traces: dict[tuple[Activation, AtrophySchedule], Trace] = {}

    def get_trained_model(self, activation: Activation) -> DementiaModel:
        """A copy of the intact networks."""
        if activation not in self._models:
            options = self.settings.model_dump(include=set(NetworkSettings.model_fields))
            model = DementiaModel(self.dataset, activation, seeds=self.seeds, seed=self.seed, **options)
            self._models[activation] = model.train()
        return self._models[activation].copy()

    @cached_property
    def learning_curves(self) -> LearningCurves:
        hyperparameters = resolve_hyperparameters(self.dataset, "linear", self.settings)
        return simulate_learning(self.dataset, hyperparameters, self.seeds, self.seed)

    def get_trace(self, activation: Activation, schedule: AtrophySchedule) -> Trace:
        if not schedule.relearn_epochs:
            schedule = replace(schedule, frequency="uniform")  # frequency acts only through relearning
        if (activation, schedule) not in self._traces:
            probes: list[Probe] = [lambda model: {"errors": model.map_readouts(Readout.compute_level_errors)}]
            if activation == "relu":
                probes.append(_probe_silence)
            elif schedule in (self.relearning, self.no_relearning, self.skewed):
                probes += self._main_probes
            weights = self.dataset.skewed_weights if schedule.frequency == "skewed" else None
            stages = self.get_trained_model(activation).iterate_atrophy(
                schedule.relearn_epochs, weights, schedule.deletion
            )
            self._traces[activation, schedule] = record_trace(stages, probes)
        return self._traces[activation, schedule]

    def get_errors(self, activation: Activation, schedule: AtrophySchedule) -> np.ndarray:
        return self.get_trace(activation, schedule)["errors"]

    def probe_naming(self, model: DementiaModel) -> Trace:
        """Each item's response, its error type with and without the naming threshold, and its error in percent."""
        responses, forced_choices = model.select_responses(self.settings.naming_threshold)
        return {
            "responses": responses,
            "error_types": model.namer.classify_responses(responses),
            "forced_error_types": model.namer.classify_responses(forced_choices),
            "item_errors": model.map_readouts(Readout.compute_item_errors),
        }


def _probe_rescaling(model: DementiaModel) -> Trace:
    gain = model.hyperparameters.hidden / max(model.neurons_left, 1)
    return {"rescaled_errors": model.map_readouts(lambda readout: readout.compute_level_errors(gain))}


def _probe_silence(model: DementiaModel) -> Trace:
    """The number of items to which no neuron responds."""
    is_silent = model.map_readouts(lambda readout: (np.abs(readout.activations) < SILENCE_THRESHOLD).all(axis=2))
    return {"silent_items": is_silent.sum(axis=1)}
