import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from semrepro.dementia import DementiaModel, atrophy
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.norms import read_norms
from semrepro.dementia.theory import compute_best_fit_errors, compute_minimum_errors, compute_total_errors
from semrepro.errors import InputError

BEST_FITS = {4: [0, 0, 0, 50], 3: [0, 0, 25, 62.5], 2: [0, 0, 50, 75], 1: [0, 50, 75, 87.5], 0: [100] * 4}


def get_stage_errors(errors, left):
    return errors[errors["neurons_left"] == left].pivot(index="seed", columns="level", values="error_percent")


def test_linear_relearning_reaches_eckart_young_at_every_rank():
    errors, best = atrophy(seeds=20), compute_best_fit_errors(tree(), 20)
    assert list(errors) == [
        "activation",
        "relearn_epochs",
        "frequency",
        "seed",
        "neurons_left",
        "level",
        "error_percent",
    ]
    assert len(errors) == 20 * 21 * 4
    for left, expected in BEST_FITS.items():
        assert best[20 - left] == pytest.approx(expected, abs=1e-9)
    for left in range(21):
        assert get_stage_errors(errors, left).median().to_numpy() == pytest.approx(best[20 - left], abs=0.01)
    assert get_stage_errors(errors, 3)[[1, 4]].round(2).drop_duplicates().to_numpy().tolist() == [[0, 62.5]]


def test_minimum_errors_follow_the_singular_values():
    assert compute_minimum_errors(tree(), 9) * 32 / 100 == pytest.approx([0, 0, 1, 2, 3, 4, 7, 10, 17, 32])


def test_without_relearning_the_general_level_has_errors_too():
    assert get_stage_errors(atrophy(seeds=20, relearn_epochs=0), 3)[1].median() > 50


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"activation": "relu", "frequency": "skewed", "relu_bias": True, "deletion": "weakest"},
        {"features": tree([3, 3, 3]), "hidden": 41, "relearn_epochs": 5},
        {"features": tree([3, 3, 3]), "hidden": 21, "relearn_epochs": 5},
    ],
)
def test_a_seed_does_not_depend_on_the_other_seeds(options):
    together = atrophy(seeds=19, **options)
    for index in (0, 17):
        alone = atrophy(seeds=[index], **options)
        pd.testing.assert_frame_equal(
            alone, together[together["seed"] == index].reset_index(drop=True), check_exact=True
        )


def test_the_configs_seed_changes_the_networks():
    one, other = (atrophy(seeds=1, relearn_epochs=0, seed=seed)["error_percent"] for seed in (0, 1))
    assert not np.allclose(one, other)


def test_arrays_frames_and_files_are_the_same_norms(tmp_path):
    frame = pd.DataFrame(tree().targets, columns=[f"f{index:02}" for index in range(15)])
    frame.rename(index="item {}".format).to_csv(tmp_path / "norms.csv")
    results = [atrophy(source, seeds=2) for source in (frame, tmp_path / "norms.csv", frame.to_numpy())]
    pd.testing.assert_frame_equal(results[0], results[1])
    assert get_stage_errors(results[2], 3).to_numpy() == pytest.approx(np.array([BEST_FITS[3]] * 2), abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 0.3}, "would diverge.*below 0.258"),
        ({"rate": 0.2, "frequency": "skewed"}, "would diverge.*skewed"),
        ({"rate": 0.25, "initial_scale": 1}, "diverged"),
        ({"rate": 1e-320}, "cannot converge"),
        ({"seeds": [0.5]}, "Each of seeds"),
        ({"epochs": 30}, "did not converge"),
        ({"epochs": 10, "activation": "relu"}, "did not converge"),
        ({"epochs": 90, "activation": "relu"}, "did not converge"),
        ({"activation": "tanh"}, "'linear' or 'relu'"),
        ({"frequency": "zipf"}, "'uniform' or 'skewed'"),
        ({"hidden": 0}, "hidden=0 is invalid"),
        ({"seeds": 10**9}, "seeds must be"),
        ({"seeds": []}, "seeds must be"),
        ({"relearn_epochs": -1}, "relearn_epochs must be"),
        ({"features": [["a", "b"]]}, "must be numbers"),
        ({"seed": 1.0}, "seed must be an integer"),
        ({"features": tree().targets, "threshold": None}, "threshold must be a number above 0"),
        ({"features": [1, 0, 1]}, r"has shape \(3,\)"),
        ({"features": np.eye(4)}, "one band"),
    ],
)
def test_bad_settings_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        atrophy(**{"seeds": 3} | options)


@pytest.mark.parametrize("rate", [0.02, 0.25])
def test_rates_within_the_limit_work(rate):
    assert get_stage_errors(atrophy(seeds=8, rate=rate), 3).median().to_numpy() == pytest.approx(BEST_FITS[3], abs=0.1)


def test_stepping_the_model_by_hand_gives_the_errors_of_atrophy():
    model, expected = DementiaModel(activation="relu", seeds=3).train(), atrophy(activation="relu", seeds=3)
    for neurons_left in reversed(range(20)):
        model.delete_neurons(count=1)
        model.relearn(epochs=200)
        rows = expected.loc[expected["neurons_left"] == neurons_left, ["seed", "level", "error_percent"]]
        pd.testing.assert_frame_equal(model.compute_errors(), rows.reset_index(drop=True), check_exact=True)
    assert set(model.train().name_items()["error_type"]) == {"omission"}
    assert model.get_biases().shape == (3, 0)


@pytest.mark.parametrize("options", [{}, {"activation": "relu", "relu_bias": True}])
@pytest.mark.parametrize(("branching", "hidden"), [([2, 2, 2], 9), ([3, 3, 3], 41), ([3, 3, 3], 20)])
def test_the_weights_give_the_activations_outputs_and_errors(branching, hidden, options):
    dataset = tree(branching)
    model = DementiaModel(dataset, hidden=hidden, seeds=2, **options).train().delete_neurons(2, "weakest").relearn(5)
    incoming, outgoing = model.get_weights()
    assert incoming.shape == (2, hidden - 2, len(dataset.items))
    activations = incoming.mT + model.get_biases()[:, None]
    activations = np.maximum(activations, 0) if options else activations
    assert model.get_hidden_activations() == pytest.approx(activations)
    assert model.get_outputs() == pytest.approx(activations @ outgoing.mT, abs=1e-6)
    errors = 100 * ((model.get_outputs() - dataset.targets) ** 2).sum(axis=2) / dataset.targets.sum(axis=1)
    assert model.compute_item_errors()["error_percent"].to_numpy() == pytest.approx(errors.ravel(), abs=1e-3)
    expected = [1 - cdist(vectors, vectors, "cosine") for vectors in activations]
    assert model.compute_similarity() == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize("convert", [np.asarray, pd.DataFrame])
def test_outputs_and_weights_keep_the_column_order_of_the_input(convert):
    targets = np.random.default_rng(0).permutation(tree().targets, axis=1)
    model = DementiaModel(convert(targets), seeds=1).train()
    incoming, outgoing = model.get_weights()
    assert model.features == [str(index) for index in range(15)]
    assert np.array_equal(model.get_targets(), targets)
    assert model.get_outputs()[0] == pytest.approx(targets, abs=1e-3)
    assert pytest.approx(targets, abs=1e-3) == (outgoing @ incoming)[0].T


def test_an_excluded_row_of_an_array_gives_a_warning(caplog):
    model = DementiaModel(np.vstack([np.zeros(15), tree().targets]), seeds=1)
    assert model.items[0] == "1"
    assert "left out: '0'" in caplog.text


@pytest.mark.parametrize("branching", [3, [], [2, 1], [2.5, 2], ["a"]])
def test_invalid_branching_is_refused(branching):
    with pytest.raises(InputError, match="branching must"):
        tree(branching)


def test_a_copy_and_returned_arrays_do_not_change_the_model():
    model = DementiaModel(seeds=2).train()
    model.copy().delete_neurons(17).relearn(10)
    for array in (*model.get_weights(), model.get_outputs(), model.get_hidden_activations()):
        array[:] = 0
    assert model.neurons_left == 20
    assert model.get_outputs() == pytest.approx(np.array([tree().targets] * 2), abs=1e-4)


def test_item_weights_by_name_equal_those_by_index():
    model = DementiaModel(seeds=2).train().delete_neurons(16)
    by_name, by_index = (model.copy().relearn(50, weights) for weights in ({"dog": 2}, [1, 1, 2, 1, 1, 1, 1, 1]))
    assert np.array_equal(by_name.get_outputs(), by_index.get_outputs())
    assert not np.array_equal(by_name.get_outputs(), model.relearn(50).get_outputs())


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("delete_neurons", [21], "count must be an integer from 0 to 20"),
        ("delete_neurons", [1, "oldest"], "deletion must be"),
        ("relearn", [1.5], "epochs must be"),
        ("relearn", [1, [1, 2]], "must be 8 numbers"),
        ("relearn", [1, {"Wolf": 1}], "no item is called 'Wolf'"),
        ("relearn", [1, {"Dog": -1}], "not negative"),
        ("relearn", [1, {"Dog": 50}], "would diverge.*Lower item_weights"),
        ("relearn", [1, np.ones((2, 4))], "must be 8 numbers"),
        ("name_items", [1], "naming_threshold must be"),
        ("name_items", [None], "naming_threshold must be"),
    ],
)
def test_bad_arguments_name_the_cause(method, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(DementiaModel(seeds=1), method)(*arguments)


def test_the_documented_experiment_prints_its_documented_result(capsys):
    page = (Path(__file__).parents[2] / "docs/dementia.md").read_text(encoding="utf-8")
    example, expected = re.search(r"```python\n([^`]*DementiaModel[^`]*)```\s+```text\n([^`]*)```", page).groups()
    exec(example, {})
    assert capsys.readouterr().out == expected


def test_leuven_is_within_a_point_of_eckart_young(reference_data):
    dataset = read_norms(reference_data / "norms/leuven-animals.csv", threshold=3)
    best = compute_best_fit_errors(dataset, 8)[0]
    assert best == pytest.approx([5.3, 25.0, 64.4, 90.7], abs=0.06)
    errors = get_stage_errors(atrophy(dataset, seeds=7), 8).to_numpy()
    assert np.median(errors, axis=0) == pytest.approx(best, abs=1)
    assert compute_total_errors(dataset, errors) == pytest.approx(compute_minimum_errors(dataset, 8)[0], abs=1)
