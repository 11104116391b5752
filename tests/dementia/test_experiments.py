import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from semrepro.config.loader import load_config
from semrepro.dementia import DementiaModel, atrophy
from semrepro.dementia.check import describe_input
from semrepro.dementia.design import Design
from semrepro.dementia.evidence import compute_measures
from semrepro.dementia.experiments import simulate_conditions, simulate_doses, simulate_therapy, simulate_variations
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.norms import convert_matrix
from semrepro.dementia.report.inputs import ReportInputs
from semrepro.dementia.report.section import write_section
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import DementiaSettings, TherapySettings
from semrepro.dementia.tables import make_tables, make_therapy_tables
from semrepro.errors import InputError
from semrepro.evidence import make_evidence_table
from semrepro.report.section import Section
from semrepro.robustness import RobustnessSettings, Variation, list_grid_cells


def concatenate_arrays(chunks):
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def compute_tables(runner, chunks):
    """Run the jobs' functions in turn, with the seeds split into `chunks`."""
    traces = concatenate_arrays([simulate_conditions(runner.dataset, runner.settings, seeds, 0)[0] for seeds in chunks])
    runners = [ExperimentRunner(runner.dataset, runner.settings, seeds, 0) for seeds in chunks]
    doses = pd.concat(simulate_doses(chunk, [0, 200])[0] for chunk in runners)
    return make_tables(runner.dataset, runner.settings.relearn_epochs, traces, doses)


def compute_therapy_tables(runner, epochs, items=("Dog", "Oak")):
    therapy = TherapySettings(items=items, neurons_left=4, epochs=epochs)
    return make_therapy_tables(runner.dataset, simulate_therapy(runner, therapy))


def test_errors_csv_is_what_atrophy_returns_however_seeds_are_split(make_runner):
    whole, split = (compute_tables(make_runner(), chunks) for chunks in ([range(5)], [range(2), range(2, 5)]))
    for name, table in whole.items():
        pd.testing.assert_frame_equal(table, split[name], check_exact=True)
    groups = whole["errors"].groupby(["activation", "relearn_epochs", "frequency"])
    assert len(groups) == 8
    for (activation, epochs, frequency), rows in groups:
        expected = atrophy(activation=activation, relearn_epochs=epochs, frequency=frequency, seeds=5)
        pd.testing.assert_frame_equal(rows, expected, check_exact=True)


def test_a_variation_that_cannot_train_is_listed_and_gives_no_evidence(make_runner):
    variations = [Variation("rate", "", {"rate": factor}) for factor in (2, 8)]
    evidence, untrained = simulate_variations(make_runner(seeds=2), variations)
    assert set(evidence["value"]) == {"0.1"}
    assert list(untrained["value"]) == ["0.4"]
    assert "diverge" in untrained["cause"][0]


def test_responses_and_similarity_are_those_of_the_model(make_runner):
    tables, model = compute_tables(make_runner(), [range(3)]), DementiaModel(seeds=3).train()
    assert list(tables["responses"]) == ["condition", "seed", "neurons_left", "item", "response", "error_type"]
    is_sibling = np.kron(np.eye(4), [[0, 1], [1, 0]]) > 0
    for _ in model.iterate_atrophy():
        stage = f"condition == 'relearn' and neurons_left == {model.neurons_left}"
        assert (
            tables["responses"].query(stage).iloc[:, [1, 3, 4, 5]].to_numpy().tolist()
            == model.name_items().to_numpy().tolist()
        )
        cosines = model.compute_similarity()
        expected = [np.median(cosines[:, pairs].mean(axis=1)) for pairs in (is_sibling, ~is_sibling & (np.eye(8) == 0))]
        assert list(tables["similarity"].query(stage)["median"]) == pytest.approx(
            expected * bool(model.neurons_left), abs=1e-5
        )
    assert {"fish", "animal", "Dog"} <= set(tables["responses"]["response"])


def test_a_large_response_table_lists_the_first_seeds(make_runner, monkeypatch):
    monkeypatch.setattr("semrepro.dementia.limits.MAX_LISTED_ROW_COUNT", 3 * (3 * 21 * 8))
    tables = compute_tables(make_runner(), [range(2), range(2, 4), range(4, 5)])
    assert set(tables["responses"]["seed"]) == {0, 1, 2}


def test_therapy_of_zero_epochs_equals_no_therapy_and_more_lowers_the_treated_items_error(make_runner):
    runner = make_runner(seeds=4)
    tables = {epochs: compute_therapy_tables(runner, epochs)["therapy"] for epochs in (0, 10, 200)}
    assert list(tables[0]) == ["seed", "neurons_left", "item", "treated", "error_percent", "error_type"]
    assert np.array_equal(
        tables[0]["error_percent"], runner.get_trace("linear", runner.relearning)["item_errors"].ravel()
    )
    assert set(tables[0].query("treated")["item"]) == {"Dog", "Oak"}
    errors = [table.query("treated and neurons_left == 4")["error_percent"].to_numpy() for table in tables.values()]
    assert (np.diff(errors, axis=0) < -1).all()
    pd.testing.assert_frame_equal(*(tables[epochs].query("neurons_left > 4") for epochs in (0, 200)))


def test_the_gain_of_therapy_outlasts_a_deletion_only_with_little_relearning(make_runner):
    def compute_later_gain(relearn_epochs):
        gains = compute_therapy_tables(make_runner(seeds=8, relearn_epochs=relearn_epochs), 200)["therapy_gain"]
        return gains.query("treated and neurons_left == 3")["gain"].item()

    assert compute_later_gain(0) > 10
    assert abs(compute_later_gain(200)) < 1


def test_therapy_on_every_item_has_no_untreated_rows(make_runner):
    assert compute_therapy_tables(make_runner(seeds=1), 5, tree().items)["therapy_gain"]["treated"].all()


def test_a_grid_cell_equals_a_run_with_its_settings(make_runner):
    (cell,) = list_grid_cells({"hidden": [8], "rate": [0.1]})
    evidence, _ = simulate_variations(make_runner(seeds=4), [cell])
    measures = compute_measures(make_runner(seeds=4, hidden=8, rate=0.1))
    expected = make_evidence_table(measures, "paper", "grid", "hidden=8; rate=0.1")
    assert evidence.to_numpy().tolist() == expected.to_numpy().tolist()


def test_extending_a_grid_keeps_the_jobs_of_its_cells():
    small, large = (
        Design(DementiaSettings(), RobustnessSettings(mode="grid", parameters={"dementia": axes}), 0).variation_chunks
        for axes in ({"hidden": [8], "rate": [0.1, 0.2]}, {"rate": [0.05, 0.1, 0.2], "hidden": [4, 8]})
    )
    assert len(large) == 6
    assert small == {name: large[name] for name in ("hidden=8+rate=0.1", "hidden=8+rate=0.2")}


def test_the_section_on_norms_states_nothing_that_needs_the_papers_tree(make_runner, tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    dataset = convert_matrix(np.random.default_rng(0).random((20, 40)) < np.linspace(0.05, 0.9, 40))
    runner = make_runner(dataset, seeds=1, hidden=2, relearn_epochs=0)
    tables, (_, example, evidence) = (
        compute_tables(runner, [range(1)]),
        simulate_conditions(dataset, runner.settings, [0], 0),
    )
    section = Section(tmp_path)
    inputs = ReportInputs(dataset, runner.settings, tables, example, evidence, pd.DataFrame(), "mine.csv", 1)
    write_section(section, inputs)
    assert section.conclusion["user_data"]
    assert "mine.csv" in section.conclusion["sentence"]
    assert "Relearning orders" not in section.conclusion["sentence"]
    text = json.dumps([block for block in section.blocks if block["kind"] != "slider"], ensure_ascii=False)
    assert "mine.csv" in text
    assert "no categories" in text
    for unexpected in ("58.25", "nan", "coordinate", "1 seeds"):
        assert unexpected not in text
    (slider,) = (block for block in section.blocks if block["kind"] == "slider")
    assert len(slider["frames"]) == 3
    assert not tables["errors"].duplicated().any()


def test_check_describes_the_data():
    assert "8 items, 15 features" in describe_input(load_config())[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rate": 0.2}, "would diverge"),
        ({"rate": 1e-320}, "dementia.rate is"),
        ({"therapy": {"items": ["Wolf"], "neurons_left": 4}}, "therapy.items: no item is called 'Wolf'"),
        ({"therapy": {"items": ["Dog"], "neurons_left": 21}}, "the network has 20"),
    ],
)
def test_check_refuses_settings_that_cannot_work(settings, message):
    with pytest.raises(InputError, match=message):
        describe_input(load_config(overrides={"dementia": settings}))


def test_a_run_without_relearning_reproduces_no_order_and_publishes_its_therapy(tmp_path):
    settings = {"relearn_epochs": 0, "seeds": 16, "therapy": {"items": ["Dog"], "neurons_left": 4}}
    (tmp_path / "none.yaml").write_text(yaml.safe_dump({"dementia": settings, "robustness": {"mode": "off"}}))
    command = [sys.executable, "-m", "semrepro", "run", "dementia", "--config", "none.yaml", "--cores", "1"]
    subprocess.run(command, cwd=tmp_path, check=True)
    claims = pd.read_csv(tmp_path / "results/claims.csv").set_index("claim")["verdict"]
    assert claims["relearning_orders_loss"] == claims["any_relearning_is_enough"] == "not_reproduced"
    assert len(pd.read_csv(tmp_path / "results/dementia/therapy.csv")) == 16 * 21 * 8
    assert "Naming therapy" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
