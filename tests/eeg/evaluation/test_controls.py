"""Cohorts with a known cause of the class difference, from trials to the evidence."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from semrepro.eeg.design import resolve_design
from semrepro.eeg.evaluation.confounds import compute_conditional_auc
from semrepro.eeg.evaluation.controls import run_controls
from semrepro.eeg.evaluation.fitting import evaluate_model
from semrepro.eeg.evaluation.items import make_item_folds
from semrepro.eeg.evaluation.tables import StatisticsSettings, list_item_notices, make_tables
from semrepro.eeg.evaluation.tasks import ItemHoldout
from semrepro.eeg.settings import EegSettings
from semrepro.errors import InputError
from semrepro.robustness import RobustnessSettings

TRIAL_COUNT = 60
HOLDOUT = ItemHoldout(fold_count=5, seed=0)
SETTINGS = EegSettings(simulation={"training": 6, "test": 2, "further": 2}, outer_folds=2, learning_rate=0.02)
DESIGN = resolve_design(SETTINGS, RobustnessSettings(), 0)


@pytest.fixture
def make_cohort(make_trials):
    """`modify(trials, rng)` adds the cause to each participant's noise, and returns the fields to replace."""

    def make(modify, effect=0):
        rng = np.random.default_rng(0)
        cohort = [make_trials(name, rng, effect=effect, trials=TRIAL_COUNT) for name in DESIGN.participants]
        return {trials.participant: replace(trials, **modify(trials, rng)) for trials in cohort}

    return make


def evaluate(cohort, model="lda"):
    tasks = [task.model_copy(update={"items": HOLDOUT}) for task in DESIGN.list_fits(model, "whole")["main"]]
    outcomes = [
        evaluate_model(task, *([cohort[name] for name in names] for names in (task.training, task.test)))
        for task in tasks
        if task.test
    ]
    controls = run_controls([task for task in DESIGN.list_control_fits() if task.window.name == "whole"], cohort)
    settings = StatisticsSettings(0, True, "user", DESIGN.judged, model, terminal=None, effect=None)
    return make_tables(settings, outcomes, controls, [])


def get_row(tables, name, control):
    return tables[name].set_index("control").loc[control]


def add_blinks(trials, rng):
    blinks = (rng.random(TRIAL_COUNT) < np.where(trials.label, 0.7, 0.15)) * rng.uniform(4, 8, TRIAL_COUNT)
    waveforms = (blinks[:, None, None] * np.hanning(trials.data.shape[2])).astype(np.float32)
    trials.data[:, 1:3] += waveforms
    eye_signals = 3 * waveforms + rng.normal(size=waveforms.shape).astype(np.float32)
    return {"eye_signals": eye_signals, "eye_channels": ["VEOG"]}


def test_blinks_explain_a_score_that_rests_on_them(make_cohort):
    tables = evaluate(make_cohort(add_blinks), "attention_gru")
    measures = tables["measures"].set_index("measure")
    assert get_row(tables, "controls", "ocular").low > 0.6
    assert measures.low["above_chance"] > 0 > measures.low["above_chance_given_ocular"]
    assert tables["evidence"].cross_validated.all()


def test_blinks_do_not_explain_an_effect_in_the_brain(make_cohort):
    assert get_row(evaluate(make_cohort(add_blinks, effect=1)), "adjusted_scores", "ocular").low > 0.7


def test_a_participant_without_eye_signals_is_left_out_of_the_ocular_control_alone(make_cohort):
    cohort = make_cohort(add_blinks)
    cohort["sub-01"] = replace(cohort["sub-01"], eye_signals=None, eye_channels=[])
    outputs = run_controls(DESIGN.list_control_fits()[:2], cohort)
    assert outputs.groupby("control").participant.nunique().to_dict() == {"ocular": 9, "trial_order": 10}


def test_drift_explains_a_score_where_the_class_follows_the_order(make_cohort):
    def add_drift(trials, rng):
        position = np.linspace(0, 1, TRIAL_COUNT)
        trials.data[:, 0] += 3 * position[:, None]
        return {"label": (rng.random(TRIAL_COUNT) < position).astype(int)}

    tables = evaluate(make_cohort(add_drift))
    assert get_row(tables, "controls", "trial_order").low > 0.7
    assert tables["scores"].auc.mean() > 0.7
    assert get_row(tables, "adjusted_scores", "trial_order").low < 0.5
    assert "ocular" not in set(tables["controls"].control)


def test_counterbalanced_blocks_are_no_confound(make_cohort):
    def sort_into_blocks(trials, _):
        order = np.argsort(trials.label)[:: (-1) ** int(trials.participant[-1])]
        return {"data": trials.data[order], "label": trials.label[order]}

    tables = evaluate(make_cohort(sort_into_blocks, effect=1))
    assert get_row(tables, "controls", "trial_order").low < 0.5
    assert tables["adjusted_scores"].empty


def add_item_responses(trials, rng):
    """Each item has its own response, and always the same class."""
    items = np.empty(TRIAL_COUNT, int)
    items[np.argsort(trials.label, kind="stable")] = np.concatenate([rng.permutation(30), 30 + rng.permutation(30)])
    trials.data[:] += np.random.default_rng(1).normal(0, 3, trials.data.shape)[items]
    return {"item": items.astype(str)}


def test_memorised_items_score_at_chance_on_unseen_items_which_decide_the_claims(make_cohort):
    tables = evaluate(make_cohort(add_item_responses), "attention_gru")
    assert tables["scores"].auc.mean() > 0.8
    assert get_row(tables, "controls", "unseen_items").auc < 0.6
    assert tables["measures"].set_index("measure")["mean"]["above_chance"] < 8
    assert len(tables["predictions"]) == 10 * TRIAL_COUNT


def test_a_class_effect_generalises_to_unseen_items(make_cohort):
    assert get_row(evaluate(make_cohort(add_item_responses, effect=3)), "controls", "unseen_items").low > 0.8


def test_one_item_per_class_cannot_be_held_out_and_the_run_says_so(make_cohort):
    tables = evaluate(make_cohort(lambda trials, _: {"item": trials.label.astype(str)}, effect=1))
    assert "unseen_items" not in set(tables["controls"].control)
    assert "fewer than two items" in list_item_notices(tables)[0]


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.integers(0, 1)), min_size=4, max_size=30))
def test_holding_out_any_fold_of_items_leaves_both_classes(make_trials, rows):
    items, labels = map(np.array, zip(*rows, strict=True))
    trials = replace(make_trials("a", np.random.default_rng(0), trials=len(rows)), item=items, label=labels)
    folds = make_item_folds([trials], HOLDOUT)
    assert (folds is None) == (min(len(set(items[labels == label])) for label in (0, 1)) < 2)
    for index in range(folds.count if folds else 0):
        assert set(labels[folds.assign(trials) != index]) == {0, 1}


def test_the_conditional_auc_is_chance_for_an_output_that_only_follows_the_control():
    rng, labels = np.random.default_rng(0), np.arange(100) % 2
    controls = rng.normal(size=(200, 100)) + 1.5 * labels
    aucs = [compute_conditional_auc(labels, np.exp(own) + rng.normal(size=100), own) for own in controls]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.015)


def test_the_conditional_auc_is_the_plain_one_given_a_constant():
    labels, outputs = np.arange(40) % 2, np.random.default_rng(0).integers(0, 9, 40).astype(float)
    assert compute_conditional_auc(labels, outputs, np.zeros(40)) == pytest.approx(roc_auc_score(labels, outputs))
    assert compute_conditional_auc(labels, outputs, labels) == 0.5


def test_an_item_has_one_fold_in_any_spelling(make_cohort):
    first, second, *_ = make_cohort(lambda *_: {"item": np.array([f"dog {k}" for k in range(TRIAL_COUNT)])}).values()
    second = replace(second, item=np.array([f"Dog_{k:03}" for k in range(TRIAL_COUNT)]))
    folds = make_item_folds([first, second], HOLDOUT)
    assert len(folds.training_folds) == TRIAL_COUNT
    np.testing.assert_array_equal(folds.assign(first), folds.assign(second))


def test_a_participant_without_items_is_refused_if_the_others_have_them(make_cohort):
    cohort = make_cohort(add_item_responses)
    cohort["sub-03"].item = None
    with pytest.raises(InputError, match=r"sub-03 name no item.*item_folds"):
        evaluate(cohort)
