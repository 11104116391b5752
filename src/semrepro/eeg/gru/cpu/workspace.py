"""The memory in which the CPU kernels run networks of one architecture."""

import math
from dataclasses import astuple

import numpy as np

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.batches import Batch
from semrepro.eeg.gru.cpu.kernels import GATE_SCALES, Buffers, Layout, run_networks
from semrepro.eeg.gru.cpu.tiles import BLOCK_SIZE, TILE_SIZE
from semrepro.simd.memory import allocate_aligned, round_up
from semrepro.simd.vector import WIDTH

_NO_LABELS = np.empty(0, np.float32)


def _split_storage(storage: np.ndarray, shapes: list[tuple[int, ...]]) -> list[np.ndarray]:
    """Consecutive views along the first axis."""
    parts = np.split(storage, np.cumsum([math.prod(shape) for shape in shapes]))
    return [part.reshape(shape + storage.shape[1:]) for part, shape in zip(parts, shapes, strict=False)]


def _make_layout(architecture: Architecture, input_count: int, shapes: list[tuple[int, ...]], training: bool) -> Layout:
    """The layout of `weights`, `head` and `transposed`, which have these `shapes`."""
    hidden, channel_count, unit_count = architecture.hidden, architecture.channel_count, shapes[0][1] * TILE_SIZE
    size = sum(map(math.prod, shapes))
    weights, head, transposed = _split_storage(np.arange(size), shapes)
    weights = weights.transpose(0, 2, 1, 4, 3).reshape(2, 3, unit_count, -1)[:, :, :hidden].reshape(2, 3 * hidden, -1)
    transposed = transposed.transpose(0, 2, 1, 3).reshape(2, 3, unit_count, unit_count)[..., :hidden, :hidden]
    classifier, attention = head[:-1].transpose(1, 0, 2).reshape(2, 2, -1)[..., :hidden].reshape(2, -1)
    targets = {"attention.weight": attention, "classifier.weight": classifier, "classifier.bias": head[-1, 0, 0]}
    # A softmax over two classes reads only the difference of their weights.
    head_signs = {"attention.weight": 1, "classifier.weight": [[-1], [1]], "classifier.bias": [-1, 1]}
    scales, gate_scales = dict(head_signs), np.repeat(GATE_SCALES, hidden)
    for suffix, columns in zip(("", "_reverse"), weights, strict=True):
        input_bias, recurrent_bias = columns[:, channel_count], columns[:, input_count + unit_count]
        for name, indices in {
            "weight_ih": columns[:, :channel_count],
            "weight_hh": columns[:, input_count : input_count + hidden],
            "bias_ih": input_bias,
            "bias_hh": np.r_[input_bias[: 2 * hidden], recurrent_bias[2 * hidden :]],  # r and z add their two biases
        }.items():
            targets[f"gru.{name}_l0{suffix}"] = indices
            scales[f"gru.{name}_l0{suffix}"] = gate_scales[:, None] if indices.ndim == 2 else gate_scales
    sum_indices = architecture.join_parameters(targets, np.uint32)
    sources = np.arange(len(sum_indices), dtype=np.uint32)
    named = architecture.split_parameters(sources)
    recurrent = np.r_[named["gru.weight_hh_l0"], named["gru.weight_hh_l0_reverse"]].ravel()
    return Layout(
        allocate_aligned((size,)),
        allocate_aligned((size - math.prod(shapes[2]), WIDTH * training)),
        np.r_[sources, recurrent],
        np.r_[sum_indices, transposed.ravel().astype(np.uint32)],
        np.r_[architecture.join_parameters(scales), np.ones(len(recurrent), np.float32)],
        sum_indices,
        architecture.join_parameters(dict.fromkeys(targets, 1) | head_signs),
    )


class Workspace:
    """Runs `network_count` parameter vectors, one after the other, on the current trials of `batch`."""

    def __init__(self, architecture: Architecture, network_count: int, batch: Batch, training: bool) -> None:
        unit_count, input_count, time_count = (
            round_up(architecture.hidden, TILE_SIZE),
            batch.blocks.shape[2],
            batch.time_count,
        )
        tile_count, state_count = unit_count // TILE_SIZE, round_up(unit_count + 1, 2)
        shapes = [
            (2, tile_count, 3, input_count + state_count, TILE_SIZE),
            (2 * tile_count + 1, 2, TILE_SIZE),
            (2, tile_count, 3 * unit_count, TILE_SIZE),
        ]
        layout = _make_layout(architecture, input_count, shapes, training)
        weights, head, transposed = _split_storage(layout.storage, shapes)
        weight_sums, head_sums = _split_storage(layout.sums, shapes[:2])
        # A short chunk of times stays in the cache. With wide vectors, a large network's sums exceed every cache.
        chunk_length = 100 if WIDTH == 16 and architecture.hidden > 128 else 12
        buffers = Buffers(
            weights,
            transposed,
            head,
            weight_sums,
            head_sums,
            states=allocate_aligned((2, time_count + 1, state_count, BLOCK_SIZE)),
            gates=allocate_aligned((2, time_count if training else 1, 4, unit_count, BLOCK_SIZE)),
            chunk_length=chunk_length,
            head_deltas=allocate_aligned((time_count, 2, BLOCK_SIZE)),
            carried=allocate_aligned((unit_count, BLOCK_SIZE)),
        )
        buffers.states[:, :, unit_count] = 1
        self._batch = batch
        self._pooled = allocate_aligned((network_count, len(batch.blocks), time_count + 1, 2, BLOCK_SIZE))
        self._gradients = np.zeros((network_count, len(layout.signs)), np.float32)
        self._arguments = (*astuple(architecture), layout, buffers, self._pooled, self._gradients)

    def compute_gradients(self, parameters: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Of the batch's mean cross-entropy, for float32 `labels` of 0 and 1. The next call overwrites the result."""
        run_networks(self._batch.blocks, self._batch.trial_count, labels, parameters, *self._arguments)
        return self._gradients

    def predict_batch(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log odds (networks, trials) and the attention (networks, trials, times)."""
        self.compute_gradients(parameters, _NO_LABELS)
        by_trial = (
            self._pooled[:, :, :, 0].transpose(0, 1, 3, 2).reshape(len(parameters), -1, self._batch.time_count + 1)
        )
        by_trial = by_trial[:, : self._batch.trial_count].copy()
        return by_trial[..., -1], by_trial[..., :-1]
