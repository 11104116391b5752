"""The study's tidy tables, from the arrays of `experiments.simulate_conditions`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from semrepro.dementia import patterns
from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.naming import ERROR_TYPES, WRONG_ITEM, Namer
from semrepro.dementia.settings import Activation, Frequency
from semrepro.dementia.theory import compute_best_fit_errors, compute_minimum_errors, compute_total_errors

CONDITIONS = ("base", "relearn", "skewed")
ERROR_CURVES = (*((a, condition) for a in get_args(Activation) for condition in CONDITIONS), ("linear", "rescaled"))
SUMMARIES = ("curves", "doses", "naming", "similarity", "table1", "seeds", "failures", "therapy_gain")
"""The tables that the report reads."""

Arrays = dict[str, np.ndarray]


def load_arrays(paths: Sequence[Path]) -> Arrays:
    """The arrays of several .npz files, concatenated along the seeds."""
    chunks = []
    for path in paths:
        with np.load(path) as arrays:
            chunks.append(dict(arrays))
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def make_tables(
    dataset: FeatureDataset, relearn_epochs: int, traces: Arrays, doses: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The published tables by file name, and `seeds` and `failures`, which only the report reads."""
    curves = _make_curve_table(dataset, traces)
    features = {"feature": dataset.features, "level": dataset.levels + 1, "items": dataset.targets.sum(axis=0)}
    return {
        "errors": _concatenate_errors(traces, relearn_epochs),
        "curves": curves,
        "doses": doses.groupby("relearn_epochs")["ordered"].agg(ordered="sum", seeds="size").reset_index(),
        "naming": _make_naming_table(dataset, traces),
        "responses": _make_response_table(dataset, traces),
        "similarity": _make_similarity_table(dataset, traces),
        "table1": _make_table1(curves, relearn_epochs),
        "features": pd.DataFrame(features),
        "seeds": _make_seed_table(dataset, traces),
        "failures": _make_failure_table(traces),
    }


def make_long_table(axes: Mapping[str, object], **values: np.ndarray) -> pd.DataFrame:
    """One row per element of the arrays in `values`, whose dimensions have the labels in `axes`."""
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return index.to_frame(index=False).assign(**{name: array.ravel() for name, array in values.items()})


def _list_neurons_left(values: np.ndarray) -> np.ndarray:
    """The neurons left at each stage of `values` (seeds, stages, …)."""
    return np.arange(values.shape[1])[::-1]


def make_error_table(
    errors: np.ndarray, seeds: Sequence[int], activation: Activation, relearn_epochs: int, frequency: Frequency
) -> pd.DataFrame:
    """The rows of errors.csv, from `errors` (seeds, stages, levels)."""
    condition = {"activation": [activation], "relearn_epochs": [relearn_epochs], "frequency": [frequency]}
    axes = {"seed": seeds, "neurons_left": _list_neurons_left(errors), "level": np.arange(errors.shape[2]) + 1}
    return make_long_table(condition | axes, error_percent=errors)


def make_therapy_tables(dataset: FeatureDataset, traces: Arrays) -> dict[str, pd.DataFrame]:
    """`therapy` and `therapy_gain`, from the arrays of `experiments.simulate_therapy`."""
    errors, is_treated = traces["item_errors"], traces["is_treated"][0]
    axes = {"seed": range(len(errors)), "neurons_left": _list_neurons_left(errors), "item": dataset.items}
    items = make_long_table(
        axes,
        treated=np.broadcast_to(is_treated, errors.shape),
        error_percent=errors,
        error_type=np.take(ERROR_TYPES, traces["error_types"]),
    )
    gains, therapy, control = [], traces["therapy"], traces["control"]
    for group, treated in enumerate([True, False][: therapy.shape[2]]):
        means = {
            f"{prefix}{name}": values[:, :, group, index].mean(axis=0)
            for index, name in enumerate(("error_percent", "correct_percent"))
            for prefix, values in (("", therapy), ("control_", control))
        }
        median, low, high = _summarize_seeds(control[:, :, group, 0] - therapy[:, :, group, 0]).values()
        axes = {"neurons_left": _list_neurons_left(therapy), "treated": [treated]}
        gains.append(make_long_table(axes, **means, gain=median, low=low, high=high))
    return {"therapy": items, "therapy_gain": pd.concat(gains)}


def _concatenate_errors(traces: Arrays, relearn_epochs: int) -> pd.DataFrame:
    # Frequency has no effect without relearning. The keys coincide when `relearn_epochs` is 0.
    conditions: dict[tuple[int, Frequency], str] = {(0, "uniform"): "base", (0, "skewed"): "base"}
    conditions |= {(relearn_epochs, "uniform"): "relearn", (relearn_epochs, "skewed"): "skewed"}
    seeds = range(len(traces["linear_base"]))
    return pd.concat(
        make_error_table(traces[f"{activation}_{name}"], seeds, activation, epochs, frequency)
        for activation in get_args(Activation)
        for (epochs, frequency), name in conditions.items()
    )


def _summarize_seeds(values: np.ndarray) -> Arrays:
    """The median and the central 95% over the first axis, flattened."""
    percentiles = np.percentile(values, [50, 2.5, 97.5], axis=0)
    return {name: array.ravel() for name, array in zip(("median", "low", "high"), percentiles, strict=True)}


def _make_curve_table(dataset: FeatureDataset, traces: Arrays) -> pd.DataFrame:
    """Error by condition, neurons left and level, where level 0 is all features, with the best fit of that rank."""
    hidden, tables = traces["linear_base"].shape[1] - 1, []
    best = np.column_stack([compute_minimum_errors(dataset, hidden), compute_best_fit_errors(dataset, hidden)])
    for activation, condition in ERROR_CURVES:
        errors = traces[f"{activation}_{condition}"]
        axes = {"activation": [activation], "condition": [condition], "neurons_left": _list_neurons_left(errors)}
        summary = _summarize_seeds(np.dstack([compute_total_errors(dataset, errors), errors]))
        tables.append(make_long_table(axes | {"level": range(best.shape[1])}, **summary, eckart_young=best))
    return pd.concat(tables)


def _make_response_table(dataset: FeatureDataset, traces: Arrays) -> pd.DataFrame:
    responses = np.stack([traces[f"responses_{condition}"] for condition in CONDITIONS])
    namer, seeds = Namer(dataset, responses.shape[2] - 1), range(responses.shape[1])
    return make_long_table(
        {
            "condition": CONDITIONS,
            "seed": seeds,
            "neurons_left": _list_neurons_left(responses[0]),
            "item": dataset.items,
        },
        response=np.array(namer.names, object)[responses],
        error_type=np.array(ERROR_TYPES, object)[namer.classify_responses(responses)],
    )


def _make_similarity_table(dataset: FeatureDataset, traces: Arrays) -> pd.DataFrame:
    similarity = np.stack([traces[f"similarity_{condition}"] for condition in CONDITIONS], axis=1)
    pairs = ["same category", "different category"] if dataset.categories else ["all"]
    axes = {"condition": CONDITIONS, "neurons_left": _list_neurons_left(similarity[0]), "pairs": pairs}
    return make_long_table(axes, **_summarize_seeds(similarity)).dropna().query("neurons_left > 0")


def _make_table1(curves: pd.DataFrame, relearn_epochs: int) -> pd.DataFrame:
    neurons_left = min(patterns.TABLE1_NEURON_COUNT, curves["neurons_left"].max())
    rows = curves[curves["neurons_left"] == neurons_left].query("condition in ('base', 'relearn') and level > 0")
    rows = rows.assign(relearn_epochs=np.where(rows["condition"] == "relearn", relearn_epochs, 0))
    return rows[["activation", "relearn_epochs", "neurons_left", "level", "median", "low", "high"]].drop_duplicates()


def _make_naming_table(dataset: FeatureDataset, traces: Arrays) -> pd.DataFrame:
    """The linear network's responses of each type, as a percentage of all items in all seeds."""
    types = list(ERROR_TYPES[:WRONG_ITEM]) if dataset.categories else ["correct", "wrong item", "omission"]
    tables = []
    for condition in CONDITIONS:
        percentages = 100 * traces[f"type_counts_{condition}"].mean(axis=0) / len(dataset.items)
        table = pd.DataFrame(percentages, columns=ERROR_TYPES)
        table = table[types].assign(condition=condition, neurons_left=table.index[::-1])
        tables.append(table.melt(["condition", "neurons_left"], var_name="kind", value_name="percent"))
    return pd.concat(tables)


def _make_failure_table(traces: Arrays) -> pd.DataFrame:
    """The neurons left when each level fails, and the number of seeds in which the levels fail in order."""
    tables = []
    for activation, condition in ERROR_CURVES:
        errors = traces[f"{activation}_{condition}"]
        columns = {"activation": activation, "condition": condition, "level": np.arange(errors.shape[2]) + 1}
        summary = _summarize_seeds(np.maximum(errors.shape[1] - 1 - patterns.find_failure_stages(errors), 0))
        tables.append(pd.DataFrame(columns | summary | {"ordered": patterns.is_ordered(errors).sum()}))
    return pd.concat(tables)


def _make_seed_table(dataset: FeatureDataset, traces: Arrays) -> pd.DataFrame:
    hidden = traces["linear_base"].shape[1] - 1
    excess = compute_total_errors(dataset, traces["linear_relearn"]) - compute_minimum_errors(dataset, hidden)
    return pd.DataFrame(
        {
            "frequent_uniform": traces["frequent_relearn"],
            "frequent_skewed": traces["frequent_skewed"],
            "silent_items": traces["silent_items"][:, -1 - min(patterns.TABLE1_NEURON_COUNT, hidden)],
            "excess_error": excess.max(axis=1),
            "deviation": traces["deviation"],
        }
    )
