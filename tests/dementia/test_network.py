import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.dementia import DementiaModel, network
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.kernels import direct, gram, lockstep
from semrepro.dementia.norms import convert_matrix
from semrepro.dementia.readout import Readout
from semrepro.dementia.runner import AtrophySchedule


def make_random_norms(items, features, density):
    generator = np.random.default_rng(0)
    has = generator.random((items, features)) < density * generator.exponential(size=features)
    has[-1] = has[0]  # two items alike, so the targets lack full rank
    return convert_matrix(has)


def simulate_errors(model, schedule):
    item_weights = model.dataset.skewed_weights if schedule.frequency == "skewed" else None
    stages = model.iterate_atrophy(schedule.relearn_epochs, item_weights, schedule.deletion)
    return np.concatenate([stage.map_readouts(Readout.compute_level_errors) for stage in stages])


FORMS = {
    "lockstep": (tree([3, 3]), 7, network.DenseNetworks),
    "direct": (tree([3, 3, 3]), 41, network.DenseNetworks),
    "gram": (make_random_norms(30, 150, 0.15), 9, network.GramNetwork),
    "sparse gram": (make_random_norms(150, 300, 0.01), 10, network.GramNetwork),
}
VARIANTS = {
    "linear": ({}, AtrophySchedule(30)),
    "none": ({}, AtrophySchedule(0, deletion="strongest")),
    "skewed": ({}, AtrophySchedule(30, "skewed", "weakest")),
    "relu": ({"activation": "relu"}, AtrophySchedule(3, "skewed")),
    "leak and bias": ({"activation": "relu", "relu_leak": 0.2, "relu_bias": True}, AtrophySchedule(3)),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_plain_backpropagation(run_backpropagation, form, variant):
    (dataset, hidden, network_class), (options, schedule) = FORMS[form], VARIANTS[variant]
    # Large initial weights, so that their part outside the targets' span matters. ReLU runs are short: at the kink,
    # rounding alone sends long runs apart.
    epochs = 40 if options else 1000
    model = DementiaModel(dataset, hidden=hidden, seeds=[3], initial_scale=0.1, epochs=epochs, **options)
    assert isinstance(model._batches[0], network_class)
    errors = simulate_errors(model.relearn(epochs), schedule)
    assert errors == pytest.approx(run_backpropagation(dataset, model.hyperparameters, schedule, 3), abs=0.01)


def test_decayed_modes_are_dropped_without_changing_the_result(run_backpropagation):
    dataset = FORMS["sparse gram"][0]
    model = DementiaModel(dataset, hidden=5, seeds=1).train()
    assert len(model._batches[0].coefficients) < len(dataset.items) / 3
    errors = simulate_errors(model, AtrophySchedule(200))
    assert errors == pytest.approx(
        run_backpropagation(dataset, model.hyperparameters, AtrophySchedule(200), 0), abs=0.01
    )


@pytest.mark.parametrize("hidden", [5, 20, 40, 49, 70])
@pytest.mark.parametrize("leak", [0.0, 0.5])
def test_sparse_products_match_the_plain_step(hidden, leak):
    dataset, generator = FORMS["sparse gram"][0], np.random.default_rng(1)
    overlaps, items = gram.make_overlaps(dataset.targets), len(dataset.items)
    assert len(overlaps.by_item.values)
    incoming, coefficients = generator.normal(0, 0.1, (2, items, hidden)).astype(np.float32)
    incoming -= 0.1  # few enough activations for the sparse products with H
    plain = incoming[None].copy(), np.zeros((1, 1, hidden), np.float32), (dataset.targets.T @ coefficients)[None]
    step_sizes = np.full(items, 0.01, np.float32)
    direct.run_gradient_descent(*plain, dataset.targets, step_sizes, leak, False, 5)
    gram.run_gradient_descent(
        incoming, np.zeros(hidden, np.float32), coefficients, coefficients[:0], overlaps, step_sizes, leak, False, 5
    )
    np.testing.assert_allclose(incoming, plain[0][0], atol=1e-5)
    np.testing.assert_allclose(dataset.targets.T @ coefficients, plain[2][0], atol=1e-5)


@given(
    shape=st.tuples(st.integers(1, 35), st.integers(2, 9), st.integers(2, 11), st.integers(1, 9)),
    leak=st.sampled_from([0.0, 0.3, 1.0]),
    learns_bias=st.booleans(),
)
def test_lockstep_matches_direct_at_any_shape(shape, leak, learns_bias):
    (count, items, features, hidden), generator = shape, np.random.default_rng(shape)
    weights = [generator.normal(0, 0.3, (count, rows, hidden)).astype(np.float32) for rows in (items, 1, features)]
    weights[1] *= learns_bias
    copies = [part.copy() for part in weights]
    targets = generator.integers(2, size=(items, features)).astype(np.float32)
    step_sizes = generator.uniform(0.01, 0.05, items).astype(np.float32)
    lockstep.run_gradient_descent(*weights, targets, step_sizes, leak, learns_bias, 4)
    direct.run_gradient_descent(*copies, targets, step_sizes, leak, learns_bias, 4)
    for ours, plain in zip(weights, copies, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-5)


def test_readouts_of_large_datasets_match_the_dense_output():
    dataset, generator = FORMS["sparse gram"][0], np.random.default_rng(2)
    assert not dataset.is_small
    activations, outgoing = (generator.normal(0, 0.2, (2, rows, 5)) for rows in dataset.targets.shape)
    readout, outputs = Readout(dataset, activations, outgoing), activations @ outgoing.mT
    squares = (dataset.targets - 2 * outputs) ** 2
    assert readout.compute_level_errors(gain=2) == pytest.approx(
        100 * squares.sum(axis=1) @ dataset.level_membership / dataset.level_totals
    )
    by_item = ((dataset.targets - outputs) ** 2).sum(axis=2) / dataset.targets.sum(axis=1)
    assert readout.compute_item_errors() == pytest.approx(100 * by_item)
