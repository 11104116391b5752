"""The GRU's forward and backward passes, one block of trials at a time.

    r = σ(W_r x + U_r h)      z = σ(W_z x + U_z h)      n = tanh(W_n x + r · U_n h)      h' = h + m (1 − z)(n − h)

Biases are weights on an input and on a state that are always 1. That input is 0 in padding, so it is also the mask m.
The kernels keep u = m (1 − z) instead of z. With c the difference of the two classes' weights, the log odds are
Σₜ αₜ c·hₜ + b, where α = softmax(w·hₜ) with attention, and selects each direction's last state without.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from semrepro.eeg.gru.cpu.tiles import (
    BLOCK_SIZE,
    TILE_SIZE,
    broadcast_tile,
    flush_denormals,
    load_half_tile,
    load_row,
    load_tile,
    load_vector,
    load_vectors,
    logistic2,
    make_zero_row,
    make_zero_vectors,
    prefetch_tile,
    restore_float_mode,
    sum_rows,
    tanh2,
)
from semrepro.simd.compilation import compile_kernel, inline_kernel
from semrepro.simd.vector import absolute, exp2, maximum, reduce_sum, store

LOG2_E = math.log2(math.e)
GATE_SCALES = (-LOG2_E, LOG2_E, 2 * LOG2_E)
"""The forward weights of r, u and n are multiplied by these, for `logistic2` and `tanh2`."""
TRUNCATION_RATIO = 1e-8
"""Without attention, once the state's gradient has decayed by this ratio, earlier times are below float32 precision."""


class Buffers(NamedTuple):
    """One network's working memory. The columns of a gate are the rows of x, then those of the state."""

    weights: np.ndarray
    """(2, tiles, 3, columns, TILE_SIZE) for the gates r, u and n, times `GATE_SCALES`."""
    transposed: np.ndarray
    """(2, tiles, 3 · units, TILE_SIZE): the recurrent weights, transposed and not scaled."""
    head: np.ndarray
    """(2 · tiles + 1, 2, TILE_SIZE): c and w for each direction and tile, then b."""
    weight_sums: np.ndarray
    """The gradient of the unscaled `weights`, with a last axis of WIDTH partial sums."""
    head_sums: np.ndarray
    """Likewise for `head`."""
    states: np.ndarray
    """(2, times + 1, state rows, BLOCK_SIZE) in the order of processing: the units, then 1, then padding."""
    gates: np.ndarray
    """(2, times, 4, units, BLOCK_SIZE): n, r, u and the scaled U_n h. A forward pass alone needs one time.

    The backward pass overwrites them with the gradients of W_n x, of the arguments of r and z, and of U_n h.
    """
    head_deltas: np.ndarray
    """(times, 2, BLOCK_SIZE): the gradients of c·hₜ and w·hₜ."""
    carried: np.ndarray
    """(units, BLOCK_SIZE): the gradient of the state."""
    chunk_length: int
    """The number of times whose products are added to the sums together."""


class Layout(NamedTuple):
    """Sparse maps between a parameter vector and the flat storage of `Buffers`."""

    storage: np.ndarray
    """The memory of `weights`, `transposed` and `head`."""
    sums: np.ndarray
    """The memory of `weight_sums` and `head_sums`."""
    sources: np.ndarray
    targets: np.ndarray
    factors: np.ndarray
    """`storage[targets[i]] += factors[i] · parameters[sources[i]]`."""
    sum_indices: np.ndarray
    signs: np.ndarray
    """`gradient[i] = signs[i] · Σ sums[sum_indices[i]]`."""


@inline_kernel
def _multiply_add(total: Any, weights: np.ndarray, column: int, source: np.ndarray, row: int, count: int) -> Any:
    """The tile `total` + Σₖ weights[column + k] · source[row + k], for k < count."""
    for index in range(count):
        total = total + broadcast_tile(weights, column + index) * load_row(source, row + index)
    return total


@inline_kernel
def _run_forward(x: np.ndarray, buffers: Buffers, channel_count: int, hidden: int) -> None:
    """Fill `states` and `gates` from x (times, inputs, BLOCK_SIZE)."""
    weights, states, gates = buffers.weights, buffers.states, buffers.gates
    input_count, time_count, state_count = x.shape[1], states.shape[1] - 1, states.shape[2]
    tile_count, column_count, unit_count = weights.shape[1], weights.shape[3], gates.shape[3]
    for direction in range(2):
        for step in range(time_count):
            inputs = (time_count - 1 - step if direction else step) * input_count
            previous = (direction * (time_count + 1) + step) * state_count
            saved = (direction * gates.shape[1] + min(step, gates.shape[1] - 1)) * 4 * unit_count
            for tile in range(tile_count):
                index, column = saved + tile * TILE_SIZE, (direction * tile_count + tile) * 3 * column_count
                for gate in range(1, 3):
                    total = broadcast_tile(weights, column + channel_count)
                    total = _multiply_add(total, weights, column, x, inputs, channel_count)
                    total = _multiply_add(total, weights, column + input_count, states, previous, hidden)
                    store(gates, index + gate * unit_count, total)
                    column += column_count
                total = broadcast_tile(weights, column + input_count + unit_count)
                total = _multiply_add(total, weights, column + input_count, states, previous, hidden)
                store(gates, index + 3 * unit_count, total)
                total = broadcast_tile(weights, column + channel_count)
                store(gates, index, _multiply_add(total, weights, column, x, inputs, channel_count))
            # The activations index vectors, two per row, and interleave five to hide their latency.
            for index in range(2 * (saved + unit_count), 2 * (saved + 3 * unit_count), TILE_SIZE):
                store(gates, index, logistic2(load_vectors(gates, index)))
            for index in range(2 * saved, 2 * (saved + unit_count), TILE_SIZE):
                recurrent = load_vectors(gates, index + 2 * unit_count) * load_vectors(gates, index + 6 * unit_count)
                store(gates, index, tanh2(load_vectors(gates, index) + recurrent))
            mask = load_row(x, inputs + channel_count)
            for unit in range(unit_count):
                u, h = load_row(gates, saved + 2 * unit_count + unit) * mask, load_row(states, previous + unit)
                store(gates, saved + 2 * unit_count + unit, u)
                store(states, previous + state_count + unit, h + u * (load_row(gates, saved + unit) - h))


@inline_kernel
def _pool_states(x: np.ndarray, buffers: Buffers, channel_count: int, attention: bool, pooled: np.ndarray) -> None:
    """Fill `pooled` (times + 1, 2, BLOCK_SIZE) with αₜ and c·hₜ, then with the log odds and Σ αₜ c·hₜ."""
    head, states, tile_count = buffers.head, buffers.states, buffers.weights.shape[1]
    time_count, pooled_count = states.shape[1] - 1, states.shape[1] - 1 if attention else 1
    mean = normalizer = make_zero_row()
    max_score = normalizer - 1e30
    for time in range(pooled_count):
        value = score = make_zero_row()
        for direction in range(2):
            step = (time_count - time if direction else time + 1) if attention else time_count
            for tile in range(tile_count):
                h = load_tile(states, (direction * (time_count + 1) + step) * states.shape[2] + tile * TILE_SIZE)
                value = value + sum_rows(broadcast_tile(head, 2 * (direction * tile_count + tile)) * h)
                score = score + sum_rows(broadcast_tile(head, 2 * (direction * tile_count + tile) + 1) * h)
        score = score * LOG2_E + (load_row(x, time * x.shape[1] + channel_count) - 1.0) * 1e30
        max_score = maximum(max_score, score)
        store(pooled, 2 * time, score)
        store(pooled, 2 * time + 1, value)
    for time in range(pooled_count):
        mask = load_row(x, time * x.shape[1] + channel_count)
        weight = exp2(maximum(load_row(pooled, 2 * time) - max_score, -100.0)) * mask
        store(pooled, 2 * time, weight)
        normalizer = normalizer + weight
    for time in range(pooled_count):
        weight = load_row(pooled, 2 * time) / normalizer
        store(pooled, 2 * time, weight)
        mean = mean + weight * load_row(pooled, 2 * time + 1)
    store(pooled, 2 * time_count, mean + head[2 * tile_count, 0, 0])
    store(pooled, 2 * time_count + 1, mean)


@inline_kernel
def _add_outer_products(
    sums: np.ndarray,
    first_column: int,
    column_count: int,
    tiles: np.ndarray,
    tile_row: int,
    tile_stride: int,
    source: np.ndarray,
    source_row: int,
    source_stride: int,
    step_count: int,
) -> None:
    """Add to each column k of `sums` the sum over steps of a tile times row `source_row + k` of `source`."""
    for column in range(0, column_count, 2):
        left = right = make_zero_vectors()
        for step in range(step_count):
            for half in range(2):
                tile = load_half_tile(tiles, 2 * (tile_row + step * tile_stride) + half)
                index = 2 * (source_row + step * source_stride + column) + half
                left = left + tile * load_vector(source, index)
                right = right + tile * load_vector(source, index + 2)
        index = (first_column + column) * TILE_SIZE
        store(sums, index, load_vectors(sums, index) + left)
        store(sums, index + TILE_SIZE, load_vectors(sums, index + TILE_SIZE) + right)


@inline_kernel
def _propagate_step(buffers: Buffers, direction: int, step: int, is_pooled: bool) -> None:
    """Replace the gates of `step` by their gradients, and `carried` by the gradient of the previous state."""
    states, gates, carried = buffers.states, buffers.gates, buffers.carried
    tile_count, unit_count = buffers.weights.shape[1], gates.shape[3]
    previous = (direction * states.shape[1] + step) * states.shape[2]
    saved = (direction * gates.shape[1] + step) * 4 * unit_count
    for tile in range(tile_count if is_pooled else 0):
        column, total = 2 * (direction * tile_count + tile), load_tile(carried, tile * TILE_SIZE)
        total = total + broadcast_tile(buffers.head, column) * load_row(buffers.head_deltas, 2 * step)
        total = total + broadcast_tile(buffers.head, column + 1) * load_row(buffers.head_deltas, 2 * step + 1)
        store(carried, tile * TILE_SIZE, total)
    for unit in range(unit_count):
        index = saved + unit
        n, r, u = load_row(gates, index), load_row(gates, index + unit_count), load_row(gates, index + 2 * unit_count)
        d_state = load_row(carried, unit)
        d_candidate = d_state * u
        d_input = d_candidate - d_candidate * n * n
        d_recurrent = d_input * r
        d_reset = d_recurrent * (1.0 - r) * load_row(gates, index + 3 * unit_count) * (1 / GATE_SCALES[2])
        d_update = d_candidate * (u - 1.0) * (n - load_row(states, previous + unit))
        store(carried, unit, d_state - d_candidate)
        store(gates, index, d_input)
        store(gates, index + unit_count, d_reset)
        store(gates, index + 2 * unit_count, d_update)
        store(gates, index + 3 * unit_count, d_recurrent)
    for tile in range(tile_count if step else 0):
        # The preceding step's gates load while this product runs.
        for part in range(4):
            prefetch_tile(gates, saved - 4 * unit_count + (4 * tile + part) * TILE_SIZE)
        prefetch_tile(states, previous - states.shape[2] + tile * TILE_SIZE)
        column, total = (direction * tile_count + tile) * 3 * unit_count, load_tile(carried, tile * TILE_SIZE)
        total = _multiply_add(total, buffers.transposed, column, gates, saved + unit_count, 3 * unit_count)
        store(carried, tile * TILE_SIZE, total)


@inline_kernel
def _add_weight_gradients(x: np.ndarray, buffers: Buffers, direction: int, start: int, count: int) -> None:
    """Add the products of the gates' gradients with the inputs and states, for `count` steps from `start`."""
    sums, states, gates = buffers.weight_sums, buffers.states, buffers.gates
    input_count, time_count, state_count = x.shape[1], states.shape[1] - 1, states.shape[2]
    tile_count, column_count, unit_count = sums.shape[1], sums.shape[3], gates.shape[3]
    inputs = (time_count - 1 - start if direction else start) * input_count
    input_stride, gate_stride = -input_count if direction else input_count, 4 * unit_count
    previous = (direction * (time_count + 1) + start) * state_count
    saved = (direction * time_count + start) * gate_stride
    for tile in range(tile_count):
        for gate in range(3):
            column = ((direction * tile_count + tile) * 3 + gate) * column_count
            row = saved + (gate + 1) % 3 * unit_count + tile * TILE_SIZE  # the gradient of W_n x is stored first
            _add_outer_products(sums, column, input_count, gates, row, gate_stride, x, inputs, input_stride, count)
            row = saved + (gate + 1) * unit_count + tile * TILE_SIZE
            used_count = unit_count + (gate == 2)  # only n has a recurrent bias of its own
            _add_outer_products(
                sums, column + input_count, used_count, gates, row, gate_stride, states, previous, state_count, count
            )


@inline_kernel
def _run_backward(x: np.ndarray, buffers: Buffers, attention: bool, pooled: np.ndarray) -> None:
    """Add one block's gradient to the sums. `pooled[times, 0]` holds the loss's derivative by the log odds."""
    states, carried, head_deltas, head_sums = buffers.states, buffers.carried, buffers.head_deltas, buffers.head_sums
    time_count, state_count, tile_count = states.shape[1] - 1, states.shape[2], buffers.weights.shape[1]
    error, mean = load_row(pooled, 2 * time_count), load_row(pooled, 2 * time_count + 1)
    bias_index = 4 * tile_count * TILE_SIZE
    halves = load_vector(pooled, 4 * time_count) + load_vector(pooled, 4 * time_count + 1)
    store(head_sums, bias_index, load_vector(head_sums, bias_index) + halves)
    for direction in range(2):
        for unit in range(len(carried)):
            store(carried, unit, make_zero_row())
        threshold = 0.0
        for end in range(time_count, 0, -buffers.chunk_length):
            start = max(end - buffers.chunk_length, 0)
            first_pooled = start if attention else time_count - 1
            for step in range(end - 1, start - 1, -1):
                time = (time_count - 1 - step if direction else step) if attention else 0
                d_value = error * load_row(pooled, 2 * time)
                store(head_deltas, 2 * step, d_value)
                store(head_deltas, 2 * step + 1, d_value * (load_row(pooled, 2 * time + 1) - mean))
                _propagate_step(buffers, direction, step, step >= first_pooled)
                if not attention and step == time_count - 1:
                    threshold = TRUNCATION_RATIO * _sum_magnitudes(carried)
            _add_weight_gradients(x, buffers, direction, start, end - start)
            for tile in range(tile_count if end > first_pooled else 0):
                column = 2 * (direction * tile_count + tile)
                row = (direction * (time_count + 1) + first_pooled + 1) * state_count + tile * TILE_SIZE
                _add_outer_products(
                    head_sums, column, 2, states, row, state_count, head_deltas, 2 * first_pooled, 2, end - first_pooled
                )
            if not attention and _sum_magnitudes(carried) <= threshold:
                break


@inline_kernel
def _sum_magnitudes(rows: np.ndarray) -> float:
    total = make_zero_row()
    for index in range(len(rows)):
        total = total + absolute(load_row(rows, index))
    return reduce_sum(total)


@compile_kernel
def run_networks(
    blocks: np.ndarray,
    trial_count: int,
    labels: np.ndarray,
    parameters: np.ndarray,
    channel_count: int,
    hidden: int,
    attention: bool,
    layout: Layout,
    buffers: Buffers,
    pooled: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Run each row of `parameters` on the first `trial_count` trials of `blocks` (blocks, times, inputs, BLOCK_SIZE).

    It fills `pooled` (networks, blocks, times + 1, 2, BLOCK_SIZE) and, with `labels`, the mean loss's `gradients`.
    """
    mode = flush_denormals()
    storage, sums = layout.storage, layout.sums
    for network in range(len(parameters)):
        for index in range(len(storage)):
            storage[index] = 0
        for index in range(len(layout.sources)):
            storage[layout.targets[index]] += layout.factors[index] * parameters[network, layout.sources[index]]
        for index in range(0, len(sums) if len(labels) else 0, TILE_SIZE):
            store(sums, index, make_zero_vectors())
        for block in range((trial_count + BLOCK_SIZE - 1) // BLOCK_SIZE):
            x, block_pooled = blocks[block], pooled[network, block]
            _run_forward(x, buffers, channel_count, hidden)
            _pool_states(x, buffers, channel_count, attention, block_pooled)
            if len(labels):
                for lane in range(BLOCK_SIZE):
                    trial, probability = block * BLOCK_SIZE + lane, 1 / (1 + math.exp(-block_pooled[-1, 0, lane]))
                    error = probability - labels[trial] if trial < trial_count else 0
                    block_pooled[-1, 0, lane] = error / trial_count
                _run_backward(x, buffers, attention, block_pooled)
        for index in range(parameters.shape[1] if len(labels) else 0):
            gradients[network, index] = layout.signs[index] * reduce_sum(load_vector(sums, layout.sum_indices[index]))
    restore_float_mode(mode)


@compile_kernel
def apply_adam(
    parameters: np.ndarray, gradients: np.ndarray, decay: np.ndarray, moments: np.ndarray, rate: float, step: int
) -> None:
    """Adam's `step`-th step, from 1, on `gradients + decay · parameters`, at Kingma & Ba's defaults.

    The arrays are (networks, parameters), and `moments` is two of those.
    """
    mode = flush_denormals()
    step_size, correction = np.float32(rate / (1 - 0.9**step)), np.float32(1 / math.sqrt(1 - 0.999**step))
    for network in range(len(parameters)):
        for index in range(parameters.shape[1]):
            gradient = gradients[network, index] + decay[network, index] * parameters[network, index]
            mean, square = moments[0, network, index], moments[1, network, index]
            mean += np.float32(0.1) * (gradient - mean)
            square += np.float32(0.001) * (gradient * gradient - square)
            moments[0, network, index], moments[1, network, index] = mean, square
            parameters[network, index] -= step_size * mean / (np.sqrt(square) * correction + np.float32(1e-8))
    restore_float_mode(mode)
