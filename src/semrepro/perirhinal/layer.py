"""The layers of a network, and how their selectivities give its score."""

from dataclasses import dataclass

import numpy as np

from semrepro.perirhinal.dataset import VALUE_COUNT, draw_objects
from semrepro.perirhinal.grid import PRETRAINING_CYCLES, Grid
from semrepro.perirhinal.settings import ModelSettings, Readout
from semrepro.seeds import derive_seed


@dataclass(frozen=True)
class Layer:
    """One layer of one network. Its fields determine its pretrained weights and every random object that it sees."""

    network: int
    network_seed: int
    name: str
    settings: ModelSettings
    conjunctive: bool = False
    lesion_fraction: float = 0.0

    @property
    def input_slices(self) -> list[slice]:
        """For each grid, the values of an object that it receives."""
        length = VALUE_COUNT if self.conjunctive else 2
        return [slice(start, start + length) for start in range(0, VALUE_COUNT, length)]

    def draw_objects(self, count: int, *stream: object) -> np.ndarray:
        """(count, 8) random objects, which are the same for all layers of the network."""
        return draw_objects(np.random.default_rng(derive_seed(self.network_seed, *stream)), count, self.settings.levels)

    def get_grid_seed(self, input_slice: slice) -> int:
        return derive_seed(self.network_seed, self.name, input_slice.start)

    def pretrain_grids(self) -> list[Grid]:
        """The lesion follows pretraining, as surgery follows an animal's development."""
        objects, size = self.draw_objects(PRETRAINING_CYCLES, "pretraining"), self.settings.grid_size
        grids = [Grid.pretrain(size, objects[:, part], self.get_grid_seed(part)) for part in self.input_slices]
        for grid in grids if self.lesion_fraction else ():
            grid.remove_units(self.lesion_fraction)
        return grids


def compute_readouts(familiar: np.ndarray, novel: np.ndarray, lesion_fraction: float) -> dict[Readout, np.ndarray]:
    """d = (f − n) / (f + n) under every readout, from one network's selectivities (layers, ...), caudal first.

    With a lesion fraction L, the score is L · (caudal d) + (1 − L) · (the readout of both layers).
    """
    layers = (familiar - novel) / (familiar + novel)
    readouts: dict[Readout, np.ndarray] = {
        "mean": layers.mean(axis=0),
        "pooled": (familiar.sum(axis=0) - novel.sum(axis=0)) / (familiar.sum(axis=0) + novel.sum(axis=0)),
        "best": layers.max(axis=0),
        "highest": layers[-1],
    }
    return {name: lesion_fraction * layers[0] + (1 - lesion_fraction) * d for name, d in readouts.items()}
