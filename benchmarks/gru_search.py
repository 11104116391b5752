"""The full grid search on simulated noise of the study's size: `python benchmarks/gru_search.py [DEVICE [FOLDS]]`.

It runs both models on both windows: 144 fits per fold, and 1,440 with the default of 10 folds. The folds are equal in
size, so time on a CPU is proportional to their number. Compilation is not timed. On a CPU, it also measures the
multiply-add peak of the core, and prints the share of it that the networks' matrix products reach.
"""

import itertools
import sys
import time

import numpy as np
from gru import GRID, simulate_trials
from numba import njit

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.tiles import BLOCK_SIZE, TILE_SIZE, load_row, load_tile
from semrepro.eeg.gru.search import SearchFold, search_grid
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.simd.memory import allocate_aligned
from semrepro.simd.vector import store

TRIAL_COUNT, CHANNEL_COUNT, EPOCHS = 1040, 31, 3
POINTS = [Hyperparameters(*point) for point in itertools.product(*GRID.values())]


@njit
def repeat_multiply_add(array, count):
    total, factor, term = load_tile(array, 0), load_row(array, 1), load_row(array, 2)
    for _ in range(count):
        total = total * factor + term
    store(array, 0, total)


def measure_peak(count=10**7):
    """Multiply-adds per second, on operands in registers."""
    seconds = []
    for _ in range(10):
        start = time.process_time()
        repeat_multiply_add(allocate_aligned((TILE_SIZE, BLOCK_SIZE)), count)
        seconds.append(time.process_time() - start)
    return count * TILE_SIZE * BLOCK_SIZE / min(seconds)


def main(device="cpu", fold_count=10):
    parts = np.arange(TRIAL_COUNT) % 10
    folds = [
        SearchFold(np.flatnonzero(parts != part), np.flatnonzero(parts == part), part)
        for part in range(int(fold_count))
    ]
    clock, peak, total = time.process_time if device == "cpu" else time.perf_counter, measure_peak(), 0
    print(f"One core's peak is {peak / 1e9:.0f} billion multiply-adds per second.")
    print("| Attention | Samples | Fits | Seconds | Times the core's peak | Mean loss |\n|---|--:|--:|--:|--:|--:|")
    for attention, sample_count in itertools.product((True, False), (200, 50)):
        X, y = simulate_trials(TRIAL_COUNT, CHANNEL_COUNT, sample_count)
        settings = TrainingSettings(attention, device=device)
        search_grid(X, y, [SearchFold(np.arange(2), folds[0].validation_indices, 0)], POINTS, settings, 1)
        start = clock()
        loss = search_grid(X, y, folds, POINTS, settings, EPOCHS).validation_loss.mean()
        total += (seconds := clock() - start)
        work = sum(
            point.augmentation * Architecture(CHANNEL_COUNT, point.hidden, attention).multiply_add_count
            for point in POINTS
        )
        work *= EPOCHS * sample_count * sum(len(fold.training_indices) for fold in folds)
        # Without attention the CPU truncates the backward pass, so the count would overstate its work.
        share = f"{work / seconds / peak:.2f}" if attention else ""
        print(
            f"| {attention} | {sample_count} | {len(folds) * len(POINTS)} | {seconds:.2f} | {share} | {loss:.4f} |",
            flush=True,
        )
    print(f"Total: {total:.1f} s on {device}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
