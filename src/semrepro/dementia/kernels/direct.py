"""Plain backpropagation, one network at a time, for networks with more neurons than features."""

from typing import Any

import numpy as np

from semrepro.dementia.kernels.products import (
    add_product,
    add_transposed_product,
    compute_slope,
    inner_kernel,
    load,
    pad_matrix,
    store,
)
from semrepro.simd.compilation import compile_kernel
from semrepro.simd.memory import allocate_aligned
from semrepro.simd.transposition import transpose_square
from semrepro.simd.vector import WIDTH, maximum, reduce_sum

_ONE = np.float32(1)


def run_gradient_descent(
    incoming: np.ndarray,
    bias: np.ndarray,
    outgoing: np.ndarray,
    targets: np.ndarray,
    step_sizes: np.ndarray,
    leak: float,
    learns_bias: bool,
    epochs: int,
) -> None:
    """Train networks in place on ½ Σᵢ wᵢ ‖yᵢ − W² φ(W¹ᵢ + b)‖², where `step_sizes` (items,) holds rate × wᵢ.

    `incoming` is (networks, items, neurons), `bias` (networks, 1, neurons), `outgoing` (networks, features, neurons)
    and `targets` (items, features), all float32.
    """
    (item_count, feature_count), neuron_count = targets.shape, incoming.shape[2]
    # One row per neuron, so that deleting a neuron leaves no vector partly empty.
    first, second, targets = pad_matrix(incoming.mT), pad_matrix(outgoing.mT), pad_matrix(targets)
    for weights in zip(first, bias[:, 0], second, strict=True):
        _run_epochs(*weights, targets, step_sizes, feature_count, np.float32(leak), learns_bias, epochs)
    incoming[:], outgoing[:] = first[:, :neuron_count, :item_count].mT, second[:, :neuron_count, :feature_count].mT


@compile_kernel(fastmath={"contract"})
def _run_epochs(
    incoming: np.ndarray,
    bias: np.ndarray,
    outgoing: np.ndarray,
    targets: np.ndarray,
    step_sizes: np.ndarray,
    feature_count: int,
    leak: np.float32,
    learns_bias: bool,
    epochs: int,
) -> None:
    is_linear = leak == 1 and not learns_bias
    activations, deltas = incoming if is_linear else allocate_aligned(incoming.shape), allocate_aligned(incoming.shape)
    errors, outputs = allocate_aligned((incoming.shape[1], targets.shape[1])), allocate_aligned(targets.shape)
    transposed_errors = allocate_aligned((targets.shape[1], incoming.shape[1]))
    row_starts = np.arange(WIDTH) * (targets.shape[1] // WIDTH)
    arrays = (incoming, bias, activations, deltas)
    _update_incoming(arrays, leak, learns_bias)  # with zero deltas, this only computes the activations
    for _ in range(epochs):
        add_transposed_product(activations, outgoing, outputs, 1, len(bias))
        _compute_errors(targets, outputs, step_sizes, errors)
        _transpose_matrix(errors, row_starts, transposed_errors)
        add_product(outgoing, transposed_errors, deltas, 1, feature_count)
        add_product(activations, errors, outgoing, 1, len(step_sizes))
        _update_incoming(arrays, leak, learns_bias)


@inner_kernel
def _compute_errors(targets: Any, outputs: Any, step_sizes: Any, errors: Any) -> None:
    """Set `errors` to step size × (targets − outputs), and reset `outputs` to zero."""
    pitch = targets.shape[1] // WIDTH
    for item in range(len(step_sizes)):
        for index in range(item * pitch, (item + 1) * pitch):
            output = load(outputs, index)
            # Adding 1 rounds tiny errors to zero, so that no weight decays into slow subnormal numbers.
            store(errors, index, (load(targets, index) + _ONE - output - _ONE) * step_sizes[item])
            store(outputs, index, output * 0)


@inner_kernel
def _transpose_matrix(source: Any, row_starts: Any, target: Any) -> None:
    """Both sides are multiples of `WIDTH`. `row_starts` indexes the vectors that start `source[:WIDTH]`'s rows."""
    source_pitch, target_pitch = source.shape[1] // WIDTH, target.shape[1] // WIDTH
    for row in range(target_pitch):
        for column in range(source_pitch):
            offset, first = row * WIDTH * source_pitch + column, column * WIDTH * target_pitch + row
            transpose_square(source, row_starts, offset, target, first, target_pitch)


@inner_kernel
def _update_incoming(arrays: Any, leak: np.float32, learns_bias: bool) -> None:
    """Propagate `deltas` through the activation function, reset them to zero, and compute the next activations."""
    incoming, bias, activations, deltas = arrays
    pitch = incoming.shape[1] // WIDTH
    if leak == 1 and not learns_bias:
        for index in range(len(bias) * pitch):
            store(incoming, index, load(incoming, index) + load(deltas, index))
            store(deltas, index, load(deltas, index) * 0)
        return
    for neuron in range(len(bias)):
        total = load(deltas, 0) * 0
        for index in range(neuron * pitch, (neuron + 1) * pitch):
            delta = load(deltas, index) * compute_slope(load(activations, index), leak)
            total += delta
            store(incoming, index, load(incoming, index) + delta)
            store(deltas, index, delta * 0)
        if learns_bias:
            bias[neuron] += reduce_sum(total)
        for index in range(neuron * pitch, (neuron + 1) * pitch):
            net_input = load(incoming, index) + bias[neuron]
            store(activations, index, maximum(net_input, net_input * leak))
