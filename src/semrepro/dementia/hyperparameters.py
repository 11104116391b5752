"""A network's settings with their data-dependent defaults resolved, and the stability limit of the learning rate."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.limits import MAX_EPOCHS, get_default_hidden
from semrepro.dementia.settings import Activation, NetworkSettings
from semrepro.errors import InputError

TREE_RATE = 0.05
TREE_SINGULAR_VALUE = math.sqrt(15)
TREE_ITEM_COUNT = 8
TREE_EPOCHS = 2000
NORMS_RATE_FACTOR = 2
"""Norms have many weak modes of similar strength, which relearning separates too slowly at the tree's relative rate."""


@dataclass(frozen=True)
class Hyperparameters:
    """The hidden activation is max(z, leak · z) for the net input z, so a leak of 1 gives the linear network."""

    hidden: int
    rate: float
    epochs: int
    initial_scale: float
    leak: float
    bias: bool

    @property
    def is_linear(self) -> bool:
        return self.leak == 1 and not self.bias


def resolve_hyperparameters(
    dataset: FeatureDataset, activation: Activation, settings: NetworkSettings
) -> Hyperparameters:
    """Fill in the settings that are None. `relu_leak` and `relu_bias` do not apply to a linear network."""
    leak, bias = (settings.relu_leak, settings.relu_bias) if activation == "relu" else (1.0, False)
    hidden = settings.hidden or get_default_hidden(len(dataset.items))
    rate = settings.rate or compute_default_rate(dataset, bias)
    check_stability(dataset, rate)
    if rate * dataset.modes[0][0] * MAX_EPOCHS < 1:
        raise InputError(
            f"dementia.rate is {rate:g}, at which training cannot converge in the limit of {MAX_EPOCHS:,} epochs. "
            "Raise it, or leave it unset."
        )
    epochs = settings.epochs or _compute_default_epochs(dataset, hidden, rate, settings.initial_scale)
    return Hyperparameters(hidden, rate, epochs, settings.initial_scale, leak, bias)


def compute_default_rate(dataset: FeatureDataset, bias: bool) -> float:
    rate = TREE_RATE * TREE_SINGULAR_VALUE / dataset.modes[0][0]
    if bias:
        # A bias is an input that all items share, so the curvature grows with the root of the item count.
        rate /= math.sqrt((max(len(dataset.items), TREE_ITEM_COUNT) + 1) / (TREE_ITEM_COUNT + 1))
    elif not dataset.branching:
        rate *= NORMS_RATE_FACTOR
    return float(f"{rate:.3g}")


def _compute_default_epochs(dataset: FeatureDataset, hidden: int, rate: float, initial_scale: float) -> int:
    strengths = dataset.modes[0][:hidden]
    weakest = strengths[strengths > 0.01 * strengths[0]][-1]
    # Saxe's solution: a mode of strength s is learnt after ln(s / a₀) / 2s, in units of rate × epochs.
    learning_epochs = max(math.log(weakest / initial_scale**2), 5) / (2 * weakest * rate)
    return min(max(TREE_EPOCHS, 100 * math.ceil(3 * learning_epochs / 100)), MAX_EPOCHS)


def check_stability(dataset: FeatureDataset, rate: float, item_weights: np.ndarray | None = None) -> None:
    """Refuse a rate at which gradient descent diverges: the curvature at the solution is twice the top strength."""
    strength = dataset.modes[0][0]
    if item_weights is not None:
        if rate * strength * item_weights.max() < 1:
            return
        strength = _compute_weighted_strength(dataset, tuple(item_weights))
    if rate * strength >= 1:
        condition, remedy = "", "Lower dementia.rate, or leave it unset."
        if item_weights is dataset.skewed_weights:
            condition = " with skewed frequency"
        elif item_weights is not None:
            condition, remedy = f" with item_weights of up to {item_weights.max():g}", "Lower item_weights or rate."
        raise InputError(
            f"Training would diverge: on this data{condition} the rate must be below {1 / strength:.3g}, and it is "
            f"{rate:g}. {remedy}"
        )


@lru_cache(maxsize=2)
def _compute_weighted_strength(dataset: FeatureDataset, item_weights: tuple[float, ...]) -> float:
    return math.sqrt(np.linalg.eigvalsh(dataset.overlaps * np.outer(item_weights, item_weights))[-1])
