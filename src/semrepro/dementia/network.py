"""Batches of networks that can be trained, read and lesioned, in the fastest representation for their size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hyperparameters import Hyperparameters
from semrepro.dementia.kernels import direct, gram, lockstep
from semrepro.dementia.readout import Readout
from semrepro.seeds import derive_seed

MAX_LOCKSTEP_SIZE = 12_000
"""Items × features × hidden neurons."""
BATCH_SIZE = 128
PRUNING_INTERVAL = 200
"""Epochs."""


def _uses_lockstep(dataset: FeatureDataset, hidden: int) -> bool:
    # The choice of kernel never depends on the number of seeds, so neither does a seed's result.
    return dataset.targets.size * hidden <= MAX_LOCKSTEP_SIZE


def _uses_gram_form(dataset: FeatureDataset, hidden: int) -> bool:
    return not _uses_lockstep(dataset, hidden) and len(dataset.features) > hidden


def split_seeds(dataset: FeatureDataset, hidden: int, seeds: Sequence[int]) -> list[Sequence[int]]:
    """`seeds` in the batches that are trained together."""
    size = 1 if _uses_gram_form(dataset, hidden) else BATCH_SIZE
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def draw_initial_weights(
    dataset: FeatureDataset, hyperparameters: Hyperparameters, seeds: Sequence[int], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian incoming (seeds, items, neurons) and outgoing (seeds, features, neurons) weights."""
    item_count, feature_count = dataset.targets.shape
    shape = (item_count + feature_count, hyperparameters.hidden)
    generators = (np.random.default_rng(derive_seed(seed, "dementia", index)) for index in seeds)
    draws = np.stack([generator.standard_normal(shape, np.float32) for generator in generators])
    scale = np.float32(hyperparameters.initial_scale)
    return draws[:, :item_count] * scale, draws[:, item_count:] * scale


def _activate(net_input: np.ndarray, leak: float) -> np.ndarray:
    return net_input if leak == 1 else np.maximum(net_input, np.float32(leak) * net_input)


def _compute_step_sizes(dataset: FeatureDataset, rate: float, item_weights: np.ndarray | None) -> np.ndarray:
    return (rate * (np.ones(len(dataset.items)) if item_weights is None else item_weights)).astype(np.float32)


@dataclass(frozen=True)
class DenseNetworks:
    """Networks stored as their weights, each (networks, rows, neurons). Every operation returns new networks."""

    dataset: FeatureDataset
    hyperparameters: Hyperparameters
    incoming: np.ndarray
    bias: np.ndarray
    outgoing: np.ndarray

    def train(self, epochs: int, item_weights: np.ndarray | None = None) -> Self:
        settings = self.hyperparameters
        incoming, bias, outgoing = self.incoming.copy(), self.bias.copy(), self.outgoing.copy()
        kernel = lockstep if _uses_lockstep(self.dataset, settings.hidden) else direct
        step_sizes = _compute_step_sizes(self.dataset, settings.rate, item_weights)
        kernel.run_gradient_descent(
            incoming, bias, outgoing, self.dataset.targets, step_sizes, float(settings.leak), settings.bias, epochs
        )
        return replace(self, incoming=incoming, bias=bias, outgoing=outgoing)

    def delete_neuron(self, indices: np.ndarray | None) -> Self:
        """Delete neuron `indices[n]` of network n, or by default the last. The last neuron takes its index."""

        def delete(weights: np.ndarray) -> np.ndarray:
            if indices is not None:
                weights = weights.copy()
                weights[np.arange(len(weights)), :, indices] = weights[:, :, -1]
            return weights[:, :, :-1]

        return replace(self, incoming=delete(self.incoming), bias=delete(self.bias), outgoing=delete(self.outgoing))

    @cached_property
    def readout(self) -> Readout:
        return Readout(self.dataset, _activate(self.incoming + self.bias, self.hyperparameters.leak), self.outgoing)


@lru_cache(maxsize=1)
def _get_overlaps(dataset: FeatureDataset) -> gram.Overlaps:
    return gram.make_overlaps(dataset.targets)


@lru_cache(maxsize=1)
def _get_float32_modes(dataset: FeatureDataset) -> np.ndarray:
    return dataset.modes[1].astype(np.float32)


@dataclass(frozen=True)
class GramNetwork:
    """One network in the representation of `kernels.gram`, with the operations of `DenseNetworks`."""

    dataset: FeatureDataset
    hyperparameters: Hyperparameters
    stored_incoming: np.ndarray
    bias: np.ndarray
    coefficients: np.ndarray
    basis: np.ndarray
    residual: np.ndarray
    in_mode_space: bool
    """Whether the rows of `stored_incoming` and `coefficients` are the targets' leading modes, and not items."""

    @classmethod
    def from_weights(
        cls, dataset: FeatureDataset, hyperparameters: Hyperparameters, incoming: np.ndarray, outgoing: np.ndarray
    ) -> Self:
        coefficients = (dataset.inverse_overlaps @ (dataset.sparse_targets @ outgoing)).astype(np.float32)
        basis, residual = np.linalg.qr(outgoing - dataset.transposed_sparse_targets @ coefficients)
        if hyperparameters.is_linear:
            modes = _get_float32_modes(dataset)
            incoming, coefficients = modes.T @ incoming, modes.T @ coefficients
        bias = np.zeros(hyperparameters.hidden, np.float32)
        return cls(dataset, hyperparameters, incoming, bias, coefficients, basis, residual, hyperparameters.is_linear)

    def _to_item_space(self) -> Self:
        if not self.in_mode_space:
            return self
        modes = _get_float32_modes(self.dataset)[:, : len(self.stored_incoming)]
        return replace(
            self,
            stored_incoming=modes @ self.stored_incoming,
            coefficients=modes @ self.coefficients,
            in_mode_space=False,
        )

    def train(self, epochs: int, item_weights: np.ndarray | None = None) -> Self:
        start, settings = self if item_weights is None else self._to_item_space(), self.hyperparameters
        incoming, bias, coefficients, residual = (
            array.copy() for array in (start.stored_incoming, start.bias, start.coefficients, start.residual)
        )
        step_sizes, leak = _compute_step_sizes(self.dataset, settings.rate, item_weights), float(settings.leak)
        # A weight below this is lost in the rounding of the others.
        tolerance = min(1e-7, 1e-4 * settings.initial_scale)
        for epoch in range(0, epochs, PRUNING_INTERVAL):
            row_count, count = len(incoming), min(PRUNING_INTERVAL, epochs - epoch)
            if start.in_mode_space:
                overlaps = gram.Overlaps(np.square(self.dataset.modes[0][:row_count], dtype=np.float32))
            else:
                overlaps = _get_overlaps(self.dataset)
            gram.run_gradient_descent(
                incoming, bias, coefficients, residual, overlaps, step_sizes[:row_count], leak, settings.bias, count
            )
            if (np.abs(residual) < tolerance).all():
                residual = residual[:0]
            if start.in_mode_space:
                # Modes too weak to be represented decay to zero, which is a fixed point.
                decayed = ((np.abs(incoming) < tolerance) & (np.abs(coefficients) < tolerance)).all(axis=1)
                row_count = max(len(bias), int(np.flatnonzero(~decayed).max(initial=0)) + 1)
                incoming, coefficients = incoming[:row_count], coefficients[:row_count]
        return replace(start, stored_incoming=incoming, bias=bias, coefficients=coefficients, residual=residual)

    def delete_neuron(self, indices: np.ndarray | None) -> Self:
        kept = np.arange(len(self.bias))
        if indices is not None:
            kept[indices[0]] = kept[-1]
        names = ("stored_incoming", "bias", "coefficients", "residual")
        return replace(self, **{name: getattr(self, name).take(kept[:-1], axis=-1) for name in names})

    @property
    def incoming(self) -> np.ndarray:
        return self._to_item_space().stored_incoming[None]

    @cached_property
    def readout(self) -> Readout:
        network = self._to_item_space()
        outgoing = self.dataset.transposed_sparse_targets @ network.coefficients
        if len(self.residual):
            outgoing += self.basis @ self.residual
        activations = _activate(network.incoming + self.bias, self.hyperparameters.leak)
        return Readout(self.dataset, activations, outgoing[None])


Networks = DenseNetworks | GramNetwork


def make_networks(
    dataset: FeatureDataset, hyperparameters: Hyperparameters, incoming: np.ndarray, outgoing: np.ndarray
) -> Networks:
    """Networks with the given weights, for one batch of `split_seeds`."""
    if _uses_gram_form(dataset, hyperparameters.hidden):
        return GramNetwork.from_weights(dataset, hyperparameters, incoming[0], outgoing[0])
    bias = np.zeros((len(incoming), 1, hyperparameters.hidden), np.float32)
    return DenseNetworks(dataset, hyperparameters, incoming, bias, outgoing)
