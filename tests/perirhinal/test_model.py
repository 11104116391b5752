import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.bundled_files import ROOT
from semrepro.errors import InputError
from semrepro.perirhinal import RecognitionModel, draw_similar_objects, make_experiment, published, recognition
from semrepro.perirhinal.dataset import VALUE_COLUMNS, draw_pairs

SAMPLES, NOVELS = draw_pairs(np.random.default_rng(0), 3, 4)


def test_recognition_matches_a_plain_network(plain_grid):
    expected = {"mean": [], "pooled": [], "best": [], "highest": []}
    for lesion_fraction in (0, 1):
        layers = []
        for layer in RecognitionModel(1, 5, lesion_fraction).layers:
            pretraining, interferers = layer.draw_objects(100, "pretraining"), layer.draw_objects(60, "list", 0)
            grids = []
            for part in layer.input_slices:
                grid = plain_grid(18, pretraining[:, part], layer.get_grid_seed(part))
                grid.train(SAMPLES[:, part], 0.35, 2.085, 20)
                grid.train(interferers[:, part], 0.05, 2.085)
                grids.append([[grid.compute_selectivity(x) for x in objects[:, part]] for objects in (SAMPLES, NOVELS)])
            layers.append(np.mean(grids, axis=0))
        *each, pooled = [(f - n) / (f + n) for f, n in [*layers, np.mean(layers, axis=0)]]
        for scores, d in zip(expected.values(), (each, pooled, np.max(each, axis=0), each[-1]), strict=True):
            scores.append(np.mean(d))
    for readout, scores in expected.items():
        table = recognition(SAMPLES, NOVELS, delay=60, networks=1, seed=5, grid_size=18, readout=readout)
        np.testing.assert_allclose(table["d"], scores, atol=1e-5)


def test_table_has_one_row_per_network_and_follows_the_seed():
    table = recognition(SAMPLES, NOVELS, grid_size=20)
    assert list(table.columns) == ["group", "network", "d"]
    assert table["group"].tolist() == ["intact"] * 6 + ["lesioned"] * 6
    assert table["network"].is_unique
    assert table["d"].is_unique
    pd.testing.assert_frame_equal(table, recognition(SAMPLES.tolist(), NOVELS, grid_size=20))
    assert not np.isin(recognition(SAMPLES, NOVELS, grid_size=20, seed=1)["d"], table["d"]).any()


def test_identical_objects_score_zero_and_unrelated_ones_do_not():
    assert (recognition(SAMPLES, SAMPLES, grid_size=20)["d"] == 0).all()
    assert (recognition(SAMPLES[0], NOVELS[0], grid_size=20)["d"] > 0.3).all()


def test_the_authors_sixteen_means_are_matched(reference_data):
    stimuli = pd.read_csv(reference_data / "perirhinal/cowell-stimuli.csv")
    means = pd.read_csv(reference_data / "perirhinal/cowell-means.csv", index_col="condition")
    assert means.to_dict("index") == published.MEANS
    for name, rows in stimuli.groupby("condition"):
        samples, novels = (rows.loc[rows["role"] == role, VALUE_COLUMNS] for role in ("sample", "novel"))
        actual = recognition(samples, novels).groupby("group")["d"].mean()
        assert actual.to_dict() == pytest.approx(published.MEANS[name], abs=0.03)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"samples": SAMPLES[:, :7]}, "shape"),
        ({"samples": SAMPLES[:0]}, "shape"),
        ({"samples": np.zeros((10_001, 8))}, "shape"),
        ({"samples": SAMPLES[:2]}, "2 samples but 3 novels"),
        ({"novels": NOVELS * 4}, "outside 0 to 1"),
        ({"novels": NOVELS * np.nan}, "missing"),
        ({"delay": -1}, "delay"),
        ({"delay": 1.5}, "delay"),
        ({"delay": 10**9}, "delay"),
        ({"networks": 0}, "networks"),
        ({"grid_size": 10**5}, "grid_size"),
        ({"width": 0}, "width"),
        ({"interference_rate": 1.5}, "interference_rate"),
        ({"lesion_fraction": 1.5}, "lesion_fraction"),
        ({"seed": None}, "seed"),
        ({"interferers": [["a"] * 8]}, "interferers must be an array of numbers"),
        ({"readout": "worst"}, "'mean' or 'pooled'"),
        ({"conjunctions": "no"}, "conjunctions must be True or False"),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        recognition(**{"samples": SAMPLES, "novels": NOVELS} | changes)


@pytest.mark.parametrize(("lesion_fraction", "group"), [(0, "intact"), (1, "lesioned")])
def test_stepping_the_model_gives_the_scores_of_recognition(lesion_fraction, group):
    model = RecognitionModel(3, 7, lesion_fraction, grid_size=20, readout="pooled")
    model.encode(SAMPLES).present_interference(NOVELS).present_interference(40)
    table = recognition(
        SAMPLES, NOVELS, interferers=NOVELS, delay=40, networks=3, seed=7, grid_size=20, readout="pooled"
    )
    assert (
        model.compute_discrimination(SAMPLES, NOVELS)["d"].tolist() == table.loc[table["group"] == group, "d"].tolist()
    )


@pytest.mark.parametrize("lesion_fraction", [0, 0.4, 1])
def test_stepping_the_model_gives_the_scores_of_the_workflow(make_runner, lesion_fraction):
    expected = make_runner(delays=[0, 50], lesion_fractions=[lesion_fraction]).run({"delay_lesion": [3]})
    seed, conditions = make_experiment("delay", 3, delays=[0, 50])
    pretrained = RecognitionModel(2, seed, lesion_fraction, grid_size=16)
    for condition in conditions:
        (trial,) = condition.trials
        model = pretrained.copy().encode(trial.samples).present_interference(trial.delay, stream=condition.name)
        d = model.compute_discrimination(trial.samples, trial.novels)["d"]
        assert d.tolist() == expected.loc[expected["condition"] == condition.name, "d_mean"].tolist()


def test_lesion_fractions_of_0_and_1_are_the_two_groups_and_others_lie_between(make_runner):
    runner = make_runner(grid_size=64, networks=4, delays=[0, 600], lesion_fractions=[0, 0.5, 1])
    for name in ("delay", "difficulty"):
        complete, partial = runner.run({name: [0]}), runner.run({f"{name}_lesion": [0]})
        assert partial.loc[partial["group"] != "lesion 0.5", "d_mean"].tolist() == complete["d_mean"].tolist()
        hardest = partial[partial["condition"] == partial["condition"].iloc[-1]].groupby("group")["d_mean"].mean()
        assert hardest["intact"] > hardest["lesion 0.5"] > hardest["lesioned"]


def test_selectivity_and_activations_describe_the_state_and_leave_it_unchanged():
    model = RecognitionModel(2, grid_size=20).encode(SAMPLES[0])
    table = model.compute_selectivity([SAMPLES[0], NOVELS[0]])
    pd.testing.assert_frame_equal(table, model.compute_selectivity([SAMPLES[0], NOVELS[0]]))
    values = table.pivot(index=["network", "layer"], columns="object", values="selectivity")
    d = ((values[0] - values[1]) / (values[0] + values[1])).groupby("network").mean()
    np.testing.assert_allclose(model.compute_discrimination(SAMPLES[0], NOVELS[0])["d"], d)
    peaks = model.compute_activations([SAMPLES[0], NOVELS[0]]).max(axis=(-2, -1))
    assert peaks.shape == (2, 5, 2)
    assert (peaks[..., 0] > peaks[..., 1]).all()


def test_counted_interferers_are_new_in_every_call_and_can_be_replayed():
    model = RecognitionModel(1, grid_size=20)
    replay = model.copy()
    first, second = (model.present_interference(30).get_interferers() for _ in range(2))
    assert not np.array_equal(first, second)
    replay.present_interference(np.concatenate([first, second]))
    pd.testing.assert_frame_equal(replay.compute_selectivity(SAMPLES), model.compute_selectivity(SAMPLES))


@pytest.mark.parametrize("interferers", [[], draw_similar_objects(SAMPLES[0], 0, 2)])
def test_an_empty_list_of_interferers_changes_nothing(interferers):
    options = {"networks": 1, "grid_size": 12, "delay": 5}
    expected = recognition(SAMPLES, NOVELS, **options)
    pd.testing.assert_frame_equal(recognition(SAMPLES, NOVELS, interferers=interferers, **options), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw_similar_objects(SAMPLES[0], 2, 1, seed=-1), "seed must be"),
        (lambda: make_experiment("delay", delays=3), "delays=3 is invalid"),
        (lambda: make_experiment("delay", delays=(300,)), "is invalid: give at least two delays"),
        (lambda: make_experiment("delay", seed=1.0), "seed must be"),
    ],
)
def test_bad_arguments_of_the_stimulus_functions_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("sensitivity", [0, 1, 3.5])
def test_choice_probability_is_luces_rule(sensitivity):
    model = RecognitionModel(1, lesion_fraction=1, grid_size=20).encode(SAMPLES[0])
    familiar, novel = model.compute_selectivity([SAMPLES[0], NOVELS[0]])["selectivity"] ** sensitivity
    probability = model.compute_choice_probability(SAMPLES[0], NOVELS[0], sensitivity)["probability"].item()
    assert probability == pytest.approx(familiar / (familiar + novel))


@given(st.integers(0, 4), st.integers(2, 9), st.integers(0, 999))
def test_similar_objects_share_exactly_the_requested_features(shared_features, levels, seed):
    (reference,), _ = draw_pairs(np.random.default_rng(seed), 1, levels)
    objects = draw_similar_objects(reference, 20, shared_features, seed=seed, levels=levels)
    assert ((objects == reference).reshape(20, 4, 2).all(axis=2).sum(axis=1) == shared_features).all()


def test_a_model_that_would_exhaust_the_memory_is_refused():
    with pytest.raises(InputError, match="84 GB"):
        RecognitionModel(1000, grid_size=1000).encode(SAMPLES)


def test_the_examples_in_the_docs_run_and_show_what_the_text_says():
    page = (ROOT / "docs/perirhinal-python.md").read_text(encoding="utf-8")
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, namespace)
    accuracy = namespace["accuracy"]
    assert accuracy[1, 0] - accuracy[1, 3] > accuracy[0, 0] - accuracy[0, 3] > 0
