"""Both backends against `torch.nn.GRU`. The CUDA cases need a GPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.batches import Batch
from semrepro.eeg.gru.cpu.workspace import Workspace
from semrepro.eeg.gru.schedule import Schedule, SearchFold
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.torch_model import AttentionGRU, TorchGradients
from semrepro.eeg.gru.training import has_gpu, train_grid
from semrepro.eeg.gru.trials import Scaling, TrialSet

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="needs a GPU"))]


def simulate_trials(trial_count, channel_count, time_count, padded=True):
    generator = np.random.default_rng(trial_count)
    X = generator.normal(2, 3, (trial_count, channel_count, time_count)).astype(np.float32)
    lengths = generator.integers(1 if padded else time_count, time_count + 1, trial_count)
    return TrialSet(X, lengths), generator.integers(0, 2, trial_count).astype(np.float32)


def load_batch(trials, scaling, indices, keys=0, noise=0.0):
    """The CPU's batch, and its signals (trials, times, channels) and mask (trials, times)."""
    batch = Batch(trials, scaling, len(indices), int(trials.lengths.max()))
    batch.load(indices, keys, noise)
    x = np.concatenate(batch.blocks[:, : batch.time_count].transpose(0, 3, 1, 2))[: len(indices)]
    return batch, x[..., : trials.channel_count], x[..., trials.channel_count] > 0


def make_oracle(architecture, parameters):
    model = AttentionGRU(architecture).double()
    model.load_state_dict(
        {name: torch.tensor(part) for name, part in architecture.split_parameters(parameters).items()}
    )
    return model


def run_oracle(model, x, mask, labels):
    """The log odds and the mean cross-entropy."""
    logits = model(torch.tensor(x).double(), torch.tensor(mask))
    return logits.diff().detach().numpy()[:, 0], torch.nn.functional.cross_entropy(logits, torch.tensor(labels).long())


def run_backend(device, architecture, parameters, trials, labels, scaling):
    """The log odds and the gradient, with all trials in one batch."""
    indices = np.arange(len(labels))
    workspace = Workspace(architecture, 1, load_batch(trials, scaling, indices)[0], training=True)
    return workspace.predict_batch(parameters[None])[0][0], workspace.compute_gradients(parameters[None], labels)[0]


@pytest.mark.parametrize("device", ["cpu"])
@given(
    shape=st.tuples(st.integers(1, 37), st.integers(1, 9), st.integers(1, 41)),
    hidden=st.integers(1, 13),
    attention=st.booleans(),
    padded=st.booleans(),
    gain=st.sampled_from([1, 3]),
)
@example(shape=(32, 31, 200), hidden=20, attention=True, padded=False, gain=1)
@example(shape=(7, 32, 201), hidden=10, attention=False, padded=True, gain=1)
@example(shape=(3, 70, 123), hidden=131, attention=True, padded=True, gain=1)
@example(shape=(5, 2, 3), hidden=4, attention=True, padded=False, gain=100)
def test_outputs_and_gradients_match_nn_gru(device, shape, hidden, attention, padded, gain):
    trials, labels = simulate_trials(*shape, padded)
    architecture = Architecture(shape[1], hidden, attention)
    parameters = gain * architecture.initialize_parameters(0)
    scaling = Scaling(np.full((shape[1], 1), 2, np.float32), np.full((shape[1], 1), 3, np.float32))
    log_odds, gradient = run_backend(device, architecture, parameters, trials, labels, scaling)

    signals = trials.signals[..., : shape[2]].transpose(0, 2, 1)
    model = make_oracle(architecture, parameters)
    expected_log_odds, loss = run_oracle(model, (signals[..., :-1] - 2) / 3, signals[..., -1] > 0, labels)
    expected = torch.cat([part.ravel() for part in torch.autograd.grad(loss, [*model.parameters()])]).numpy()
    np.testing.assert_allclose(gradient, expected, atol=2e-5 * gain * np.abs(expected).max() + 1e-7)
    np.testing.assert_allclose(log_odds, expected_log_odds, atol=1e-5 * gain)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("attention", [True, False])
def test_every_checkpoint_matches_nn_gru_trained_by_torch(device, attention):
    trials, y = simulate_trials(60, 3, 9)
    folds = [SearchFold(np.arange(20), np.arange(20, 60), 1), SearchFold(np.arange(15, 60), np.arange(9), 2)]
    grid = [
        Hyperparameters(3, 0, 0.0),
        Hyperparameters(18, 2, 0.01),
        Hyperparameters(3, 2, 0.1),
        Hyperparameters(3, 2, 0),
    ]
    settings = TrainingSettings(attention, batch_size=35, learning_rate=0.01, device=device)
    checkpoints = list(train_grid(trials, y, folds, grid, settings, [0.5, 2]))
    assert len({(each.group.fold_index, each.point, each.epoch) for each in checkpoints}) == 2 * 4 * 2

    for checkpoint in checkpoints:
        fold, point, scaling = folds[checkpoint.group.fold_index], checkpoint.point, checkpoint.group.scaling
        architecture = Architecture(3, point.hidden, attention)
        model = make_oracle(architecture, architecture.initialize_parameters(fold.seed))
        optimizer = torch.optim.Adam(model.parameters(), 0.01)
        batches = Schedule(len(fold.training_indices), point.augmentation, 35, fold.seed).iterate_batches()
        for _ in range(checkpoint.step_count):
            examples, keys = next(batches)
            indices = fold.training_indices[examples]
            _, x, mask = load_batch(trials, scaling, indices, keys, 0.5 if point.augmentation else 0)
            penalty = sum(weight.square().sum() for name, weight in model.named_parameters() if "weight" in name)
            optimizer.zero_grad()
            (run_oracle(model, x, mask, y[indices])[1] + point.l2 * penalty).backward()
            optimizer.step()
        _, x, mask = load_batch(trials, scaling, fold.validation_indices)
        expected = run_oracle(model, x, mask, y[fold.validation_indices])[0]
        np.testing.assert_allclose(checkpoint.log_odds, expected, atol=1e-4)
    assert np.float32(1e-38) / np.float32(100) > 0, "the kernels must restore the processor's float mode"


@pytest.mark.parametrize("device", DEVICES)
def test_trials_outside_a_fold_and_other_folds_change_nothing(device):
    trials, y = simulate_trials(40, 3, 9, padded=False)
    fold = SearchFold(np.arange(20), np.arange(20, 30), 1)
    grid, settings = [Hyperparameters(6, 2, 0.0)], TrainingSettings(True, device=device)
    (expected,) = train_grid(trials, y, [fold], grid, settings, [2])
    X = trials.signals[:, :-1, :9].copy()
    X[30:], y[20:] = 1e6, 1 - y[20:]
    folds = [replace(fold, training_indices=np.arange(5, 40)), fold]
    checkpoints = train_grid(TrialSet(X, trials.lengths), y, folds, grid, settings, [2])
    (actual,) = [checkpoint for checkpoint in checkpoints if checkpoint.group.fold_index == 1]
    np.testing.assert_array_equal(actual.log_odds, expected.log_odds)


def test_the_torch_backend_gives_the_kernels_gradients():
    trials, labels = simulate_trials(37, 4, 9)
    architecture, indices = Architecture(4, 6, True), np.arange(37)
    batch = load_batch(trials, trials.compute_scaling(indices), indices, 5, 0.5)[0]
    parameters = np.stack([architecture.initialize_parameters(seed) for seed in range(2)])
    expected = Workspace(architecture, 2, batch, training=True).compute_gradients(parameters, labels)
    actual = TorchGradients(architecture, batch, "cpu").compute_gradients(parameters, labels)
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@given(trial_count=st.integers(2, 20), time_count=st.integers(2, 20))
def test_scaling_covers_the_samples_of_the_given_trials(trial_count, time_count):
    trials, _ = simulate_trials(trial_count + 3, 2, time_count)
    samples = np.hstack([trials.signals[index, :-1, : trials.lengths[index]] for index in range(trial_count)])
    scaling = trials.compute_scaling(np.arange(trial_count))
    np.testing.assert_allclose(np.c_[scaling.mean, scaling.deviation].T, [samples.mean(1), samples.std(1)], atol=1e-5)


def test_noise_is_independent_gaussian_and_fixed_by_its_key():
    trials = TrialSet(np.zeros((64, 31, 200)), np.full(64, 200))
    scaling = Scaling(np.zeros((31, 1), np.float32), np.ones((31, 1), np.float32))
    keys = np.arange(64, dtype=np.uint32) * np.uint32(0x9E3779B1)
    noise = load_batch(trials, scaling, np.arange(64), keys, 2.0)[1] / 2
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.001
    assert stats.kurtosis(noise.ravel()) == pytest.approx(0, abs=0.03)
    for axis in range(3):
        assert abs(np.mean(noise * np.roll(noise, 1, axis))) < 0.006
    _, x, mask = load_batch(trials, scaling, np.arange(3), keys[[40, 5, 40]], 2.0)
    np.testing.assert_array_equal(x / 2, noise[[40, 5, 40]])
    assert mask.all()
