import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.config.loader import load_config
from semrepro.eeg.design import resolve_design
from semrepro.eeg.settings import EegSettings
from semrepro.eeg.workload import Workload, make_slug
from semrepro.errors import InputError


def make_workload(presets=(), **eeg):
    config = load_config(presets, {"eeg": eeg})
    return Workload(resolve_design(config.eeg, config.robustness, config.seed))


def list_fits(workload):
    return [task for tasks in workload.fits.values() for task in tasks]


def test_the_default_is_the_published_grid_in_jobs_that_a_cluster_can_spread():
    searches = make_workload().searches.values()
    assert sum(len(task.folds) * len(task.grid) for task in searches) == 1440
    assert len({fold.seed for task in searches for fold in task.folds}) == 40
    assert len(searches) >= 12


@pytest.mark.parametrize("outer_folds", ["holdout", 3, "loso"])
def test_nothing_that_shapes_a_tested_model_reads_a_test_participant(outer_folds):
    workload = make_workload(["quick"], outer_folds=outer_folds, detectability={"training_participants": [2]})
    tested = [task for task in list_fits(workload) if task.test]
    assert any(task.gru for task in tested)
    for task in tested:
        searches = [workload.searches[job] for job in workload.find_searches([task])]
        assert bool(searches) == task.needs_search
        assert set(task.test).isdisjoint(task.training + [name for own in searches for name in own.participants])


def test_the_figure_participants_count_for_no_claim():
    workload = make_workload()
    assert workload.design.judged == [f"sub-{number}" for number in range(18, 38)]
    assert all(task.test == workload.design.judged for task in list_fits(workload) if task.parameter)


def test_each_variation_changes_one_field_of_the_main_fit():
    fits = make_workload().design.list_fits("gru", "whole")
    main, changed = dict(fits["main"][0]), {}
    for task in fits["robustness"]:
        changed.setdefault(task.parameter, set()).update(key for key, value in task if value != main[key])
    assert {name: keys - {"parameter", "value", "test"} for name, keys in changed.items()} == {
        "lowpass": {"cohort"},
        "noise": {"gru"},
        "augmentation": {"augmented"},
        "training_seed": {"seed"},
    }


@pytest.mark.parametrize(
    "eeg",
    [
        {},
        {"models": ["lda"], "simulation": {"graded": True}, "outer_folds": 3},
        {"models": ["attention_gru", "mlp"], "detectability": {"training_participants": [2, 4], "models": ["mlp"]}},
    ],
)
def test_the_jobs_hold_the_fits_that_check_announces(eeg):
    workload = make_workload(**eeg)
    inner_fit_count = sum(len(task.folds) * len(task.grid) for task in workload.searches.values())
    assert inner_fit_count + len(list_fits(workload)) == sum(workload.design.count_fits().values())


@given(st.sets(st.text(min_size=1, max_size=5, alphabet="a_/{. é+"), min_size=2))
def test_slugs_are_distinct_wildcard_values(names):
    slugs = {make_slug(name) for name in names}
    assert len(slugs) == len(names)
    assert set("".join(slugs)) <= set("abcdef0123456789_+-")


@pytest.mark.parametrize(
    ("eeg", "message"),
    [
        ({"models": ["xdwan"]}, "Did you mean 'xdawn'"),
        ({"models": ["lda"], "primary_model": "mlp"}, "not among the models"),
        ({"outer_folds": "lopo"}, "not holdout, loso or an integer"),
        ({"detectability": {"training_participants": [14]}}, "only 13 training participants"),
        ({"data": {"exclude_participants": ["sub-01"]}}, "Set eeg.data.path"),
        ({"outer_folds": "loso", "inner_folds": 500, "simulation": {"training": 400}}, "the limit is"),
    ],
)
def test_a_design_that_cannot_run_is_refused(eeg, message):
    with pytest.raises(InputError, match=message):
        make_workload(**eeg)


def test_the_design_imports_no_numerical_library():
    code = "import sys, semrepro.eeg.workload; print({'numpy', 'pandas', 'mne', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_gru_on_the_curve_is_the_default_classifier_at_every_effect():
    curve = make_workload().design.list_fits("attention_gru", "whole")["detectability"]
    assert sorted(float(task.value) for task in curve) == [0, 2, 4, 8, 15, 25]
    assert not any(task.needs_search for task in curve)


@pytest.mark.parametrize(
    ("eeg", "expected"),
    [
        ({}, "attention_gru"),
        ({"data": {"path": "recordings"}}, "recommended"),
        ({"models": ["mlp", "lda"]}, "mlp"),
        ({"primary_model": "lda"}, "lda"),
    ],
)
def test_the_primary_model_follows_from_the_config_alone(eeg, expected):
    assert EegSettings(**eeg).resolved_primary_model == expected
