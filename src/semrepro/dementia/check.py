"""Loading the configured dataset, checking the settings against it, and describing both for `semrepro check`."""

from typing import TYPE_CHECKING, get_args

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.hyperparameters import check_stability, resolve_hyperparameters
from semrepro.dementia.settings import Activation, DementiaSettings, NetworkSettings, TherapySettings
from semrepro.errors import InputError
from semrepro.text import format_count

if TYPE_CHECKING:
    from semrepro.config.loader import Config


def load_dataset(settings: DementiaSettings) -> FeatureDataset:
    """Read the norms or generate the tree, and refuse a rate at which training on it would diverge."""
    if settings.data.path is None:
        dataset = tree(settings.tree.splits)
    else:
        from semrepro.dementia.norms import read_norms  # imports pandas, which a tree does not need

        dataset = read_norms(**settings.data.model_dump())
    for activation in get_args(Activation):
        rate = resolve_hyperparameters(dataset, activation, settings).rate
        check_stability(dataset, rate, dataset.skewed_weights if settings.relearn_epochs else None)
    return dataset


def find_treated_items(dataset: FeatureDataset, settings: NetworkSettings, therapy: TherapySettings) -> np.ndarray:
    """(items,): marks the items of `therapy`, after checking it against the dataset and the network."""
    hidden = resolve_hyperparameters(dataset, "linear", settings).hidden
    if therapy.neurons_left > hidden:
        raise InputError(
            f"dementia.therapy.neurons_left is {therapy.neurons_left}, but the network has {hidden} hidden neurons. "
            "Lower it, or raise dementia.hidden."
        )
    return np.isin(range(len(dataset.items)), dataset.find_items(therapy.items, "dementia.therapy.items"))


def describe_input(config: Config) -> list[str]:
    """Read the data and describe what would run, without training."""
    settings = config.dementia
    dataset = load_dataset(settings)
    network = resolve_hyperparameters(dataset, "linear", settings)
    name = settings.data.path or ("The paper's tree" if dataset.is_paper_tree else "A generated tree")
    sizes = zip(dataset.level_names, np.bincount(dataset.levels), strict=True)
    lines = [f"{name}: {len(dataset.items):,} items, {len(dataset.features):,} features.", *dataset.notes]
    lines.append(
        f"Features by {'level' if dataset.branching else 'how many items share them'} – "
        f"{', '.join(f'{level}: {size:,}' for level, size in sizes)}."
    )
    if not dataset.branching and dataset.frequencies is None:
        lines.append("No item frequencies: in skewed relearning, every other item counts twice.")
    if dataset.categories is None:
        lines.append("No categories: the claims about types of naming error cannot be tested.")
    lines.append(
        f"{2 * settings.seeds:,} networks to train, half of them linear: {network.hidden} hidden neurons, "
        f"rate {network.rate:g}, {network.epochs:,} epochs, then {settings.relearn_epochs:,} after each deletion."
    )
    if therapy := settings.therapy:
        treated = format_count(find_treated_items(dataset, settings, therapy).sum(), "item")
        stage = format_count(therapy.neurons_left, "neuron")
        lines.append(f"Therapy: {format_count(therapy.epochs, 'epoch')} on {treated}, with {stage} left.")
    return lines
