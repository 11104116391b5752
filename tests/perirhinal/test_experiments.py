import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from semrepro.perirhinal.dataset import draw_pairs, get_level_values
from semrepro.perirhinal.snapshots import record_snapshots
from semrepro.perirhinal.stimulus_lists import read_stimuli


def get_trials(runner, experiment, network_seed=0):
    _, get_conditions = runner.build_groups(experiment, 0)
    return {condition.name: condition.trials for condition in get_conditions(network_seed)}


def test_four_levels_are_the_authors():
    assert get_level_values(4).tolist() == [0.05, 0.333, 0.667, 0.95]


@given(st.integers(1, 30), st.integers(2, 100), st.integers(0, 3), st.integers(0, 999))
def test_pairs_share_exactly_the_requested_features(pairs, levels, shared, seed):
    samples, novels = draw_pairs(np.random.default_rng(seed), pairs, levels, shared)
    assert ((samples == novels).reshape(pairs, 4, 2).all(axis=2).sum(axis=1) == shared).all()
    assert len(np.unique([*samples, *novels], axis=0)) == 2 * pairs


def test_a_result_depends_on_no_other_seed_or_delay(make_runner):
    both = make_runner(delays=[0, 20, 50]).run({"delay": [0, 1]}).query("seed == 1 and condition == '50'")
    alone = make_runner(delays=[10, 50]).run({"delay": [1]}).query("condition == '50'")
    pd.testing.assert_frame_equal(both.reset_index(drop=True), alone.reset_index(drop=True))


def test_networks_share_their_stimuli_only_with_shared_stimuli(make_runner):
    for shared in (True, False):
        first, last = (get_trials(make_runner(shared_stimuli=shared), "difficulty", seed)["0"][0] for seed in (0, 3))
        assert np.array_equal(first.samples, last.samples) == shared


def test_the_control_changes_only_the_perirhinal_layer(make_runner):
    model, control = (make_runner().run({name: [0]}) for name in ("difficulty", "difficulty_control"))
    pd.testing.assert_frame_equal(model.filter(like="caudal"), control.filter(like="caudal"))
    assert (model["perirhinal_novel"] != control["perirhinal_novel"]).all()
    together = make_runner().run({"difficulty": [0], "difficulty_control": [0]})
    pd.testing.assert_frame_equal(together, pd.concat([model, control], ignore_index=True))


def test_the_restated_lists_are_the_authors(make_runner, reference_data):
    runner = make_runner(read_stimuli(reference_data / "perirhinal/cowell-stimuli.csv")[0])
    np.testing.assert_equal(get_trials(runner, "cowell"), get_trials(runner, "own"))


def test_snapshots_show_the_first_network_of_the_delay_experiment(make_runner):
    runner = make_runner(delays=[0, 100])
    rows, (encoding, tests) = runner.run({"delay": [0]}).query("network == 0"), record_snapshots(runner)
    selectivity = np.array([[snapshot.selectivity for snapshot in pair] for pair in tests.values()])
    np.testing.assert_allclose(selectivity[..., :4].mean(axis=-1), rows[["caudal_familiar", "caudal_novel"]])
    np.testing.assert_allclose(selectivity[..., 4], rows[["perirhinal_familiar", "perirhinal_novel"]])
    for snapshot in [*encoding, *tests[100]]:
        np.testing.assert_allclose(snapshot.peaks[:, 7, 7], snapshot.peaks.max(axis=(1, 2)))
        assert snapshot.perirhinal.max() == snapshot.peaks[4, 7, 7]
