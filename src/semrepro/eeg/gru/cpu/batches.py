"""Batches of standardised, noisy trials in the layout of the CPU kernels."""

import numpy as np

from semrepro.eeg.gru.cpu.tiles import BLOCK_SIZE, draw_noise, load_row
from semrepro.eeg.gru.trials import Scaling, TrialSet
from semrepro.simd.compilation import compile_kernel
from semrepro.simd.memory import allocate_aligned, round_up
from semrepro.simd.transposition import transpose_square
from semrepro.simd.vector import WIDTH, store


class Batch:
    """A buffer for `size` trials of up to `time_count` samples.

    `blocks` is (blocks, padded times, inputs, BLOCK_SIZE). The inputs are the channels, the mask, then padding.
    """

    def __init__(self, trials: TrialSet, scaling: Scaling, size: int, time_count: int) -> None:
        self.time_count, self.trial_count = time_count, 0
        self._signals, self._mean, self._gain = trials.signals, scaling.mean[:, 0].copy(), 1 / scaling.deviation[:, 0]
        size, input_count = round_up(size, BLOCK_SIZE), round_up(trials.channel_count + 1, 2)
        self.blocks = allocate_aligned((size // BLOCK_SIZE, round_up(time_count, WIDTH), input_count, BLOCK_SIZE))
        self._indices, self._keys = np.zeros(size, np.intp), np.zeros(size, np.uint32)

    def load(self, indices: np.ndarray, keys: np.ndarray | int = 0, noise: float = 0.0) -> None:
        """Take the trials at `indices`, and add Gaussian noise of SD `noise` that depends on each one's key alone."""
        self.trial_count = len(indices)
        self._indices[: len(indices)], self._keys[: len(indices)] = indices, keys
        self._indices[len(indices) :] = indices[0]
        used = self._indices[: round_up(len(indices), BLOCK_SIZE)]
        _assemble_blocks(
            self._signals, used, self._keys, self._mean, self._gain, float(noise), self.time_count, self.blocks
        )


@compile_kernel
def _assemble_blocks(
    signals: np.ndarray,
    indices: np.ndarray,
    keys: np.ndarray,
    mean: np.ndarray,
    gain: np.ndarray,
    noise: float,
    time_count: int,
    blocks: np.ndarray,
) -> None:
    channel_count, input_count, vectors_per_channel = len(mean), blocks.shape[2], signals.shape[2] // WIDTH
    starts = np.empty(WIDTH, np.intp)
    for block in range(len(indices) // BLOCK_SIZE):
        x = blocks[block]
        for half in range(2):
            for lane in range(WIDTH):
                starts[lane] = (
                    indices[block * BLOCK_SIZE + half * WIDTH + lane] * signals.shape[1] * vectors_per_channel
                )
            for channel in range(channel_count + 1):
                for square in range(len(x) // WIDTH):
                    target = 2 * (square * WIDTH * input_count + channel) + half
                    transpose_square(
                        signals, starts, channel * vectors_per_channel + square, x, target, 2 * input_count
                    )
        for time in range(time_count):
            mask = load_row(x, time * input_count + channel_count)
            for channel in range(channel_count):
                value = (load_row(x, time * input_count + channel) - mean[channel]) * gain[channel] * mask
                if noise:
                    value = value + noise * draw_noise(keys, block, time * channel_count + channel)
                store(x, time * input_count + channel, value)
