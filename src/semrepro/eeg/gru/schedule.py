"""What both backends train: the folds, the order of their examples, and the keys of their noise."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from semrepro.eeg.gru.settings import Hyperparameters
from semrepro.eeg.gru.trials import Scaling


@dataclass(frozen=True)
class Schedule:
    """An epoch is one pass over `augmentation` noisy copies of each trial, or over the trials if it is 0."""

    trial_count: int
    augmentation: int
    batch_size: int
    seed: int

    @property
    def example_count(self) -> int:
        return self.trial_count * max(self.augmentation, 1)

    @property
    def max_batch_size(self) -> int:
        return min(self.batch_size, self.example_count)

    def count_steps(self, epochs: float) -> int:
        return math.ceil(epochs * math.ceil(self.example_count / self.batch_size))

    def iterate_batches(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each batch's trial indices and uint32 noise keys, endlessly. A copy has the same key in every epoch."""
        generator = np.random.default_rng([self.seed, 1])
        first_key = generator.integers(2**32, dtype=np.uint32)
        order = np.arange(self.example_count, dtype=np.uint32)
        while True:
            generator.shuffle(order)
            for start in range(0, len(order), self.batch_size):
                examples = order[start : start + self.batch_size]
                yield examples % self.trial_count, examples * np.uint32(0x9E3779B1) + first_key


@dataclass(frozen=True)
class SearchFold:
    """Indices of the trials that train and that validate, and the seed of the weights, batches and noise."""

    training_indices: np.ndarray
    validation_indices: np.ndarray
    seed: int


@dataclass(frozen=True)
class FitGroup:
    """The grid points of one fold that have the same augmentation. They share every batch and its noise."""

    fold_index: int
    fold: SearchFold
    scaling: Scaling
    schedule: Schedule
    noise: float
    points: list[Hyperparameters]


@dataclass(frozen=True)
class Checkpoint:
    """One network after `epoch` epochs, with its log odds on the validation trials."""

    group: FitGroup
    point: Hyperparameters
    epoch: float
    parameters: np.ndarray
    log_odds: np.ndarray

    @property
    def step_count(self) -> int:
        return self.group.schedule.count_steps(self.epoch)
