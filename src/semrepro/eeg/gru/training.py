"""Training a grid of networks on several folds, on either device."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu import training as cpu
from semrepro.eeg.gru.schedule import Checkpoint, FitGroup, Schedule, SearchFold
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.trials import TrialSet
from semrepro.errors import InputError

MIN_GPU_MULTIPLY_ADDS = 5e11
"""One core does this work in about the time that importing torch and compiling the GPU's kernels takes."""
MIN_GPU_UNIT_COUNT = 64
"""With fewer hidden units per network, a time step is no faster on a GPU than on one core."""


def train_grid(
    trials: TrialSet,
    y: np.ndarray,
    folds: Sequence[SearchFold],
    grid: Sequence[Hyperparameters],
    settings: TrainingSettings,
    checkpoint_epochs: Sequence[float],
) -> Iterator[Checkpoint]:
    """Train every point of `grid` on each fold, with labels `y` of 0 and 1, and yield it at each checkpoint."""
    groups = []
    for index, fold in enumerate(folds):
        scaling = trials.compute_scaling(fold.training_indices)
        for augmentation in sorted({point.augmentation for point in grid}):
            schedule = Schedule(len(fold.training_indices), augmentation, settings.batch_size, fold.seed)
            points = [point for point in grid if point.augmentation == augmentation]
            groups.append(FitGroup(index, fold, scaling, schedule, settings.noise if augmentation else 0, points))
    settings = replace(settings, device=resolve_device(settings.device, trials, groups, checkpoint_epochs[-1]))
    for checkpoint in cpu.train_groups(trials, y.astype(np.float32), groups, settings, checkpoint_epochs):
        if not np.isfinite(checkpoint.parameters).all():
            raise InputError(f"The GRU's training diverged at learning_rate {settings.learning_rate}. Lower it.")
        yield checkpoint


def resolve_device(name: str, trials: TrialSet, groups: Sequence[FitGroup], epochs: float) -> str:
    """`cpu` or `cuda`. `auto` is `cuda` if this machine has a GPU and the work is large enough to be faster there."""
    if name not in {"auto", "cpu", "cuda"}:
        raise InputError(f"The device is {name!r}. Use auto, cpu or cuda.")
    if name == "cuda" and not has_gpu():
        raise InputError("The device is cuda, but torch finds no GPU here. Use the device cpu, or a GPU node.")
    if name != "auto":
        return name
    fits = [(group.schedule.example_count, point.hidden) for group in groups for point in group.points]
    work = sum(count * Architecture(trials.channel_count, hidden, True).multiply_add_count for count, hidden in fits)
    is_long = work * epochs * trials.lengths.max() >= MIN_GPU_MULTIPLY_ADDS
    is_wide = min(hidden for _, hidden in fits) >= MIN_GPU_UNIT_COUNT
    return "cuda" if is_long and is_wide and has_gpu() else "cpu"


def has_gpu() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")  # without a driver, the import of torch is avoided
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
