"""The GRU's typed settings. Each field is also a parameter of `AttentionGRUClassifier`."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Hyperparameters:
    """One point of the search grid."""

    hidden: int
    """Units in each direction."""
    augmentation: int
    """Noisy copies of each trial in an epoch; 0 trains on the trials without noise."""
    l2: float
    """Weight of the penalty l2 · Σw²."""


@dataclass(frozen=True)
class TrainingSettings:
    """The settings that all points of the grid share."""

    attention: bool
    batch_size: int = 32
    noise: float = 0.5
    """SD of the augmentation noise, in SDs of each channel."""
    learning_rate: float = 0.003
    device: str = "cpu"
    """cpu, cuda or auto."""
