"""Initial training from an aligned start, for comparison with its exact solution."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hyperparameters import Hyperparameters
from semrepro.dementia.network import draw_initial_weights, make_networks, split_seeds
from semrepro.dementia.theory import compute_saxe_trajectory

MAX_MODE_COUNT = 8
RELATIVE_RATE = 0.008
"""Rate × the top strength. The solution is for continuous time, so the steps are far smaller than the study's."""
POINT_COUNT = 40


class LearningCurves(NamedTuple):
    times: np.ndarray
    """(points,): rate × epochs."""
    strengths: np.ndarray
    """(modes,)."""
    start: float
    learnt: np.ndarray
    """(seeds, points, modes)."""

    def compute_exact_curves(self) -> np.ndarray:
        """(points, modes)."""
        return compute_saxe_trajectory(self.strengths, self.start, self.times)

    def compute_deviations(self) -> np.ndarray:
        """(seeds,): the largest distance from the exact curve, as a fraction of the mode's strength."""
        return (np.abs(self.learnt - self.compute_exact_curves()) / self.strengths).max(axis=(1, 2))


def simulate_learning(
    dataset: FeatureDataset, hyperparameters: Hyperparameters, seeds: Sequence[int], seed: int
) -> LearningCurves:
    """Train a linear network with one neuron per mode, from a balanced start that each seed rotates differently."""
    strengths, modes = dataset.modes
    mode_count = min(MAX_MODE_COUNT, hyperparameters.hidden, int((strengths > 0.05 * strengths[0]).sum()))
    strengths, item_modes = strengths[:mode_count], modes[:, :mode_count]
    feature_modes = dataset.targets.T @ item_modes / strengths
    hyperparameters = replace(hyperparameters, hidden=mode_count, rate=RELATIVE_RATE / strengths[0])
    start = min(hyperparameters.initial_scale**2, strengths[-1] / 10)
    duration = (math.log(strengths[-1] / start) + 6) / (2 * strengths[-1])
    stride = math.ceil(duration / hyperparameters.rate / POINT_COUNT)
    learnt = []
    for batch in split_seeds(dataset, mode_count, seeds):
        draws, _ = draw_initial_weights(dataset, hyperparameters, batch, seed)
        rotation = np.linalg.qr(draws[:, :mode_count].astype(float)).Q
        weights = ((math.sqrt(start) * basis @ rotation).astype(np.float32) for basis in (item_modes, feature_modes))
        networks, points = make_networks(dataset, hyperparameters, *weights), []
        for point in range(POINT_COUNT + 1):
            networks = networks.train(stride) if point else networks
            readout = networks.readout
            points.append(np.vecdot(item_modes.T @ readout.activations, feature_modes.T @ readout.outgoing))
        learnt.append(np.stack(points, axis=1))
    times = np.arange(POINT_COUNT + 1) * stride * hyperparameters.rate
    return LearningCurves(times, strengths, start, np.concatenate(learnt))
