"""The animals here are simulated. benchmarks/perirhinal_recovery.py measures the coverage at full size."""

import numpy as np
import pandas as pd
import pytest

from semrepro.errors import InputError
from semrepro.perirhinal import RecognitionModel
from semrepro.perirhinal.dataset import draw_pairs
from semrepro.perirhinal.fit.estimation import compute_joint_interval, fit_behaviour
from semrepro.perirhinal.fit.lookup import interpolate_table
from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.fit.simulation import simulate_lookup_table
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import FixedParameters, ModelSettings

GRID_SIZE = 64


@pytest.fixture(scope="module")
def table():
    return simulate_lookup_table(ModelSettings(grid_size=GRID_SIZE), "mean", 0, range(6))


def make_animals(means, deviation=0.01, group_size=12):
    """Animals whose group means are exactly `means` (groups, conditions)."""
    means = np.array(means)
    noise = np.random.default_rng(0).normal(0, deviation, (len(means), group_size, means.shape[1]))
    d = (means[:, None] + noise - noise.mean(axis=1, keepdims=True)).reshape(1, -1, means.shape[1])
    groups = np.repeat(["sham", "small", "large"][: len(means)], group_size)
    return Scores(d, groups, ["short", "medium", "long"][: means.shape[1]])


def fit(animals, table, **fixed):
    return fit_behaviour(animals, table, FixedParameters(**fixed), 0, bootstrap_count=100)


def test_networks_that_the_table_does_not_contain_recover_their_parameters(table):
    rng, scores = np.random.default_rng(0), []
    for seed, fraction in enumerate(np.repeat([0, 0.8], 12)):
        model = RecognitionModel(1, seed, fraction, grid_size=GRID_SIZE, encoding_cycles=4)
        for count in (0, 700):
            pair = draw_pairs(rng, 1, 4)
            scores.append(model.copy().encode(pair[0]).present_interference(count).compute_discrimination(*pair)["d"])
    animals = Scores(np.reshape(scores, (1, 24, 2)), np.repeat(["sham", "lesion"], 12), ["short", "long"])
    parameters = fit(animals, table, interferers={"SHORT": 0}).parameters
    assert parameters["parameter"].tolist() == ["encoding_cycles", "interferers:long", "lesion_fraction:lesion"]
    assert (parameters["low"] <= [4, 700, 0.8]).all()
    assert (parameters["high"] >= [4, 700, 0.8]).all()
    assert parameters["identifiable"][0]


def test_exact_means_of_three_groups_give_exact_parameters(table):
    exact_table = np.repeat(table.mean(axis=0, keepdims=True), 2, axis=0)
    means = interpolate_table(exact_table[0], [5], [0, 0.3, 0.9], [0, 300, 1000])[0]
    result = fit(make_animals(means, 0.002), exact_table, interferers={"short": 0})
    assert result.parameters["estimate"].tolist() == pytest.approx([5, 300, 1000, 0.3, 0.9], rel=0.05, abs=0.05)
    np.testing.assert_allclose(result.means["fitted"], result.means["observed"], atol=0.005)
    assert result.parameters["identifiable"].all()


def test_a_lesion_is_not_identifiable_from_noisy_scores_at_short_delays(table):
    result = fit(make_animals([[0.4, 0.38], [0.38, 0.36]], 0.1), table)
    (warning,) = result.list_warnings()
    assert "not identifiable" in warning
    assert "lesion_fraction:small" in warning


def test_one_condition_identifies_nothing_until_parameters_are_fixed(table):
    animals = make_animals([[0.35], [0.25]])
    assert not fit(animals, table).parameters["identifiable"].any()
    assert fit(animals, table, lesion_fraction=1, encoding_cycles=8).parameters["identifiable"].tolist() == [True]


def test_a_lesion_that_improves_memory_is_reported_as_a_poor_fit(table, tmp_path):
    fit(make_animals([[0.5, 0.2], [0.5, 0.4]]), table).save(tmp_path / "fit.json")
    assert "No parameters of the model fit" in Fit.load(tmp_path / "fit.json").list_warnings()[0]


def test_joint_intervals_are_wider_than_separate_ones_and_hold_together():
    samples = np.random.default_rng(0).normal(size=(4000, 5))
    low, high = compute_joint_interval(samples)
    assert pd.DataFrame((samples >= low) & (samples <= high)).all(axis=1).mean() == pytest.approx(0.95, abs=0.005)
    assert high == pytest.approx([2.57] * 5, abs=0.2)


@pytest.mark.parametrize(
    ("means", "fixed", "message"),
    [
        ([[60], [50]], {}, "from −1 to 1"),
        ([[0.5], [0.4]], {"interferers": {"1 h": 0}}, "names '1 h', but the conditions are 'short'"),
        ([[0.5], [0.4]], {"interferers": {"short": 0}, "encoding_cycles": 3, "lesion_fraction": 1}, "every parameter"),
    ],
)
def test_an_impossible_fit_is_refused(table, means, fixed, message):
    with pytest.raises(InputError, match=message):
        fit(make_animals(means), table, **fixed)
