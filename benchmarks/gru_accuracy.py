"""Validation accuracy of the fused GRU and `torch.nn.GRU` over seeds: `python benchmarks/gru_accuracy.py`.

Each draws its own noise. The data are the terminal phrases of a simulated cohort, with an effect that both can learn.
"""

import numpy as np
from gru_peers import fit_torch
from scipy import stats

from semrepro.eeg import AttentionGRUClassifier
from semrepro.eeg.cohort import SENTENCE_SECONDS, TERMINAL_WINDOW
from semrepro.eeg.gru.settings import TrainingSettings
from semrepro.eeg.io.settings import DataSettings
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.settings import PreprocessingSettings, SignalSettings
from semrepro.eeg.simulate import simulate_participant

SEEDS, EFFECT, TRAINING, VALIDATION = 10, 8, 13, 10


def simulate_terminal_phrases(numbers):
    settings = PreprocessingSettings.from_config(
        DataSettings(window=(0, SENTENCE_SECONDS), terminal_onset="terminal_onset"), SignalSettings()
    )
    names = [f"sub-{number:02}" for number in numbers]
    cohort = [preprocess_epochs(name, simulate_participant(name, 1, effect=EFFECT), settings) for name in names]
    X = [extract_window(trials, find_common_channels(cohort), "terminal", TERMINAL_WINDOW) for trials in cohort]
    return np.concatenate(X), np.concatenate([trials.label for trials in cohort]).astype(np.int64)


if __name__ == "__main__":
    training, (X, y) = (
        simulate_terminal_phrases(range(TRAINING)),
        simulate_terminal_phrases(range(TRAINING, TRAINING + VALIDATION)),
    )
    ours, theirs = [], []
    for seed in range(SEEDS):
        model = AttentionGRUClassifier(random_state=seed).fit(*training)
        peer = fit_torch(*training, model.hidden, model.augmentation, TrainingSettings(True), model.epochs, seed)
        ours.append(100 * model.score(X, y))
        theirs.append(100 * np.mean(peer(X).argmax(1) == y))
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    print(f"Fused {np.mean(ours):.1f}%, nn.GRU {np.mean(theirs):.1f}%; 95% interval of the gap [{low:.1f}, {high:.1f}]")
