"""Runs of the workflow, from recordings to its part of the report."""

import json
import re
from itertools import pairwise

import pytest
from sklearn.metrics import roc_auc_score

from semrepro.io.frames import load_frame

SMALL = {"training": 4, "test": 1, "further": 2, "trials": 24}
UCI = {"congruent": "match", "incongruent": "nomatch"}
MEASURES = {
    "above_chance",
    "attention_gain",
    "whole_gain",
    "terminal_attention_excess",
    "attention_differs_by_prediction",
}


@pytest.fixture(scope="module")
def simulated(make_workflow):
    eeg = {
        "models": ["attention_gru", "gru", "time_frequency"],
        "simulation": SMALL | {"effect": 30, "graded": True, "varied_lengths": True},
        "preprocess": {"reject": None},
        "epochs": 2,
        "learning_rate": 0.02,
        "detectability": {
            "effects": [0, 50],
            "training_participants": [2],
            "models": ["attention_gru", "time_frequency"],
        },
    }
    workflow = make_workflow()
    workflow.run(eeg, "eeg", robustness={"values": 1})
    return workflow


def list_blocks(workflow, kind, key):
    return [block[key] for block in workflow.read_section() if block["kind"] == kind]


def get_text(workflow):
    return json.dumps(workflow.read_section(), ensure_ascii=False)


def is_complete(workflow):
    """Whether the section has no empty text, no heading without content and no missing value."""
    blocks = workflow.read_section()
    texts = [block.get("text", block.get("caption", "-")) for block in blocks]
    has_empty_part = ("heading", "heading") in pairwise([*(block["kind"] for block in blocks), "heading"])
    return all(texts) and not has_empty_part and not re.search(r"\b(nan|None|inf)\b", get_text(workflow))


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("trials", "participant congruent incongruent dropped"),
        ("splits", "outer inner participant role"),
        ("fits", "model window outer inner hidden augmentation l2 steps validation_accuracy"),
        ("predictions", "model window participant trial label probability recording onset event"),
        ("controls", "control model window auc low high p"),
        ("scores", "model window participant accuracy recall precision auc"),
    ],
)
def test_tables_have_their_documented_columns(simulated, name, columns):
    table = simulated.read_table(name)
    assert list(table.columns)[: len(columns.split())] == columns.split()
    assert len(table)
    assert table.notna().all(axis=None)


def test_the_tables_agree_with_each_other(simulated):
    splits, predictions, fits = map(simulated.read_table, ("splits", "predictions", "fits"))
    assert set(predictions.participant) == set(splits.participant[splits.role == "test"])
    assert len(fits) == 4 * 2 * 2
    assert (fits.groupby(["model", "window", "inner"]).chosen.sum() == 1).all()
    scores = simulated.read_table("scores").set_index(["model", "window", "participant"])
    for key, own in predictions.groupby(["model", "window", "participant"]):
        assert scores.auc[key] == pytest.approx(roc_auc_score(own.label, own.probability))
    saved = {path.name for path in (simulated.results / "eeg" / "models").iterdir()}
    assert saved == set(predictions.model + "-" + predictions.window)


def test_every_variation_has_every_measure_for_each_further_participant(simulated):
    evidence = load_frame(next(simulated.results.glob("steps/eeg_statistics/main/*/evidence.npz")))
    assert set(evidence.data) == {"simulated"}
    assert set(evidence.parameter) == {"", "lowpass", "noise", "augmentation", "training_seed"}
    for _, rows in evidence.groupby("parameter"):
        assert rows.measure[rows.measure.isin(MEASURES)].value_counts().to_dict() == dict.fromkeys(MEASURES, 2)
    excess = evidence[evidence.measure == "terminal_attention_excess"].groupby("parameter").x.mean()
    assert excess.is_unique


def test_accuracy_and_attention_follow_the_effect(simulated):
    curve = simulated.read_table("detectability").query("window == 'terminal'").set_index(["effect", "model"])["mean"]
    assert curve.index.is_unique
    assert len(curve) == 3 * 2
    assert curve[0].between(0.3, 0.7).all()
    assert curve[50, "attention_gru"] > max(0.65, curve[0, "attention_gru"] + 0.1)
    excess = simulated.read_table("detectability_measures").query("measure == 'terminal_attention_excess'")
    assert excess.set_index("effect")["mean"][50] > 10


def test_the_simulated_report_says_so_and_is_complete(simulated):
    figures = {"scores", "accuracy_by_participant", "attention", "attention_control", "validation_loss", "robustness"}
    assert figures | {"detectability", "training_sizes"} <= set(list_blocks(simulated, "figure", "name"))
    assert all("imulated" in caption for caption in list_blocks(simulated, "figure", "caption"))
    assert "F(1, 1)" in get_text(simulated)
    assert is_complete(simulated)


def test_the_extensions_are_reported(simulated):
    assert simulated.read_table("regression").set_index("window").r["terminal"] > 0.5
    headings = {"Sentences of different lengths", "Time-frequency features", "Estimating a graded value"}
    assert headings <= set(list_blocks(simulated, "heading", "text"))


def test_the_smallest_design_on_real_recordings_is_reported(make_workflow, reference_data):
    data = UCI | {"path": str(reference_data / "eeg" / "uci" / "sub-0[1-3]*"), "terminal": [0.3, 0.7]}
    data["contrasts"] = {"main": [["nomatch"], ["match"]]}
    eeg = {"data": data, "outer_folds": "holdout", "models": ["sklearn.naive_bayes:GaussianNB"], "analyses": []}
    workflow = make_workflow()
    workflow.run(eeg, "eeg")
    assert "1 test participant" in get_text(workflow)
    assert not re.search("imulat|N400", get_text(workflow))
    assert workflow.read_table("summary")[["low", "p"]].isna().all(axis=None)
    main, reversed_classes = workflow.read_table("predictions"), workflow.read_table("contrasts/main/predictions")
    assert reversed_classes.label.equals(1 - main.label)
    assert reversed_classes.probability.to_numpy() == pytest.approx(1 - main.probability.to_numpy(), abs=1e-6)
    assert len(list(workflow.results.glob("steps/eeg_preprocess/*/*"))) == 3
    assert (workflow.results / "eeg" / "models" / "sklearn.naive_bayes.GaussianNB-terminal" / "model.json").exists()
    assert is_complete(workflow)


def test_a_variation_of_the_filter_preprocesses_all_participants_in_one_job(make_workflow, reference_data):
    data = UCI | {"path": str(reference_data / "eeg" / "uci" / "sub-0[1-3]*")}
    workflow = make_workflow()
    eeg = {"data": data, "outer_folds": "holdout", "models": ["attention_gru"]}
    workflow.run(eeg, "results/eeg/measures.csv", robustness={"values": 1})
    assert len(list(workflow.results.glob("steps/eeg_refilter/*/*/*/trials/*.npz"))) == 3
    assert len(list(workflow.results.glob("steps/eeg_refilter/*/*"))) == 1
    assert "lowpass" in set(workflow.read_table("measures").parameter)
