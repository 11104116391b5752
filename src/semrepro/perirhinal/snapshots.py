"""Activation maps of one intact network's grids during the delay experiment."""

from dataclasses import dataclass

import numpy as np

from semrepro.perirhinal.experiments import ExperimentRunner
from semrepro.perirhinal.model import RecognitionModel

WINDOW_SIZE = 25
MAX_FRAME_COUNT = 12


@dataclass(frozen=True)
class Snapshot:
    """A network's response to one object. Its grids are the four caudal ones, then the perirhinal one."""

    perirhinal: np.ndarray
    """(size, size): the activation of the whole perirhinal grid."""
    peaks: np.ndarray
    """(grids, window, window): the activation around each winner."""
    selectivity: np.ndarray
    """(grids,)."""


def record_snapshots(runner: ExperimentRunner) -> tuple[list[Snapshot], dict[int, list[Snapshot]]]:
    """In the first network of the first seed: the sample before and after encoding, and the pair after each delay."""
    (intact, _), get_conditions = runner.build_groups("delay", 0)
    conditions = get_conditions(intact.layers[0].network_seed)
    indices = np.linspace(0, len(conditions) - 1, min(len(conditions), MAX_FRAME_COUNT)).round().astype(int)
    sample, novel, *_ = conditions[0].trials[0]
    pretrained = intact.select_layers(intact.layers[:2])
    encoded = pretrained.copy().encode(sample)
    tests = {}
    for name, (trial,), *_ in (conditions[index] for index in indices):
        model = encoded.copy().present_interference(trial.delay, stream=name)
        tests[trial.delay] = [_take_snapshot(model, sample), _take_snapshot(model, novel)]
    return [_take_snapshot(pretrained, sample), _take_snapshot(encoded, sample)], tests


def _take_snapshot(model: RecognitionModel, objects: np.ndarray) -> Snapshot:
    peaks, selectivities = [], []
    radius = (min(WINDOW_SIZE, model.settings.grid_size) - 1) // 2
    for grid, inputs in model.iterate_grids(objects):
        activation = grid.compute_activation(inputs[0])
        winner = divmod(grid.compute_mismatch(inputs[0]).argmin(), grid.size)
        rows, columns = ((centre + np.arange(-radius, radius + 1)) % grid.size for centre in winner)
        peaks.append(activation[np.ix_(rows, columns)])
        selectivities.append(grid.compute_selectivity(inputs)[0])
    return Snapshot(activation, np.array(peaks), np.array(selectivities))
