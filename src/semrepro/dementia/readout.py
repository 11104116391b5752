"""What a batch of networks outputs, and its errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semrepro.dementia.dataset import FeatureDataset

SILENCE_THRESHOLD = 1e-4
"""An item whose hidden activations are smaller than this has no representation."""


@dataclass(frozen=True)
class Readout:
    """Hidden activations (networks, items, neurons) and outgoing weights (networks, features, neurons).

    Errors are squared errors, as a percentage of that of an all-zero output.
    """

    dataset: FeatureDataset
    activations: np.ndarray
    outgoing: np.ndarray

    @cached_property
    def outputs(self) -> np.ndarray:
        """(networks, items, features)."""
        return self.activations @ self.outgoing.mT

    @cached_property
    def _level_sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Σ yŷ and Σ ŷ² in each level, as (networks, levels)."""
        if self.dataset.is_small:
            outputs = self.outputs.astype(float)
            products = np.einsum("nif,if->nf", outputs, self.dataset.targets)
            squares = np.einsum("nif,nif->nf", outputs, outputs)
        else:
            correlations = np.stack([self.dataset.transposed_sparse_targets @ matrix for matrix in self.activations])
            products = np.vecdot(self.outgoing, correlations)
            squares = np.vecdot(self.outgoing, self.outgoing @ (self.activations.mT @ self.activations))
        starts = self.dataset.level_starts
        return np.add.reduceat(products, starts, 1, float), np.add.reduceat(squares, starts, 1, float)

    @cached_property
    def target_weights(self) -> np.ndarray:
        """(networks, items, neurons): the dot product of each item's target with each neuron's outgoing weights."""
        if self.dataset.is_small:
            return self.dataset.targets @ self.outgoing
        return np.stack([self.dataset.sparse_targets @ matrix for matrix in self.outgoing])

    @cached_property
    def unit_activations(self) -> np.ndarray:
        """`activations` with each item's vector scaled to length 1. A silent item stays zero."""
        norms = np.linalg.norm(self.activations, axis=2, keepdims=True)
        return np.divide(self.activations, norms, out=np.zeros_like(self.activations), where=norms > SILENCE_THRESHOLD)

    def compute_level_errors(self, gain: float = 1.0) -> np.ndarray:
        """(networks, levels): the error of `gain` × the output."""
        products, squares = self._level_sums
        return 100 * np.maximum(1 + (gain**2 * squares - 2 * gain * products) / self.dataset.level_totals, 0)

    def compute_item_errors(self) -> np.ndarray:
        """(networks, items)."""
        squares = np.vecdot(self.activations, self.activations @ (self.outgoing.mT @ self.outgoing))
        products = np.vecdot(self.activations, self.target_weights)
        return 100 * np.maximum(1 + (squares - 2 * products) / self.dataset.overlaps.diagonal(), 0)

    def compute_neuron_strengths(self) -> np.ndarray:
        """(networks, neurons): the norm of each neuron's contribution to the output."""
        return np.linalg.norm(self.activations, axis=1) * np.linalg.norm(self.outgoing, axis=1)
