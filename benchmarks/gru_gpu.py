"""A single fit of the attention GRU on the GPU and on one core, on simulated noise: `python benchmarks/gru_gpu.py`.

Both draw the same batches and noise, so they end with the same model unless training amplifies rounding.
"""

from functools import partial

import numpy as np
import torch
from gru import simulate_trials
from harness import measure

from semrepro.eeg.gru.search import SearchFold, search_grid
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings

if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print("| Hidden | cpu, s | cuda, s | Largest difference in validation loss |\n" + "|--:" * 4 + "|")
    fold = SearchFold(np.arange(512), np.arange(512, 544), 0)
    for hidden in (5, 10, 20, 32, 64, 128, 256):
        fit = partial(search_grid, *simulate_trials(544), [fold], [Hyperparameters(hidden, 5, 0)], epochs=1)
        cpu, cuda = (measure(partial(fit, TrainingSettings(True, device=device))) for device in ("cpu", "cuda"))
        difference = (cpu[0].validation_loss - cuda[0].validation_loss).abs().max()
        print(f"| {hidden} | {cpu[1]:.3g} | {cuda[1]:.3g} | {difference:.0e} |", flush=True)
