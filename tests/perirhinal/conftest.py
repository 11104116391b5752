import numpy as np
import pytest

from semrepro.perirhinal.design import EXPERIMENTS
from semrepro.perirhinal.experiments import ExperimentRunner
from semrepro.perirhinal.grid import draw_weights, merge_tiles
from semrepro.perirhinal.scores import split_experiments
from semrepro.perirhinal.settings import SimulationSettings


class PlainGrid:
    """The equations as written: every weight, every unit, every cycle, in float64."""

    def __init__(self, size, inputs, seed):
        draws = (draw_weights(size, inputs.shape[1], seed) + 0.5) / 2**16
        self.weights, noise = (merge_tiles(part, size).reshape(size, size, -1) for part in draws)
        for cycle, values in enumerate(inputs, 1):
            self.train([values], cycle**-0.2, 0.5 + 10 * cycle**-0.4)
        self.weights = (self.weights + (2 * noise - 1) + 1) / 3

    def compute_mismatch(self, values):
        return ((self.weights - np.repeat(values, 3)) ** 2).mean(axis=2)

    def compute_offsets(self, values):
        size = len(self.weights)
        direct = abs(np.arange(size) - np.array(divmod(self.compute_mismatch(values).argmin(), size))[:, None])
        rows, columns = np.minimum(direct, size - direct)
        return rows[:, None], columns

    def train(self, inputs, rate, width, cycles=1):
        for values in np.repeat(inputs, cycles, axis=0):
            step = rate * np.exp(-((sum(self.compute_offsets(values)) / width) ** 2))
            self.weights = self.weights + step[..., None] * (np.repeat(values, 3) - self.weights)

    def compute_activation(self, values):
        return -np.log(np.maximum(self.compute_mismatch(values), 0.0001))

    def compute_selectivity(self, values):
        activation = self.compute_activation(values)
        return activation[np.maximum(*self.compute_offsets(values)) <= 1].sum() / activation.sum()


@pytest.fixture(scope="session")
def plain_grid():
    return PlainGrid


@pytest.fixture(scope="session")
def make_runner():
    """A runner with two small networks per group, unless `settings` override that."""

    def make(lists=None, **settings):
        return ExperimentRunner(0, SimulationSettings(**{"networks": 2, "grid_size": 16} | settings), lists)

    return make


@pytest.fixture(scope="session")
def simulate(make_runner):
    """Run every experiment of the main run, and return each one's scores."""

    def run(seed_count=2, **settings):
        runner = make_runner(**{"networks": 6, "grid_size": 40, "delays": [0, 900]} | settings)
        return split_experiments(
            runner.run(dict.fromkeys(EXPERIMENTS, range(seed_count)) | {"repetition": [0]}), "mean"
        )

    return run


@pytest.fixture
def write_table(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save
