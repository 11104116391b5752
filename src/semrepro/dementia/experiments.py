"""The study's experiments: the main conditions, the doses of relearning, therapy and the robustness variations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from semrepro.dementia import patterns
from semrepro.dementia.check import find_treated_items
from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.design import parse_tree
from semrepro.dementia.evidence import compute_measures, list_families
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.hyperparameters import compute_default_rate
from semrepro.dementia.limits import MAX_EPOCHS, MAX_HIDDEN, count_listed_seeds, get_default_hidden
from semrepro.dementia.model import DementiaModel
from semrepro.dementia.naming import CORRECT, ERROR_TYPES
from semrepro.dementia.runner import ExperimentRunner, Trace, record_trace
from semrepro.dementia.settings import ModelSettings, TherapySettings
from semrepro.dementia.tables import Arrays
from semrepro.errors import InputError
from semrepro.evidence import make_evidence_table
from semrepro.robustness import GRID, Variation, format_changes, format_value


def simulate_conditions(
    dataset: FeatureDataset, settings: ModelSettings, seeds: Sequence[int], seed: int
) -> tuple[Arrays, Arrays, pd.DataFrame]:
    """The arrays that the tables are made from, with one row per seed; the first seed's arrays; and the evidence."""
    runner = ExperimentRunner(dataset, settings, seeds, seed, [_probe_similarity, _probe_example])
    curves = runner.learning_curves
    traces = {
        "linear_rescaled": runner.get_trace("linear", runner.no_relearning)["rescaled_errors"],
        "silent_items": runner.get_trace("relu", runner.relearning)["silent_items"],
        "deviation": curves.compute_deviations(),
    }
    example = {"times": curves.times, "learnt": curves.learnt[0], "exact": curves.compute_exact_curves()}
    schedules = {"base": runner.no_relearning, "relearn": runner.relearning, "skewed": runner.skewed}
    for name, schedule in schedules.items():
        linear = runner.get_trace("linear", schedule)
        responses, error_types = linear["responses"], linear["error_types"]
        traces |= {
            f"linear_{name}": linear["errors"],
            f"relu_{name}": runner.get_errors("relu", schedule),
            f"type_counts_{name}": np.dstack([(error_types == index).sum(axis=2) for index in range(len(ERROR_TYPES))]),
            f"frequent_{name}": patterns.compute_frequent_fraction(dataset, responses, error_types),
            f"similarity_{name}": linear["similarity"],
            f"responses_{name}": responses[np.less(seeds, count_listed_seeds(len(schedules) * responses[0].size))],
        }
        example |= {f"{key}_{name}": linear[key][0] for key in ("outputs", "cosines", "responses")}
    return traces, example, make_evidence_table(compute_measures(runner), dataset.origin)


def _probe_similarity(model: DementiaModel) -> Trace:
    """The mean cosine of two items' hidden activations: within and between categories, or else over all pairs."""
    vectors, dataset = model.map_readouts(lambda readout: readout.unit_activations), model.dataset
    _, labels, sizes = np.unique(dataset.categories or [""] * len(dataset.items), False, True, True)
    # The squared length of a sum of vectors is the sum of all their dot products.
    sums = (labels == np.arange(len(sizes))[:, None]).astype(np.float32) @ vectors
    own, within, total = (
        np.square(a, dtype=float).sum(axis=(1, 2)) for a in (vectors, sums, sums.sum(1, keepdims=True))
    )
    pair_counts = np.array([sizes @ (sizes - 1), sizes.sum() ** 2 - sizes @ sizes])
    means = np.column_stack([within - own, total - within]) / np.where(pair_counts, pair_counts, np.nan)
    return {"similarity": means if dataset.categories else means[:, :1]}


def _probe_example(model: DementiaModel) -> Trace:
    """The outputs and the hidden cosines at `FeatureDataset.plotted_indices`."""
    items, features = model.dataset.plotted_indices
    vectors = model.map_readouts(lambda readout: readout.unit_activations[:, items])
    outputs = model.map_readouts(lambda readout: readout.activations[:, items] @ readout.outgoing[:, features].mT)
    return {"outputs": outputs[:1].copy(), "cosines": vectors[:1] @ vectors[:1].mT}


def simulate_doses(runner: ExperimentRunner, doses: Sequence[int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Whether each seed's linear network loses its levels in order with each dose of epochs, and the evidence."""
    schedules = (replace(runner.relearning, relearn_epochs=dose) for dose in doses)
    ordered = np.array([patterns.is_ordered(runner.get_errors("linear", schedule)) for schedule in schedules])
    measures = {"ordered_with_any_relearning": ordered[np.greater(doses, 0)].all(axis=0)}
    table = pd.DataFrame({"relearn_epochs": np.repeat(doses, len(runner.seeds)), "ordered": ordered.ravel()})
    return table, make_evidence_table(measures, runner.dataset.origin)


def simulate_therapy(runner: ExperimentRunner, therapy: TherapySettings) -> Arrays:
    """Follow the linear network through atrophy and relearning with the therapy, and as a control without it.

    `therapy` and `control` are (seeds, stages, groups, 2): the mean error and the percentage of correct names of the
    treated items and, if there are any, of the others. `item_errors` and `error_types` cover the listed seeds.
    """
    is_treated, settings = find_treated_items(runner.dataset, runner.settings, therapy), runner.settings

    def iterate_stages(epochs: int) -> Iterator[DementiaModel]:
        model = runner.get_trained_model("linear")
        for _ in model.iterate_atrophy(settings.relearn_epochs, deletion=settings.deletion):
            yield model.relearn(epochs if model.neurons_left == therapy.neurons_left else 0, is_treated)

    arrays = {"is_treated": is_treated[None]}
    for name, epochs in (("control", 0), ("therapy", therapy.epochs)):
        trace = record_trace(iterate_stages(epochs), [runner.probe_naming])
        scores = np.stack([trace["item_errors"], 100 * (trace["error_types"] == CORRECT)], axis=3)
        arrays[name] = np.stack(
            [scores[:, :, mask].mean(axis=2) for mask in (is_treated, ~is_treated) if mask.any()], 2
        )
    is_listed = np.less(runner.seeds, count_listed_seeds(trace["item_errors"][0].size))
    return arrays | {name: trace[name][is_listed] for name in ("item_errors", "error_types")}


def simulate_variations(base: ExperimentRunner, variations: Sequence[Variation]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The evidence of each variation of `base`, and the variations in which a network diverges or does not converge."""
    tables, untrained = [make_evidence_table({}, base.dataset.origin)], []
    for variation in variations:
        dataset, settings = _apply_variation(base.dataset, base.settings, variation)
        runner, value = ExperimentRunner(dataset, settings, base.seeds, base.seed), _format_value(variation, settings)
        changed = None if variation.parameter == GRID else variation.changes
        # One family's failure leaves the others' evidence valid: a ReLU network may fail where the linear one does not.
        for family in list_families(changed):
            try:
                measures = compute_measures(runner, [family], changed)
            except InputError as error:
                untrained.append((variation.parameter, value, str(error).split(". ")[0]))
            else:
                tables.append(make_evidence_table(measures, dataset.origin, variation.parameter, value))
    return pd.concat(tables), pd.DataFrame(untrained, columns=["parameter", "value", "cause"]).drop_duplicates()


def _apply_variation(
    dataset: FeatureDataset, settings: ModelSettings, variation: Variation
) -> tuple[FeatureDataset, ModelSettings]:
    """A grid cell gives absolute settings. Other variations give `hidden` and `rate` as multiples."""
    changes = dict(variation.changes)
    if "tree" in changes:
        dataset = tree(parse_tree(changes.pop("tree")))
    if variation.parameter != GRID and "hidden" in changes:
        hidden = settings.hidden or get_default_hidden(len(dataset.items))
        changes["hidden"] = min(max(round(hidden * changes["hidden"]), 1), MAX_HIDDEN)
    if variation.parameter != GRID and "rate" in changes:
        # With a bias the ReLU network's default rate is the lower of the two, and therefore stable for both.
        rate = settings.rate or compute_default_rate(dataset, changes.get("relu_bias", settings.relu_bias))
        changes["epochs"] = settings.epochs and min(round(settings.epochs / changes["rate"]), MAX_EPOCHS)
        changes["rate"] = float(f"{rate * changes['rate']:.3g}")
    return dataset, settings.model_copy(update=changes)


def _format_value(variation: Variation, settings: ModelSettings) -> str:
    """The variation's `value`, with absolute settings in place of multiples."""
    values = {name: getattr(settings, name, change) for name, change in variation.changes.items()}
    return format_value(values[variation.parameter]) if variation.parameter in values else format_changes(values)
