"""`recognition` against NumPy and MiniSom, which start from the same weights and see the same objects."""

from functools import partial

import numpy as np
from harness import Case

from semrepro.perirhinal import RecognitionModel, recognition
from semrepro.perirhinal.dataset import draw_pairs
from semrepro.perirhinal.grid import PRETRAINING_CYCLES, draw_weights, merge_tiles
from semrepro.perirhinal.settings import ENCODING_RATE

NETWORK_COUNT = 6
"""Per group. The peers run only the first network of each group, which is a sixth of identical work."""
SAMPLES, NOVELS = draw_pairs(np.random.default_rng(0), 1, 4)


def compute_distances(size, winner):
    """The wrapped city-block distance of every unit from the winner."""
    direct = abs(np.arange(size) - np.array(winner)[:, None])
    rows, columns = np.minimum(direct, size - direct)
    return rows[:, None] + columns


class PlainGrid:
    """The equations as written, vectorised over the grid. One difference serves both the search and the update."""

    def __init__(self, weights):
        self.weights = weights

    def train(self, x, rate, width):
        error = x - self.weights
        mismatch = np.einsum("ijk,ijk->ij", error, error)
        size = len(mismatch)
        steps = rate * np.exp(-((np.arange(size + 1) / width) ** 2))
        error *= steps[compute_distances(size, divmod(mismatch.argmin(), size))][..., None]
        self.weights += error


class MiniSomGrid:
    """MiniSom's own search and update, with the model's toroidal neighbourhood and rates."""

    def __init__(self, weights):
        from minisom import MiniSom

        self.som = MiniSom(*weights.shape, decay_function=lambda *_: 1)
        self.weights = self.som.get_weights()
        self.weights[...] = weights

    def train(self, x, rate, width):
        size = len(self.weights)
        steps = rate * np.exp(-((np.arange(size + 1) / width) ** 2))
        self.som.neighborhood = lambda winner, _: steps[compute_distances(size, winner)]
        self.som.update(x, self.som.winner(x), 0, 1)


class TunedGrid:
    """NumPy at its fastest: float32, a search by one matrix product, and an update only near the winner."""

    def __init__(self, weights):
        self.planes = np.ascontiguousarray(np.moveaxis(weights, -1, 0), dtype=np.float32)
        self.weights = np.moveaxis(self.planes, 0, -1)
        self.half_squares = None

    def train(self, x, rate, width):
        inputs, size, _ = self.planes.shape
        flat, x = self.planes.reshape(inputs, -1), x.astype(np.float32)
        if self.half_squares is None:
            self.half_squares = np.einsum("ij,ij->j", flat, flat) / 2
        row, column = divmod((self.half_squares - x @ flat).argmin(), size)
        max_radius = int(width * np.sqrt(np.log(rate * 2**24)))
        offsets = np.arange(-min(max_radius, size // 2), min(max_radius + 1, (size + 1) // 2))
        units = ((row + offsets[:, None]) % size * size + (column + offsets) % size).ravel()
        steps = rate * np.exp(-(((abs(offsets[:, None]) + abs(offsets)).ravel() / width) ** 2))
        near = flat[:, units]
        near += steps.astype(np.float32) * (x[:, None] - near)
        flat[:, units] = near
        self.half_squares[units] = np.einsum("ij,ij->j", near, near) / 2


def compute_selectivity(weights, x):
    mismatch = np.square(weights - x).mean(axis=2)
    activation = -np.log(np.maximum(mismatch, 0.0001))
    rows, columns = (np.arange(middle - 1, middle + 2) for middle in divmod(mismatch.argmin(), len(weights)))
    return activation.take(rows, 0, mode="wrap").take(columns, 1, mode="wrap").sum() / activation.sum()


def run_peer_trial(grid_class, layer, part, delay):
    """One grid's selectivity for the sample and the novel object."""
    settings, size = layer.settings, layer.settings.grid_size
    random_objects = layer.draw_objects(PRETRAINING_CYCLES, "pretraining"), layer.draw_objects(delay, "list", 0)
    pretraining, interferers, sample, novel = (
        np.repeat(objects[:, part], 3, axis=1) for objects in (*random_objects, SAMPLES, NOVELS)
    )
    draws = draw_weights(size, part.stop - part.start, layer.get_grid_seed(part))
    initial, noise = ((merge_tiles(values, size).reshape(size, size, -1) + 0.5) / 2**16 for values in draws)
    grid = grid_class(initial)
    for cycle, x in enumerate(pretraining, 1):
        grid.train(x, cycle**-0.2, 0.5 + 10 * cycle**-0.4)
    grid = grid_class((grid.weights + 2 * noise) / 3)
    for _ in range(settings.encoding_cycles):
        grid.train(sample[0], ENCODING_RATE, settings.width)
    for x in interferers:
        grid.train(x, settings.interference_rate, settings.width)
    return [compute_selectivity(grid.weights, item[0]) for item in (sample, novel)]


def run_peer(grid_class, grid_size, delay):
    """d of the first intact and the first lesioned network."""
    scores = []
    for lesion_fraction in (0, 1):
        familiar, novel = np.transpose(
            [
                np.mean([run_peer_trial(grid_class, layer, part, delay) for part in layer.input_slices], axis=0)
                for layer in RecognitionModel(1, 0, lesion_fraction, grid_size=grid_size).layers
            ]
        )
        scores.append(np.mean((familiar - novel) / (familiar + novel)))
    return scores


def compare_scores(ours, theirs):
    # Rounding may settle a near tie between two units differently. Two networks differ by about 0.02.
    return np.allclose(ours.groupby("group")["d"].first(), theirs, rtol=0, atol=0.002)


def make_case(grid_size, delay):
    grid_classes = {"plain NumPy": PlainGrid, "MiniSom": MiniSomGrid, "tuned NumPy": TunedGrid}
    return Case(
        f"recognition, {grid_size} × {grid_size} grids, {delay} interferers",
        partial(recognition, SAMPLES, NOVELS, delay=delay, networks=NETWORK_COUNT, grid_size=grid_size),
        {name: partial(run_peer, grid_class, grid_size, delay) for name, grid_class in grid_classes.items()},
        compare_scores,
        peer_scale=dict.fromkeys(grid_classes, NETWORK_COUNT),
    )


CASES = [make_case(200, 900), make_case(200, 0), make_case(50, 900), make_case(400, 900)]
