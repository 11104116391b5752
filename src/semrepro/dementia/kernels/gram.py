"""Gradient descent whose cost does not grow with the number of features.

With targets Y (items, features), the outgoing weights are W = YᵀC + BR, where the columns of B are orthonormal and
orthogonal to every target. For activations H, step sizes D = rate × item weights and K = YYᵀ, one epoch is exactly

    Q = HᵀDH,  G = WᵀW = CᵀKC + RᵀR,  ΔH = D(KC − HG),  ΔC = DH − CQ,  ΔR = −RQ.

A row of R therefore behaves as an item with H = 0 and a 1 on the diagonal of K, and is stacked below C.
For a linear network with uniform item weights, the rows may be the eigenvectors of K, which makes K diagonal.
"""

from typing import Any, NamedTuple

import numpy as np

from semrepro.dementia.kernels.products import (
    TILE_HEIGHT,
    SparseMatrix,
    add_product,
    add_sparse_product,
    add_symmetric_product,
    compute_slope,
    inner_kernel,
    load,
    make_sparse_matrix,
    pad_matrix,
    store,
)
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.memory import allocate_aligned, round_up
from semrepro.simd.vector import WIDTH, maximum

SPARSE_ENTRY_COST = 4
"""The entries of a dense K that take as long as one entry of S."""
MAX_SPARSE_DENSITY = 0.3
"""The fraction of nonzero activations up to which sparse products with H are faster."""
_FLUSH_OFFSET = np.float32(2**-27)
_EMPTY = make_sparse_matrix(np.zeros((0, 0)))


class Overlaps(NamedTuple):
    """K = diag(`diagonal`) + SSᵀ, where S holds the features of more than one item. SSᵀ is `dense` or in factors."""

    diagonal: np.ndarray
    dense: np.ndarray = np.zeros((0, 0), np.float32)
    by_feature: SparseMatrix = _EMPTY
    by_item: SparseMatrix = _EMPTY


def make_overlaps(targets: np.ndarray) -> Overlaps:
    """K in the form that is faster to multiply by."""
    is_shared = targets.sum(axis=0) > 1
    shared, diagonal = targets[:, is_shared], targets[:, ~is_shared].sum(axis=1)
    if SPARSE_ENTRY_COST * shared.sum() > len(targets) ** 2:
        return Overlaps(diagonal, pad_matrix(shared @ shared.T))
    return Overlaps(diagonal, by_feature=make_sparse_matrix(shared.T), by_item=make_sparse_matrix(shared))


def run_gradient_descent(
    incoming: np.ndarray,
    bias: np.ndarray,
    coefficients: np.ndarray,
    residual: np.ndarray,
    overlaps: Overlaps,
    step_sizes: np.ndarray,
    leak: float,
    learns_bias: bool,
    epochs: int,
) -> None:
    """Train one network in place. `incoming` and `coefficients` (C) are (items, neurons), and `residual` is R."""
    (item_count, neuron_count), weights, offsets = incoming.shape, pad_matrix(incoming), pad_matrix(bias[None])
    padding = np.zeros((len(weights) - item_count, neuron_count), np.float32)
    stacked = pad_matrix(np.vstack([coefficients, padding, residual]))
    padded_step_sizes, diagonal = np.zeros(len(weights), np.float32), np.ones(len(stacked), np.float32)
    padded_step_sizes[:item_count], diagonal[:item_count] = step_sizes, overlaps.diagonal
    # Without a leak or a bias, an inactive weight gets no gradient, so the nonzero activations can only become fewer.
    is_active = incoming > 0
    is_sparse = leak == 0 and not learns_bias and is_active.mean() <= MAX_SPARSE_DENSITY
    patterns = (make_sparse_matrix(is_active), make_sparse_matrix(is_active.T)) if is_sparse else (_EMPTY, _EMPTY)
    overlaps, options = overlaps._replace(diagonal=diagonal), (np.float32(leak), learns_bias)
    _run_epochs(weights, offsets, stacked, overlaps, padded_step_sizes, patterns, options, neuron_count, epochs)
    incoming[:], coefficients[:] = weights[:item_count, :neuron_count], stacked[:item_count, :neuron_count]
    bias[:], residual[:] = offsets[0, :neuron_count], stacked[len(weights) :][: len(residual), :neuron_count]


@compile_kernel(fastmath={"contract"})
def _run_epochs(
    incoming: np.ndarray,
    bias: np.ndarray,
    coefficients: np.ndarray,
    overlaps: Overlaps,
    step_sizes: np.ndarray,
    patterns: tuple[SparseMatrix, SparseMatrix],
    options: tuple[np.float32, bool],
    neuron_count: int,
    epochs: int,
) -> None:
    (row_count, width), (leak, learns_bias), (by_item, by_neuron) = incoming.shape, options, patterns
    activations = incoming if leak == 1 and not learns_bias else allocate_aligned(incoming.shape)
    # `gradient` holds KC, then KC − HG. `change` holds DH, then ΔC.
    gradient, change = allocate_aligned(coefficients.shape), allocate_aligned(coefficients.shape)
    item_gradient, feature_sums = gradient[:row_count], allocate_aligned((len(overlaps.by_feature.starts), width))
    square = (round_up(neuron_count, TILE_HEIGHT), width)
    weight_gram, activation_gram = allocate_aligned(square), allocate_aligned(square)
    arrays = (incoming, bias, coefficients, activations, gradient, change, step_sizes, overlaps.diagonal)
    _update_weights(arrays, leak, learns_bias)  # with zero gradients, this only fills the buffers
    for _ in range(epochs):
        if len(overlaps.dense):
            add_product(overlaps.dense, coefficients, item_gradient, 1, row_count)
        elif len(overlaps.by_item.values):
            add_sparse_product(overlaps.by_feature, coefficients, feature_sums, True)
            add_sparse_product(overlaps.by_item, feature_sums, gradient, False)
        weight_gram.fill(0)
        add_symmetric_product(coefficients, gradient, weight_gram, neuron_count)
        if len(by_item.values):
            _gather_activations(activations, by_item, by_neuron)
            add_sparse_product(by_neuron, change, activation_gram, True)
            add_sparse_product(by_item, weight_gram, gradient, False)
        else:
            activation_gram.fill(0)
            add_symmetric_product(activations, change, activation_gram, neuron_count)
            add_product(activations, weight_gram, item_gradient, -1, neuron_count)
        add_product(coefficients, activation_gram, change, -1, neuron_count)
        _update_weights(arrays, leak, learns_bias)


@inner_kernel
def _gather_activations(activations: Any, by_item: SparseMatrix, by_neuron: SparseMatrix) -> None:
    """Set the values of `by_item` to −H, and those of `by_neuron` to Hᵀ."""
    for item in range(len(by_item.starts) - 1):
        for entry in range(by_item.starts[item], by_item.starts[item + 1]):
            by_item.values[np.uint64(entry)] = -activations[item, by_item.columns[np.uint64(entry)]]
    for neuron in range(len(by_neuron.starts) - 1):
        for entry in range(by_neuron.starts[neuron], by_neuron.starts[neuron + 1]):
            by_neuron.values[np.uint64(entry)] = activations[by_neuron.columns[np.uint64(entry)], neuron]


@inline_kernel
def _flush_subnormals(weights: Any) -> Any:
    """`weights` rounded to a multiple of about 1e-15, so that no product of weights is a slow subnormal number."""
    return weights + _FLUSH_OFFSET - _FLUSH_OFFSET


@inner_kernel
def _update_weights(arrays: Any, leak: np.float32, learns_bias: bool) -> None:
    """Apply the epoch's changes and, in the same pass over memory, set H, DH and diag(K) C for the next epoch."""
    incoming, bias, coefficients, activations, gradient, change, step_sizes, diagonal = arrays
    pitch, is_linear = incoming.shape[1] // WIDTH, leak == 1 and not learns_bias
    for row in range(len(incoming) if learns_bias else 0):
        for column in range(pitch):
            index = row * pitch + column
            delta = load(gradient, index) * step_sizes[row] * compute_slope(load(activations, index), leak)
            store(bias, column, load(bias, column) + delta)
    for row in range(len(coefficients)):
        is_item, overlap = row < len(incoming), diagonal[row]
        step_size = step_sizes[row] if is_item else np.float32(0)
        for column in range(pitch):
            index = row * pitch + column
            values = updated = _flush_subnormals(load(coefficients, index) + load(change, index))
            if is_item:
                delta = load(gradient, index) * step_size
                if not is_linear:
                    delta *= compute_slope(load(activations, index), leak)
                values = _flush_subnormals(load(incoming, index) + delta)
                store(incoming, index, values)
                if not is_linear:
                    values += load(bias, column)
                    values = maximum(values, values * leak)
                    store(activations, index, values)
            store(coefficients, index, updated)
            store(gradient, index, updated * overlap)
            store(change, index, values * step_size)
