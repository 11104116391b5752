"""The attention GRU against `torch.nn.GRU`, and its grid against JAX and stacked torch, on simulated noise.

Timed runs draw their own noise, so their networks differ. Agreement is checked on a fit without noise.
"""

import itertools
from functools import cache, partial

import numpy as np
from harness import Case

GRID = {"hidden": [5, 10, 20], "augmentation": [5, 10, 20], "l2": [0, 0.0001, 0.001, 0.1]}


@cache
def simulate_trials(count, channels=31, samples=200, seed=0):
    y = np.arange(count) % 2
    X = np.random.default_rng(seed).standard_normal((count, channels, samples), np.float32)
    X[:, :4, samples // 2 : 3 * samples // 4] += 0.3 * y[:, None, None].astype(np.float32)
    return X, y


def make_settings(batch_size=32, noise=0.5):
    from semrepro.eeg.gru.settings import TrainingSettings

    return TrainingSettings(True, batch_size, noise)


def fit_ours(data, hidden, batch_size, epochs, noise):
    from semrepro.eeg import AttentionGRUClassifier

    return AttentionGRUClassifier(hidden, batch_size=batch_size, epochs=epochs, noise=noise).fit(*data).predict_proba


def fit_peer(data, hidden, batch_size, epochs, noise):
    from gru_peers import fit_torch

    return fit_torch(*data, hidden, 5, make_settings(batch_size, noise), epochs)


@cache
def fit_without_noise(fit, hidden=10, channels=31, samples=200, batch_size=32):
    """Cached, so that it is fitted in the warm-up and not timed."""
    return fit(simulate_trials(64, channels, samples), hidden, batch_size, 1, 0.0)


def make_torch_case(name, work):
    peers = {"torch.nn.GRU": partial(work, fit_peer)}
    return Case(name, partial(work, fit_ours), peers, partial(np.allclose, rtol=0, atol=0.001))


def make_fit_case(name, hidden=10, channels=31, samples=200, batch_size=32, count=256, epochs=1):
    @cache
    def probabilities(fit):
        return fit_without_noise(fit, hidden, channels, samples, batch_size)(
            simulate_trials(32, channels, samples, 1)[0]
        )

    def work(fit):
        fit(simulate_trials(count, channels, samples), hidden, batch_size, epochs, 0.5)
        return probabilities(fit)

    return make_torch_case(name, work)


def make_predict_case(count):
    name = f"GRU predict_proba, {count:,} trial{'s' * (count > 1)}"
    return make_torch_case(name, lambda fit: fit_without_noise(fit)(simulate_trials(count, seed=1)[0]))


def make_grid_case(name, count, epochs, noise, tolerance):
    def data():
        return *simulate_trials(count), *simulate_trials(count // 8, seed=1)

    def ours():
        from semrepro.eeg.gru.search import SearchFold, search_grid
        from semrepro.eeg.gru.settings import Hyperparameters

        X, y, X_validation, y_validation = data()
        fold = SearchFold(np.arange(count), count + np.arange(len(y_validation)), 0)
        grid = [Hyperparameters(*point) for point in itertools.product(*GRID.values())]
        curves = search_grid(
            np.r_[X, X_validation], np.r_[y, y_validation], [fold], grid, make_settings(noise=noise), epochs
        )
        return curves.loc[curves["epoch"] == epochs, "validation_loss"].to_numpy()

    def theirs(function):
        import gru_peers

        return getattr(gru_peers, function)(*data(), GRID, make_settings(noise=noise), epochs)

    peers = {"JAX scan, jit, vmap": partial(theirs, "search_jax"), "stacked torch": partial(theirs, "search_torch")}
    return Case(name, ours, peers, lambda ours, theirs: np.abs(ours - theirs).mean() < tolerance)


CASES = [
    *(make_fit_case(f"GRU fit, hidden {hidden}", hidden, count=1024, epochs=3) for hidden in (5, 10, 20)),
    make_grid_case("GRU grid, 36 settings, 128 trials", 128, 3, 0.5, 0.1),
    make_grid_case("GRU grid, no noise, 32 trials", 32, 1, 0.0, 1e-4),
    *(make_fit_case(f"GRU fit, {channels} channels", channels=channels) for channels in (8, 64, 128)),
    *(make_fit_case(f"GRU fit, {samples:,} samples", samples=samples) for samples in (50, 1000)),
    make_fit_case("GRU fit, hidden 64", 64),
    make_fit_case("GRU fit, hidden 256", 256, count=64),
    *(make_fit_case(f"GRU fit, batches of {size}", batch_size=size) for size in (7, 128)),
    make_predict_case(1),
    make_predict_case(2000),
]
