"""Plain backpropagation on many small networks at once, one in each SIMD lane."""

from typing import Any

import numpy as np

from semrepro.dementia.kernels.products import compute_slope, load, store
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.memory import allocate_aligned, round_up
from semrepro.simd.vector import WIDTH, maximum

TILE_HEIGHT, TILE_WIDTH = 2, 4
"""The 8 sums of a tile and its 6 operands fit in 16 vector registers."""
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
    """As `direct.run_gradient_descent`. Lanes never mix, so a network's result does not depend on the others."""
    # Sizes are padded to whole tiles. The padding starts at zero, stays zero and changes no sum.
    (network_count, _, neuron_count), padded_shape = incoming.shape, [round_up(n, TILE_WIDTH) for n in targets.T.shape]
    shifted_targets, padded_step_sizes = np.ones(padded_shape, np.float32), np.zeros(padded_shape, np.float32)
    shifted_targets[: targets.shape[1], : len(targets)] += targets.T
    padded_step_sizes[:, : len(targets)] = step_sizes
    weights, row_counts = (incoming, bias, outgoing), (padded_shape[1], 1, padded_shape[0])
    packed = [_pack_lanes(array, row_count) for array, row_count in zip(weights, row_counts, strict=True)]
    options = (neuron_count, np.float32(leak), learns_bias, epochs)
    _train_groups(*packed, shifted_targets.ravel(), padded_step_sizes.ravel(), options)
    for array, groups in zip(weights, packed, strict=True):
        unpacked = groups.transpose(0, 3, 2, 1)[:, :, : array.shape[1], :neuron_count]
        array[:] = unpacked.reshape(-1, *array.shape[1:])[:network_count]


def _pack_lanes(weights: np.ndarray, row_count: int) -> np.ndarray:
    """`weights` (networks, rows, neurons), padded and rearranged to (groups, neurons, `row_count`, `WIDTH`)."""
    shape = (round_up(len(weights), WIDTH), row_count, round_up(weights.shape[2], TILE_HEIGHT))
    padded, packed = np.zeros(shape, np.float32), allocate_aligned((shape[0] // WIDTH, shape[2], row_count, WIDTH))
    padded[: len(weights), : weights.shape[1], : weights.shape[2]] = weights
    packed[:] = padded.reshape(-1, WIDTH, *shape[1:]).transpose(0, 3, 2, 1)
    return packed


@compile_kernel
def _train_groups(
    incoming: np.ndarray,
    bias: np.ndarray,
    outgoing: np.ndarray,
    targets: np.ndarray,
    step_sizes: np.ndarray,
    options: Any,
) -> None:
    activations, errors = allocate_aligned(incoming.shape[1:]), allocate_aligned((len(targets), WIDTH))
    deltas, zeros = allocate_aligned((TILE_HEIGHT * incoming.shape[2], WIDTH)), allocate_aligned((1, WIDTH))
    for group in range(len(incoming)):
        arrays = (incoming[group], bias[group], outgoing[group], activations, errors, deltas)
        _run_epochs(arrays, targets, step_sizes, options, load(zeros, 0))


@inline_kernel
def _multiply_add(sums: Any, factor: Any, row: Any) -> Any:
    return sums[0] + factor * row[0], sums[1] + factor * row[1], sums[2] + factor * row[2], sums[3] + factor * row[3]


@inline_kernel
def _load_row(array: Any, index: int, stride: int) -> Any:
    first, second = load(array, index), load(array, index + stride)
    return first, second, load(array, index + 2 * stride), load(array, index + 3 * stride)


@inline_kernel
def _store_row(array: Any, index: int, sums: Any, accumulate: int) -> None:
    if accumulate:
        sums = _multiply_add(sums, _ONE, _load_row(array, index, np.int64(1)))
    for column in range(TILE_WIDTH):
        store(array, index + column, sums[column])


@inline_kernel
def _multiply_tile(left: Any, right: Any, result: Any, term_count: int, zero: Any) -> None:
    """One tile of a matrix product, summed in registers.

    `left` and `right` are (array, start, stride within the tile, stride of the sum). `result` is (array, start,
    stride of a row, whether to accumulate).
    """
    first = second = (zero, zero, zero, zero)
    for term in range(term_count):
        row, index = _load_row(right[0], right[1] + term * right[3], right[2]), left[1] + term * left[3]
        first = _multiply_add(first, load(left[0], index), row)
        second = _multiply_add(second, load(left[0], index + left[2]), row)
    _store_row(result[0], result[1], first, result[3])
    _store_row(result[0], result[1] + result[2], second, result[3])


@inline_kernel
def _run_epochs(arrays: Any, shifted_targets: Any, step_sizes: Any, options: Any, zero: Any) -> None:
    (incoming, bias, outgoing, activations, errors, deltas), (neuron_count, leak, learns_bias, epochs) = arrays, options
    item_count, feature_count, is_linear = incoming.shape[1], outgoing.shape[1], leak == 1 and not learns_bias
    if is_linear:
        activations = incoming
    for _ in range(epochs):
        for neuron in range(0 if is_linear else neuron_count):
            for index in range(neuron * item_count, (neuron + 1) * item_count):
                net_input = load(incoming, index) + load(bias, neuron)
                store(activations, index, maximum(net_input, net_input * leak))

        for item in range(0, item_count, TILE_WIDTH):
            for feature in range(0, feature_count, TILE_HEIGHT):
                left, right = (outgoing, feature, 1, feature_count), (activations, item, 1, item_count)
                _multiply_tile(left, right, (errors, feature * item_count + item, item_count, 0), neuron_count, zero)
        for index in range(len(errors)):
            # Adding 1 to the targets rounds tiny errors to zero, so that no weight decays into slow subnormal numbers.
            store(errors, index, (shifted_targets[index] - load(errors, index) - _ONE) * step_sizes[index])

        for block in range(0, neuron_count, TILE_HEIGHT):
            for item in range(0, item_count, TILE_WIDTH):
                weights = (outgoing, block * feature_count, feature_count, 1)
                _multiply_tile(
                    weights, (errors, item, 1, item_count), (deltas, item, item_count, 0), feature_count, zero
                )
            for feature in range(0, feature_count, TILE_WIDTH):
                inputs = (activations, block * item_count, item_count, 1)
                result = (outgoing, block * feature_count + feature, feature_count, 1)
                _multiply_tile(inputs, (errors, feature * item_count, item_count, 1), result, item_count, zero)
            if is_linear:
                for offset in range(TILE_HEIGHT * item_count):
                    index = block * item_count + offset
                    store(incoming, index, load(incoming, index) + load(deltas, offset))
                continue
            for neuron in range(block, min(block + TILE_HEIGHT, neuron_count)):
                total = zero
                for index in range(neuron * item_count, (neuron + 1) * item_count):
                    delta = load(deltas, index - block * item_count) * compute_slope(load(activations, index), leak)
                    total += delta
                    store(incoming, index, load(incoming, index) + delta)
                if learns_bias:
                    store(bias, neuron, load(bias, neuron) + total)
