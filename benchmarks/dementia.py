"""`atrophy` beside plain backpropagation in torch and NumPy, from the same weights and for the same epochs.

The peers use single precision. Torch is timed as people write it, with autograd, and with hand-written gradients.
"""

import os
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from harness import Case

from semrepro.dementia import atrophy
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.hyperparameters import resolve_hyperparameters
from semrepro.dementia.network import draw_initial_weights
from semrepro.dementia.norms import read_norms
from semrepro.dementia.settings import NetworkSettings

RELEARN_EPOCHS = 200
TORCH_SEEDS = 4
MCRAE_SEEDS = 4


def compute_level_errors(dataset, outputs):
    return 100 * ((dataset.targets - outputs) ** 2).sum(axis=-2) @ dataset.level_membership / dataset.level_totals


def run_numpy_batched(dataset, seeds, activation="linear", frequency="uniform"):
    """Errors (seeds, stages, levels), with all seeds in each matrix product."""
    network, relu = resolve_hyperparameters(dataset, activation, NetworkSettings()), activation == "relu"
    incoming, outgoing = draw_initial_weights(dataset, network, range(seeds), 0)
    outgoing = outgoing.mT
    step_sizes, stages = np.float32(network.rate), []
    for neurons_left in range(network.hidden, -1, -1):
        incoming, outgoing = incoming[:, :, :neurons_left].copy(), outgoing[:, :neurons_left].copy()
        for _ in range(network.epochs if neurons_left == network.hidden else RELEARN_EPOCHS if neurons_left else 0):
            activations = np.maximum(incoming, 0) if relu else incoming
            residuals = activations @ outgoing
            np.subtract(dataset.targets, residuals, out=residuals)
            residuals *= step_sizes
            deltas = residuals @ outgoing.mT
            outgoing += activations.mT @ residuals
            incoming += deltas * (activations > 0) if relu else deltas
        stages.append(compute_level_errors(dataset, (np.maximum(incoming, 0) if relu else incoming) @ outgoing))
        if frequency == "skewed":
            step_sizes = (network.rate * dataset.skewed_weights[:, None]).astype(np.float32)
    return np.stack(stages, axis=1)


def train_with_explicit_gradients(incoming, outgoing, targets, rate, epochs):
    import torch

    with torch.inference_mode():
        for _ in range(epochs):
            residuals = torch.addmm(targets, incoming, outgoing.T, alpha=-1)
            deltas = residuals @ outgoing
            outgoing.addmm_(residuals.T, incoming, alpha=rate)
            incoming.add_(deltas, alpha=rate)


def train_with_autograd(incoming, outgoing, targets, rate, epochs):
    import torch

    weights = [torch.nn.Parameter(part) for part in (incoming, outgoing)]
    optimiser = torch.optim.SGD(weights, rate / 2)
    for _ in range(epochs):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(weights[0] @ weights[1].T, targets, reduction="sum").backward()
        optimiser.step()


def run_torch_loop(train, dataset, seeds):
    """The same for the linear network, one seed at a time."""
    import torch

    network = resolve_hyperparameters(dataset, "linear", NetworkSettings())
    targets, errors = torch.from_numpy(dataset.targets), []
    for seed in range(seeds):
        incoming, outgoing = (torch.from_numpy(part[0]) for part in draw_initial_weights(dataset, network, [seed], 0))
        stages = []
        for neurons_left in range(network.hidden, -1, -1):
            incoming, outgoing = incoming[:, :neurons_left].contiguous(), outgoing[:, :neurons_left].contiguous()
            epochs = network.epochs if neurons_left == network.hidden else RELEARN_EPOCHS if neurons_left else 0
            train(incoming, outgoing, targets, network.rate, epochs)
            stages.append(compute_level_errors(dataset, (incoming @ outgoing.T).numpy()))
        errors.append(stages)
    return np.array(errors)


def compute_differences(table, errors):
    return np.abs(table["error_percent"].to_numpy().reshape(-1, *errors.shape[1:])[: len(errors)] - errors)


def agrees_per_seed(table, errors):
    """Rounding can send a ReLU network to another minimum, so a few seeds may differ."""
    return bool((compute_differences(table, errors).max(axis=(1, 2)) < 0.5).mean() >= 0.9)


def agrees_on_average(table, errors):
    """On norms, rounding changes every long ReLU run, so only the mean difference is compared."""
    return bool(compute_differences(table, errors).mean() < 1.5)


def make_tree_case(name, seeds, branching=(2, 2, 2), peers=None, **condition):
    return Case(
        f"atrophy, {name}",
        lambda: atrophy(tree(branching), seeds=seeds, **condition),
        {"NumPy batched": lambda: run_numpy_batched(tree(branching), seeds, **condition)} | (peers or {}),
        agrees_per_seed,
        peer_scale=dict.fromkeys(peers or {}, seeds / TORCH_SEEDS),
    )


@cache
def read_mcrae():
    return read_norms(Path(os.environ["SEMREPRO_REFERENCE_DATA"]) / "norms/mcrae.xlsx")


def make_mcrae_case(name, **condition):
    return Case(
        f"atrophy, McRae{name}",
        # A fresh copy, so that our time includes the decomposition of the targets.
        lambda: atrophy(replace(read_mcrae()), seeds=MCRAE_SEEDS, **condition),
        {"NumPy batched": lambda: run_numpy_batched(read_mcrae(), 1, **condition)},
        agrees_on_average if condition.get("activation") == "relu" else agrees_per_seed,
        peer_scale={"NumPy batched": MCRAE_SEEDS},
    )


TORCH_LOOPS = {
    "torch loop, autograd": train_with_autograd,
    "torch loop, hand-written gradients": train_with_explicit_gradients,
}
CASES = [
    make_tree_case(
        "100 seeds",
        100,
        peers={name: partial(run_torch_loop, train, tree(), TORCH_SEEDS) for name, train in TORCH_LOOPS.items()},
    ),
    make_tree_case("ReLU", 100, activation="relu"),
    make_tree_case("skewed", 100, frequency="skewed"),
    make_tree_case("1 seed", 1),
    make_tree_case("3×3×3 tree", 10, (3, 3, 3)),
]
if os.environ.get("SEMREPRO_REFERENCE_DATA"):
    CASES += [make_mcrae_case(""), make_mcrae_case(", ReLU, skewed", activation="relu", frequency="skewed")]
