"""Training and prediction on one core."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.batches import Batch
from semrepro.eeg.gru.cpu.kernels import apply_adam
from semrepro.eeg.gru.cpu.tiles import BLOCK_SIZE
from semrepro.eeg.gru.cpu.workspace import Workspace
from semrepro.eeg.gru.schedule import Checkpoint, FitGroup
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.trials import Scaling, TrialSet


class Predictor:
    """Runs `network_count` networks of one architecture on the trials at `indices`."""

    def __init__(
        self, architecture: Architecture, network_count: int, trials: TrialSet, indices: np.ndarray, scaling: Scaling
    ) -> None:
        self._indices = indices
        self._batch = Batch(trials, scaling, BLOCK_SIZE, int(trials.lengths[indices].max(initial=1)))
        self._workspace = Workspace(architecture, network_count, self._batch, training=False)

    def predict(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log odds (networks, trials) and the attention (networks, trials, times)."""
        log_odds = np.empty((len(parameters), len(self._indices)))
        attention = np.empty((*log_odds.shape, self._batch.time_count))
        for start in range(0, len(self._indices), BLOCK_SIZE):
            block = slice(start, start + BLOCK_SIZE)
            self._batch.load(self._indices[block])
            log_odds[:, block], attention[:, block] = self._workspace.predict_batch(parameters)
        return log_odds, attention


class TrainingState:
    """The parameters and optimiser state (networks, parameters) of grid points that differ only in l2."""

    def __init__(
        self, architecture: Architecture, points: list[Hyperparameters], seed: int, batch: Batch, device: str
    ) -> None:
        self.architecture, self.points = architecture, points
        self.parameters = np.tile(architecture.initialize_parameters(seed), (len(points), 1))
        self._decay = np.stack([architecture.compute_decay(point.l2) for point in points])
        self._moments = np.zeros((2, *self.parameters.shape), np.float32)
        self._workspace: Any = Workspace(architecture, len(points), batch, training=True)
        if device == "cuda":
            from semrepro.eeg.gru.torch_model import TorchGradients  # importing torch takes longer than most fits

            self._workspace = TorchGradients(architecture, batch)

    def take_step(self, labels: np.ndarray, learning_rate: float, step: int) -> None:
        gradients = self._workspace.compute_gradients(self.parameters, labels)
        apply_adam(self.parameters, gradients, self._decay, self._moments, float(learning_rate), step)


def train_groups(
    trials: TrialSet,
    y: np.ndarray,
    groups: Sequence[FitGroup],
    settings: TrainingSettings,
    checkpoint_epochs: Sequence[float],
) -> Iterator[Checkpoint]:
    """Train one group after the other."""
    for group in groups:
        fold, schedule = group.fold, group.schedule
        batch = Batch(trials, group.scaling, schedule.max_batch_size, int(trials.lengths[fold.training_indices].max()))
        states, predictors = [], []
        for hidden in sorted({point.hidden for point in group.points}):
            architecture = Architecture(trials.channel_count, hidden, settings.attention)
            points = [point for point in group.points if point.hidden == hidden]
            states.append(TrainingState(architecture, points, fold.seed, batch, settings.device))
            predictors.append(Predictor(architecture, len(points), trials, fold.validation_indices, group.scaling))
        batches, step = schedule.iterate_batches(), 0
        for epoch in checkpoint_epochs:
            while step < schedule.count_steps(epoch):
                step += 1
                examples, keys = next(batches)
                indices = fold.training_indices[examples]
                batch.load(indices, keys, group.noise)
                for state in states:
                    state.take_step(y[indices], settings.learning_rate, step)
            for state, predictor in zip(states, predictors, strict=True):
                log_odds, _ = predictor.predict(state.parameters)
                for index, point in enumerate(state.points):
                    yield Checkpoint(group, point, epoch, state.parameters[index].copy(), log_odds[index])
