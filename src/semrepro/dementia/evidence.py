"""The measures that decide the claims, with one value per seed."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from semrepro.dementia import patterns
from semrepro.dementia.naming import CORRECT, CROSS_CATEGORY, SUPERORDINATE
from semrepro.dementia.runner import ExperimentRunner
from semrepro.dementia.settings import Activation, Deletion
from semrepro.dementia.theory import compute_minimum_errors, compute_total_errors

Measures = dict[str, np.ndarray]


def _measure_order(runner: ExperimentRunner, activation: Activation) -> Measures:
    prefix = "" if activation == "linear" else f"{activation}_"
    relearn, base = (runner.get_errors(activation, schedule) for schedule in (runner.relearning, runner.no_relearning))
    measures = {
        f"{prefix}ordered_with_relearning": patterns.is_ordered(relearn),
        f"{prefix}ordered_without_relearning": patterns.is_ordered(base),
    }
    if runner.dataset.is_paper_tree and base.shape[1] > patterns.TABLE1_NEURON_COUNT:
        for condition, errors in (("base", base), ("relearn", relearn)):
            cells = errors[:, -1 - patterns.TABLE1_NEURON_COUNT]
            measures |= {f"table1_{activation}_{condition}_level{level}": cells[:, level - 1] for level in (1, 4)}
    return measures


def _measure_linear(runner: ExperimentRunner) -> Measures:
    base, relearn = runner.get_trace("linear", runner.no_relearning), runner.get_errors("linear", runner.relearning)
    bound = compute_minimum_errors(runner.dataset, relearn.shape[1] - 1)
    excess = compute_total_errors(runner.dataset, relearn) - bound
    return _measure_order(runner, "linear") | {
        "all_levels_at_once": patterns.is_simultaneous(base["errors"]),
        "rescaling_not_ordered": ~patterns.is_ordered(base["rescaled_errors"]),
        "reaches_eckart_young": excess.max(axis=1) < patterns.BOUND_TOLERANCE,
    }


def _measure_deletion(runner: ExperimentRunner) -> Measures:
    schedules = (replace(runner.relearning, deletion=deletion) for deletion in get_args(Deletion))
    is_ordered = [patterns.is_ordered(runner.get_errors("linear", schedule)) for schedule in schedules]
    return {"atrophy_kind_irrelevant": np.all(is_ordered, axis=0)}


def _measure_naming(runner: ExperimentRunner) -> Measures:
    dataset, schedules = runner.dataset, (runner.no_relearning, runner.relearning, runner.skewed)
    base, relearn, skewed = (runner.get_trace("linear", schedule) for schedule in schedules)
    accuracy, skewed_accuracy = (100.0 * (trace["error_types"] == CORRECT) for trace in (relearn, skewed))
    fraction = patterns.compute_frequent_fraction(dataset, skewed["responses"], skewed["error_types"])
    advantage = patterns.compute_group_difference(skewed_accuracy - accuracy, dataset.is_frequent)
    measures = {"prototyping": fraction > patterns.PROTOTYPING_THRESHOLD, "frequent_items_named_better": advantage > 0}
    if dataset.is_typical.any():
        measures["typical_features_named_better"] = patterns.compute_group_difference(accuracy, dataset.is_typical) > 0
    if not dataset.categories:
        return measures
    cross_category_onset = patterns.find_onset(relearn["error_types"], CROSS_CATEGORY)
    superordinate_onset = patterns.find_onset(relearn["error_types"], SUPERORDINATE)
    stage_count = relearn["error_types"].shape[1]
    return measures | {
        "coordinate_first": patterns.is_coordinate_first(relearn["forced_error_types"]),
        "coordinate_first_without_relearning": patterns.is_coordinate_first(base["forced_error_types"]),
        "cross_category_errors": cross_category_onset < stage_count,
        "superordinate_errors": superordinate_onset < stage_count,
        "cross_category_before_superordinate": cross_category_onset <= np.minimum(superordinate_onset, stage_count - 1),
    }


def _measure_frequency(runner: ExperimentRunner) -> Measures:
    skewed, uniform = (runner.get_trace("linear", schedule) for schedule in (runner.skewed, runner.relearning))
    excess = patterns.compute_group_difference(
        skewed["item_errors"] - uniform["item_errors"], ~runner.dataset.is_frequent
    )
    return {"rare_items_lost_first": excess > patterns.RARE_EXCESS_THRESHOLD}


def _measure_learning(runner: ExperimentRunner) -> Measures:
    return {"follows_saxe": runner.learning_curves.compute_deviations() < patterns.TRAJECTORY_TOLERANCE}


FAMILIES: dict[str, Callable[[ExperimentRunner], Measures]] = {
    "linear": _measure_linear,
    "relu": partial(_measure_order, activation="relu"),
    "deletion": _measure_deletion,
    "naming": _measure_naming,
    "frequency": _measure_frequency,
    "learning": _measure_learning,
}
_AFFECTED_FAMILIES = {
    "naming_threshold": {"naming"},
    "relu_bias": {"relu"},
    "relu_leak": {"relu"},
    "relearn_epochs": FAMILIES.keys() - {"learning"},
    "deletion": FAMILIES.keys() - {"learning", "deletion"},
    "hidden": FAMILIES.keys() - {"learning"},
    "rate": FAMILIES.keys() - {"learning"},
}
_NO_RELEARNING_MARKERS = ("_base_", "all_levels_at_once", "rescaling_")


def list_families(changed: Collection[str] | None) -> list[str]:
    """The families of measures that depend on the `changed` settings, or all for None."""
    if changed is None:
        return list(FAMILIES)
    return [name for name in FAMILIES if any(name in _AFFECTED_FAMILIES.get(key, FAMILIES) for key in changed)]


def compute_measures(
    runner: ExperimentRunner, families: Collection[str] = tuple(FAMILIES), changed: Collection[str] | None = None
) -> Measures:
    """The measures of `families` that depend on the `changed` settings. The others would overstate the robustness."""
    markers = _NO_RELEARNING_MARKERS if set(changed or ()) == {"relearn_epochs"} else ()
    measures = {name: values for family in families for name, values in FAMILIES[family](runner).items()}
    return {name: values for name, values in measures.items() if not any(marker in name for marker in markers)}
