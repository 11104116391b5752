"""Time-resolved decoding and temporal generalisation in one fold, against MNE's estimators with the same classifier."""

from functools import cache

import numpy as np
from harness import Case

from semrepro.eeg.analysis.time_resolved import fit_sliding_lda, score_generalization, score_sliding

TIME_COUNT, TRIAL_COUNT = 50, 120


@cache
def simulate_fold(participant_count: int, channel_count: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Noise (participants, trials, channels, times), its labels, and the number of training participants."""
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((participant_count, TRIAL_COUNT, channel_count + 1, TIME_COUNT), np.float32)
    labels = np.tile(np.arange(TRIAL_COUNT) % 2, (participant_count, 1))
    return noise[:, :, 1:] + noise[:, :, :1], labels, participant_count * 4 // 5


def score_with_semrepro(shape: tuple[int, int], generalize: bool) -> np.ndarray:
    signals, labels, split = simulate_fold(*shape)
    weights = fit_sliding_lda(list(signals[:split]), list(labels[:split]))
    score = score_generalization if generalize else score_sliding
    return np.array([score(weights, *test) for test in zip(signals[split:], labels[split:], strict=True)])


def score_with_mne(shape: tuple[int, int], generalize: bool) -> np.ndarray:
    from mne.decoding import GeneralizingEstimator, SlidingEstimator
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    signals, labels, split = simulate_fold(*shape)
    classifier = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    estimator = (GeneralizingEstimator if generalize else SlidingEstimator)(classifier, "roc_auc", verbose="error")
    estimator.fit(np.concatenate(signals[:split], dtype=float), labels[:split].ravel())
    return np.array([estimator.score(*test) for test in zip(signals[split:], labels[split:], strict=True)])


def make_case(participant_count: int, channel_count: int, generalize: bool) -> Case:
    shape, name = (participant_count, channel_count), "temporal generalisation" if generalize else "time-resolved"
    return Case(
        f"{name}: {participant_count} participants, {channel_count} channels",
        ours=lambda: score_with_semrepro(shape, generalize),
        peers={"MNE": lambda: score_with_mne(shape, generalize)},
        agree=lambda actual, expected: np.allclose(actual, expected, rtol=0, atol=1e-9),
    )


CASES = [make_case(*shape, generalize) for generalize in (False, True) for shape in ((10, 30), (40, 30), (10, 64))]
