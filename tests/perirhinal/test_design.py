from collections import Counter

import pytest
from pydantic import ValidationError

from semrepro.perirhinal.design import ALTERNATIVES, list_main_batches, list_user_batches, list_variation_runs
from semrepro.perirhinal.settings import PerirhinalSettings
from semrepro.robustness import RobustnessSettings


def list_batches(**values):
    settings = PerirhinalSettings(**values)
    return list_main_batches(settings) + list_user_batches(settings)


def count_seeds(batches):
    return Counter(
        (experiment, seed)
        for batch in batches
        for experiment, bounds in batch.seed_ranges.items()
        for seed in range(*bounds)
    )


def list_changed_experiments(**values):
    return {name for batch in list_batches(**values) if batch not in list_batches() for name in batch.seed_ranges}


@pytest.mark.parametrize(("seeds", "grid_size"), [(1, 200), (7, 1000), (400, 200)])
def test_every_seed_is_run_once(seeds, grid_size):
    counts = count_seeds(list_batches(seeds=seeds, grid_size=grid_size))
    assert set(counts.values()) == {1}
    assert {seed for name, seed in counts if name == "delay"} == set(range(seeds))
    assert len(counts) == 6 * seeds + (seeds + 1) // 2


def test_a_setting_changes_only_the_batches_that_read_it(write_table):
    assert list_changed_experiments(delays=[0, 50]) == {"delay", "delay_control"}
    assert list_changed_experiments(interference_rate=0.1) == {"delay", "delay_control", "repetition"}
    assert not list_changed_experiments(readout="best", behaviour=write_table("animals"))
    assert list_changed_experiments(stimuli=write_table("lists")) == {"own"}


def test_robustness_varies_every_unstated_setting_and_never_to_its_own_value():
    runs = list_variation_runs(PerirhinalSettings(grid_size=100), RobustnessSettings(), 0)
    assert {run.parameter for run in runs} == ALTERNATIVES.keys()
    assert [run.value for run in runs if run.parameter == "grid_size"] == ["20", "200"]
    assert [bool(run.batches) for run in runs] == [run.parameter != "readout" for run in runs]


def test_delays_are_sorted():
    assert PerirhinalSettings(delays=[900, 0, 30]).delays == [0, 30, 900]


@pytest.mark.parametrize("delays", [[0], [5, 5], [0, -1], [1, 10**6]])
def test_delays_without_an_experiment_are_refused(delays):
    with pytest.raises(ValidationError, match="delays"):
        PerirhinalSettings(delays=delays)


def test_extending_a_grid_keeps_the_batches_of_its_cells():
    def index_batches(widths):
        grid = RobustnessSettings(
            mode="grid", parameters={"perirhinal": {"width": widths, "readout": ["mean", "best"]}}
        )
        return {run.value: run.batches for run in list_variation_runs(PerirhinalSettings(), grid, 0)}

    before, after = index_batches([4.0]), index_batches([1.0, 2.085, 4.0])
    assert before.items() <= after.items()
    assert after["readout=best; width=1"] == after["readout=mean; width=1"] != after["readout=mean; width=4"]
    assert not after["readout=best; width=2.085"]


def test_partial_lesions_add_only_their_own_batches():
    assert list_changed_experiments(lesion_fractions=[0.5]) == {"delay_lesion", "difficulty_lesion"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"fit": True}, "behaviour"),
        ({"columns": {"d": "x", "novel": "X"}}, "two roles"),
        ({"columns": {"rat": "x"}}, "subject"),
    ],
)
def test_inconsistent_behaviour_settings_are_refused(values, message):
    with pytest.raises(ValidationError, match=message):
        PerirhinalSettings(**values)
