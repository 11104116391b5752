from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from semrepro.bundled_files import CONFIG
from semrepro.dementia import patterns
from semrepro.dementia.evidence import compute_measures, list_families
from semrepro.dementia.experiments import simulate_doses
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.norms import convert_matrix, read_norms
from semrepro.report.catalog import read_catalog
from semrepro.report.verdicts import decide_pattern


def compute_fractions(runner, *families):
    return {name: values.mean() for name, values in compute_measures(runner, families).items()}


@pytest.mark.parametrize(
    "measure",
    [
        "ordered_with_relearning",
        "coordinate_first",
        "cross_category_errors",
        "prototyping",
        "frequent_items_named_better",
        "rare_items_lost_first",
        "atrophy_kind_irrelevant",
        "reaches_eckart_young",
    ],
)
def test_effects_of_relearning_vanish_without_it(fractions_by_epochs, measure):
    assert fractions_by_epochs[200][measure] >= 0.9
    assert fractions_by_epochs[0][measure] < 0.5


@pytest.fixture(scope="module")
def fractions_by_epochs(make_runner):
    runner = {epochs: make_runner(relearn_epochs=epochs) for epochs in (0, 200)}
    return {
        epochs: compute_fractions(run, "linear", "naming", "frequency", "deletion") for epochs, run in runner.items()
    }


def test_levels_fail_at_once_only_without_relearning(make_runner):
    runner = make_runner()
    assert patterns.is_simultaneous(runner.get_errors("linear", runner.no_relearning)).mean() >= 0.9
    assert not patterns.is_simultaneous(runner.get_errors("linear", runner.relearning)).any()
    assert patterns.is_ordered(runner.get_trace("linear", runner.no_relearning)["rescaled_errors"]).mean() < 0.5


def test_ties_do_not_favour_frequent_items(make_runner):
    runner = make_runner(seeds=64)
    trace = runner.get_trace("linear", runner.relearning)
    fraction = patterns.compute_frequent_fraction(runner.dataset, trace["responses"], trace["error_types"])
    assert fraction.mean() == pytest.approx(0.5, abs=0.06)


def test_coordinate_errors_come_first_at_any_threshold_but_cross_category_errors_depend_on_it(make_runner):
    low, high = (compute_fractions(make_runner(naming_threshold=threshold), "naming") for threshold in (0.2, 0.55))
    assert low["coordinate_first"] == high["coordinate_first"] == 1
    assert (low["cross_category_errors"], high["cross_category_errors"]) == (1, 0)


def test_the_papers_tree_as_a_table_with_categories_gives_the_same_naming_verdicts(make_runner, tmp_path):
    table = pd.DataFrame(tree().targets, tree().items).add_prefix("feature ").assign(category=tree().categories)
    table.sample(frac=1, axis=1, random_state=0).to_csv(tmp_path / "tree.csv")
    claims = read_catalog(CONFIG / "claims.yaml")["dementia"].claims
    verdicts = []
    for dataset in (tree(), read_norms(tmp_path / "tree.csv")):
        measures = compute_measures(make_runner(dataset, seeds=64), ["naming"])
        verdicts.append(
            {
                claim.name: decide_pattern(measures[claim.measure], measures.get(claim.rare)).verdict
                for claim in claims
                if claim.measure in measures
            }
        )
    assert verdicts[0] == verdicts[1]
    assert len(verdicts[0]) == 7
    assert verdicts[0]["coordinate_errors_need_relearning"] == "reproduced"


def test_one_epoch_of_relearning_is_not_enough(make_runner):
    runner = make_runner()
    assert simulate_doses(runner, [0, 1, 200])[1]["x"].mean() < 0.5
    assert simulate_doses(runner, [0, 100, 200])[1]["x"].mean() >= 0.9


def test_typicality_is_measured_within_categories_and_not_on_a_tree(make_runner):
    # Each category has two items with all three of its features, and two with one of them.
    shared = np.kron(np.eye(2), [[1, 1, 1], [1, 1, 1], [1, 0, 0], [0, 1, 0]])
    dataset = replace(convert_matrix(np.hstack([shared, np.eye(8)])), categories=list("aaaabbbb"))
    assert dataset.is_typical.tolist() == [True, True, False, False] * 2
    assert "typical_features_named_better" in compute_measures(make_runner(dataset, seeds=2), ["naming"])
    assert "typical_features_named_better" not in compute_measures(make_runner(seeds=2), ["naming"])


def test_the_relu_cell_depends_on_dead_units(make_runner):
    def compute_cell(**changes):
        return np.median(compute_measures(make_runner(**changes), ["relu"])["table1_relu_relearn_level1"])

    assert compute_cell() > 10
    assert compute_cell(relu_bias=True) < 1
    assert compute_cell(relu_leak=0.1) < 1


def test_learning_follows_saxe_and_no_other_curve(make_runner):
    curves = make_runner(seeds=3).learning_curves
    assert curves.strengths**2 == pytest.approx([15, 7, 3, 3, 1, 1, 1, 1])
    assert curves.compute_deviations().max() < 0.02
    assert curves._replace(times=1.1 * curves.times).compute_deviations().min() > 0.2


def test_order_is_strict_and_counts_from_the_intact_error():
    steps = np.array([[0, 0], [0, 20], [20, 50], [100, 100]], float)
    tied = np.array([[0, 0], [0, 0], [20, 50], [100, 100]], float)
    imperfect = 40 + 0.6 * steps
    assert patterns.is_ordered(np.stack([steps, tied, steps[:, ::-1], imperfect])).tolist() == [
        True,
        False,
        False,
        True,
    ]


def test_table1_is_measured_only_on_the_papers_tree(make_runner):
    assert not any("table1" in name for name in compute_measures(make_runner(tree([2, 2]), seeds=2)))
    assert not any("table1" in name for name in compute_measures(make_runner(seeds=2, hidden=2)))
    assert sum("table1" in name for name in compute_measures(make_runner(seeds=2))) == 8


def test_variations_repeat_only_what_they_can_change(make_runner):
    runner = make_runner(seeds=2)

    def list_measures(*changed):
        return set(compute_measures(runner, list_families(changed), changed))

    assert all("relu" in name for name in list_measures("relu_leak"))
    assert "table1_linear_base_level1" not in list_measures("relearn_epochs")
    assert list_measures("relearn_epochs", "initial_scale") == set(compute_measures(runner))
