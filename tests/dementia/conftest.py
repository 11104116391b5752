import numpy as np
import pytest

from semrepro.dementia.hierarchy import tree
from semrepro.dementia.network import draw_initial_weights
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import ModelSettings


@pytest.fixture(scope="session")
def make_runner():
    """A runner on the paper's tree or another dataset, with the default settings except for `changes`."""

    def make(dataset=None, seeds=32, **changes):
        return ExperimentRunner(dataset or tree(), ModelSettings(**changes), range(seeds), 0)

    return make


@pytest.fixture(scope="session")
def run_backpropagation():
    """The oracle: errors (stages, levels) of one network, by plain backpropagation in double precision."""

    def run(dataset, network, schedule, seed_index):
        incoming, outgoing = draw_initial_weights(dataset, network, [seed_index], 0)
        incoming, outgoing = incoming[0].T.astype(float), outgoing[0].astype(float)
        bias, targets = np.zeros((network.hidden, 1)), dataset.targets.T

        def compute_activations():
            return np.maximum(incoming + bias, network.leak * (incoming + bias))

        def train(epochs, item_weights):
            nonlocal incoming, outgoing, bias
            for _ in range(epochs):
                activations = compute_activations()
                residuals = network.rate * (targets - outgoing @ activations) * item_weights
                deltas = outgoing.T @ residuals * np.where(incoming + bias > 0, 1, network.leak)
                incoming, outgoing = incoming + deltas, outgoing + residuals @ activations.T
                bias = bias + network.bias * deltas.sum(axis=1, keepdims=True)

        def compute_errors():
            squares = ((targets - outgoing @ compute_activations()) ** 2).sum(axis=1)
            return 100 * np.bincount(dataset.levels, squares) / np.bincount(dataset.levels, targets.sum(axis=1))

        train(network.epochs, 1)
        stages = [compute_errors()]
        while len(incoming):
            strengths = np.linalg.norm(compute_activations(), axis=1) * np.linalg.norm(outgoing, axis=0)
            index = {"random": -1, "strongest": strengths.argmax(), "weakest": strengths.argmin()}[schedule.deletion]
            incoming, bias = np.delete(incoming, index, 0), np.delete(bias, index, 0)
            outgoing = np.delete(outgoing, index, 1)
            train(schedule.relearn_epochs, dataset.skewed_weights if schedule.frequency == "skewed" else 1)
            stages.append(compute_errors())
        return np.array(stages)

    return run
