import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.perirhinal.dataset import draw_objects
from semrepro.perirhinal.grid import Grid


def make_inputs(count, dimensions, levels=4, seed=0):
    return draw_objects(np.random.default_rng(seed), count, levels)[:, :dimensions]


def assert_same(grid, plain, probes):
    for probe in probes:
        np.testing.assert_allclose(grid.compute_mismatch(probe), plain.compute_mismatch(probe), rtol=1e-4, atol=1e-6)
        np.testing.assert_allclose(grid.compute_activation(probe), plain.compute_activation(probe), atol=1e-3)
    np.testing.assert_allclose(
        grid.compute_selectivity(probes), [plain.compute_selectivity(probe) for probe in probes], rtol=1e-4
    )


@pytest.mark.parametrize("dimensions", [2, 8])
@pytest.mark.parametrize(("size", "levels"), [(8, 4), (13, 4), (24, 9), (50, 4), (71, 2)])
def test_every_phase_matches_the_plain_equations(plain_grid, size, levels, dimensions):
    pretraining, samples, interferers = np.split(make_inputs(303, dimensions, levels), [100, 103])
    probes = np.concatenate([samples, interferers[-3:]])
    grid, plain = Grid.pretrain(size, pretraining, 1), plain_grid(size, pretraining, 1)
    assert_same(grid, plain, probes)
    for inputs, rate, cycles in ((samples, 0.35, 20), (interferers, 0.05, 1)):
        grid.train(inputs, rate, 2.085, cycles)
        plain.train(inputs, rate, 2.085, cycles)
        assert_same(grid, plain, probes)


@given(st.integers(8, 30), st.floats(0, 0.9), st.floats(0.01, 50), st.integers(1, 5), st.integers(0, 999))
def test_any_rate_and_width_match_the_plain_equations(plain_grid, size, rate, width, cycles, seed):
    pretraining, inputs = make_inputs(100, 8, seed=seed), np.random.default_rng(seed).random((3, 8))
    grid, plain = Grid.pretrain(size, pretraining, seed), plain_grid(size, pretraining, seed)
    grid.train(inputs, rate, width, cycles)
    plain.train(inputs, rate, width, cycles)
    for probe in inputs:
        np.testing.assert_allclose(grid.compute_mismatch(probe), plain.compute_mismatch(probe), rtol=1e-3, atol=1e-6)


@given(st.integers(0, 100), st.sampled_from([2, 8]))
def test_a_sequence_may_be_split_at_any_index(index, dimensions):
    inputs = make_inputs(100, dimensions, levels=7)
    whole = Grid.pretrain(20, inputs, 0)
    parts = whole.copy()
    whole.train(inputs, 0.05, 2)
    for part in np.split(inputs, [index]):
        parts.train(part, 0.05, 2)
    np.testing.assert_array_equal(whole.weights, parts.weights)


def test_selectivity_of_a_saturated_grid_is_the_share_of_nine_units():
    inputs = make_inputs(100, 2)
    grid = Grid.pretrain(30, inputs, 0)
    grid.train(inputs[:1], 0.9, 1000, 100)
    assert grid.compute_selectivity(inputs[:1]) == pytest.approx(9 / 900)


@pytest.mark.parametrize(("dimensions", "levels", "count"), [(2, 4, 2100), (2, 7, 300), (8, 4, 600), (8, 6, 300)])
def test_bounds_over_a_batch_find_the_same_winners_as_a_scan_per_input(dimensions, levels, count):
    inputs = make_inputs(count, dimensions, levels)
    batched = Grid.pretrain(90, inputs[:100], 0)
    batched.remove_units(0.3)
    single = batched.copy()
    batched.train(inputs, 0.3, 2)
    for values in inputs:
        single.train(values[None], 0.3, 2)
    np.testing.assert_array_equal(batched.weights, single.weights)


def test_removed_units_neither_win_nor_respond_even_after_saturating_steps():
    inputs = make_inputs(100, 8)
    grid = Grid.pretrain(20, inputs, 0)
    grid.remove_units(0.525)
    grid.train(inputs[:5], 0.9, 3, 1000)
    activation = grid.compute_activation(inputs[4])
    assert ((activation.ravel() == 0) == (np.arange(400) < 210)).all()
    row, column = divmod(grid.compute_mismatch(inputs[4]).argmin(), 20)
    block = np.roll(activation, (1 - row, 1 - column), axis=(0, 1))[:3, :3]
    assert grid.compute_selectivity(inputs[4:5]) == pytest.approx(block.sum() / activation.sum(), rel=1e-4)
