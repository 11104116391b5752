"""Time and peak memory of the Python functions at ten times the work: `python benchmarks/scaling.py`."""

from functools import partial

from harness import limit_to_one_thread, measure, run_isolated


def run_atrophy(count):
    from semrepro.dementia import atrophy

    atrophy(seeds=count)


def run_atrophy_on_norms(count):
    """Simulated norms of `count` items and five times as many features, of which each item has about 13."""
    import numpy as np

    from semrepro.dementia import atrophy

    generator, weights = np.random.default_rng(0), 1 / np.arange(10, 5 * count + 10)
    features = np.zeros((count, len(weights)), bool)
    features[np.arange(count)[:, None], generator.choice(len(weights), (count, 13), p=weights / weights.sum())] = True
    atrophy(features[:, features.any(axis=0)], seeds=2, frequency="skewed")


def run_recognition(count):
    from perirhinal import NOVELS, SAMPLES

    from semrepro.perirhinal import recognition

    recognition(SAMPLES, NOVELS, delay=count)


def fit_gru(count, augmentation=5):
    from gru import simulate_trials

    from semrepro.eeg import AttentionGRUClassifier

    AttentionGRUClassifier(augmentation=augmentation).fit(*simulate_trials(count))


WORK = {
    "`atrophy`, seeds": (run_atrophy, 200),
    "`atrophy`, items and features of the norms": (run_atrophy_on_norms, 200),
    "`recognition`, interferers": (run_recognition, 900),
    "GRU fit, trials": (fit_gru, 1000),
    "GRU fit, noisy copies": (partial(fit_gru, 1000), 5),
}

if __name__ == "__main__":
    limit_to_one_thread()
    print("| Work | Size | Seconds | Peak MB |\n|---|--:|--:|--:|")
    for name, (work, size) in WORK.items():
        (_, seconds, memory), (_, more_seconds, more_memory) = (
            run_isolated(measure, partial(work, size * factor)) for factor in (1, 10)
        )
        sizes, times = f"{size:,} → {size * 10:,}", f"{seconds:.3g} → {more_seconds:.3g}"
        print(f"| {name} | {sizes} | {times} | {memory:.0f} → {more_memory:.0f} |", flush=True)
